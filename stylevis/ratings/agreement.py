"""A study's results: progress, kappa (the PGST paper's Table 8) and majority votes (its Table 9)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis import ratings
from stylevis.ratings import FACETS, GROUP_SIZE, Study


def kappa(answers: np.ndarray) -> float | None:
    """Equations 5 to 8, from a row for each item and a column for each rater.

    None with no items, or where all gave one answer throughout, since chance then explains all the agreement.
    """
    if not len(answers):
        return None
    agreed, yes = np.mean(answers.min(axis=1) == answers.max(axis=1)), answers.mean(axis=0)
    chance = yes.prod() + (1 - yes).prod()
    return None if chance == 1 else float((agreed - chance) / (1 - chance))


@dataclass(frozen=True, eq=False)
class Results:
    progress: pd.DataFrame
    kappa: pd.DataFrame
    majority: pd.DataFrame
    answers: pd.DataFrame  # every rating, with its text

    @classmethod
    def of(cls, study: Study) -> "Results":
        items, seats = ratings.items(study), ratings.seats(study)
        answers = pd.DataFrame(
            [
                {"group": each.group + 1, "rater": each.rater, "item": each.item, "text": item.text}
                | {"kind": "output" if item.is_output else "original", "meant_as": study.styles[item.side]}
                | each.answers
                | {"time": each.time, "counts": seats.get(each.rater) == each.group}
                for each in ratings.ratings(study)
                for item in [items[each.item]]
            ],
            columns=["group", "rater", "item", "text", "kind", "meant_as", *FACETS, "time", "counts"],
        ).astype(dict.fromkeys([*FACETS, "counts"], bool))
        counting = answers[answers["counts"]]
        done = counting["rater"].value_counts()
        progress = pd.DataFrame(
            [
                (group + 1, rater, done.get(rater, 0), len(items) // study.decks)
                for rater, group in seats.items()
            ],
            columns=["group", "rater", "rated", "of"],
        )
        whole = counting[counting.groupby(["group", "item"])["rater"].transform("size") == GROUP_SIZE]
        named = answers.assign(style=[study.styles[each] for each in answers["style"]])
        return cls(
            progress.sort_values("group", kind="stable"), _kappas(whole), _majority(whole, study), named
        )


def _kappas(whole: pd.DataFrame) -> pd.DataFrame:
    """For each group, over the items that all three have rated; and the mean over groups, as the paper gives."""
    rows = [
        {"group": str(group), "texts": own["item"].nunique()}
        | {
            facet: kappa(own.pivot(index="item", columns="rater", values=facet).to_numpy(float))
            for facet in FACETS
        }
        for group, own in whole.groupby("group")
    ]
    table = pd.DataFrame(rows, columns=["group", "texts", *FACETS]).astype(dict.fromkeys(FACETS, float))
    if len(table) > 1:
        table.loc[len(table)] = ["mean", table["texts"].sum(), *table[list(FACETS)].mean()]
    return table


def _majority(whole: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The share of texts for which at least two of three said yes; for style, named the style that was meant."""
    marked = whole.assign(style=whole["style"] == (whole["meant_as"] == study.styles[1]))
    votes = marked.groupby(["kind", "group", "item"])[list(FACETS)].mean() > 0.5
    return (
        votes.groupby("kind")
        .mean()
        .assign(texts=votes.groupby("kind").size())[["texts", *FACETS]]
        .reset_index()
    )
