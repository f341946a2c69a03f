"""Texts to features, on every core or on a cluster. Each distinct text is parsed once, whichever dataset holds it.

Parses are cached in shards of columns. A chunk of work is one shard, to be read or to be written, so a
run that was stopped carries on from the shards that it finished.
"""

import gc
import importlib
import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import psutil
import pyarrow as pa

from stylevis import files, paths, progress
from stylevis.analysis import cluster, features
from stylevis.analysis.features.table import FeatureTable, stack, tabulate
from stylevis.errors import StyleVisError
from stylevis.language import taggers
from stylevis.language.taggers import Parse, Tagger
from stylevis.runtime import results
from stylevis.version import __version__

CHUNK = 400
MIN_FOR_WORKERS = 1500  # texts; fewer are done before a worker has loaded its model
# Large libraries that these import if they can, for features that a worker never uses.
UNUSED_IMPORTS = {"spacy": ("torch",), "textblob": ("sklearn", "scipy.stats")}
_one_at_a_time = threading.Lock()  # a Dask worker may have several threads, and a tagger takes one


@dataclass(frozen=True)
class Chunk:
    texts: list[str]
    language: str
    tagger: Tagger | None
    shard: Path | None


def feature_table(
    texts: Sequence[str], language: str | Sequence[str], tagger: Tagger | None, scheduler: str | None = None
) -> FeatureTable:
    """Return a row of features for each text, in order. With a Dask scheduler's address, its workers do the chunks.

    If the texts have several languages, each is read by its language's default tagger.
    """
    languages = [language] * len(texts) if isinstance(language, str) else language
    distinct = dict.fromkeys(zip(languages, texts, strict=True))
    by_language: dict[str, list[str]] = {}
    for code, text in distinct:
        by_language.setdefault(code, []).append(text)
    chunks: list[Chunk] = []
    for code, its_texts in by_language.items():
        chunks += _chunks(its_texts, code, tagger if len(by_language) == 1 else taggers.default(code))
    stage = "Parsing texts" if any(chunk.tagger for chunk in chunks) else "Measuring texts"
    done = 0
    progress.report(stage, done, len(distinct))
    finished = _on_cluster(chunks, scheduler) if scheduler else enumerate(_on_this_machine(chunks))
    tables = {}
    for number, table in finished:
        tables[number] = table
        done += len(chunks[number].texts)
        progress.report(stage, done, len(distinct))
    stacked = stack([tables[number] for number in range(len(chunks))])
    stacked_texts = [(chunk.language, text) for chunk in chunks for text in chunk.texts]
    position = {text: index for index, text in enumerate(stacked_texts)}
    order = np.array([position[key] for key in zip(languages, texts, strict=True)])
    return {name: block.take(order) for name, block in stacked.items()}


def _on_this_machine(chunks: list[Chunk]) -> Iterator[FeatureTable]:
    if sum(len(chunk.texts) for chunk in chunks) < MIN_FOR_WORKERS or joblib.cpu_count() == 1:
        return map(_features, chunks)
    # Idle workers leave soon, to free their memory for the classifiers. joblib warns if it must replace one.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    with joblib.parallel_config(
        "loky",
        inner_max_num_threads=1,
        idle_worker_timeout=5,
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
    ):
        parallel = joblib.Parallel(-1, return_as="generator", batch_size=1)
        return iter(parallel(joblib.delayed(_features_in_worker)(chunk) for chunk in chunks))


