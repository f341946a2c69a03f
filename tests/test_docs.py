"""The manual against the product."""

import re
import shlex

import pytest
import typer.main

from stylevis import cli
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_notebook_runs(spacy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "notebook.md").read_text("utf-8"), re.DOTALL
    ):
        exec(cell, names)
    assert names["strongest"] == "BoW" and len(names["above_noise"]) > 0 and names["figure"].data
    assert "one rule is best" in names["scores"].verdict and len(names["worst"]) == 5
    assert len(names["most_changed"]) == 5 and "casual" in names["remedy"]
    assert names["similarity"].loc["all", "jaccard"] == pytest.approx((1 / 5 + 1 / 4) / 2)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_flag_and_link_exists(page):
    text = page.read_text("utf-8")
    for line in re.findall(r"^stylevis (.*)", text, re.MULTILINE):
        command, words = typer.main.get_command(cli.app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.get_command(None, words.pop(0))
        assert {word for word in words if word.startswith("--")} <= {
            o for p in command.params for o in (*p.opts, *p.secondary_opts)
        }, line
    for file, anchor in re.findall(r"\]\(([\w/.-]+)#?([\w-]*)\)", text):
        content = (page.parent / file).read_bytes()
        headings = re.findall(r"^#+ (.*)", content.decode(errors="replace"), re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        ]
