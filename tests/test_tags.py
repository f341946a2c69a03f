import json
import shutil
import sqlite3
import subprocess
import sys

import pytest

from stylevis import StyleVisError, database
from stylevis.taxonomy import Answer, exchange, tags
from stylevis.taxonomy.consensus import verdicts
from tests import samples

WRITER = """
import sys
from stylevis.taxonomy import Answer, tags
print("ready", flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[2])):
    tags.save("bible", sys.argv[1], dict.fromkeys(["domain", *sys.argv[3:]], Answer(str(number))))
    print(number, flush=True)
"""


def writers(*arguments):
    """Processes that all start writing at the same moment."""
    started = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, *each], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        for each in arguments
    ]
    assert all(process.stdout.readline() == "ready\n" for process in started)
    for process in started:
        process.stdin.close()
    return started


def test_thirty_processes_lose_no_edit():
    assert [process.wait(200) for process in writers(*([f"author {n}", "10"] for n in range(30)))] == [0] * 30
    assert len({(edit.author, edit.value) for edit in tags.history("bible")}) == 300


def test_a_killed_writer_leaves_every_acknowledged_edit_and_no_half_one():
    for attempt, process in enumerate(writers(*([str(n), "100000", "period"] for n in range(3)))):
        for _ in range(5 + attempt):
            acknowledged = process.stdout.readline()
        process.kill()
        acknowledged = int([acknowledged, *process.stdout][-1])
        own = tags.stored("bible")[str(attempt)]
        assert own["domain"] == own["period"] and int(own["domain"].value) >= acknowledged


def test_tagging_undoing_and_history(run):
    run(
        "tag",
        "gyafc-em",
        "--by",
        "ada",
        "style_type=descriptive",
        "stability=Stable",
        "--note",
        "stability=a|b",
    )
    after = run("tag", "gyafc-em", "--by", "ada", "style_type=evaluative", "--json").json
    assert after["tags"]["ada"] == {"style_type": "evaluative"} and after["notes"]["ada"] == {
        "stability": "a|b"
    }
    assert after["tags"]["datasets paper"]["annotator_background"] == "crowd"
    assert (
        run("tag", "gyafc-em", "--by", "ada", "--undo", "--json").json["tags"]["ada"]["stability"] == "stable"
    )
    assert "ada" not in run("tag", "gyafc-em", "--by", "ada", "--undo", "--json").json["tags"]
    assert "no change" in run("tag", "gyafc-em", "--by", "ada", "--undo", status=2).err
    assert len(run("tag", "gyafc-em", "--history", "--json").json["history"]) == 8


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["colour=red"], "content_entanglement"),
        (["domain=news", "stability=firm"], "variable, stable, unknown"),
        (["stability"], "=VALUE"),
        (["creation_method=automatic", "annotator_background=crowd"], "does not apply"),
        (["--by", "Datasets Paper", "domain=news"], "name of your own"),
    ],
)
def test_a_wrong_tag_is_refused_whole(run, arguments, said):
    assert said in run("tag", "bible", *arguments, status=2).err
    assert tags.history("bible") == []


def test_consensus_and_agreement():
    for author, value in zip("abcd", ["low", "high", "high", "high"], strict=True):
        tags.save(
            "bible",
            author,
            {"content_entanglement": Answer(value), "domain": Answer("x" if author < "c" else "y")},
        )
    found = verdicts(tags.tags("bible"))
    entanglement = found["content_entanglement"]
    assert (entanglement.value, entanglement.dissenters, entanglement.agreement) == ("high", ["a"], 3 / 6)
    assert (found["domain"].dissenters, found["domain"].agreement) == ([], None)
    assert found["stability"].votes == {"model-labelled": "stable"}


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
def test_export_and_import(run, tmp_path, monkeypatch, suffix):
    answers = {
        "crosses_context": Answer("no"),
        "period": Answer("2010", "null: <b>'é'\n#x"),
        "domain": Answer(None, "unsure"),
    }
    tags.save("bible", "007", answers)
    run("tag", "bible", "--export", tmp_path / f"tags{suffix}")
    monkeypatch.setenv("STYLEVIS_HOME", str(tmp_path / "elsewhere"))
    assert "3 new answers" in run("tag", "bible", "--import", tmp_path / f"tags{suffix}").err
    assert tags.stored("bible") == {"007": answers}
    assert "0 new answers" in run("tag", "bible", "--import", tmp_path / f"tags{suffix}").err


def test_a_bad_import_changes_nothing():
    with pytest.raises(StyleVisError, match=r"bible > bo: 'maybe'.*yes, no"):
        exchange.merge(
            b"format: 1\ndatasets:\n  bible:\n    ada: {crosses_context: yes}\n    bo: {crosses_context: maybe}",
            "t.yaml",
        )
    assert tags.history("bible") == []


