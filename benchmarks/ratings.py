"""StyleVis's scores against people's ratings, by row and by system, beside the published metrics in the tables.

Usage: python -m benchmarks.ratings [--write] [--encoder] [SET ...]. STYLEVIS_MIRROR must hold the tables of ratings.

Formulas were chosen on the sources with an even checksum, in every set but the Chinese and the Amharic one. Those
two count whole, and the others by their odd sources. --write records the figures that verdicts quote. --encoder
judges with the fine-tuned encoder everywhere. STYLEVIS_CACHE, if it is set, keeps the work for another run.
"""

import logging
import os
import random
import shutil
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import stylevis
from benchmarks.measuring import Verdicts, scratch
from stylevis.evaluation import track_record

LANGUAGES = ("en", "de", "zh", "am")
# For each question that people answered, the metrics that should follow it.
METRICS = {
    "style": ["accuracy", "style_gain"],
    "meaning": ["meaning", "meaning_kept"],
    "fluency": ["fluency"],
    "overall": ["joint"],
}


@dataclass(frozen=True)
class RatingSet:
    title: str
    task: str
    language: str
    file: str
    judge: str | None
    published: dict[
        str, list[str]
    ]  # further metrics by question: the table's columns, and those for references
    is_held_out_whole: bool = False

    def table(self, mirror: Path) -> pd.DataFrame:
        table = pd.read_csv(mirror / f"ratings-{self.file}.csv.xz", keep_default_na=False)
        for question in METRICS:
            if columns := [column for column in table if column.partition("_")[0] == question]:
                table[question] = table[columns].apply(pd.to_numeric).mean(axis="columns")
        if self.file == "yelp":
            table["overall"] = (table[["meaning", "style", "fluency"]] >= 4).all(axis="columns").astype(int)
        if self.file == "simplicity":
            table["overall"] = table[["meaning", "style", "fluency"]].mean(axis="columns")
            test = stylevis.load("turkcorpus").select("test").drop_duplicates("source").set_index("source")
            references = test.filter(regex="target|reference").rename(columns={"target": "reference"})
            table = table.join(references, on="source", how="inner")
        return table[table["language"] == self.language] if "language" in table else table

    def held_out(self, mirror: Path) -> pd.DataFrame:
        table = self.table(mirror)
        is_odd = table["source"].map(lambda source: zlib.crc32(source.encode()) % 2 == 1)
        return table if self.is_held_out_whole else table[is_odd]


SETS = {
    "russe": RatingSet(
        "RUSSE 2022",
        "detoxification",
        "ru",
        "russe",
        "russe",
        {
            "style": ["toxicity_classifier"],
            "meaning": ["labse_reference", "xcomet_lite"],
            "overall": ["sari", "bleu", "chrf", "xcomet_lite"],
        },
    ),
    "pauli": RatingSet("Pauli et al. 2025", "", "en", "pauli", None, {}),
    "yelp": RatingSet("Li et al. 2018", "sentiment transfer", "en", "yelp", "yelp-sentiment", {}),
    "simplicity": RatingSet(
        "Simplicity-DA",
        "simplification",
        "en",
        "simplicity",
        "turkcorpus",
        {
            "style": ["fkgl", "column:fkgl", "bertscore_precision"],
            "meaning": ["bertscore_precision"],
            "overall": ["sari", "bleu", "chrf", "bertscore_precision"],
        },
    ),
    **{
        f"textdetox-{language}": RatingSet(
            "TextDetox 2024",
            "detoxification",
            language,
            "textdetox",
            "paradetox",
            {},
            language in ("zh", "am"),
        )
        for language in LANGUAGES
    },
}


def add_judges(mirror: Path, folder: Path) -> None:
    stylevis.fetch("paradetox", "yelp-sentiment", "turkcorpus", origin=mirror)
    shutil.unpack_archive(mirror / "russe.tar.xz", folder, filter="data")
    splits = (folder / "data" / "input" / f"{split}.tsv" for split in ("train", "dev"))
    stylevis.add("russe", *splits, styles=("toxic", "neutral"), language="ru")


