"""A page words an error's remedy for its own controls."""

import ast
import re
from pathlib import Path

import pandas as pd
import pytest

import stylevis
from stylevis.datasets.readers import Options, read_pairs, read_paths
from tests import samples

COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z{]|`stylevis ")
ERRORS = {"StyleVisError", "UnclearColumns", "UnequalLengths", "_BrokenQuotes"}


def shown_on_pages(source):
    """The cause and the page's remedy of each error in that code."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ERRORS:
            yield from (ast.unparse(part) for part in node.args[0:3:2])


def test_no_error_names_a_flag_or_a_command_on_a_page():
    files = [file for file in Path(stylevis.__file__).parent.rglob("*.py") if "cli" not in file.parts]
    messages = [message for file in files for message in shown_on_pages(file.read_text("utf-8"))]
    assert len(messages) > 300
    assert list(filter(COMMAND_LINE.search, messages)) == []


def notes(source):
    """The text in that code that is neither a docstring nor a terminal's remedy."""
    tree, elsewhere = ast.parse(source), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            elsewhere.add(node.value)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ERRORS:
            elsewhere.update(each for part in node.args[1:2] for each in ast.walk(part))
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in elsewhere)
    return [node.value for node in constants if isinstance(node.value, str)]


def test_no_note_on_a_page_does_either():
    package = Path(stylevis.__file__).parent
    folders = [
        package / name
        for name in ("analysis", "charts", "evaluation", "ratings", "reports", "taxonomy", "ui")
    ]
    files = [file for folder in (*folders, package.parent / "pages") for file in folder.rglob("*.py")]
    said = [note for file in files for note in notes(file.read_text("utf-8"))]
    assert len(said) > 2000
    assert list(filter(COMMAND_LINE.search, said)) == []


@pytest.mark.parametrize(
    ("options", "in_a_terminal", "on_a_page"),
    [
        ({"sheet": "One"}, "--sheet does not apply", "“Sheet” does not apply"),
        ({"source": "old", "labelled": True}, "with --source", "“Each file holds one label” does not apply"),
        ({"split": "old", "resplit": True}, "with --resplit", "when new splits are drawn"),
        ({"source": "older"}, "Give --source one of: old, new", "Choose one of: old, new"),
        ({"encoding": "ascii"}, "with --encoding", "choose its encoding"),
    ],
)
def test_each_face_gets_its_own_remedy(tmp_path, options, in_a_terminal, on_a_page):
    file = tmp_path / "pairs.csv"
    file.write_text("old,new\nThou art naïve.,You are naïve.\n", "utf-8")
    with pytest.raises(stylevis.StyleVisError, match=in_a_terminal) as raised:
        read_paths("pairs", [file], Options(**options))
    assert on_a_page in raised.value.for_page
    assert not COMMAND_LINE.search(raised.value.for_page)


@pytest.mark.parametrize(
    ("read", "remedy"),
    [
        (read_pairs, "two columns, headed source and target"),
        (
            lambda file: stylevis.evaluate(samples.load(samples.pairs(20)), outputs=file),
            "a file of their own",
        ),
    ],
)
def test_a_remedy_names_no_option_that_is_not_on_offer(tmp_path, read, remedy):
    with pd.ExcelWriter(file := tmp_path / "two.xlsx") as book:
        for sheet in ("Mine", "Yours"):
            samples.pairs(4).to_excel(book, sheet_name=sheet, index=False)
    with pytest.raises(stylevis.StyleVisError, match=f"several sheets with data. .*{remedy}") as raised:
        read(file)
    assert raised.value.for_page == str(raised.value)
