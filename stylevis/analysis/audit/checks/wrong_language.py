"""Texts in another language than their dataset's.

Only a text with many words that a sample of the dataset lacks goes to the identifier, which short texts and lists of
names easily fool. So it must be sure, and the text must have another script or that language's function words.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, RowCheck, called
from stylevis.datasets.dataset import Dataset
from stylevis.errors import listed
from stylevis.language import identify
from stylevis.language.coded import Coded, encode
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import words

SAMPLE = 1000  # texts of each column, which give the familiar words
MOST_FAMILIAR = 0.6  # the share of a text's words, above which it is in the dataset's language
FEWEST_WORDS, MANY_WORDS = 3, 8
LEAST_LOG_ODDS = 4


def _familiar(dataset: Dataset) -> set[str]:
    language, found = dataset.info.language, set(stop_words(dataset.info.language))
    sample = dataset.rows.iloc[Dataset.sample_positions(len(dataset), SAMPLE)]
    for column in dataset.text_columns:
        for text in sample[column]:
            if identify.likeliest(text) == language:
                found.update(words(text))
    return found


def _suspects(texts: Coded, familiar: set[str]) -> np.ndarray:
    tokens = texts.vocabulary.tokens
    is_alphabetic = np.array([token[:1].isalpha() for token in tokens])
    is_familiar = is_alphabetic & np.array([token in familiar for token in tokens])
    count = texts.sums(is_alphabetic)
    return np.flatnonzero((count >= FEWEST_WORDS) & (texts.sums(is_familiar) <= MOST_FAMILIAR * count))


def _other_language(text: str, language: str, script: str, familiar: set[str]) -> str | None:
    found = identify.likeliest(text)
    if found == language:
        return None
    if identify.script(text) != script:
        return found
    unfamiliar, function_words = set(words(text)) - familiar, stop_words(found)
    reads_so = unfamiliar & function_words if function_words else len(unfamiliar) >= MANY_WORDS
    return found if reads_so and identify.log_odds(text, found, language) >= LEAST_LOG_ODDS else None


class WrongLanguage(RowCheck):
    kind = "wrong_language"
    title = "Another language"
    remedy = "Drop rows in another language"
    rank = 10

    def faults(self, audited: Audited) -> Iterator[Fault]:
        dataset, language = audited.dataset, audited.dataset.info.language
        familiar = _familiar(dataset)
        script = identify.script(" ".join(sorted(familiar)))
        coded = dict(zip(dataset.text_columns, audited.sides, strict=True))
        for column in dataset.all_text_columns:
            texts = dataset.rows[column]
            suspects = _suspects(coded[column] if column in coded else encode(texts)[0], familiar)
            found = [_other_language(text, language, script, familiar) for text in texts.iloc[suspects]]
            flagged = np.zeros(len(dataset), bool)
            flagged[suspects] = [each is not None for each in found]
            others = [code for code, _ in Counter(filter(None, found)).most_common()]
            yield Fault(
                flagged,
                f"with {called(column)} in another language than {language} (it seems {listed(others, 3)}).",
                "Read them, and drop those that are: a model would learn to translate.",
                column,
            )