def correlations(rated: RatingSet, table: pd.DataFrame, judge: str | None) -> pd.DataFrame:
    """Return a row for each question and metric."""
    found = {}
    for question, metrics in METRICS.items():
        if question in table and (judge or question == "meaning"):
            asked = [*metrics, *rated.published.get(question, ())]
            lower = ["fkgl"] if "column:fkgl" in asked else []
            result = stylevis.correlate(
                table,
                human=question,
                metrics=asked,
                lower_is_better=lower,
                judge=judge,
                language=rated.language,
            )
            found[question] = result.table.loc[asked].drop(columns="p_best")
    return pd.concat(found, names=["question"])


def degenerate_systems(rated: RatingSet, table: pd.DataFrame, judge: str | None) -> pd.Series:
    """Return the verdict's scores for the system that people ranked second, and for four that should lose to it."""
    real = table[table["system"] == table.groupby("system")["overall"].mean().nlargest(2).index[1]].head(200)
    chance, separator = random.Random(0), "" if rated.language == "zh" else " "

    def shuffled(text: str) -> str:
        pieces = text.split() if separator else list(text)
        return separator.join(chance.sample(pieces, len(pieces)))

    outputs = {
        "real": real["output"],
        "shuffled": real["output"].map(shuffled),
        "shuffled source": real["source"].map(shuffled),
        "repeated": real["output"].iloc[0],
        "empty": "",
    }
    systems = pd.concat(real.assign(system=name, output=texts) for name, texts in outputs.items())
    result = stylevis.evaluate(systems, judge=judge, language=rated.language)
    print(result.verdict)
    return result.table[result.to_dict()["headline"]]


def main() -> int:
    mirror, verdicts, cache = (
        Path(os.environ["STYLEVIS_MIRROR"]),
        Verdicts(),
        os.environ.get("STYLEVIS_CACHE"),
    )
    logging.disable(logging.WARNING)
    records = []
    with scratch() as folder:
        os.environ["STYLEVIS_CACHE"] = cache or os.environ["STYLEVIS_CACHE"]
        add_judges(mirror, folder)
        for name in [name for name in sys.argv[1:] if name in SETS] or SETS:
            rated = SETS[name]
            judge = f"encoder:{rated.judge}" if rated.judge and "--encoder" in sys.argv else rated.judge
            table = rated.held_out(mirror)
            found = correlations(rated, table, judge)
            print(f"\n{name}, {len(table):,} held-out outputs\n{found.round(3)}", flush=True)
            for (question, metric), row in found.iterrows():
                if question == "overall" and metric in ("joint", "sari", "bleu", "chrf"):
                    records.append((rated.title, rated.task, rated.language, metric, *row))
            if name == "russe":
                verdicts.target(
                    "Style on RUSSE, by accuracy", found["spearman"]["style", "accuracy"], "", least=0.30
                )
                joint = found.loc["overall", "joint"]
                verdicts.target("The joint score on RUSSE, by row", joint["spearman"], "", least=0.35)
                verdicts.target(
                    "The joint score on RUSSE, by system", joint["systems_spearman"], "", least=0.7 - 1e-9
                )
            if rated.task == "detoxification":
                scores = degenerate_systems(rated, table, judge)
                print(scores.round(3).to_dict())
                verdicts.target(
                    "A real system's lead over the best degenerate one",
                    scores["real"] - scores.drop("real").max(),
                    "",
                    least=0.01,
                )
    if "--write" in sys.argv:
        columns = ["set", "task", "language", "metric", "by_row", "low", "high", "by_system"]
        pd.DataFrame(records, columns=columns).to_csv(
            track_record.TABLE, sep="\t", index=False, float_format="%.2f"
        )
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
