"""The second step, for a table: which column is the source, the target, the label and so on.

An option decides first, then a column's name, and then its values and its place.
"""

import re
from collections import defaultdict

import pandas as pd

from stylevis.datasets.readers import chats, exported, languages, names
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Table
from stylevis.errors import StyleVisError, UnclearColumns, listed

Roles = dict[str, str]  # from each of the dataset's columns to the table's column that fills it
OPTIONS = ("source", "target", "reference", "text", "label", "group", "split", "labelled", "resplit")
REQUIRED = ("source", "target", "text", "label")  # two for pairs, and two for labelled texts
_MOST_CATEGORIES = 20  # a column with more values is a category only if its name says so
_SAMPLE_ROWS = 2000
_NOT_PROSE = re.compile(r"[\W\d_]*|\S*\d\S*|https?://\S+|true|false", re.IGNORECASE)


def roles(table: Table, options: ReadOptions) -> Roles:
    if as_exported := export_roles(table, options):
        if table.is_export:
            return as_exported
        # Another program has saved it since, and may have added columns that have a role.
        leading = {role: role for role in (*REQUIRED, "split") if role in as_exported}
        options = options.model_copy(update=leading)
    kinds = _by_kind(table)
    paired = options.given("source", "target", "reference")
    labelled = options.given("text", "label", "group", "labelled")
    if not (options.source or options.text):
        _refuse_long_chats(table)
    if not (paired or labelled):
        _refuse_ambiguity(table, kinds)
    if labelled or (len(kinds["text"]) == 1 and not paired):
        found = _labelled(table, kinds, options)
    else:
        found = _paired(table, kinds["text"], options)
    if len(set(found.values())) < len(found):
        raise _unclear(table, "one column cannot have two roles")
    split = _find(table, options.split, "split") or next(iter(kinds["split"]), None)
    if split and not options.resplit:
        found["split"] = split
    return found


def export_roles(table: Table, options: ReadOptions) -> Roles | None:
    """Return the roles of a table whose columns start as an export's do, unless an option overrides them."""
    if options.given(*OPTIONS) or options.group is not None:
        return None
    return exported.roles(list(table.cells))


def lacks_label(table: Table) -> bool:
    kinds = _by_kind(table)
    return len(kinds["text"]) == 1 and not names.select(kinds["category"], "label", "target")


def only_text(table: Table) -> str | None:
    """Return the table's column of texts, if it has exactly one."""
    return names.only(_by_kind(table)["text"])


