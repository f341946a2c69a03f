"""Scoring systems side by side: files of outputs, lists of texts and models."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from stylevis import models, progress
from stylevis.api.datasets import Data, Pair, paths_among, two_styles
from stylevis.api.evaluation_result import Evaluation, check_files
from stylevis.api.scoring_options import borrowed_judge, metric_settings, saved_name
from stylevis.api.transfer import Trained, as_model
from stylevis.datasets import library
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import custom_metrics, headline, judging, kept_systems, output_table, scoring
from stylevis.evaluation import outputs as output_files
from stylevis.evaluation.custom_metrics import Wanted
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.metrics import METRICS, named
from stylevis.evaluation.output_table import OutputTable, TableOptions
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.evaluation.scoring import Scored
from stylevis.evaluation.systems import System
from stylevis.models import systems as model_systems
from stylevis.models.base import TransferModel
from stylevis.options import flag
from stylevis.progress import tell
from stylevis.runtime import hardware

PathLike = str | os.PathLike[str]
Outputs = PathLike | Sequence[PathLike] | Mapping[str, PathLike | Iterable[str]]
log = logging.getLogger(__name__)


def _test_set(data: Data, options: Mapping[str, Any], output: str | None) -> OutputTable | None:
    """Return a file or a DataFrame as a test set, unless it is a dataset: several files, or a table with splits."""
    reading = TableOptions(**TableOptions.settings(options))
    if isinstance(data, pd.DataFrame) or any(not path.is_dir() for path in paths_among(data)):
        first, *others = output_table.tables(data, reading)
        if not others and (output or output_table.columns_of(first, "output") or "split" not in first.cells):
            return OutputTable.of(first, reading, output)
    if given := [flag(name) for name in TableOptions.model_fields if options.get(name)]:
        raise StyleVisError(
            f"{given[0]} is for one table of outputs or of sources, and this is a dataset. Leave it out."
        )
    return None


def _ranking_metric(name: str, columns: Sequence[str], metrics: Sequence[Metric]) -> Metric:
    by_name = {metric.name: metric for metric in metrics}
    metric = by_name.get(name) or custom_metrics.resolve([name], columns)[0]
    metric = by_name.get(metric.name, metric)  # which knows whether lower is better
    if metric.higher_is_better is None:
        raise StyleVisError(
            f"{metric.name} only describes outputs, and cannot rank them. Choose another metric."
        )
    return metric


def _metrics(
    wanted: list[Metric], ranking: Metric | None, rows: Rows, chosen: Sequence[TransferModel]
) -> list[Metric]:
    """Return the metrics that were asked for, or else the usual ones and the models' own; and the verdict's."""
    metrics = wanted or [
        *headline.usual_metrics(rows),
        *named(name for model in chosen for name in model.metrics),
    ]
    if ranking:
        metrics = [*metrics, *(named([ranking.name]) if ranking.name in METRICS else [ranking])]
    return list({metric.name: metric for metric in metrics}.values())


def _beside_kept(new: list[System], asked: Rows, rows: Rows) -> list[System]:
    """Return the systems that are kept on the rows asked for, and then the new ones, each once."""
    kept = []
    for entry in kept_systems.on(asked):
        system = kept_systems.load(asked, entry).system.narrowed(asked, rows)
        kept.append(system)
        names = (entry.name, entry.first_name)
        new = [each for each in new if each.name not in names or each.digest != system.digest]
    for system in new:
        kept.append(replace(system, name=kept_systems.free_name(system.name, [each.name for each in kept])))
    if not kept:
        raise StyleVisError(
            f"No system is kept on {asked} of {asked.dataset.name}. Name a model or a file of outputs, "
            "or choose other rows."
        )
    return kept


def _check_names(every: Sequence[System]) -> None:
    if twice := [name for name, count in Counter(system.name for system in every).items() if count > 1]:
        raise StyleVisError(
            f"Two systems are called {listed(twice)}. Rename one of the files, or run `stylevis evaluate` with "
            "`--outputs NAME=PATH`."
        )


def _without_failures(rows: Rows, every: list[System]) -> tuple[Rows, list[System]]:
    """Leave out, for all systems, the rows for which any got no output."""
    failing = listed(system.name for system in every if system.failed)
    fewer = rows.without({at for system in every for at in system.failed}, f"got no output from {failing}")
    return fewer, [system.narrowed(rows, fewer) for system in every]


def _scoreboard(
    rows: Rows,
    every: list[System],
    baselines: list[System],
    metrics: list[Metric],
    judge: judging.JudgeAccuracy | None,
) -> Scoreboard:
    missing = {}
    for metric in metrics:
        reasons = [metric.missing(rows, system) for system in every]
        if all(reasons):
            missing[metric.name] = str(reasons[0])
    if rows.rank_by in missing:
        raise StyleVisError(f"{rows.rank_by} cannot rank these systems, since {missing[str(rows.rank_by)]}.")
    is_saved = library.holds(rows.dataset)

    def scored(system: System, is_baseline: bool) -> Scored:
        with progress.within(system.name):
            found = scoring.score(rows, system, metrics)
        if is_saved:
            kept_systems.keep(rows, found, is_baseline, judge, missing)
        return found

    scored_baselines = [scored(system, True) for system in baselines]
    return Scoreboard.of(
        rows, [scored(system, False) for system in every], scored_baselines, metrics, judge, missing
    )


@progress.shown()
def evaluate(
    data: Data,
    *,
    outputs: Outputs | None = None,
    model: str | Trained | Sequence[str | Trained] | None = None,
    metrics: Wanted | None = None,
    lower_is_better: str | Iterable[str] = (),
    rank_by: str | None = None,
    output_column: str | None = None,
    as_is: bool = False,
    split: str = "test",
    limit: int | None = None,
    sample: int | None = None,
    max_words: int | None = None,
    labels: Pair | None = None,
    reverse: bool = False,
    judge: str | None = None,
    kept: bool = False,
    save: PathLike | Sequence[PathLike] = (),
    figure: str | None = None,
    rows: PathLike | None = None,
    overwrite: bool = False,
    device: str | None = None,
    **options: Any,
) -> Evaluation:
    """Score systems side by side, and say whether the differences are significant.

    Copying the input is always scored too, and word-for-word rules where there is a train split. In Python, `outputs`
    may map names to paths or to lists of texts. A metric may be a function of a source and an output.
    The `options` are a table's, the metrics' and the models'.

    Args:
        data: A dataset; or a file with a row for each output, or of sources alone.
        outputs: A system's outputs or a folder of systems, as PATH or NAME=PATH.
        model: A model, as `stylevis list` shows it.
        metrics: Such as sari,bleu,joint, or a numeric column of the file. By default, those that suit the data.
        rank_by: The verdict's metric. By default, the dataset's.
        output_column: The column of outputs, where a table has several.
        as_is: Clean no output, and rank by the standard figures.
        limit: Use the first rows, this many.
        max_words: Use only inputs of at most this many words.
        reverse: The outputs rewrite the targets.
        judge: What judges the style: another dataset, encoder, encoder:DATASET or a Hugging Face classifier.
        kept: Also score the systems that were scored on these rows before.
        save: Write the table as .tex, .md, .csv or .json, or a figure as .pdf, .svg or .png.
        figure: Which figure to write: scores, style-meaning, length or change.
        rows: Write each row's scores to this .csv, .jsonl or .parquet file.
    """
    chosen = list(map(as_model, [model] if isinstance(model, str | Trained) else model or ()))
    if not isinstance(outputs, str | os.PathLike | Mapping | None):
        outputs = list(outputs)  # which may be a glob's generator
    inputs, targets = input_paths(data, outputs), [save] if isinstance(save, str | os.PathLike) else save
    check_files(targets, figure, rows, overwrite, inputs)
    table, columns = _test_set(data, options, None if outputs else output_column), []
    if not (outputs or chosen or kept or (table and "output" in table.roles)):
        remedy = "Name its column of outputs with --output-column" if table else "Give a model with --model"
        raise StyleVisError(f"No system was named. {remedy}, or give files with --outputs.")
    if table:
        judge, lender = borrowed_judge(table, judge)
        dataset, tagged = table.test_set().dataset(judge, lender), lender.name if lender else None
        columns = list(table.table.cells) if "output" in table.roles else []
    else:
        dataset = two_styles(data, labels)
        tagged = saved_name(dataset)
    wanted = [] if metrics is None else custom_metrics.resolve(metrics, columns, lower_is_better)
    ranking = _ranking_metric(rank_by, columns, wanted) if rank_by else None
    if kept and not library.holds(dataset):
        raise StyleVisError(
            f"{dataset.name} is not saved, so it has no kept systems. Add it, or leave out --kept."
        )
    if reverse and (table or not dataset.paired):
        raise StyleVisError(
            f"Only a dataset of pairs can be reversed, and {dataset.name} is none. Leave out --reverse."
        )
    asked = Rows(
        dataset,
        split=split,
        limit=limit,
        sample=sample,
        max_words=max_words,
        reverse=reverse,
        settings=metric_settings(options, tagged),
        judge=judge,
        as_is=as_is,
        rank_by=ranking.name if ranking else None,
    )
    options = {
        name: value
        for name, value in options.items()
        if name not in (*asked.settings, *TableOptions.model_fields)
    }
    runs = list(zip(chosen, models.settings_for(chosen, options, evaluating=True), strict=True))
    asked = model_systems.rows_for(chosen, asked)
    measures = _metrics(wanted, ranking, asked, chosen)
    given = table.systems(asked, custom_metrics.columns_in(measures)) if table else []
    given += read_outputs(outputs, asked, output_column)
    unseen = model_systems.unseen_rows(chosen, asked)
    device = hardware.allowed(device, any(model.uses_gpu(settings) for model, settings in runs))
    with hardware.using(device), hardware.turn():
        accuracy = None
        if any(Need.JUDGE in metric.needs for metric in measures) and not judging.missing(unseen):
            accuracy = judging.accuracy(unseen)
        every = [system.narrowed(asked, unseen) for system in given]
        for runner, settings in runs:
            every += [model_systems.system(runner, unseen, variant) for variant in runner.variants(settings)]
        _check_names(every)
        scored, every = _without_failures(unseen, _beside_kept(every, asked, unseen) if kept else every)
        board = _scoreboard(scored, every, model_systems.baselines(scored), measures, accuracy)
        further = [table for runner, settings in runs for table in runner.further_tables(scored, settings)]
    evaluation = Evaluation.of(board, further, inputs)
    for warning in evaluation.warnings:
        log.warning(warning)
    for target in targets:
        evaluation.save(target, figure, overwrite)
        tell(f"Wrote {target}.")
    if rows:
        evaluation.save_rows(rows, overwrite)
        tell(f"Wrote {rows}.")
    return evaluation


def input_paths(data: Data, outputs: Outputs | None) -> list[Path]:
    """Return the files and folders that an evaluation reads."""
    given = (each for _, each in _named(outputs) if isinstance(each, str | os.PathLike))
    return [*paths_among(data), *(Path(each).expanduser() for each in given)]


def read_outputs(outputs: Outputs | None, rows: Rows, column: str | None = None) -> list[System]:
    found = []
    for name, each in _named(outputs):
        if isinstance(each, str | os.PathLike):
            found += output_files.read(Path(each).expanduser(), rows, name, column)
        else:
            found.append(output_files.from_texts(name, each, rows, column))
    return found


def _named(outputs: Outputs | None) -> list[tuple[str, PathLike | Iterable[str]]]:
    if isinstance(outputs, Mapping):
        return [(str(name), each) for name, each in outputs.items()]
    found: list[tuple[str, PathLike | Iterable[str]]] = []
    for given in [outputs] if isinstance(outputs, str | os.PathLike) else outputs or ():
        name, equals, path = os.fspath(given).partition("=")
        # A file may have `=` in its own name.
        found.append((name, path) if equals and not os.path.lexists(given) else ("", given))
    return found
