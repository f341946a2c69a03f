"""Compare's ranking of training partners, against what `benchmarks.partner_matrix` measured.

Usage: python -m benchmarks.partners

Three rankings are tried. Each corpus is also left out in turn, as target and as partner: the weights are fitted and
the best of the three is chosen on the others, and scored on the one left out.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import nnls

import stylevis
from benchmarks.measuring import Verdicts, scratch
from benchmarks.partner_matrix import CORPORA, NO_PARTNER, RESULTS
from stylevis.taxonomy import tags
from stylevis.taxonomy.consensus import consensus
from stylevis.version import SEED

PARTS = ["tags", "feature shift", "classifier", "rewriting", "vocabulary"]
SHUFFLES = 20_000
Ranking = Callable[
    [pd.DataFrame, pd.DataFrame], pd.Series
]  # the pairs to fit on and those to rank, to distances


def gains() -> pd.DataFrame:
    """The share of the dev loss that a partner takes off, in %, by target and seed."""
    losses = pd.read_csv(RESULTS, sep="\t").pivot(index=["target", "seed"], columns="partner", values="loss")
    return 100 * (1 - losses.drop(columns=NO_PARTNER).div(losses[NO_PARTNER], axis="index"))


def measured_pairs() -> pd.DataFrame:
    gain, rows = gains().groupby("target").mean(), []
    for target in CORPORA:
        for each in stylevis.compare(target, *CORPORA).to_dict()["neighbours"]:
            rows.append(
                {
                    "target": target,
                    "partner": each["name"],
                    "gain": gain.loc[target, each["name"]],
                    "distance": each["distance"],
                    **each["parts"],
                }
            )
    return pd.DataFrame(rows)


def as_shipped(_: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    return pairs["distance"]


def with_the_papers_findings(_: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """Against a partner from another period, and for an evaluative one, by guessed factors."""
    tagged = {name: consensus(tags.tags(name)) for name in CORPORA}
    crosses = {name: own.get("crosses_context") == "yes" for name, own in tagged.items()}
    evaluative = {name: own.get("style_type") == "evaluative" for name, own in tagged.items()}
    other_period = pairs["target"].map(crosses) != pairs["partner"].map(crosses)
    return (
        pairs["distance"]
        * np.where(other_period, 1.15, 1)
        * np.where(pairs["partner"].map(evaluative), 0.9, 1)
    )


def with_fitted_weights(known: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    table = known[PARTS].assign(rank=known.groupby("target")["gain"].rank(ascending=False))
    centred = table - table.groupby(known["target"]).transform("mean")
    return pairs[PARTS] @ nnls(centred[PARTS], centred["rank"])[0]


def left_out(ranking: Ranking, pairs: pd.DataFrame) -> dict[str, float]:
    """For each target: Spearman's correlation of nearness with gain, by a ranking that has not seen that corpus."""
    found = {}
    for target, own in pairs.groupby("target"):
        distances = ranking(pairs[(pairs["target"] != target) & (pairs["partner"] != target)], own)
        found[target] = float(own["gain"].corr(-distances, method="spearman"))
    return found


RANKINGS = (with_the_papers_findings, with_fitted_weights, as_shipped)


def best_on_the_others(known: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    best = max(RANKINGS, key=lambda ranking: np.mean(list(left_out(ranking, known).values())))
    return best(known, pairs)


def by_chance(observed: float) -> float:
    """How often random rankings do as well."""
    places = np.arange(len(CORPORA) - 1)
    shuffled = np.random.default_rng(SEED).permuted(np.tile(places, (SHUFFLES, len(CORPORA), 1)), axis=2)
    spearman = 1 - 6 * ((shuffled - places) ** 2).sum(axis=2) / (len(places) ** 3 - len(places))
    return float((spearman.mean(axis=1) >= observed - 1e-9).mean())


def report(pairs: pd.DataFrame) -> int:
    verdicts, by_seed = Verdicts(), gains()
    print(by_seed.groupby("target").mean().round(1))
    table = pd.DataFrame(
        {ranking.__name__: left_out(ranking, pairs) for ranking in (*RANKINGS, best_on_the_others)}
    )
    table["one_seed_with_the_other"] = {
        name: by_seed.loc[name].T.corr("spearman").iloc[0, 1] for name in CORPORA
    }
    print(table.round(2).to_string())
    for name, mean in table.mean().items():
        verdicts.figure(name.replace("_", " "), mean, f"p = {by_chance(mean):.3f}")
    verdicts.target(
        "The shipped ranking's p against chance", by_chance(table["as_shipped"].mean()), "", most=0.05
    )
    return int(bool(verdicts.missed))


def main() -> int:
    with scratch():
        stylevis.fetch(*CORPORA)
        return report(measured_pairs())


if __name__ == "__main__":
    sys.exit(main())
