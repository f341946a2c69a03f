"""Scoring systems side by side: files of outputs, lists of texts and models."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from stylevis import models, progress
from stylevis.api.datasets import Data, Pair
from stylevis.api.evaluation_input import GivenOutputs, Outputs, Part, PathLike, input_paths, test_set
from stylevis.api.evaluation_result import Evaluation, check_files
from stylevis.api.evaluation_run import Run
from stylevis.api.scoring_options import metric_settings
from stylevis.api.transfer import Trained, as_model
from stylevis.datasets import library
from stylevis.datasets.conditions import Where, as_list
from stylevis.errors import StyleVisError
from stylevis.evaluation import custom_metrics
from stylevis.evaluation.custom_metrics import Wanted
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.output_table import TableOptions
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.slices import macro_average
from stylevis.models import systems as model_systems
from stylevis.progress import tell
from stylevis.runtime import hardware

log = logging.getLogger(__name__)


def _ranking_metric(name: str, columns: Sequence[str], metrics: Sequence[Metric]) -> Metric:
    by_name = {metric.name: metric for metric in metrics}
    metric = by_name.get(name) or custom_metrics.resolve([name], columns)[0]
    metric = by_name.get(metric.name, metric)  # which knows whether lower is better
    if metric.higher_is_better is None:
        raise StyleVisError(
            f"{metric.name} only describes outputs, and cannot rank them. Choose another metric."
        )
    return metric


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
    where: Where = (),
    per: str | None = None,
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
        per: Also give a table for each value of this column, and their macro average.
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
    if isinstance(outputs, Mapping):  # either may hold a generator, and may be read twice
        outputs = {name: list(each) if isinstance(each, Iterator) else each for name, each in outputs.items()}
    elif not isinstance(outputs, str | os.PathLike | None):
        outputs = list(outputs)
    inputs, targets = input_paths(data, outputs), [save] if isinstance(save, str | os.PathLike) else save
    check_files(targets, figure, rows, overwrite, inputs)
    whole, where = test_set(data, options, None if outputs else output_column, labels, judge), as_list(where)
    if not (outputs or chosen or kept or whole.has_outputs):
        raise StyleVisError(
            "No system was named. Give a model with --model, files with --outputs, or a table's --output-column."
        )
    columns = whole.columns.names if whole.has_outputs else []
    wanted = [] if metrics is None else custom_metrics.resolve(metrics, columns, lower_is_better)
    ranking = _ranking_metric(rank_by, columns, wanted) if rank_by else None
    shared = [*metric_settings({}, None), *TableOptions.model_fields]
    settings = models.settings_for(
        chosen, {name: options[name] for name in options if name not in shared}, evaluating=True
    )
    run = Run(list(zip(chosen, settings, strict=True)), wanted, ranking, kept)

    def rows_of(conditions: list[str], **which: Any) -> tuple[Part, Rows]:
        part = whole.part(conditions)
        if kept and not library.holds(part.dataset):
            raise StyleVisError("Only the whole of a saved dataset has kept systems. Leave out --kept.")
        if reverse and (part.table or not part.dataset.paired):
            raise StyleVisError(
                f"Only pairs can be reversed, and {part.dataset.name} has none. Leave out --reverse."
            )
        asked = Rows(
            part.dataset,
            split=split,
            reverse=reverse,
            settings=metric_settings(options, part.tagged),
            judge=part.judge,
            as_is=as_is,
            rank_by=ranking.name if ranking else None,
            **which,
        )
        return part, model_systems.rows_for(chosen, asked)

    slices = whole.slices(per, where, split) if per else {"": []}
    parts = {
        value: rows_of([*where, *conditions], limit=limit, sample=sample, max_words=max_words)
        for value, conditions in slices.items()
    }
    given = None
    if outputs:
        unfiltered = [rows_of([])] if where and len(whole.styles) == 2 else []
        given = GivenOutputs(outputs, output_column, [*unfiltered, rows_of(where) if per else parts[""]])
    device, boards = hardware.allowed(device, any(model.uses_gpu(each) for model, each in run.models)), {}
    with hardware.using(device), hardware.turn():
        for value, (part, asked) in parts.items():
            systems = (
                part.table.systems(asked, custom_metrics.columns_in([*wanted, ranking])) if part.table else []
            )
            with progress.within(value):
                boards[value] = run.scoreboard(asked, [*systems, *(given.on(part, asked) if given else ())])
        board = macro_average(per, boards, where) if per else boards[""]
        further = [
            table for model, each in run.models if not per for table in model.further_tables(board.rows, each)
        ]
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
