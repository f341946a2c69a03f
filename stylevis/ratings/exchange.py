"""A study's items as a blind table for a crowd platform, and ratings from any table with a row for each."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from stylevis import database, ratings
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, counted, listed
from stylevis.evaluation import output_table
from stylevis.evaluation.output_table import OutputTable, TableOptions
from stylevis.ratings import Item, Question, Study, designs, making, rewrites
from stylevis.ratings.comparison import UNNAMED

_RATER_HEADINGS = (
    "rater",
    "rater_id",
    "workerid",
    "worker_id",
    "worker",
    "annotator",
    "participant",
    "prolific_pid",
)
log = logging.getLogger(__name__)


def blind_items(study: Study) -> pd.DataFrame:
    """Return the items to rate in a random order, with blank columns for the answers. It names no system."""
    designs.comparing(study.design)
    shown = {None, *(each.id for each in rewrites.every(study) if each.is_approved)}
    rows = [
        {"item": study.code(number), "source": item.source, "target_style": study.styles[item.side]}
        | (
            {"output": item.text}
            if item.other_text is None
            else {"output_a": item.text, "output_b": item.other_text}
        )
        | dict.fromkeys(["rater", *(question.key for question in study.questions)], "")
        for number, item in enumerate(ratings.items(study))
        if item.kind in ("rated", "check") and item.rewrite in shown
    ]
    return pd.DataFrame(sorted(rows, key=lambda row: str(row["item"])))


def _bare(heading: object) -> str:
    """Return a heading without the prefix that a platform adds, as in Input.item or Answer.meaning."""
    return str(heading).rpartition(".")[2].strip().casefold()


def _find(table: Table, *names: str) -> str | None:
    spellings = {_bare(column): str(column) for column in table.cells} | {
        str(each): str(each) for each in table.cells
    }
    return next(
        (spellings[each] for name in names for each in (name, name.casefold()) if each in spellings), None
    )


def _column(table: Table, name: str, flag: str) -> str:
    if column := _find(table, name):
        return column
    raise StyleVisError(f"{table.file} has no column {name!r}. Give {flag} one of: {listed(table.cells)}.")


def _values(table: Table, column: str, question: Question | None) -> pd.Series:
    """Return the answers in a column, by line. Each is a number in the question's range, or one of its labels."""
    labels = {label.casefold(): value for value, label in (question.choices if question else ())}
    if any(label.isalpha() for label in labels):
        cells = table.cells[column].str.strip().str.casefold()
        values = cells[cells != ""].map(labels).astype(float)
        is_wrong, allowed = values.isna(), listed(labels)
    else:
        values = output_table.numbers(table, column, "question").dropna()
        if not labels:
            return values
        low, high = min(labels.values()), max(labels.values())
        is_wrong, allowed = ~values.between(low, high), f"{low:g} to {high:g}"
    if is_wrong.any():
        line = is_wrong.idxmax()
        raise StyleVisError(
            f"{table.file}, line {line}: {table.cells[column][line]!r} in {column} is no answer. Write {allowed}, "
            "or leave it blank."
        )
    return values


def _items(table: Table, read: OutputTable, sides: pd.Series) -> pd.Series:
    """Return the item that each line rates: one output, or the pair in output_a and output_b."""
    roles = read.roles.assign(side=sides)
    if _find(table, "output_b"):
        names = ("output_a", "system_a", "output_b", "system_b")
        if not all(columns := [_find(table, name) for name in names]):
            raise StyleVisError(
                f"{table.file} holds votes on pairs, and so needs the columns {listed(names)}."
            )
        cells = table.cells.loc[roles.index, columns].map(str.strip)
        first, second = cells[columns[1]], cells[columns[3]]
        if (is_wrong := (first == second) | (first == "") | (second == "")).any():
            raise StyleVisError(f"{table.file}, line {is_wrong.idxmax()}: name two different systems.")
        texts = cells.to_numpy().tolist()
    elif "output" in roles:
        texts = roles.assign(system=roles.get("system", "output"))[["output", "system"]].to_numpy().tolist()
    else:
        raise StyleVisError(
            f"{table.file} has no column 'output'. Give --output one of: {listed(table.cells)}."
        )
    items = [
        Item(0, text, True, side, source, *rest)
        for source, side, (text, *rest) in zip(roles["source"], roles["side"].tolist(), texts, strict=True)
    ]
    return pd.Series(items, roles.index, object)


