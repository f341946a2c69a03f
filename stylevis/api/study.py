"""Human evaluation: making a study, taking in ratings, and its results."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylevis import files, models, progress
from stylevis import ratings as studies
from stylevis.api.datasets import Data, Pair, filtered, two_styles
from stylevis.api.evaluation_result import Evaluation, check_files, checked_file
from stylevis.api.result import Part, Result
from stylevis.api.transfer import Trained, as_model
from stylevis.datasets.conditions import Where
from stylevis.datasets.formulas import to_csv
from stylevis.datasets.readers import read_pairs
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import custom_metrics, output_table
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.output_table import OutputTable, TableOptions
from stylevis.options import flag
from stylevis.ratings import Study, against_metrics, designs, exchange, making, rewrites
from stylevis.ratings.agreement import Results
from stylevis.ratings.board import RatedBoard
from stylevis.ratings.comparison import Comparison

PathLike = str | os.PathLike[str]
log = logging.getLogger(__name__)


@dataclass(repr=False)
class StudyResult(Result):
    study: Study
    tables: Results | Comparison  # the first for a `pgst` study
    evaluation: Evaluation | None = (
        None  # as `evaluate` gives it, once a study that compares systems has ratings
    )


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike | Trained) else list(given or ())


@progress.shown()
def study(
    name: str,
    *,
    design: str | None = None,
    model: str | Trained | Sequence[str | Trained] | None = None,
    system: str | Sequence[str] = (),
    dataset: Data = None,
    file: PathLike | None = None,
    ratings: PathLike | None = None,
    question: str | Sequence[str] = (),
    source: str | None = None,
    output: str | None = None,
    rater: str | None = None,
    styles: tuple[str, str] | None = None,
    offensive: bool = False,
    sample: int | None = None,
    texts: int | None = None,
    decks: int = studies.DECKS,
    where: Where = (),
    labels: Pair | None = None,
    leave_out: str | Sequence[str] = (),
    restore: str | Sequence[str] = (),
    metrics: str | Sequence[str] = (),
    correlate: bool = False,
    save: PathLike | Sequence[PathLike] = (),
    export: PathLike | None = None,
    save_dataset: str | None = None,
    names: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> StudyResult:
    """Make a human evaluation for the Rating page, take in ratings, or give its results.

    The `options` are the models'.

    Args:
        name: The study.
        design: One of pairs, scale, write and pgst. By default, pgst for one system and pairs for more.
        model: A model to rate.
        system: A kept system, references, copy or a write study. For a table: its column of systems.
        dataset: Where the sources come from. By default, the first model's dataset.
        file: Make it from a table with a row for each output.
        ratings: Take in a table with a row for each rating, and make the study if need be.
        question: A question of your own, as TEXT or KEY=TEXT. With --ratings: a column, or KEY=COLUMN.
        source: For a table: the column of sources.
        output: For a table: the column of outputs.
        rater: For ratings: the column of raters.
        styles: For a table: the sources' style and the outputs'.
        offensive: For a table: hide the study unless the host allows such text.
        sample: How many sources to draw. By default 20, or 10 to rewrite.
        texts: The most items that one person rates. By default all, or 20 for pgst.
        decks: For pgst: how many different sets of texts the teams get.
        leave_out: A rater whose answers should not count.
        restore: A rater whose answers should count again.
        metrics: Automatic scores to set beside the raters', such as chrf,meaning_kept.
        correlate: Also correlate each metric with the ratings.
        save: Write the table as .tex, .md, .csv or .json, or a figure as .pdf, .svg or .png.
        export: Write the items to this .csv file, with no system's name, for a crowd platform.
        save_dataset: Save a write study's approved rewrites as a dataset of this name.
        names: Keep people's names in the dataset and the answers, in place of numbers.
    """
    chosen, stored, targets = list(map(as_model, _several(model))), _several(system), _several(save)
    inputs = [Path(each).expanduser() for each in (file, ratings) if each]
    if len(inputs) + bool(chosen) > 1:
        raise StyleVisError(
            "A study's outputs come from one place. Give either --model or --file or --ratings."
        )
    if inputs and len(stored) > 1:
        raise StyleVisError("For a table, --system names its column of systems. Give it once.")
    check_files(targets, None, None, overwrite, inputs)
    blind_file = checked_file(export, (".csv",), overwrite, inputs) if export else None
    beside = custom_metrics.resolve(metrics, [], ()) if metrics else []
    is_from_dataset = not inputs and bool(chosen or stored or design)
    _warn_of_idle("--model", bool(chosen), options)
    _warn_of_idle("--model, --system or --design", is_from_dataset, {"dataset": dataset, "labels": labels})
    for_a_table = {"styles": styles, "offensive": offensive or None, "source": source, "output": output}
    _warn_of_idle("--file", bool(inputs), for_a_table)
    _warn_of_idle("--ratings", bool(ratings), {"rater": rater})
    for_a_new_study = {"question": question or None, "sample": sample, "texts": texts}
    _warn_of_idle("systems to rate", is_from_dataset or bool(inputs), for_a_new_study)

    plan = making.Plan(name, design, _several(question), sample, texts, decks)
    reading = TableOptions(source=source, system=next(iter(stored), None))
    if ratings:
        if where:
            raise StyleVisError("Every row of --ratings is taken in. Leave out --where.")
        table = output_table.only_table(inputs[0], reading)
        if not table.named:  # a table of codes and numbers has no sentence to tell its header from
            table = output_table.only_table(inputs[0], reading, header=True)
        exchange.take_in(plan, table, reading, output, rater, styles, offensive)
    elif file:
        _of_file(plan, inputs[0], reading, output, styles, offensive, where)
    elif is_from_dataset:
        if dataset is None and not chosen:
            raise StyleVisError("Say where the sources come from, with --dataset, --model or --file.")
        sources = two_styles(chosen[0].card.dataset if dataset is None else dataset, labels, where)
        settings = models.settings_for(chosen, options, is_scored=True) if chosen else []
        making.of_dataset(plan, sources, list(zip(chosen, settings, strict=True)), stored)

    found = studies.get(name)
    if leave_out or restore or targets:
        designs.comparing(found.design)
    for each in _several(leave_out):
        studies.set_excluded(found, each, True)
    for each in _several(restore):
        studies.set_excluded(found, each, False)
    result = _pgst_results(found) if found.design == "pgst" else _comparison(found, beside, names, inputs)
    if correlate:
        result = _with_correlations(result, beside)
    if blind_file:
        files.write_bytes(blind_file, to_csv(exchange.blind_items(found)))
        progress.tell(f"Wrote {export}.")
    if save_dataset:
        rewrites.save_dataset(found, save_dataset, names, overwrite)
        progress.tell(f"Saved the dataset {save_dataset}.")
    for target in targets:
        if not result.evaluation:
            raise StyleVisError(f"{name} has no ratings yet, so there is no table to write.")
        result.evaluation.save(target, overwrite=overwrite)
        progress.tell(f"Wrote {target}.")
    return result


def _warn_of_idle(needed: str, is_given: bool, options: dict[str, Any]) -> None:
    if not is_given and (idle := [flag(key) for key, value in options.items() if value is not None]):
        log.warning("Without %s, this has no effect: %s.", needed, listed(idle))


def _of_file(
    plan: making.Plan,
    path: Path,
    reading: TableOptions,
    output: str | None,
    styles: Pair | None,
    offensive: bool,
    where: Where,
) -> None:
    """Make a study of a table with a column of systems or of named outputs, or else of a table of pairs."""
    first, *others = output_table.tables(path, reading)
    has_roles = reading.source or output or output_table.columns_of(first, "system", [reading.system])
    if not others and (has_roles or first.width == 1 or output_table.columns_of(first, "target_style")):
        table = OutputTable.of(first, reading, output).select(where)
        if not styles and table.target_styles == [output_table.UNNAMED_STYLES[1]]:
            raise StyleVisError(
                "Raters are told the target style. Name the two with --styles, the sources' first."
            )
        making.of_table(plan, table, styles, offensive)
    else:
        making.of_pairs(plan, filtered(read_pairs(path), where).marked_offensive(offensive), styles or ())


def _described(found: Study) -> dict[str, Any]:
    return {key: value for key, value in vars(found).items() if key != "salt"}


def _pgst_results(found: Study) -> StudyResult:
    tables = Results.of(found)
    parts: list[Part] = [f"{found.name}: {found.origin}. People rate it on the Rating page."]
    for title, frame in (
        ("Progress", tables.progress),
        ("Kappa", tables.kappa),
        ("Majority votes", tables.majority),
    ):
        if len(frame):
            parts += [title, frame]
    return StudyResult({"study": _described(found), **vars(tables)}, parts, found, tables)


def _comparison(found: Study, metrics: Sequence[Metric], names: bool, inputs: Sequence[Path]) -> StudyResult:
    comparison, evaluation = Comparison.of(found), None
    document = {
        "study": _described(found),
        "questions": comparison.questions,
        "raters": comparison.raters,
        "answers": comparison.exported(names),
    }
    parts: list[Part] = [f"{found.name}: a {found.design} study of {found.origin}."]
    if comparison.rankings:
        evaluation = Evaluation.of(RatedBoard.of_study(comparison, metrics), [], inputs)
        document |= {"verdict": evaluation.verdict, "scoreboard": evaluation.to_dict}
        parts += [*evaluation._parts, *evaluation.warnings]
    else:
        parts.append("It has no ratings yet. People take part on the Rating page.")
    for key, ranking in comparison.rankings.items():
        for title, frame in comparison.design.tables(ranking.answers).items():
            parts += [f"{title.capitalize()} on {key}", frame]
    if len(failing := comparison.raters[comparison.raters["failed"] > 0]):
        parts += [
            "These raters failed planted checks. --leave-out leaves one out, and --restore undoes that.",
            failing,
        ]
    return StudyResult(document, parts, found, comparison, evaluation)


def _with_correlations(result: StudyResult, metrics: Sequence[Metric]) -> StudyResult:
    found = against_metrics.correlations(result.study.name, [metric.name for metric in metrics])
    parts = list(result._parts)
    for key, measured in found.items():
        parts += [f"{against_metrics.title(result.study, key)}: {measured.verdict}", measured.table]
    document = {**result._document, "correlations": {key: each.to_dict() for key, each in found.items()}}
    return StudyResult(document, parts, result.study, result.tables, result.evaluation)
