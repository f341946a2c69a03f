"""Texts to features, on every core or on a cluster. Each distinct text is parsed once, whichever dataset holds it.

Parses are cached in shards of columns. A chunk of work is one shard, to be read or to be written, so a
run that was stopped carries on from the shards that it finished.
"""

import gc
import importlib
import os
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
import numpy as np
import psutil
import pyarrow as pa

from stylevis import files, paths
from stylevis.analysis import cluster, features
from stylevis.analysis.features.table import FeatureTable, stack, tabulate
from stylevis.errors import StyleVisError
from stylevis.language.taggers import Parse, Tagger
from stylevis.progress import Progress, silent
from stylevis.runtime import results
from stylevis.version import __version__

CHUNK = 400
WORTH_WORKERS = 1500  # texts; fewer are done before a worker has loaded its model
_one_at_a_time = threading.Lock()  # a Dask worker may have several threads, and a tagger takes one


@dataclass(frozen=True)
class Chunk:
    texts: list[str]
    language: str
    tagger: Tagger | None
    shard: Path | None


def feature_table(
    texts: Sequence[str],
    language: str,
    tagger: Tagger | None,
    progress: Progress = silent,
    scheduler: str | None = None,
) -> FeatureTable:
    """A row of features for each text, in order. With a Dask scheduler's address, its workers do the chunks."""
    distinct = list(dict.fromkeys(texts))
    chunks = list(_chunks(distinct, language, tagger))
    stage, done, tables = "Parsing texts" if tagger else "Measuring texts", 0, {}
    progress(stage, 0, len(distinct))
    for number, table in _on_cluster(chunks, scheduler) if scheduler else enumerate(_here(chunks)):
        tables[number] = table
        progress(stage, done := done + len(chunks[number].texts), len(distinct))
    position = {text: index for index, text in enumerate(text for chunk in chunks for text in chunk.texts)}
    order = np.array([position[text] for text in texts])
    return {name: block.take(order) for name, block in stack([tables[at] for at in sorted(tables)]).items()}


def _here(chunks: list[Chunk]) -> Iterator[FeatureTable]:
    if sum(len(chunk.texts) for chunk in chunks) < WORTH_WORKERS or joblib.cpu_count() == 1:
        return map(_features, chunks)
    # Idle workers leave soon, to free their memory for the classifiers. joblib warns if it must replace one.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, idle_worker_timeout=5, initializer=_end_with, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(-1, return_as="generator", batch_size=1)
        return iter(parallel(joblib.delayed(_features_in_worker)(chunk) for chunk in chunks))


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever to hand in its result."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(chunks: list[Chunk], scheduler: str) -> Iterator[tuple[int, FeatureTable]]:
    """The shards stay on this machine: what they hold travels with a chunk, and new parses come back."""
    jobs = (
        (replace(chunk, shard=None), _held(chunk), __version__, chunk.tagger and chunk.tagger.signature)
        for chunk in chunks
    )
    for number, (table, parses) in cluster.run(scheduler, _measure_remotely, jobs):
        _keep(chunks[number], parses)
        yield number, table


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


def _measure(chunk: Chunk, held: list[Parse] | None) -> tuple[FeatureTable, list[Parse] | None]:
    """The features, and the parses if they are new."""
    new = chunk.tagger.parse(chunk.texts) if chunk.tagger and not held else None
    lacking = features.shortfalls(chunk.language, chunk.tagger)
    parsed = zip(chunk.texts, held or new or [features.NO_PARSE] * len(chunk.texts), strict=True)
    return tabulate(
        [features.features_of(text, chunk.language, parse, lacking) for text, parse in parsed]
    ), new


def _held(chunk: Chunk) -> list[Parse] | None:
    table = chunk.shard and results.read_table(chunk.shard)
    known = {row.pop("text"): Parse(**row) for row in table.to_pylist()} if table else {}
    return [known[text] for text in chunk.texts] if all(text in known for text in chunk.texts) else None


def _keep(chunk: Chunk, parses: list[Parse] | None) -> None:
    if parses and chunk.shard:
        columns = dict(zip(Parse._fields, zip(*parses, strict=True), strict=True))
        results.write_table(chunk.shard, pa.table({"text": chunk.texts, **columns}))


def _features(chunk: Chunk) -> FeatureTable:
    table, parses = _measure(chunk, _held(chunk))
    _keep(chunk, parses)
    return table


def _measure_remotely(
    chunk: Chunk, held: list[Parse] | None, version: str, signature: str | None
) -> tuple[FeatureTable, list[Parse] | None]:
    tagger = chunk.tagger and replace(chunk.tagger, folder=paths.taggers())
    if (own := (__version__, tagger and tagger.signature)) != (version, signature):
        raise StyleVisError(
            f"A worker has StyleVis {own[0]} with the tagger {own[1]}, and this run needs {version} with {signature}. "
            "Install the same on every worker; `stylevis fetch --tagger NAME` gets a tagger."
        )
    with _one_at_a_time, _collector_resting():
        return _measure(replace(chunk, tagger=tagger), held)


def _features_in_worker(chunk: Chunk) -> FeatureTable:
    with _collector_resting():
        if chunk.tagger and chunk.tagger.name == "spacy" and chunk.shard and not chunk.shard.exists():
            _import_without("spacy", "torch")
        if chunk.language == "en":
            _import_without("textblob", "sklearn", "scipy.stats")
        table = _features(chunk)
        gc.freeze()
        return table


@contextmanager
def _collector_resting() -> Iterator[None]:
    """The models and dictionaries are millions of lasting objects, which the collector would walk again and again."""
    gc.disable()
    try:
        yield
    finally:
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
