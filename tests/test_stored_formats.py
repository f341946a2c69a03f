"""Data folders as released versions wrote them. Every later version must open them whole."""

import shutil
from pathlib import Path

import pytest

import stylevis
from stylevis import ratings
from stylevis.datasets import library
from stylevis.errors import StyleVisError
from stylevis.evaluation import kept_systems
from stylevis.ratings import teams
from stylevis.workshop import people, room

HOMES = Path(__file__).parent / "homes"


@pytest.fixture
def format_1(home):
    shutil.copytree(HOMES / "format-1", home, dirs_exist_ok=True)


@pytest.fixture
def format_2(home):
    """Its ratings and its codes are made up."""
    shutil.copytree(HOMES / "format-2", home, dirs_exist_ok=True)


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


def test_a_dataset_with_its_own_columns_and_a_blank_line(run, home):
    shutil.copytree(HOMES / "format-3", home, dirs_exist_ok=True)
    assert [(row["id"], row["target"]) for row in run("show", "tickets", "--json").json["rows"]] == [
        ("007", "Please fix it."),
        ("009", "Thank you."),
    ]
    assert library.info("tickets").skipped[0].texts == ("no idea", "")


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
        run("transfer", "toy", "red fox eats cat", "--no-guard", "--json").json["outputs"][0]["output"]
        == "rouge renard mange chat"
    )


def test_a_first_database_gains_studies_and_keeps_its_tags(run, format_1):
    ratings.create(study := ratings.Study("new", ("a", "b"), "a file", 1), [ratings.Item(0, "Hi", False, 0)])
    assert teams.take_seat(study, "first") == 0
    assert len(run("tag", "Requests <b>", "--history", "--json").json["history"]) == 5


def test_a_study_with_a_rater_who_left(run, format_2):
    result = run("study", "made up", "--json").json
    assert [each["rater"] for each in result["progress"]] == ["first", "second", "third"]
    assert result["kappa"] == [
        {"group": "1", "texts": 2, "fluent": None, "meaningful": 0, "altered": 1, "style": 1}
    ]
    assert result["majority"] == [  # as `d0f4c99` gives them
        {"kind": kind, "texts": 1, "fluent": 1, "meaningful": 1, "altered": altered, "style": 1}
        for kind, altered in (("original", 0), ("output", 1))
    ]
    assert [(each["text"], each["style"]) for each in result["answers"] if not each["counts"]] == [
        ("They liked the big road.", "plain"),
        ("They admired the enormous avenue.", "grand"),
    ]


def test_a_room_still_knows_its_people(format_2):
    held = room.stored()
    assert (held.code, held.datasets) == ("TEST22", ("bible",))
    assert people.present(held) == ["first", "left", "second", "third"]
    assert people.recognise(held, "WyJmaXJzdCIsZmFsc2Vd.hUTxGgDLb92-RYe_QDvzgXkaJCc") == people.Person(
        "first"
    )
    with pytest.raises(StyleVisError, match="taken"):
        people.join(held, "FIRST")


def test_a_pgst_model(run, spacy, format_2):
    output = run("transfer", "toy-pgst", "They liked the big road.", "--mode", "paper").out
    assert output == "They admired the enormous avenue.\n"


def test_kept_systems_and_a_study_with_its_sources(run, home):
    shutil.copytree(HOMES / "format-4", home, dirs_exist_ok=True)
    dataset = library.load("reviews")
    assert dataset.records("test", 1)[0]["references"] == ["The soup was hot."]
    [group] = kept_systems.groups(stylevis.load("reviews")).values()
    board = kept_systems.scoreboard(group)
    assert board.systems[0].system.outputs == ["The soup was hot.", "The staff were rude."]
    assert board.columns["chrf"].scores["mine"].value == 100
    assert {item.source for item in ratings.items(ratings.get("made up"))} == {None, "old 1"}


def test_a_copy_that_shared_its_systems_gets_its_own(home):
    shutil.copytree(HOMES / "format-4", home, dirs_exist_ok=True)
    library.save(library.load("reviews").renamed("copy"))
    stylevis.systems("copy", remove="mine")
    assert stylevis.systems("copy").to_dict()["systems"] == []
    assert [each["name"] for each in stylevis.systems("reviews").to_dict()["systems"]] == ["mine"]


def test_a_dataset_with_an_id_its_systems_and_a_model_with_its_training_texts(run, home):
    shutil.copytree(HOMES / "format-5", home, dirs_exist_ok=True)
    run("edit", "requests", "--rename", "moved")
    [group] = kept_systems.groups(stylevis.load("moved")).values()
    assert group.rows.settings["lowercase"]
    assert kept_systems.scoreboard(group).columns["chrf"].scores["shouted"].value == 100
    assert run("tag", "moved", "--json").json["tags"] == {"first": {"domain": "requests"}}
    seen = stylevis.load(
        library.load("moved").select("train")[["source", "target"]].assign(split="test"), language="en"
    )
    with pytest.raises(StyleVisError, match="trained on"):
        stylevis.evaluate(seen, model="requests-rules", metrics="chrf")


def test_a_contest_with_its_rewrites_reviews_votes_and_a_rater_left_out(run, home):
    """Its rewrites and votes are made up."""
    shutil.copytree(HOMES / "format-6", home, dirs_exist_ok=True)
    result = run("study", "contest", "--save-dataset", "ours", "--json").json
    assert result["study"]["stage"] == "revealed"
    assert [each["name"] for each in result["questions"]["overall"]["systems"]][:2] == [
        "the room",
        "secret-a",
    ]
    assert [each["rater"] for each in result["raters"] if each["left_out"]] == ["careless"]
    assert sorted(library.load("ours").rows["target"]) == ["first's n0", "first's n1"]