def _new_study(
    name: str,
    table: Table,
    items: Sequence[Item],
    asked: dict[str, str],
    styles: Sequence[str],
    design: str | None,
) -> Study:
    found = "scale" if items[0].other_text is None else "pairs"
    if design not in (None, found):
        raise StyleVisError(
            f"{table.file} has the columns of a {found} study, not {design}. Leave out --design."
        )
    if not asked:
        raise StyleVisError(
            f"Name a column of ratings with --question. {table.file} has: {listed(table.cells)}."
        )
    questions = []
    for key, column in asked.items():
        choices = designs.comparing(found).usual_questions[0].choices
        if found == "scale":
            choices = tuple((value, f"{value:g}") for value in sorted(set(_values(table, column, None))))
        questions.append(Question(key, key, choices))
    names = dict.fromkeys(name for item in items for name in (item.system, item.other_system) if name)
    return Study(
        name,
        (styles[0], styles[1]),
        table.file,
        is_open=False,
        design=found,
        systems=tuple(names),
        questions=tuple(questions),
    )


def _matched(table: Table, study: Study, keys: pd.Series, known: dict[object, int]) -> pd.Series:
    numbers = pd.Series([known.get(key) for key in keys], keys.index, float)
    if numbers.isna().any():
        raise StyleVisError(
            f"{table.file}, line {numbers.isna().idxmax()}: that is not an item of {study.name}. Keep the column "
            "'item' of its export, or give a new study's name."
        )
    return numbers.astype(int)


def take_in(
    plan: making.Plan,
    table: Table,
    options: TableOptions,
    output: str | None = None,
    rater: str | None = None,
    styles: Sequence[str] | None = None,
    offensive: bool = False,
) -> None:
    """Store a table's ratings, all or none, and make their study if there is none of that name."""
    study, new_items = ratings.studies().get(plan.name), list[Item]()
    asked = {}
    for each in plan.questions:
        key, is_named, column = each.partition("=")
        column = _column(table, column if is_named else each, "--question")
        asked[key if is_named else column] = column
    if study:
        designs.comparing(study.design)
    if study and (codes := _find(table, "item")) and not options.source:
        known: dict[object, int] = {study.code(number): number for number in range(len(ratings.items(study)))}
        numbers = _matched(table, study, table.cells[codes].str.strip(), known)
    else:
        read = OutputTable.of(table, options, output)
        styles, sides = (
            making.table_styles(read, styles)
            if len(read.target_styles) < 3
            else (output_table.UNNAMED_STYLES, pd.Series(1, read.roles.index))
        )
        rated = _items(table, read, sides)
        if not study:
            study = replace(
                _new_study(plan.name, table, list(rated), asked, styles, plan.design), offensive=offensive
            )
            side_of = {item.source: item.side for item in rated}
            new_items = list(dict.fromkeys(rated)) + [
                Item(0, text, False, side_of[source], source, kind="reference")
                for source, texts in making.table_references(read).items()
                for text in texts
            ]
        items = new_items or ratings.items(study)
        known = {_identity(item): number for number, item in enumerate(items) if item.kind == "rated"}
        numbers = _matched(table, study, rated.map(_identity), known)
    raters = _raters(table, rater)
    answers = [
        (raters[line], int(numbers[line]), question.key, value)
        for question, column in _columns(table, study, asked).items()
        for line, value in _values(table, column, question).items()
        if line in numbers.index
    ]
    if not answers:
        raise StyleVisError(f"{table.file} has no ratings: its columns of answers are blank.")
    if repeats := len(answers) - len({answer[:3] for answer in answers}):
        log.warning(
            "A rater's last answer on an item counts, which leaves out %s.", counted(repeats, "answer")
        )
    with database.transaction(write=True) as connection:
        if new_items:
            ratings.insert(connection, study, new_items)
        ratings.append(connection, study, answers)


def _identity(item: Item) -> object:
    return item.source, item.text, item.system, item.other_text, item.other_system


def _columns(table: Table, study: Study, asked: dict[str, str]) -> dict[Question, str]:
    """Return the column that answers each question: the one that was named, or else the one with its key."""
    questions = {question.key: question for question in study.questions}
    asked = asked or {key: column for key in questions if (column := _find(table, key))}
    found = {}
    for key, column in asked.items():
        if question := questions.get(key) or questions.get(_bare(key)):
            found[question] = column
    if not found or len(found) < len(asked):
        raise StyleVisError(
            f"{study.name} asks about {listed(questions)}. Say which column answers which with --question KEY=COLUMN."
        )
    return found


def _raters(table: Table, given: str | None) -> dict[int, str]:
    """Return each line's rater. A line that names none counts as a rater of its own."""
    column = _column(table, given, "--rater") if given else _find(table, *_RATER_HEADINGS)
    names = table.cells[column].str.strip() if column else pd.Series("", table.cells.index)
    return {line: name or f"{UNNAMED}{table.file}, line {line}" for line, name in names.items()}