def _exit_with_parent(parent: int) -> None:
    """End this worker when its parent dies, or it would wait for ever to return its result."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(chunks: list[Chunk], scheduler: str) -> Iterator[tuple[int, FeatureTable]]:
    """Run the chunks on a cluster. The shards stay here: cached parses are sent, and new ones come back."""
    jobs = (
        (replace(chunk, shard=None), _cached_parses(chunk), __version__, _signature(chunk.tagger))
        for chunk in chunks
    )
    for number, (table, parses) in cluster.run(scheduler, _measure_remotely, jobs):
        _cache_parses(chunks[number], parses)
        yield number, table


def _signature(tagger: Tagger | None) -> str | None:
    return tagger.signature if tagger else None


def _chunks(texts: list[str], language: str, tagger: Tagger | None) -> Iterator[Chunk]:
    """Yield a chunk for each cached shard that has some of the texts, and then chunks of the rest."""
    waiting = dict.fromkeys(texts)
    folder = None
    if tagger:
        folder = paths.cache() / "parses" / tagger.signature
        for shard in sorted(folder.glob("*.parquet")):
            stored = results.read_table(shard, ["text"])
            if stored and (found := [text for text in stored["text"].to_pylist() if text in waiting]):
                for text in found:
                    del waiting[text]
                yield Chunk(found, language, tagger, shard)
    # A parser steps through a batch together, so texts of like length finish together.
    rest = sorted(waiting, key=len, reverse=True)
    count = math.ceil(len(rest) / CHUNK)
    for start in range(count):
        part = rest[start::count]
        new_shard = folder / f"{files.digest(repr(part))}.parquet" if folder else None
        yield Chunk(part, language, tagger, new_shard)


def _measure(chunk: Chunk, cached: list[Parse] | None) -> tuple[FeatureTable, list[Parse] | None]:
    """Return the features, and the parses if they are new."""
    new = None
    if cached:
        parses = cached
    elif chunk.tagger:
        parses = new = chunk.tagger.parse(chunk.texts)
    else:
        parses = [features.NO_PARSE] * len(chunk.texts)
    lacking = features.missing_resources(chunk.language, chunk.tagger)
    rows = [
        features.features_of(text, chunk.language, parse, lacking)
        for text, parse in zip(chunk.texts, parses, strict=True)
    ]
    return tabulate(rows), new


def _cached_parses(chunk: Chunk) -> list[Parse] | None:
    table = results.read_table(chunk.shard) if chunk.shard else None
    if not table:
        return None
    known = {row.pop("text"): Parse(**row) for row in table.to_pylist()}
    if any(text not in known for text in chunk.texts):
        return None
    return [known[text] for text in chunk.texts]


def _cache_parses(chunk: Chunk, parses: list[Parse] | None) -> None:
    if parses and chunk.shard:
        columns = dict(zip(Parse._fields, zip(*parses, strict=True), strict=True))
        results.write_table(chunk.shard, pa.table({"text": chunk.texts, **columns}))


def _features(chunk: Chunk) -> FeatureTable:
    table, parses = _measure(chunk, _cached_parses(chunk))
    _cache_parses(chunk, parses)
    return table


def _measure_remotely(
    chunk: Chunk, cached: list[Parse] | None, version: str, signature: str | None
) -> tuple[FeatureTable, list[Parse] | None]:
    if chunk.tagger:
        chunk = replace(chunk, tagger=replace(chunk.tagger, folder=paths.taggers()))
    worker_signature = _signature(chunk.tagger)
    if version != __version__ or signature != worker_signature:
        raise StyleVisError(
            f"A worker has StyleVis {__version__} with the tagger {worker_signature}, and this run needs {version} "
            f"with {signature}. Install the same on every worker; `stylevis fetch --tagger NAME` gets a tagger."
        )
    with _one_at_a_time, _garbage_collection_paused():
        return _measure(chunk, cached)


def _features_in_worker(chunk: Chunk) -> FeatureTable:
    with _garbage_collection_paused():
        if chunk.tagger and chunk.tagger.name == "spacy" and chunk.shard and not chunk.shard.exists():
            import_without("spacy", UNUSED_IMPORTS["spacy"])
        if chunk.language == "en":
            import_without("textblob", UNUSED_IMPORTS["textblob"])
        table = _features(chunk)
        gc.freeze()
        return table


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Pause the collector, which would walk the models' millions of lasting objects again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def import_without(library: str, unused: Sequence[str]) -> None:
    """Import a library as if `unused` were not installed; or in the ordinary way, if it now needs them."""
    if library in sys.modules:
        return
    before = set(sys.modules)
    try:
        with _hidden([name for name in unused if name not in before]):
            importlib.import_module(library)
    except ImportError:
        # Python keeps the finished parts of a package that failed, and would not attach them to it again.
        for name in sys.modules.keys() - before:
            if name.partition(".")[0] not in sys.modules:
                del sys.modules[name]
        importlib.import_module(library)


@contextmanager
def _hidden(names: Sequence[str]) -> Iterator[None]:
    """Make these modules fail to import, by setting their entries in `sys.modules` to None."""
    modules: dict[str, Any] = sys.modules
    modules.update(dict.fromkeys(names))
    try:
        yield
    finally:
        for name in names:
            del modules[name]
