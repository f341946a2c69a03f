"""Texts in another language than their dataset's, or than the one that their row names.

Language identification is unreliable on short texts and lists of names. So it sees only texts with many
out-of-vocabulary words. Such a text is flagged if it has another script, or if the identifier is confident and
the text has that language's function words.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, Outcome, RowCheck, column_phrase
from stylevis.datasets.dataset import Dataset
from stylevis.errors import listed
from stylevis.language import codes, identify
from stylevis.language.coded import Coded, encode
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import words

SAMPLE = 1000  # texts of each column, which give the dataset's vocabulary
MAX_IN_VOCABULARY = 0.6  # the share of a text's words, above which it is in the dataset's language
MIN_WORDS, MANY_WORDS = 3, 8
MIN_LOG_ODDS = 4


def _known_words(dataset: Dataset) -> set[str]:
    language, found = dataset.info.language, set(stop_words(dataset.info.language))
    sample = dataset.rows.iloc[Dataset.sample_positions(len(dataset), SAMPLE)]
    for column in dataset.text_columns:
        for text in sample[column]:
            if identify.family(identify.likeliest(text)) == identify.family(language):
                found.update(words(text))
    return found


def _suspects(texts: Coded, known_words: set[str]) -> np.ndarray:
    tokens = texts.vocabulary.tokens
    is_alphabetic = np.array([token[:1].isalpha() for token in tokens])
    is_known = is_alphabetic & np.array([token in known_words for token in tokens])
    count = texts.sums(is_alphabetic)
    return np.flatnonzero((count >= MIN_WORDS) & (texts.sums(is_known) <= MAX_IN_VOCABULARY * count))


def _other_language(text: str, language: str, script: str, known_words: set[str]) -> str | None:
    found = identify.likeliest(text)
    if identify.family(found) == identify.family(language):
        return None
    if script and identify.script(text) != script:
        return found
    unknown_words, function_words = set(words(text)) - known_words, stop_words(found)
    has_evidence = unknown_words & function_words if function_words else len(unknown_words) >= MANY_WORDS
    return found if has_evidence and identify.log_odds(text, found, language) >= MIN_LOG_ODDS else None


class WrongLanguage(RowCheck):
    kind = "wrong_language"
    title = "Another language"
    remedy = "Drop rows in another language"
    rank = 10

    def find(self, audited: Audited) -> Outcome:
        languages = [part.dataset.info.language for _, part in audited.languages]
        measured = ""
        if languages == [codes.MULTIPLE]:
            measured = "The rows are in several languages, and no column says which each should be in."
        elif unknown := [language for language in languages if not identify.can_identify(language)]:
            measured = f"The identifier does not know {listed(unknown)}, so those rows were not checked."
        return Outcome(super().find(audited).findings, measured)

    def faults(self, audited: Audited) -> Iterator[Fault]:
        return audited.in_each_language(self._faults)

    def _faults(self, audited: Audited) -> Iterator[Fault]:
        dataset, language = audited.dataset, audited.dataset.info.language
        if not identify.can_identify(language):
            return
        known_words = _known_words(dataset)
        script = identify.script(" ".join(sorted(known_words)))
        coded = dict(zip(dataset.text_columns, audited.sides, strict=True))
        for column in dataset.all_text_columns:
            texts = dataset.rows[column]
            suspects = _suspects(coded[column] if column in coded else encode(texts)[0], known_words)
            found = [_other_language(text, language, script, known_words) for text in texts.iloc[suspects]]
            flagged = np.zeros(len(dataset), bool)
            flagged[suspects] = [each is not None for each in found]
            others = [code for code, _ in Counter(filter(None, found)).most_common()]
            yield Fault(
                flagged,
                f"with {column_phrase(column)} in another language than {language} (it seems {listed(others, 3)}).",
                "Read them, and drop those that are: a model would learn to translate.",
                column,
            )
