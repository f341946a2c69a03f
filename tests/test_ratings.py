"""Studies, and their arithmetic by hand. Every rating here is made up."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from stylevis import StyleVisError, database, ratings
from stylevis.ratings import Item, Study, teams
from stylevis.ratings.agreement import Results, kappa
from stylevis.ratings.designs.pgst import deal
from stylevis.ratings.teams import FACETS

ROWS = [(f"original {n}", f"output {n}", 0) for n in range(40)]


def made(items=None, decks=1):
    ratings.create(study := Study("made-up", ("old", "new"), "a test", decks), items or deal(ROWS, 4, decks))
    return study


def test_kappa_by_hand():
    # All agree on 2 of 4. Chance is 3/4 · 2/4 · 1/4 for yes, and as much for no: (1/2 - 3/16) / (1 - 3/16).
    assert kappa(np.array([[1, 1, 1], [1, 1, 0], [0, 0, 0], [1, 0, 0]])) == pytest.approx(5 / 13)
    assert kappa(np.array([[1, 1], [0, 0]])) == 1 and kappa(np.array([[1, 0], [0, 1]])) == -1
    assert kappa(np.ones((4, 3))) is None and kappa(np.ones((0, 3))) is None


def test_each_deck_is_half_and_half_and_no_row_comes_twice():
    items = deal(ROWS, 10, 3)
    assert len({item.text.split()[1] for item in items}) == 30
    assert [sum(item.is_output for item in items if item.deck == deck) for deck in range(3)] == [5, 5, 5]
    assert all(item.text.startswith("output") == item.is_output == item.side for item in items)
    with pytest.raises(StyleVisError, match=r"need 60 distinct originals.* there are 40"):
        deal(ROWS * 2, 20, 3)


def test_thirty_at_once_are_seated_in_threes_and_every_rating_is_kept():
    study = made(decks=3)

    def attend(name):
        deck = teams.take_seat(study, name) % 3
        for item in range(4 * deck, 4 * deck + 4):
            teams.rate(study, name, item, dict.fromkeys(FACETS, True))

    with ThreadPoolExecutor(30) as people:
        list(people.map(attend, [f"person {n}" for n in range(30)]))
    assert (
        sorted(teams.seats(study).values()) == sorted([*range(10)] * 3) and len(teams.ratings(study)) == 120
    )


def test_the_two_tables_by_hand():
    study = made([Item(0, f"text {n}", n < 2, int(n < 2)) for n in range(5)])
    for rater, answers in zip("abc", ([1, 1, 0, 1, 1], [1, 1, 0, 0, 1], [1, 0, 0, 0]), strict=True):
        teams.take_seat(study, rater)
        teams.rate(study, rater, 0, dict.fromkeys(FACETS, False))  # and then thinks again
        for item, answer in enumerate(answers):
            teams.rate(study, rater, item, dict.fromkeys(FACETS, bool(answer)) | {"meaningful": True})
    found = Results.of(study)
    assert found.progress["rated"].tolist() == [5, 5, 4]
    row = found.kappa.iloc[0]
    assert row["texts"] == 4 and row["fluent"] == pytest.approx(5 / 13) and np.isnan(row["meaningful"])
    assert found.majority.to_numpy().tolist() == [["original", 2, 0, 1, 0, 1], ["output", 2, 1, 1, 1, 1]]

    teams.free_seat(study, "c")
    assert teams.take_seat(study, "d") == 0
    assert Results.of(study).kappa.empty and len(Results.of(study).answers) == 14


def test_an_incomplete_or_misplaced_rating_is_refused():
    study = made(decks=2)
    teams.take_seat(study, "a")
    for rater, item, answers in [
        ("a", 0, {"fluent": True}),
        ("a", 5, dict.fromkeys(FACETS, True)),
        ("b", 0, dict.fromkeys(FACETS, True)),
    ]:
        with pytest.raises(StyleVisError):
            teams.rate(study, rater, item, answers)
    assert teams.ratings(study) == []


def finish(study, *raters):
    for rater in raters:
        teams.take_seat(study, rater)
        for item in range(4):
            teams.rate(study, rater, item, dict.fromkeys(FACETS, item % 2 == 0))


def test_one_name_is_one_rater_however_it_is_typed():
    study = made()
    finish(study, "Zoë", "ZOË", "zoe\u0308")
    assert teams.seats(study) == {"Zoë": 0} and len(teams.ratings(study, "zoë")) == 4
    assert Results.of(study).kappa.empty


def test_places_stored_under_two_spellings_are_one_rater(home):
    with closing(sqlite3.connect(home / "stylevis.sqlite3", isolation_level=None)) as connection:
        for statement in (each for step in database.MIGRATIONS[:3] for each in step):
            connection.execute(statement)
        connection.execute("INSERT INTO studies VALUES ('made-up', 'old', 'new', 'a test', 1, 0, '', 1, '')")
        for number in range(4):
            connection.execute(
                "INSERT INTO study_items VALUES ('made-up', ?, 0, 'Hi', 0, 0, NULL)", (number,)
            )
        for rater, group in [("Ada", 0), ("bo", 0), ("cy", 0), ("ada", 1)]:
            connection.execute("INSERT INTO seats VALUES ('made-up', ?, ?, '')", (rater, group))
        connection.execute("INSERT INTO ratings VALUES ('made-up', 0, 'ada', 1, 1, 1, 1, 1, '')")
        connection.execute("PRAGMA user_version = 3")
    study = ratings.get("made-up")
    assert Results.of(study).progress.to_numpy().tolist() == [
        [1, "bo", 0, 4],
        [1, "cy", 0, 4],
        [2, "Ada", 1, 4],
    ]
    teams.free_seat(study, "ADA")
    assert list(teams.seats(study)) == ["bo", "cy"]
    teams.restore_seat(study, "ada")
    assert teams.seats(study)["Ada"] == 1


def test_a_closed_study_takes_no_answer_and_no_rater():
    study = made()
    teams.take_seat(study, "a")
    ratings.set_open(study, False)
    with pytest.raises(StyleVisError, match="closed, so this answer was not saved"):
        teams.rate(study, "a", 0, dict.fromkeys(FACETS, True))
    with pytest.raises(StyleVisError, match="closed"):
        teams.take_seat(study, "b")


def test_a_freed_place_can_be_given_back_once_there_is_room():
    study = made()
    finish(study, "a", "b", "c")
    before = Results.of(study).kappa
    teams.free_seat(study, "c")
    teams.take_seat(study, "d")
    with pytest.raises(StyleVisError, match="full again, with a, b, d"):
        teams.restore_seat(study, "c")
    teams.free_seat(study, "d")
    teams.restore_seat(study, "c")
    assert Results.of(study).kappa.equals(before) and before["texts"].tolist() == [4]


def test_the_command_makes_a_study_from_a_file(run, tmp_path):
    (file := tmp_path / "mine.csv").write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b, _ in ROWS))
    making = ("study", "mine", "--file", file, "--texts", "4")
    assert "--styles" in run(*making, status=2).err
    result = run(*making, "--styles", "old", "new", "--json").json
    assert result["study"]["styles"] == ["old", "new"] and result["kappa"] == result["answers"] == []
    assert not result["study"]["offensive"]
    assert run("study", "rude", *making[2:], "--styles", "a", "b", "--offensive", "--json").json["study"][
        "offensive"
    ]
    assert "already a study" in run(*making, "--styles", "old", "new", status=2).err
    assert "Choose from: rude, mine" in run("study", "yours", status=2).err
