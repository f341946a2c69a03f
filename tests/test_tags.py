import shutil
import sqlite3
import subprocess
import sys

import pytest

from stylevis import StyleVisError, tags
from stylevis.tags import exchange
from stylevis.taxonomy import Answer
from stylevis.taxonomy.consensus import verdicts
from tests import samples

WRITER = """
import sys
from stylevis import tags
from stylevis.taxonomy import Answer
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
        (["stability"], "PROPERTY=VALUE"),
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
    assert (found["domain"].value, found["domain"].agreement) == (None, 2 / 6)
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
