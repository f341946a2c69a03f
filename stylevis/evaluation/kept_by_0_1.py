"""The scores and outputs that StyleVis 0.1.0 kept only in the cache, taken over into `STYLEVIS_HOME`.

They have no statistics by row, and another judge gave them, so they stand apart from later ones.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from stylevis import files, paths
from stylevis.datasets.dataset import Info
from stylevis.datasets.readers.decoding import text_lines
from stylevis.errors import StyleVisError
from stylevis.evaluation import kept_systems
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.metrics.g_and_h import GScore, HScore
from stylevis.runtime import results

FORMAT = 1
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Earlier:
    name: str
    rows: str
    signature: str
    scored: str
    scores: dict[str, float]
    copy: dict[str, float]
    inputs: list[str]  # only the first few were cached
    outputs: list[str]  # all of them, unless they came from the user's own file


@dataclass(frozen=True)
class _Measures:
    bleu: Estimate | None
    self_bleu: float
    word_overlap: float
    meaning: float
    perplexity: float | None
    judge: Contingency | None
    own: Contingency | None


@dataclass(frozen=True)
class _Evaluation:
    system: str
    rows: str
    signature: str
    measures: _Measures
    copy: _Measures
    examples: list[tuple[str, str]]


@dataclass(frozen=True)
class _System:
    name: str
    outputs: list[str]
    own: tuple[list[float], list[float]] | None = None


def stored(info: Info) -> list[Earlier]:
    take_over()
    found = []
    for file in (kept_systems.root() / info.fingerprint).glob("earlier-*.json"):
        try:
            found.append(results.adapter(Earlier).validate_json(file.read_bytes()))
        except ValueError:
            log.warning("%s is damaged. Restore it from a backup.", file)
    return sorted(found, key=lambda each: each.scored)


def table(every: list[Earlier]) -> pd.DataFrame:
    return pd.DataFrame(
        {"name": each.name, "rows": each.rows, "scored": each.scored[:10], **each.scores} for each in every
    )


def take_over() -> None:
    """The cache is left as it is."""
    uploads = sorted(paths.cache().glob("outputs/*/*"))
    try:
        for upload in uploads:
            if not (kept := kept_systems.root() / "uploads" / upload.parent.name / upload.name).exists():
                files.write_bytes(kept, upload.read_bytes())
        for file in paths.cache().glob("results/*/evaluation-*.result"):
            kept = kept_systems.root() / file.parent.name / f"earlier-{files.digest(file.name)}.json"
            if not kept.exists() and (old := results.read_file(_Evaluation, file)):
                files.write_text(kept, json.dumps({"format": FORMAT, **asdict(_earlier(old, file, uploads))}))
    except OSError as error:
        log.warning(
            "The scores in %s could not be copied to %s (%s). Keep the cache.",
            paths.cache(),
            kept_systems.root(),
            error,
        )


def _earlier(old: _Evaluation, file: Path, uploads: list[Path]) -> Earlier:
    outputs = [output for _, output in old.examples]
    for system in _candidates(old, file.parent, uploads):
        if f"|outputs:{files.digest(repr(system).removeprefix('_'), 8)}|" in old.signature:
            outputs = system.outputs
    return Earlier(
        name=old.system,
        rows=old.rows,
        signature=old.signature,
        scored=datetime.fromtimestamp(file.stat().st_mtime, UTC).isoformat(),
        scores=_figures(old.measures),
        copy=_figures(old.copy),
        inputs=[source for source, _ in old.examples],
        outputs=outputs,
    )


def _candidates(old: _Evaluation, folder: Path, uploads: list[Path]) -> Iterator[_System]:
    for file in folder.glob("system-*.result"):
        if system := results.read_file(_System, file):
            yield system
    count = int(old.signature.partition("|rows:")[2].partition("-")[0])
    for upload in (upload for upload in uploads if upload.name == old.system):
        try:
            yield _System(old.system, text_lines(upload.read_bytes(), upload.name)[:count])
        except StyleVisError:
            continue


def _figures(old: _Measures) -> dict[str, float]:
    figures = {"self_bleu": old.self_bleu, "word_overlap": old.word_overlap, "meaning": old.meaning}
    if old.bleu:
        figures["bleu"] = old.bleu.value
    if old.perplexity:
        figures["perplexity"] = old.perplexity
    if old.own:
        figures["trade_off"] = old.own.trade_off.value
    if old.judge:
        figures["accuracy"] = (old.judge.right_wrong + old.judge.wrong_wrong) / old.judge.size
        figures["judge_trade_off"] = old.judge.trade_off.value
    if old.judge and old.perplexity:
        parts = np.array(
            [[1 / old.perplexity], [old.word_overlap], [figures["accuracy"]], [old.self_bleu / 100]]
        )
        figures |= {mean.name: float(mean.mean(parts)[0]) for mean in (GScore(), HScore())}
    return figures
