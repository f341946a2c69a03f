"""The third step: which column is the source, the target, the label and so on."""

import re
from dataclasses import dataclass, field

import pandas as pd

from stylevis.datasets.readers import exported, names
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Table
from stylevis.datasets.splits import SPLIT_NAMES
from stylevis.errors import StyleVisError, UnclearColumns, listed

OPTIONS = ("source", "target", "reference", "text", "label", "group", "split", "labelled", "resplit")
_FEW_VALUES = 20  # a column with more is a category only if its name says so
_SURVEYED_ROWS = 2000
_FIRST_ROWS = 200
_NOT_PROSE = re.compile(r"[\W\d_]*|\S*\d\S*|https?://\S+|true|false", re.IGNORECASE)


@dataclass
class _Survey:
    """A table's columns, sorted by what their values look like."""

    table: Table
    texts: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    split: str | None = None

    def __post_init__(self) -> None:
        # Alone, `source` may say where a text came from, and `target` may be a label. Together they are the sides.
        sides = [_named_as(list(self.table.cells), role) for role in (names.SOURCE, names.TARGET)]
        if not all(sides):
            sides = []
        for column in self.table.cells:
            every = self.table.cells[column]
            sample = every.iloc[:: max(1, len(every) // _SURVEYED_ROWS)].str.strip()
            values = sample[sample != ""]
            if [column] in sides and "id" not in names.words(column):
                self.texts.append(column)
                continue
            if values.empty:
                continue
            split_share = values.str.casefold().isin(SPLIT_NAMES).mean()
            if split_share == 1 or (split_share >= 0.5 and names.denotes(column, names.SPLIT)):
                self.split = self.split or column
            elif _is_category(column, values):
                self.categories.append(column)
            elif _is_text(column, values):
                self.texts.append(column)
        if len(self.texts) > 2:
            self.texts = [column for column in self.texts if not names.denotes(column, names.REMARK)]

    def find(self, given: str | None, option: str) -> str | None:
        """Return the column that the user named, by heading or by number."""
        if given is None:
            return None
        columns = list(self.table.cells.columns)
        for spelling in (str, str.casefold, lambda name: name.casefold().rpartition(".")[2]):
            found = [column for column in columns if spelling(column) == spelling(given.strip())]
            if len(found) == 1:
                return str(found[0])
        if given.isdecimal() and 0 < int(given) <= len(columns):
            return str(columns[int(given) - 1])
        raise UnclearColumns(
            f"{self.table.file} has no column {given!r}. Give --{option} one of: {listed(columns)}.",
            columns=columns,
        )

    def unclear(self, problem: str) -> StyleVisError:
        return UnclearColumns(
            f"{self.table.file}: {problem}. Its columns are: {listed(self.table.cells.columns)}. Choose with "
            "--source and --target for pairs, or with --text and --label for labelled texts.",
            columns=self.table.cells.columns,
        )


def _is_category(column: str, values: pd.Series) -> bool:
    short = values.str.count(" ").median() <= 2
    if names.denotes(column, names.SOURCE | names.REFERENCE | names.TEXT):
        return False
    if names.denotes(column, names.LABEL | names.GROUP):
        return bool(short or values.nunique() <= len(values) / 2)
    return bool(short and values.nunique() <= min(_FEW_VALUES, len(values) / 2))


def _is_text(column: str, values: pd.Series) -> bool:
    if names.denotes(column, names.SOURCE | names.TARGET | names.REFERENCE | names.TEXT):
        return "id" not in names.words(column)
    if set(names.words(column)[-1:]) & names.NOT_TEXT or names.denotes(column, names.NOT_TEXT):
        return False
    not_prose = [value for value in values if _NOT_PROSE.fullmatch(value)]
    return len(not_prose) < 0.9 * len(values)


def roles(table: Table, options: ReadOptions) -> dict[str, str]:
    """Return the dataset's columns, each with the table's column that fills it."""
    if not options.given(*OPTIONS) and options.group is None and (ours := exported.roles(list(table.cells))):
        return ours if table.is_export else with_later_roles(table, ours, options)
    survey = _Survey(table)
    paired = options.given("source", "target", "reference")
    labelled = options.given("text", "label", "group", "labelled")
    if not (paired or labelled):
        _refuse_ambiguity(survey)
    if labelled or (len(survey.texts) == 1 and not paired):
        found = _labelled(survey, options)
    else:
        found = _paired(survey, options)
    if len(set(found.values())) < len(found):
        raise survey.unclear("one column cannot have two roles")
    if not options.resplit and (split := survey.find(options.split, "split") or survey.split):
        found["split"] = split
    return found


def with_later_roles(table: Table, found: dict[str, str], options: ReadOptions) -> dict[str, str]:
    """Add the references and the author that follow the split, in a table that only starts as an export does."""
    found = with_references(table, found, options)
    if "group" in found and table.cells[found["group"]].eq("").all():
        authors = [
            each for each in _named_as(list(table.cells), names.GROUP) if table.cells[each].ne("").any()
        ]
        found["group"] = next(iter(authors), found["group"])
    return found


def is_prose(values: pd.Series) -> bool:
    first = values.head(_FIRST_ROWS)
    return bool(first.str.strip().str.count(" ").median() > 2 or first.str.len().median() > 40)


def text_length(table: Table) -> float:
    """Return the mean length of the cells of a table's wordiest column."""
    return float(table.cells.head(_FIRST_ROWS).map(len).astype(float).mean().max())


def lacks_label(table: Table) -> bool:
    survey = _Survey(table)
    return len(survey.texts) == 1 and not _named_as(survey.categories, names.LABEL | names.TARGET)


def _refuse_ambiguity(survey: _Survey) -> None:
    for column in _named_as(list(survey.table.cells), names.SOURCE | names.TEXT):
        if f"{column}.3" in survey.table.cells:
            raise StyleVisError(
                f"{survey.table.file}: {column} holds lists, not texts. Join each into one string."
            )
    has_label = bool(_named_as(survey.categories, names.LABEL))
    has_target = bool(_named_as(survey.texts, names.TARGET | names.REFERENCE))
    if has_label and not has_target and len(survey.texts) > 1 and _named_only_as_text(survey.texts):
        raise survey.unclear("it could hold pairs or labelled texts")


def _named_as(columns: list[str], role: set[str]) -> list[str]:
    return [column for column in columns if names.denotes(column, role)]


def _named_only_as_text(columns: list[str]) -> list[str]:
    """Accept a name such as `review_text`, but not `review_id`."""
    other_roles = names.KNOWN - names.TEXT
    return [
        column for column in _named_as(columns, names.TEXT) if other_roles.isdisjoint(names.words(column))
    ]


def _paired(survey: _Survey, options: ReadOptions) -> dict[str, str]:
    """The sides go by the options, then by their names, then by their order."""
    source = survey.find(options.source, "source")
    target = survey.find(options.target, "target")
    free = [column for column in survey.texts if column not in (source, target)]
    named = _named_as(free, names.SOURCE)
    if not source and len(named) == 1:
        source = named[0]
        free.remove(source)
    named = _named_as(free, names.TARGET) or _named_as(free, names.REFERENCE)
    if not target and named:
        target = named[0]
        free.remove(target)
    if not source and free and (len(free) == 1 or not target or _family(free[1:], target) == free[1:]):
        source = free.pop(0)
        if not target and len(free) > 1 and _family(free, source):
            raise survey.unclear("it is not clear which columns are the source and the target")
    if not target and free and (len(free) == 1 or len(_family(free, free[0])) == len(free)):
        target = free.pop(0)
    if not (source and target):
        if len(survey.texts) < 2:
            raise survey.unclear("no two columns of text were found")
        raise survey.unclear("several columns could be the two sides")
    sides = {"source": source, "target": target}
    if options.reference is None:
        return sides | _references(free, source, target)
    return sides | _numbered([str(survey.find(name, "reference")) for name in options.reference])


def with_references(table: Table, found: dict[str, str], options: ReadOptions) -> dict[str, str]:
    """Return another split's roles, with this table's own references: test often has more than train."""
    sides = {role: column for role, column in found.items() if not role.startswith("reference_")}
    if "text" in found:
        return sides | _numbered(
            [each for each in _own_references(table, options) if each not in sides.values()], 1
        )
    if "target" not in found or options.reference is not None:
        return found
    free = [column for column in table.cells if column not in sides.values()]
    return sides | _references(free, found["source"], found["target"])


def _references(free: list[str], source: str, target: str) -> dict[str, str]:
    return _numbered([column for column in _family(free, target) if names.stem(column) != names.stem(source)])


def _numbered(references: list[str], first: int = 2) -> dict[str, str]:
    return {f"reference_{number}": column for number, column in enumerate(references, first)}


def _family(columns: list[str], target: str) -> list[str]:
    """Return the columns that hold more references for this target."""
    stem = names.stem(target)
    return [
        column
        for column in columns
        if (stem and names.stem(column) == stem) or names.denotes(column, names.REFERENCE)
    ]


def _labelled(survey: _Survey, options: ReadOptions) -> dict[str, str]:
    text = survey.find(options.text, "text")
    label = survey.find(options.label, "label")
    group = survey.find(options.group or None, "group")
    if not text:
        taken = (label, group, *_own_references(survey.table, options))
        free = [column for column in survey.texts if column not in taken]
        text = names.only(_named_only_as_text(free) or free)
    if not text:
        raise survey.unclear("it is not clear which column is the text")
    if not label:
        free = [column for column in survey.categories if column not in (text, group)]
        label = names.only(_named_as(free, {"label"}) or _named_as(free, names.LABEL) or free)
    if not label:
        raise survey.unclear("it is not clear which column is the second text or the label")
    if options.group is None:
        others = [column for column in survey.table.cells if column not in (text, label)]
        group = next(iter(_named_as(others, names.GROUP)), None)
    found = {"text": text, "label": label}
    if group:
        found["group"] = group
    return with_references(survey.table, found, options)


def _own_references(table: Table, options: ReadOptions) -> list[str]:
    """Return a labelled table's columns of references. A train split often has none."""
    if options.reference is None:
        return [
            column
            for column in _named_as(list(table.cells), names.REFERENCE)
            if "id" not in names.words(column)
        ]
    by_name = {column.casefold(): column for column in table.cells}
    by_name |= {str(number): column for number, column in enumerate(table.cells, 1) if not table.named}
    return [by_name[name.casefold()] for name in options.reference if name.casefold() in by_name]
