"""Scoring systems side by side: files of outputs, lists of texts and models."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from stylevis import models
from stylevis.api.datasets import Data, two_styles
from stylevis.api.evaluation_result import Evaluation
from stylevis.api.transferring import Trained, as_model
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import (
    default_metrics,
    judging,
    kept_by_0_1,
    kept_systems,
    mismatch,
    scoring,
    system_files,
    systems,
)
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.metrics import named
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard, told_apart
from stylevis.evaluation.systems import System
from stylevis.models import systems as model_systems
from stylevis.models.base import TransferModel
from stylevis.progress import Progress, showing_progress, silent, within
from stylevis.runtime import hardware, jobs
from stylevis.runtime.computation import Computation
from stylevis.taxonomy import tags
from stylevis.taxonomy.consensus import consensus

PathLike = str | os.PathLike[str]
Outputs = PathLike | Sequence[PathLike] | Mapping[str, PathLike | Iterable[str]]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluating(Computation[Evaluation]):
    """The systems are kept, if the dataset is a saved one."""

    rows: Rows
    given: list[System] = field(default_factory=list)
    model_folders: list[Path] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)  # the models' own
    metrics: list[str] | None = None
    with_kept: bool = False  # whether the systems kept on these rows are scored too
    device: str | None = None

    @property
    def title(self) -> str:
        return f"Scoring systems on {self.rows} of {self.rows.dataset.name}"

    @property
    def identity(self) -> str:
        return " ".join(entry.id for entry in self._kept() if self.with_kept)

    @cached_property
    def _models(self) -> list[TransferModel]:
        return list(map(models.read, self.model_folders))

    def _kept(self) -> list[kept_systems.Entry]:
        every = kept_systems.entries(self.rows.dataset.info)
        return [entry for entry in every if entry.rows_digest == self.rows.digest and not entry.is_baseline]

    def _metrics(self) -> list[Metric]:
        if self.metrics is not None:
            return named(self.metrics)
        own = [name for model in self._models for name in model.metrics]
        return named([*(metric.name for metric in default_metrics.usual(self.rows)), *own])

    def run(self, progress: Progress = silent) -> Evaluation:
        rows, metrics = self.rows, self._metrics()
        chosen = list(
            zip(self._models, models.settings_for(self._models, self.options, evaluating=True), strict=True)
        )
        device = hardware.allowed(self.device, any(model.uses_gpu(settings) for model, settings in chosen))
        with hardware.using(device), jobs.turn(progress):
            judge = None
            if any(Need.JUDGE in metric.needs for metric in metrics) and not judging.missing(rows):
                judge = judging.trust(rows, progress)
            every = list(self.given)
            for model, settings in chosen:
                every += [
                    model_systems.system(model, rows, each, progress) for each in model.variants(settings)
                ]
            is_single = len(self.given) + len(chosen) == 1 and not self.with_kept
            baselines = model_systems.baselines(rows)
            _check_names(every)
            if self.with_kept:
                every = self._beside_kept(every)
            board = _scoreboard(rows, every, baselines, metrics, judge, progress)
            further = [table for model, own in chosen for table in model.further_tables(rows, own, progress)]
        return Evaluation(board, further, is_single, _metrics_are_chosen=self.metrics is not None)

    def _beside_kept(self, new: list[System]) -> list[System]:
        for system in new:
            kept_systems.keep(self.rows, scoring.Scored(system))
        if not (kept := self._kept()):
            raise StyleVisError(
                f"No system is kept on {self.rows} of {self.rows.dataset.name}.",
                "`stylevis systems` lists the others.",
                "Choose a model, or upload a file of outputs.",
            )
        return [kept_systems.load(self.rows.dataset.info, entry).system for entry in kept]


def _check_names(every: Sequence[System]) -> None:
    if twice := [name for name, count in Counter(system.name for system in every).items() if count > 1]:
        raise StyleVisError(
            f"Two systems are called {listed(twice)}.",
            "Name one with --outputs NAME=PATH.",
            "Rename one of the files.",
        )


def _scoreboard(
    rows: Rows,
    every: list[System],
    baselines: list[System],
    metrics: list[Metric],
    judge: judging.Trust | None,
    progress: Progress,
) -> Scoreboard:
    missing = {}
    for metric in metrics:
        reasons = [metric.missing(rows, system) for system in every]
        if all(reasons):
            missing[metric.name] = str(reasons[0])
    is_saved = library.holds(rows.dataset)
    uses_references = any(Need.REFERENCES in metric.needs for metric in metrics)
    scored, warnings = [], []
    for system in (*baselines, *every):
        scored.append(scoring.score(rows, system, metrics, within(system.name, progress)))
        is_baseline = len(scored) <= len(baselines)
        details: dict[str, Any] = {"missing": missing}
        if uses_references and not is_baseline:
            details["mismatch"] = mismatch.describe(rows, system)
        if details.get("mismatch"):
            warnings.append(f"{system.name} {details['mismatch']}")
        if is_saved:
            kept_systems.keep(rows, scored[-1], is_baseline, judge, **details)
    if judge and judge.is_weak:
        warnings.append(judge.warning())
    own = scored[len(baselines) :]
    return Scoreboard(rows, own, told_apart(scored[: len(baselines)], own), metrics, judge, missing, warnings)


def entanglement_of(dataset: Dataset) -> str | None:
    """By the tags of a saved dataset."""
    return consensus(tags.tags(dataset.name)).get("meaning_entanglement") if library.holds(dataset) else None


def metric_names(metrics: str | Iterable[str] | None) -> list[str] | None:
    if metrics is None:
        return None
    names = [name.strip() for name in metrics.split(",")] if isinstance(metrics, str) else list(metrics)
    return [metric.name for metric in named(names or [""])]


def evaluate(
    data: Data,
    *,
    outputs: Outputs | None = None,
    model: str | Trained | Sequence[str | Trained] | None = None,
    metrics: str | Iterable[str] | None = None,
    split: str = "test",
    limit: int | None = None,
    sample: int | None = None,
    max_words: int | None = None,
    labels: Sequence[str] | None = None,
    reverse: bool = False,
    judge: str | None = None,
    lowercase: bool = False,
    tokenize: str | None = None,
    entanglement: str | None = None,
    kept: bool = False,
    device: str | None = None,
    **options: Any,
) -> Evaluation:
    """Score systems beside copying the input, and beside word-for-word rules where there is a train split.

    `outputs` is a path, several, or a mapping from names to paths or to lists of texts. `model` is a model or
    several, and `options` are theirs. With `kept`, the systems scored on these rows before join the table.
    """
    chosen = list(map(as_model, [model] if isinstance(model, str | Trained) else model or ()))
    if not isinstance(outputs, str | os.PathLike | Mapping | None):
        outputs = list(outputs)  # which may be a glob's generator
    if not (outputs or chosen or kept):
        raise StyleVisError(
            "No system was named.",
            "Give either --model MODEL or --outputs PATH, or several of each.",
            "Choose a model, or upload a file of outputs.",
        )
    dataset, names = two_styles(data, labels), metric_names(metrics)
    if kept and not library.holds(dataset):
        raise StyleVisError(
            f"{dataset.name} is not saved, so it has no kept systems.", "Add it, or leave out --kept."
        )
    if reverse and not dataset.paired:
        raise StyleVisError(f"{dataset.name} is unpaired, and goes both ways.", "Leave out --reverse.")
    rows = Rows(
        dataset,
        split=split,
        limit=limit,
        sample=sample,
        max_words=max_words,
        reverse=reverse,
        lowercase=lowercase,
        tokenize=tokenize,
        judge=judge,
        entanglement=entanglement or entanglement_of(dataset),
    )
    models.settings_for(chosen, options, evaluating=True)  # refused before any file is read
    rows, given = read_outputs(outputs, model_systems.rows_for(chosen, rows))
    kept_by_0_1.take_over()
    with showing_progress() as progress:
        evaluation = Evaluating(
            rows, given, [each.folder for each in chosen], options, names, kept, device
        ).run(progress)
    for warning in evaluation.warnings:
        log.warning(warning)
    return evaluation


def read_outputs(outputs: Outputs | None, rows: Rows) -> tuple[Rows, list[System]]:
    if isinstance(outputs, str | os.PathLike):
        outputs = [outputs]
    if isinstance(outputs, Mapping):
        named_outputs = [(str(name), each) for name, each in outputs.items()]
    else:
        named_outputs = list(map(_name_and_path, [] if outputs is None else outputs))
    try:
        return rows, [system for name, each in named_outputs for system in _systems(name, each, rows)]
    except systems.OnlyTheFirst:
        return read_outputs(outputs, replace(rows, leading=True))


def _name_and_path(given: PathLike) -> tuple[str, PathLike | Iterable[str]]:
    """A file may have `=` in its own name."""
    name, equals, path = os.fspath(given).partition("=")
    return (name, path) if equals and not os.path.lexists(given) else ("", given)


def _systems(name: str, outputs: PathLike | Iterable[str], rows: Rows) -> list[System]:
    if isinstance(outputs, str | os.PathLike):
        return system_files.read(Path(outputs).expanduser(), rows, name)
    return [systems.from_texts(name, outputs, rows)]