@pytest.fixture
def on_day(monkeypatch):
    """Set the clock to a day of one month."""
    return lambda day: monkeypatch.setattr(database, "now", lambda: f"2026-01-{day:02}T00:00:00+00:00")


def values(author="ada"):
    return {name: answer.value for name, answer in tags.stored("bible").get(author, {}).items()}


def exported(run, file, *assignments):
    run("tag", "bible", "--by", "ada", *assignments, "--export", file)
    return file


def test_an_older_file_leaves_newer_answers_unless_told_otherwise(run, tmp_path, on_day):
    on_day(1)
    older = exported(run, tmp_path / "older.yaml", "domain=first", "period=1901", "crosses_context=no")
    on_day(2)
    run("tag", "bible", "--by", "ada", "domain=second", "period=unknown")
    said = run("tag", "bible", "--import", older).err
    assert values() == {"domain": "second", "crosses_context": "no"}
    assert "0 new answers; 0 replaced, 2 kept as newer here, 0 in conflict, 1 already the same" in said
    assert "bible > ada > domain: “second” here, “first” in the file" in said and "--overwrite" in said
    result = run("tag", "bible", "--import", older, "--overwrite", "--json").json
    assert [each["property"] for each in result["import"]["replaced"]] == ["domain", "period"]
    assert values() == {"domain": "first", "period": "1901", "crosses_context": "no"}
    assert "--import" in run("tag", "bible", "--overwrite", status=2).err


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_newest_answer_stands_in_whichever_order_files_come(run, tmp_path, monkeypatch, on_day, order):
    made = []
    for day in (1, 2):
        on_day(day)
        made.append(exported(run, tmp_path / f"{day}.json", f"domain=day {day}"))
    on_day(3)
    monkeypatch.setenv("STYLEVIS_HOME", str(tmp_path / "elsewhere"))
    for at in (*order, *order):
        run("tag", "bible", "--import", made[at])
    assert values() == {"domain": "day 2"}


def test_a_file_from_a_fast_clock_does_not_undo_a_correction(run, tmp_path, on_day):
    on_day(9)
    ahead = exported(run, tmp_path / "ahead.yaml", "domain=first")
    on_day(2)
    run("tag", "bible", "--by", "ada", "domain=corrected", "--import", ahead)
    run("tag", "bible", "--import", ahead)
    assert values() == {"domain": "corrected"}


@pytest.mark.parametrize(
    ("here", "in_file"),
    [
        ({"domain": "mine"}, {"domain": "theirs"}),
        ({"stability": "stable"}, {"style_type": "evaluative"}),
        ({"style_type": "evaluative"}, {"stability": "stable"}),
    ],
)
def test_with_no_times_a_clash_is_a_conflict_and_the_rest_is_added(run, tmp_path, here, in_file):
    tags.save("bible", "ada", {name: Answer(value) for name, value in here.items()})
    document = {"format": 1, "datasets": {"bible": {"ADA": in_file | {"period": "1901"}}}}
    (file := tmp_path / "tags.json").write_text(json.dumps(document))
    said = run("tag", "bible", "--import", file).err
    assert values() == here | {"period": "1901"} and list(tags.stored("bible")) == ["ada"]
    assert "1 new answer; 0 replaced, 0 kept as newer here, 1 in conflict" in said


def test_an_unknown_dataset_in_a_file_is_named_and_not_made(run, tmp_path):
    content = b"format: 1\ndatasets: {bibel: {ada: {domain: a}}, flickr: {ada: {domain: b}}}"
    outcome = exchange.merge(content, "t.yaml")
    assert "bibel" not in tags.taggable() and tags.stored("flickr")
    assert outcome.unknown_datasets == ["bibel"]
    (file := tmp_path / "t.yaml").write_bytes(content)
    said = run("tag", "bible", "--import", file).err
    assert "no such dataset here: bibel" in said and "also has tags for flickr" in said


@pytest.mark.parametrize("time", ["yesterday", "2026-01-01T00:00:00", "[1]"])
def test_a_time_that_cannot_be_read_is_refused(time):
    content = f"format: 1\ndatasets: {{bible: {{ada: {{domain: a}}}}}}\ntimes: {{bible: {{ada: {{domain: {time}}}}}}}"
    with pytest.raises(StyleVisError, match="not a time with a zone"):
        exchange.merge(content.encode(), "t.yaml")