def _by_kind(table: Table) -> dict[str | None, list[str]]:
    """Sort the columns into the kinds `text`, `category`, `language` and `split`."""
    # Alone, `source` may say where a text came from, and `target` may be a label. Together they are the sides.
    filled = [column for column in table.cells if table.cells[column].ne("").any()]
    sides = [names.select(filled, role) for role in ("source", "target")]
    if not all(sides):
        sides = [sides[0] or names.select(filled, "prompt"), sides[1] or names.select(filled, "completion")]
        # With a text beside them, `prompt` may be the topic of an essay, and `answer` a label.
        sides = [[]] if _plain_texts(filled) else sides
    sample = table.cells.iloc[:: max(1, len(table.cells) // _SAMPLE_ROWS)]
    kinds = defaultdict(list)
    for column in sample:
        is_side = all(sides) and [column] in sides and not _is_id(column)
        kinds["text" if is_side else _kind(column, sample[column].str.strip())].append(column)
    if len(kinds["text"]) > 2:
        kinds["text"] = [column for column in kinds["text"] if not _is_aside(column, sample[column])]
    return kinds


def _is_aside(column: str, values: pd.Series) -> bool:
    """Say whether a column of prose is a comment, a system prompt, or one instruction for every row."""
    is_system = "system" in names.field_words(column) and names.field_words(column) <= {
        "system",
        "prompt",
        "message",
    }
    is_constant = names.denotes(column, "prompt") and len(values) > 1 and values.nunique() == 1
    return names.denotes(column, "comment") or is_system or is_constant


def _kind(column: str, values: pd.Series) -> str | None:
    values = values[values != ""]
    if values.empty:
        return None
    split_share = values.str.casefold().isin(names.SPLIT_NAMES).mean()
    if split_share == 1 or (split_share >= 0.5 and names.denotes(column, "split")):
        return "split"
    if languages.is_language_column(column, values):
        return "language"
    if not names.denotes(column, "source", "reference", "text") and _is_category(column, values):
        return "category"
    if names.denotes(column, "source", "target", "reference", "text"):
        return None if _is_id(column) else "text"
    last_word = "".join(names.words(column)[-1:])
    if names.denotes(column, "id", "metadata") or last_word in names.vocabulary("id", "metadata"):
        return None
    return "text" if sum(bool(_NOT_PROSE.fullmatch(value)) for value in values) < 0.9 * len(values) else None


def _is_category(column: str, values: pd.Series) -> bool:
    are_short = values.str.count(" ").median() <= 2
    repeat = values.nunique() <= len(values) / 2
    if names.denotes(column, "label", "group"):
        return bool(are_short or repeat)
    return bool(are_short and repeat and values.nunique() <= _MOST_CATEGORIES)


def _is_id(column: str) -> bool:
    return "id" in names.words(column)


def _plain_texts(columns: list[str]) -> list[str]:
    """Return the columns that are named as texts and nothing else: `review_text`, but not `source.text`."""
    other_words = names.HEADINGS - names.vocabulary("text")
    return [column for column in names.select(columns, "text") if other_words.isdisjoint(names.words(column))]


def _find(table: Table, given: str | None, option: str) -> str | None:
    """Return the column that an option names, by heading or by number."""
    if given is None:
        return None
    columns: list[str] = list(table.cells)
    for spelling in (str, str.casefold, lambda name: name.casefold().rpartition(".")[2]):
        if found := names.only([each for each in columns if spelling(each) == spelling(given.strip())]):
            return found
    if given.isdecimal() and 0 < int(given) <= len(columns):
        return columns[int(given) - 1]
    raise UnclearColumns(
        f"{table.file} has no column {given!r}. Give --{option} one of: {listed(columns)}.", columns
    )


def _unclear(table: Table, problem: str) -> UnclearColumns:
    return UnclearColumns(
        f"{table.file}: {problem}. Its columns are: {listed(table.cells)}. Choose with --source and --target for "
        "pairs, or with --text and --label for labelled texts.",
        table.cells,
    )


def _refuse_long_chats(table: Table) -> None:
    """Refuse a chat of several exchanges. A later one may be an example, a correction or a pair of its own."""
    for column in table.cells:
        if column.endswith(chats.OTHER_TURNS):
            chat = column.removesuffix(chats.OTHER_TURNS)
            line = table.cells.index[table.cells[column] != ""][0]
            raise UnclearColumns(
                f"{table.file}, line {line}: this chat has more turns than one prompt and its response. Give each "
                f"pair a chat of its own, or take the first exchange of each chat with --source {chat}prompt and "
                f"--target {chat}response.",
                table.cells,
            )


def _refuse_ambiguity(table: Table, kinds: dict[str | None, list[str]]) -> None:
    for column in names.select(table.cells, "source", "text"):
        if f"{column}.3" in table.cells:
            raise StyleVisError(f"{table.file}: {column} holds lists, not texts. Join each into one string.")
    texts = kinds["text"]
    looks_labelled = names.select(kinds["category"], "label") and _plain_texts(texts)
    if looks_labelled and len(texts) > 1 and not names.select(texts, "target", "reference"):
        raise _unclear(table, "it could hold pairs or labelled texts")


def _paired(table: Table, texts: list[str], options: ReadOptions) -> Roles:
    source = _find(table, options.source, "source")
    target = _find(table, options.target, "target")

    def free() -> list[str]:
        return [column for column in texts if column not in (source, target)]

    source = source or names.only(names.select(free(), "source"))
    target = target or next(iter(names.select(free(), "target") or names.select(free(), "reference")), None)
    if not target and (source or names.select(free(), "prompt")):
        target = names.only(names.select(free(), "completion"))
    if target and not source and not _plain_texts(free()):
        source = names.only(names.select(free(), "prompt"))
    # Failing names, the source comes first, and all the other texts must be references for one target.
    if not source and free() and (not target or _references_for(target, free()[1:]) == free()[1:]):
        source = free()[0]
        if not target and len(free()) > 1 and _references_for(source, free()):
            raise _unclear(table, "it is not clear which columns are the source and the target")
    if not target and free() and _references_for(free()[0], free()[1:]) == free()[1:]:
        target = free()[0]
    if not (source and target):
        too_few = len(texts) < 2
        raise _unclear(
            table,
            "no two columns of text were found" if too_few else "several columns could be the two sides",
        )
    found = {"source": source, "target": target}
    for number, given in enumerate(options.reference or (), 2):
        found[f"reference_{number}"] = str(_find(table, given, "reference"))
    return with_references(found, texts, options)


def _labelled(table: Table, kinds: dict[str | None, list[str]], options: ReadOptions) -> Roles:
    text = _find(table, options.text, "text")
    label = _find(table, options.label, "label")
    group = _find(table, options.group or None, "group")
    references = _labelled_references(list(table.cells), options)
    texts = [column for column in kinds["text"] if column not in (label, group, *references)]
    text = text or names.only(_plain_texts(texts) or texts)
    if not text:
        raise _unclear(table, "it is not clear which column is the text")
    categories = [column for column in kinds["category"] or kinds["language"] if column not in (text, group)]
    named = names.select(categories, "label")
    label = label or names.only(
        [each for each in named if "label" in names.words(each)] or named or categories
    )
    if not label:
        raise _unclear(table, "it is not clear which column is the second text or the label")
    if options.group is None:
        groups = [column for column in names.select(table.cells, "group") if column not in (text, label)]
        group = max(groups, key=lambda column: table.cells[column].ne("").any(), default=None)
    found = {"text": text, "label": label} | ({"group": group} if group else {})
    return with_references(found, list(table.cells), options)


def with_references(found: Roles, columns: list[str], options: ReadOptions) -> Roles:
    """Add the references among these columns. A test split often has more of them than train."""
    others = {role: column for role, column in found.items() if not role.startswith("reference_")}
    free = [column for column in columns if column not in others.values()]
    if "text" in found:
        numbered = enumerate(_labelled_references(free, options), 1)
    elif "target" in found and options.reference is None:
        free = [
            column
            for column in free
            if names.stem(column) != names.stem(found["source"]) and not _is_id(column)
        ]
        numbered = enumerate(_references_for(found["target"], free), 2)
    else:
        return found
    return others | {f"reference_{number}": column for number, column in numbered}


def _references_for(target: str, columns: list[str]) -> list[str]:
    """Return the columns that have the target's stem, or are named as references."""
    stem = names.stem(target)
    return [
        each for each in columns if (stem and names.stem(each) == stem) or names.denotes(each, "reference")
    ]


def _labelled_references(columns: list[str], options: ReadOptions) -> list[str]:
    if options.reference is None:
        return [column for column in names.select(columns, "reference") if not _is_id(column)]
    headings = {column.casefold(): column for column in columns}
    return [headings[name.casefold()] for name in options.reference if name.casefold() in headings]
