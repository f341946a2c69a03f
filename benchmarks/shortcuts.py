"""Each shortcut that leans on a library's internals, against its plain path.

A ratio is the plain path's CPU time over the shortcut's: the median of rounds in which the two take turns.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.measuring import Verdicts, measure, scratch
from stylevis.analysis.extraction import CHUNK, UNUSED_IMPORTS
from stylevis.datasets import library
from stylevis.language import taggers
from stylevis.language.taggers.spacy_tagger import Model, SpacyTagger

IMPORT_ROUNDS, PARSE_ROUNDS = 3, 7
WORTH_KEEPING = 1.05
_IMPORT = """
import gc, sys, time
from stylevis.analysis import extraction
gc.disable()
began = time.process_time()
extraction.import_without(sys.argv[1], sys.argv[2:])
print(time.process_time() - began)
"""


def import_seconds(name: str, *unused: str) -> float:
    """In a fresh process that has imported what a worker has."""
    return float(measure(sys.executable, "-c", _IMPORT, name, *unused).output)


def parse_seconds(model: Model, texts: list[str]) -> float:
    began = time.process_time()
    model.parse(texts)
    return time.process_time() - began


def compare(
    verdicts: Verdicts, what: str, rounds: list[tuple[Callable[[], float], Callable[[], float]]]
) -> None:
    seconds = [(plain(), shortcut()) for plain, shortcut in rounds]
    verdicts.figure(f"{what}: plain", median(plain for plain, _ in seconds), "s")
    ratio = median(plain / shortcut for plain, shortcut in seconds)
    verdicts.target(f"{what}: plain over shortcut", ratio, "x", least=WORTH_KEEPING)


def main() -> int:
    verdicts = Verdicts()
    for name, unused in UNUSED_IMPORTS.items():
        turns = partial(import_seconds, name), partial(import_seconds, name, *unused)
        compare(verdicts, f"Importing {name}", [turns] * IMPORT_ROUNDS)

    tagger = taggers.obtain("en", "spacy")
    assert isinstance(tagger, SpacyTagger)
    with scratch():
        verses = library.load("bible").sample(CHUNK * PARSE_ROUNDS).rows["target"].tolist()
    # Each round has new texts, as a worker's chunks do.
    chunks = [sorted(verses[start::PARSE_ROUNDS], key=len, reverse=True) for start in range(PARSE_ROUNDS)]
    path = tagger.model_path()
    for what, without in (
        ("A chunk, by NumPy's BLAS", Model(path, numpy_blas=False)),
        ("A chunk, with remembered tags", Model(path, remember_tags=False)),
    ):
        usual = Model(path)
        with threadpool_limits(1):  # as in a worker
            compare(
                verdicts,
                what,
                [
                    (partial(parse_seconds, without, texts), partial(parse_seconds, usual, texts))
                    for texts in chunks
                ],
            )
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
