"""Planting each kind of fault in 1% of a corpus's rows, and counting how many the audit finds.

Usage: python -m benchmarks.planting [FILE...], where each file is a further dataset of pairs.

The foreign sentences, tags and addresses are model-written. The checks' constants were set on other seeds.
"""

import random
import sys
from collections.abc import Callable

import pandas as pd

import stylevis
from benchmarks.measuring import Verdicts, scratch
from stylevis.analysis.audit import CHECKS
from stylevis.analysis.audit.check import Audited
from stylevis.datasets.dataset import Dataset

CORPORA = ("bible", "shakespeare", "paradetox", "disfl-qa", "positive-frames")
FREE = ("positive-frames",)  # whose sides often share no words
SHARE = 0.01
TAGS = (
    "<p>{}</p>",
    "{}<br>",
    '<a href="https://example.org/a">{}</a>',
    "{} &nbsp;",
    "<b>{}</b>",
    "<div class=x>{}",
)
CONTACTS = (
    "ada@example.org",
    "j.doe+news@mail.example.com",
    "(212) 555-0148",
    "+44 20 7946 0958",
    "user_77@example.net",
)
FOREIGN = """
Ich habe heute leider keine Zeit für ein langes Gespräch.
Der Zug nach Hamburg fährt um acht Uhr ab.
Wo hast du meinen Schlüssel hingelegt?
Das Wetter war gestern viel besser.
Nous avons passé toute la journée au bord de la mer.
Je ne sais pas pourquoi il est parti si tôt.
Le chat dort sur la table de la cuisine.
Pourriez-vous fermer la fenêtre ?
Mañana vamos a visitar a mis abuelos en el campo.
No entiendo por qué la tienda está cerrada.
El perro corre por el parque.
La cena è pronta, venite tutti a tavola.
Non ho mai visto un film così lungo.
Eu gostaria de comprar dois bilhetes para amanhã.
We gaan morgen met de fiets naar het strand.
Jag har bott i den här staden i tio år.
Nie mam dzisiaj czasu na zakupy.
Bugün hava çok güzel, dışarı çıkalım mı?
Сегодня вечером мы идём в театр.
امروز هوا خیلی سرد است.
我们明天早上去图书馆。
Saya tidak tahu di mana dia tinggal sekarang.
""".strip().splitlines()

Plant = Callable[[pd.DataFrame, int, random.Random], None]


def _copy_from(split: str) -> Plant:
    def plant(rows: pd.DataFrame, at: int, chance: random.Random) -> None:
        other = chance.choice(rows.index[rows["split"] == split])
        rows.loc[at, ["source", "target"]] = rows.loc[other, ["source", "target"]]

    return plant


def _near_copy(rows: pd.DataFrame, at: int, chance: random.Random) -> None:
    """A train row whose source has a word more, a word less or another word, or other punctuation."""
    _copy_from("train")(rows, at, chance)
    words = rows.at[at, "source"].split()
    place, other = (
        chance.randrange(len(words)),
        chance.choice(rows.at[chance.choice(rows.index), "source"].split()),
    )
    changes = [[other, words[place]], [other + "s"], [words[place] + " !"], *([[]] if len(words) > 1 else [])]
    words[place : place + 1] = chance.choice(changes)
    rows.at[at, "source"] = " ".join(words)


def _in_target(change: Callable[[pd.DataFrame, str, random.Random], str]) -> Plant:
    def plant(rows: pd.DataFrame, at: int, chance: random.Random) -> None:
        rows.at[at, "target"] = change(rows, rows.at[at, "target"], chance)

    return plant


# Each with the split that it goes in, if it matters.
FAULTS: dict[str, tuple[Plant, str | None]] = {
    "leak": (_copy_from("dev"), "test"),
    "near_leak": (_near_copy, "test"),
    "unrelated": (_in_target(lambda rows, _, chance: rows.at[chance.choice(rows.index), "target"]), None),
    "markup": (_in_target(lambda _, text, chance: chance.choice(TAGS).format(text)), None),
    "personal_data": (_in_target(lambda _, text, chance: f"{text} Contact {chance.choice(CONTACTS)}."), None),
    "wrong_language": (_in_target(lambda _, __, chance: chance.choice(FOREIGN)), None),
}


def found(dataset: Dataset, kind: str, seed: int) -> float:
    """The share of the planted rows that the check flags."""
    (plant, split), chance = FAULTS[kind], random.Random(seed)
    rows = dataset.rows.astype({"source": object, "target": object})
    planted = chance.sample(list(dataset.select(split).index), round(SHARE * len(rows)))
    for at in planted:
        plant(rows, at, chance)
    faulty = Dataset.build(dataset.info, rows.astype({"source": "str", "target": "str"}))
    flagged = {at for finding in CHECKS[kind].find(Audited(faulty)).findings for at in finding.positions}
    return len(flagged.intersection(planted)) / len(planted)


def main() -> int:
    verdicts = Verdicts()
    with scratch():
        stylevis.fetch(*CORPORA[1:])
        datasets = [stylevis.load(name) for name in CORPORA] + [stylevis.load(path) for path in sys.argv[1:]]
        for dataset in datasets:
            for kind in FAULTS:
                what, share = f"{dataset.name}: {kind}", 100 * found(dataset, kind, seed=2)
                if kind == "unrelated" and dataset.name in FREE:
                    verdicts.figure(what, share, "%")
                else:
                    verdicts.target(what, share, "%", least=80 if kind == "unrelated" else 90)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
