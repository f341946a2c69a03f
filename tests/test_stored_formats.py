"""Data folders as released versions wrote them. Every later version must open them whole."""

import shutil
from pathlib import Path

import pytest

HOMES = Path(__file__).parent / "homes"


@pytest.fixture
def format_1(home):
    shutil.copytree(HOMES / "format-1", home, dirs_exist_ok=True)


def test_datasets(run, format_1):
    listing = run("list", "--json").json["datasets"]
    assert [(each["name"], each["kind"], each["language"], each["rows"]) for each in listing[1:]] == [
        ("Requests <b>", "paired", "en", 12),
        ("سخن", "labelled", "fa", 2),
    ]
    rows = run("show", "Requests <b>", "--json").json["rows"]
    assert rows[0] == {
        "source": "None",
        "target": "Nothing.",
        "references": ["Nothing.", "Not a thing."],
        "split": "train",
    }
    assert run("show", "سخن", "--json").json["rows"][1] == {
        "text": "درود بر شما",
        "label": "formal",
        "group": "b",
        "split": "test",
    }
    finding = run("audit", "Requests <b>", "--json").json["findings"][0]
    assert (finding["kind"], finding["file"], finding["line"]) == ("identical", "requests.csv", 4)


def test_tags_with_their_history(run, format_1):
    result = run("tag", "Requests <b>", "--history", "--json").json
    assert result["tags"] == {
        "first": {"style_type": "descriptive", "domain": "requests"},
        "second": {"style_type": "evaluative"},
    }
    assert result["notes"]["first"] == {"domain": "made up"} and len(result["history"]) == 5
    assert "first" not in run("tag", "Requests <b>", "--by", "first", "--undo", "--json").json["tags"]


def test_a_tags_file(run):
    imported = run("tag", "bible", "--import", HOMES / "tags-format-1.yaml", "--json").json
    assert imported["tags"]["first"] == {"crosses_context": "yes"} and imported["notes"]["first"] == {
        "crosses_context": "1901"
    }


def test_a_model(run, format_1):
    assert (
        run("transfer", "toy", "red fox eats cat", "--json").json["outputs"][0]["output"]
        == "rouge renard mange chat"
    )
