"""The Flesch-Kincaid grade level (Kincaid et al. 1975), of all the outputs as one text."""

import numpy as np

from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import lexicon
from stylevis.language.sentences import sentences
from stylevis.language.surface import detokenize
from stylevis.language.tokens import words


class Fkgl(Metric):
    name = "fkgl"
    title = "FKGL"
    summary = "FKGL is the Flesch-Kincaid grade level, which sees only the lengths of words and sentences."
    higher_is_better = False
    decimals = 2
    needs = (Need.ENGLISH,)
    rank = 59

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        return np.array(list(map(_counts, system.outputs)))

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        syllables, word_count, sentence_count = np.where(sums > 0, sums, np.nan).T
        return np.asarray(0.39 * word_count / sentence_count + 11.8 * syllables / word_count - 15.59)

    def signature(self, rows: Rows) -> str:
        return "syllables:cmudict"


def _counts(output: str) -> tuple[int, int, int]:
    """Return the syllables, words and sentences. Title case lets the sentences of lower-cased text be found too."""
    text = detokenize(output)
    found = words(text)
    ends = sentences(text.title() if text.islower() else text)
    return sum(map(lexicon.syllables, found)), len(found), sum(bool(words(each)) for each in ends)
