"""StyleVis's scores against people's ratings, from Pauli et al. (2025) and Li et al. (2018).

Usage: python -m benchmarks.ratings [--choosing]. STYLEVIS_MIRROR must hold both tables and `yelp-sentiment`.

The sources of each table are cut in two by a checksum. The formulas of `meaning_kept`, `fluency` and the judge were
chosen on one half, which --choosing shows with the alternatives for `meaning_kept`. The targets are on the other half.
"""

import os
import sys
import zlib
from pathlib import Path

import pandas as pd

import stylevis
from benchmarks.measuring import Verdicts, scratch
from stylevis.evaluation import rated
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.metrics.meaning_kept import combined
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

RATERS = ["meaning_1", "meaning_2", "meaning_3"]


def half(mirror: Path, name: str, for_choosing: bool = False) -> pd.DataFrame:
    table = pd.read_csv(mirror / f"ratings-{name}.csv.xz", keep_default_na=False)
    is_even = table["source"].map(lambda source: zlib.crc32(source.encode()) % 2 == 0)
    return table[is_even == for_choosing].reset_index(drop=True)


def meaning_on_pauli(mirror: Path) -> pd.DataFrame:
    return stylevis.correlate(
        half(mirror, "pauli"), human=RATERS, metrics="meaning_kept,entailment,meaning,chrf"
    ).table


def meaning_on_yelp(mirror: Path) -> pd.DataFrame:
    return on_yelp(mirror, "meaning", "meaning_kept,chrf")


def meaning_on_all_of_yelp(mirror: Path) -> float:
    """With entanglement high it is the plain cosine, in which nothing was fitted."""
    table = stylevis.correlate(
        mirror / "ratings-yelp.csv.xz", human="meaning", metrics="meaning_kept", entanglement="high"
    ).table
    return float(table.loc["meaning_kept", "spearman"])


def on_yelp(mirror: Path, human: str, metrics: str) -> pd.DataFrame:
    """The judge is learnt from the dev split of `yelp-sentiment`, whose tags say that entanglement is high."""
    return stylevis.correlate(
        half(mirror, "yelp"), human=human, metrics=metrics, judge="yelp-sentiment"
    ).table


def joint_on_yelp(mirror: Path) -> tuple[float, list[str]]:
    """Against each system's share of outputs rated 4 or more on all three. Also the systems by their joint score."""
    table = half(mirror, "yelp")
    sources, targets = table["source"].tolist(), table["target_style"].tolist()
    dataset = rated.as_dataset("the table", sources, sources, targets, ("negative", "positive"), "en")
    rows = Rows(dataset, judge="yelp-sentiment", settings={"entanglement": "high"})
    table["joint"] = METRICS["joint"].measure(rows, System("rated", table["output"].tolist()))[:, 0]
    table["succeeds"] = (table[["meaning", "style", "fluency"]] >= 4).all(axis="columns")
    means = table.groupby("system")[["joint", "succeeds"]].mean().sort_values("joint", ascending=False)
    print(means.round(3))
    return float(means.corr("spearman").iloc[0, 1]), list(means.index)


def choosing(mirror: Path) -> None:
    table = half(mirror, "pauli", for_choosing=True)
    sources = table["source"].tolist()
    rows = Rows(rated.as_dataset("the table", sources, sources, None, (), "en"))
    system = System("rated", table["output"].tolist())
    cosine = METRICS["meaning"].measure(rows, system)[:, 0].clip(0, 1)
    entailment = METRICS["entailment"].measure(rows, system)
    follows = METRICS["entailment"].by_row(entailment)
    tried = {"cosine": cosine, "entailment": follows, "their mean": (cosine + follows) / 2}
    tried |= {f"combined, root {root}": combined(cosine, entailment, root) for root in (1, 2, 4, 10)}
    print(pd.DataFrame(tried).corrwith(table[RATERS].mean(axis="columns"), method="spearman").round(3))


def main() -> int:
    mirror, verdicts = Path(os.environ["STYLEVIS_MIRROR"]), Verdicts()
    with scratch():
        if "--choosing" in sys.argv:
            choosing(mirror)
            return 0
        stylevis.fetch("yelp-sentiment")
        for name, table, least in (
            ("pauli", meaning_on_pauli(mirror), 0.58),
            ("yelp", meaning_on_yelp(mirror), 0.61),
        ):
            print(table.round(3))
            verdicts.target(
                f"meaning_kept on ratings-{name}", table.loc["meaning_kept", "spearman"], "", least=least
            )
        print(
            on_yelp(mirror, "style", "accuracy").round(3),
            on_yelp(mirror, "fluency", "fluency").round(3),
            sep="\n",
        )
        verdicts.figure("meaning_kept on both halves of ratings-yelp", meaning_on_all_of_yelp(mirror), "")
        spearman, ranking = joint_on_yelp(mirror)
        verdicts.target("The joint score's ranking of eight systems", spearman, "", least=0.88)
        verdicts.target("The place of people's rewrites in it", ranking.index("Human") + 1, "", most=1)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