def test_one_name_is_one_voter_however_it_is_typed(run):
    for author in ("Zoë", "ZOË", "zoe\u0308"):
        run("tag", "bible", "--by", author, "content_entanglement=low")
    for author in ("bo", "cy"):
        result = run("tag", "bible", "--by", author, "content_entanglement=high", "--json").json
    assert list(result["consensus"]["content_entanglement"]["votes"]) == ["Zoë", "bo", "cy"]
    assert result["consensus"]["content_entanglement"]["value"] == "high"
    run("tag", "bible", "--by", "zoë", "--note", "content_entanglement=why")
    assert tags.stored("bible")["Zoë"] == {"content_entanglement": Answer("low", "why")}


def test_rows_stored_under_two_spellings_are_one_voter_and_stay_as_stored(run):
    saves = [
        (1, "Ada", None, "domain", "kept"),
        (2, "ada", None, "domain", "taken back"),
        (3, "ada", 2, "domain", None),
        (4, "Ada", None, "stability", "stable"),
        (5, "ada", None, "style_type", "evaluative"),
    ]
    with database.transaction(write=True) as connection:
        for number, author, undoes, name, value in saves:
            row = (number, "bible", author, database.now(), undoes)
            connection.execute("INSERT INTO tag_saves VALUES (?, ?, ?, ?, ?)", row)
            connection.execute("INSERT INTO tag_edits VALUES (?, ?, ?, '')", (number, name, value))
    assert list(tags.stored("bible")) == ["Ada"]
    assert values("Ada") == {"style_type": "evaluative", "domain": "kept"}
    assert [edit.author for edit in tags.history("bible")] == [save[1] for save in saves]
    run("tag", "bible", "--by", "ADA", "--undo")
    assert values("Ada") == {"stability": "stable", "domain": "kept"}


@pytest.mark.parametrize("damage", ["emptied", "one byte", "no tables"])
def test_an_emptied_store_is_called_damaged_and_left_alone(run, home, damage):
    run("tag", "bible", "--by", "ada", "domain=scripture")
    file = home / "stylevis.sqlite3"
    file.write_bytes(b"S" if damage == "one byte" else b"")
    if damage == "no tables":
        sqlite3.connect(file).execute("VACUUM")
    before = file.read_bytes()
    for arguments in ([], ["domain=news"]):
        said = run("tag", "bible", *arguments, status=2).err
        assert "is damaged" in said and "backup" in said and file.read_bytes() == before
    file.rename(home / "elsewhere")
    assert run("tag", "bible", "--by", "bo", "domain=news", "--json").json["tags"]["bo"] == {"domain": "news"}
    assert sqlite3.connect(file).execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_first_start_that_is_cut_short_leaves_no_store(run, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, ("not SQL",)))
        run("tag", "bible", status=2)
    assert not (home / "stylevis.sqlite3").exists()


def test_tags_outlast_the_text_and_the_cache(run, cache):
    samples.saved(samples.pairs(3))
    run("tag", "sample", "--by", "x'); DROP TABLE tag_edits; --", "domain=requests")
    run("remove", "sample")
    shutil.rmtree(cache)
    assert run("tag", "sample", "--json").json["tags"] == {
        "x'); DROP TABLE tag_edits; --": {"domain": "requests"}
    }


def test_a_newer_store_is_left_alone(run, home):
    sqlite3.connect(home / "stylevis.sqlite3").execute("PRAGMA user_version = 99")
    assert "Upgrade" in run("tag", "bible", "domain=x", status=2).err


def test_free_text_stands_side_by_side_and_a_ruled_out_property_has_no_agreement():
    said = {"a": "News", "b": "news.", "c": "papers"}
    every = {
        who: {"domain": Answer(domain), "style_type": Answer("evaluative")} for who, domain in said.items()
    }
    every |= {who: {"stability": Answer("stable")} for who in "de"}
    found = verdicts(every)
    assert (found["domain"].value, found["domain"].dissenters) == ("News | papers", [])
    assert (found["stability"].value, found["stability"].agreement) == (None, None)
    assert found["stability"].wording == "ruled out by another answer"


@pytest.mark.parametrize("order", [1, -1])
def test_a_withdrawn_tag_travels_in_an_export(run, tmp_path, monkeypatch, on_day, order):
    exports = []
    for day, value in enumerate(["stable", "unknown"], 1):
        on_day(day)
        run("tag", "bible", "--by", "ada", f"stability={value}", "--export", file := tmp_path / f"{day}.yaml")
        exports.append(file)
    monkeypatch.setenv("STYLEVIS_HOME", str(tmp_path / "elsewhere"))
    for file in exports[::order]:
        run("tag", "bible", "--import", file)
    assert tags.stored("bible") == {}
