"""A `pgst` study's results: progress, kappa (the PGST paper's Table 8) and majority votes (its Table 9)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stylevis import ratings
from stylevis.ratings import Study, teams
from stylevis.ratings.teams import FACETS, GROUP_SIZE


def kappa(answers: np.ndarray) -> float | None:
    """Return kappa by the PGST paper's Equations 5 to 8, from a row for each item and a column for each rater.

    It is None with no items, or where all gave one answer throughout, since chance then explains all the
    agreement.
    """
    if not len(answers):
        return None
    agreed = np.mean(answers.min(axis=1) == answers.max(axis=1))
    yes = answers.mean(axis=0)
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
        items = ratings.items(study)
        seats = teams.seats(study)
        answers = _answers(study, items, seats)
        counting = answers[answers["counts"]]
        done = counting["rater"].value_counts()
        deck_size = len(items) // study.decks
        progress = pd.DataFrame(
            [(group + 1, rater, done.get(rater, 0), deck_size) for rater, group in seats.items()],
            columns=["group", "rater", "rated", "of"],
        )
        complete = counting[counting.groupby(["group", "item"])["rater"].transform("size") == GROUP_SIZE]
        first, second = study.styles
        return cls(
            progress=progress.sort_values("group", kind="stable"),
            kappa=_kappas(complete),
            majority=_majority(complete, study),
            answers=answers.assign(style=[second if is_second else first for is_second in answers["style"]]),
        )


def _answers(study: Study, items: list[ratings.Item], seats: dict[str, int]) -> pd.DataFrame:
    rows = []
    for rating in teams.ratings(study):
        item = items[rating.item]
        rows.append(
            {
                "group": rating.group + 1,
                "rater": rating.rater,
                "item": rating.item,
                "text": item.text,
                "kind": "output" if item.is_output else "original",
                "meant_as": study.styles[item.side],
                **rating.answers,
                "time": rating.time,
                "counts": seats.get(rating.rater) == rating.group,
            }
        )
    columns = ["group", "rater", "item", "text", "kind", "meant_as", *FACETS, "time", "counts"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys([*FACETS, "counts"], bool))


def _kappas(complete: pd.DataFrame) -> pd.DataFrame:
    """Return each group's kappa over the items that all three have rated, and the mean over groups."""
    rows = []
    for group, ratings_of_group in complete.groupby("group"):
        by_facet = [ratings_of_group.pivot(index="item", columns="rater", values=facet) for facet in FACETS]
        kappas = [kappa(answers.to_numpy(float)) for answers in by_facet]
        rows.append([str(group), ratings_of_group["item"].nunique(), *kappas])
    table = pd.DataFrame(rows, columns=["group", "texts", *FACETS]).astype(dict.fromkeys(FACETS, float))
    if len(table) > 1:
        table.loc[len(table)] = ["mean", table["texts"].sum(), *table[list(FACETS)].mean()]
    return table


def _majority(complete: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Return the share of texts with a majority of yes votes; for style, of votes for the intended style."""
    marked = complete.assign(style=complete["style"] == (complete["meant_as"] == study.styles[1]))
    votes = marked.groupby(["kind", "group", "item"])[list(FACETS)].mean() > 0.5
    by_kind = votes.groupby("kind")
    return by_kind.mean().assign(texts=by_kind.size())[["texts", *FACETS]].reset_index()
