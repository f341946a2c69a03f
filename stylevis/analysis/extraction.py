"""Texts to features, on every core. Each distinct text is parsed once, whichever dataset holds it.

Parses are cached in shards of columns. A chunk of work is one shard, to be read or to be written, so a
run that was stopped carries on from the shards that it finished.
"""

import gc
import importlib
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pyarrow as pa

from stylevis import files, paths, results
from stylevis.language.taggers import Parse, Tagger
from stylevis.measures import features
from stylevis.measures.features.table import FeatureTable, stack, tabulate
from stylevis.progress import Progress, silent

CHUNK = 400
WORTH_WORKERS = 1500  # texts; fewer are done before a worker has loaded its model


@dataclass(frozen=True)
class Chunk:
    texts: list[str]
    language: str
    tagger: Tagger | None
    shard: Path | None


def feature_table(
    texts: Sequence[str], language: str, tagger: Tagger | None, progress: Progress = silent
) -> FeatureTable:
    """A row of features for each text, in order."""
    distinct = list(dict.fromkeys(texts))
    chunks = list(_chunks(distinct, language, tagger))
    stage, done, tables = "Parsing texts" if tagger else "Measuring texts", 0, []
    progress(stage, 0, len(distinct))
    if len(distinct) < WORTH_WORKERS or joblib.cpu_count() == 1:
        work = map(_features, chunks)
    else:
        # Idle workers leave soon, to free their memory for the classifiers. joblib warns if it must replace one.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        with joblib.parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=5):
            parallel = joblib.Parallel(-1, return_as="generator", batch_size=1)
            work = parallel(joblib.delayed(_features_in_worker)(chunk) for chunk in chunks)
    for chunk, table in zip(chunks, work, strict=True):
        tables.append(table)
        progress(stage, done := done + len(chunk.texts), len(distinct))
    position = {text: index for index, text in enumerate(text for chunk in chunks for text in chunk.texts)}
    order = np.array([position[text] for text in texts])
    return {name: block.take(order) for name, block in stack(tables).items()}


def _chunks(texts: list[str], language: str, tagger: Tagger | None) -> Iterator[Chunk]:
    waiting = dict.fromkeys(texts)
    folder = paths.cache() / "parses" / tagger.signature if tagger else None
    for shard in sorted(folder.glob("*.parquet")) if folder else ():
        held = results.read_table(shard, ["text"])
        if held and (found := [text for text in held["text"].to_pylist() if text in waiting]):
            for text in found:
                del waiting[text]
            yield Chunk(found, language, tagger, shard)
    # A parser steps through a batch together, so texts of like length finish together.
    rest = sorted(waiting, key=len, reverse=True)
    count = -(-len(rest) // CHUNK)
    for start in range(count):
        part = rest[start::count]
        yield Chunk(part, language, tagger, folder and folder / f"{files.digest(repr(part))}.parquet")


def _features(chunk: Chunk) -> FeatureTable:
    lacking = features.shortfalls(chunk.language, chunk.tagger)
    parsed = zip(chunk.texts, _parses(chunk), strict=True)
    return tabulate([features.features_of(text, chunk.language, parse, lacking) for text, parse in parsed])


def _parses(chunk: Chunk) -> list[Parse]:
    if not (chunk.tagger and chunk.shard):
        return [features.NO_PARSE] * len(chunk.texts)
    if held := results.read_table(chunk.shard):
        known = {row.pop("text"): Parse(**row) for row in held.to_pylist()}
        if all(text in known for text in chunk.texts):
            return [known[text] for text in chunk.texts]
    parses = chunk.tagger.parse(chunk.texts)
    columns = dict(zip(Parse._fields, zip(*parses, strict=True), strict=True))
    results.write_table(chunk.shard, pa.table({"text": chunk.texts, **columns}))
    return parses


def _features_in_worker(chunk: Chunk) -> FeatureTable:
    # The models and dictionaries are millions of lasting objects, which the collector would walk again and again.
    gc.disable()
    try:
        if chunk.tagger and chunk.tagger.name == "spacy" and chunk.shard and not chunk.shard.exists():
            _import_without("spacy", "torch")
        if chunk.language == "en":
            _import_without("textblob", "sklearn", "scipy.stats")
        return _features(chunk)
    finally:
        gc.freeze()
        gc.enable()


def _import_without(module: str, *unused: str) -> None:
    """Import a library without the large ones that it takes if it can. Each would cost a worker a second."""
    hidden = [] if module in sys.modules else [name for name in unused if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module(module)
    finally:
        for name in hidden:
            del sys.modules[name]
