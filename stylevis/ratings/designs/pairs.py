"""The rater sees a source and two outputs, and picks the better or a tie. Systems get Bradley-Terry scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from stylevis.ratings import Item, Question, Study
from stylevis.ratings.designs.base import Comparing, shuffled, unrelated
from stylevis.ratings.statistics import Fit

FIRST, TIE, SECOND = 1.0, 0.5, 0.0  # the first output's share of the win


def paired(one: Item, other: Item) -> Item:
    """Return an item of two outputs, in a random order."""
    first, second = shuffled([one, other])
    return replace(
        one, text=first.text, system=first.system, other_text=second.text, other_system=second.system
    )


def _wins(answers: pd.DataFrame) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the systems, the two of each vote by number, and how often each beat each other. A tie is half a win."""
    codes, names = pd.factorize(np.concatenate([answers["system"], answers["other_system"]]))
    sides, values = codes.reshape(2, -1), answers["value"].to_numpy(float)
    wins = np.zeros((len(names), len(names)))
    np.add.at(wins, (sides[0], sides[1]), values)
    np.add.at(wins, (sides[1], sides[0]), 1 - values)
    return list(names), sides, wins


class Pairs(Comparing):
    name = "pairs"
    summary = "Raters pick the better of two outputs."
    instructions = (
        "You will see a text and two rewrites, and pick the better. You are not told who wrote them."
    )
    measure = "the Bradley-Terry score in log-odds, with a tie as half a win"
    fewest_systems = 2
    usual_questions = (
        Question(
            "overall",
            "Which is the better rewrite, in style and in keeping the meaning?",
            ((FIRST, "A"), (TIE, "Tie"), (SECOND, "B")),
            is_checked=True,
        ),
    )

    def items(self, study: Study, outputs: Sequence[Item]) -> list[Item]:
        by_source = defaultdict(list)
        for output in outputs:
            by_source[output.source].append(output)
        pairs = [paired(*two) for rivals in by_source.values() for two in combinations(rivals, 2)]
        checks = [
            paired(check, replace(check, text=text, system="")) for check, text in unrelated(study, outputs)
        ]
        return shuffled([*pairs, *checks])

    def fails(self, check: Item, question: Question, value: float) -> bool:
        return value == (SECOND if check.system else FIRST)

    def by_output(self, answers: pd.DataFrame) -> pd.DataFrame:
        second = answers.assign(
            system=answers["other_system"], text=answers["other_text"], value=1 - answers["value"]
        )
        return pd.concat([answers, second], ignore_index=True)

    def tables(self, answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
        names, _, wins = _wins(answers)
        np.fill_diagonal(wins, np.nan)
        table = pd.DataFrame(wins, names, [f"over {name}" for name in names])
        return {"wins": table.rename_axis("system").reset_index()}

    def fit(self, answers: pd.DataFrame) -> Fit:
        import choix
        from scipy.sparse.csgraph import connected_components

        names, (first, second), wins = _wins(answers)
        # If some systems never lose to the rest, no finite scores fit. One tie for each pair then stands in.
        is_smoothed = connected_components(wins, connection="strong")[0] > 1
        identity = np.eye(len(names))
        wins = wins + is_smoothed * TIE * (1 - identity)
        scores = choix.ilsr_pairwise_dense(wins, max_iter=10_000)
        chances = 1 / (1 + np.exp(scores[None, :] - scores[:, None]))
        weights = (wins + wins.T) * chances * chances.T
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rcond=1e-10, hermitian=True)
        signs = identity[first] - identity[second]
        residuals = answers["value"].to_numpy(float) - chances[first, second]
        fit = Fit.of(names, scores, (signs * residuals[:, None]) @ covariance, signs != 0, answers)
        if not is_smoothed:
            return fit
        note = (
            "Some systems have not yet both won and lost against the rest, so one tie is added to each pair."
        )
        return replace(fit, least_covariance=covariance, note=note)
