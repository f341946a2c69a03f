"""Systems' outputs and scores are the user's."""

import shutil

import pytest

import stylevis
from stylevis.datasets import library
from stylevis.evaluation import kept_systems
from tests import samples
from tests.test_stored_formats import HOMES


@pytest.fixture
def targets():
    return samples.saved(samples.pairs(60)).select("test")["target"].tolist()


def names():
    return [each["name"] for each in stylevis.systems("sample").to_dict()["systems"]]


def board():
    [group] = kept_systems.groups(library.load("sample")).values()
    return kept_systems.scoreboard(group)


def test_they_outlast_the_cache(targets, cache):
    result = stylevis.evaluate(
        "sample", outputs={"mine": targets, "other": targets[::-1]}, metrics="bleu,accuracy"
    )
    shutil.rmtree(cache)
    assert board().to_dict()["systems"][1]["scores"] == result.to_dict()["systems"][1]["scores"]
    assert board().systems[0].system.outputs == targets and board().judge.accuracy == 1


def test_a_later_namesake_is_numbered_and_the_same_outputs_are_one_system(run, targets):
    for outputs, metric in ((targets, "bleu"), (targets[::-1], "bleu"), (targets, "chrf")):
        stylevis.evaluate("sample", outputs={"mine": outputs}, metrics=metric)
    assert names() == ["mine", "mine (2)"] and list(board().systems[0].statistics) == ["bleu", "chrf"]
    assert "already a system" in run("systems", "sample", "--rename", "mine", "mine (2)", status=2).err
    run("systems", "sample", "--rename", "mine", "final")
    stylevis.evaluate("sample", outputs={"mine": targets}, metrics="bleu")
    together = run("evaluate", "sample", "--kept", "--metrics", "bleu", "--json").json
    assert [each["name"] for each in together["systems"]] == [
        "final",
        "mine (2)",
    ]
    run("systems", "sample", "--remove", "final")
    assert (
        names() == ["mine (2)"]
        and "It has: mine (2)" in run("systems", "sample", "--remove", "final", status=2).err
    )


def test_scores_by_other_settings_never_stand_side_by_side(targets):
    stylevis.evaluate("sample", outputs={"cased": targets}, metrics="bleu")
    stylevis.evaluate("sample", outputs={"lower": targets[::-1]}, metrics="bleu", lowercase=True)
    assert set(board().columns["bleu"].scores) == {"copy", "rules", "lower"}
    assert "case:mixed" not in board().signature


def test_an_unsaved_dataset_keeps_nothing(home):
    dataset = samples.load(samples.pairs(60))
    stylevis.evaluate(dataset, outputs={"mine": dataset.select("test")["target"]}, metrics="bleu")
    assert not list(home.rglob("*.parquet"))


def test_a_damaged_system_hides_no_other(run, targets, home):
    stylevis.evaluate("sample", outputs={"mine": targets, "other": targets[::-1]}, metrics="bleu")
    [entry] = kept_systems.find(library.info("sample"), "mine")
    next(home.rglob(f"{entry.id}.parquet")).write_bytes(b"")
    result = run("systems", "sample", "--json")
    assert [each["name"] for each in result.json["systems"]] == ["other"] and "is damaged" in result.err


def test_what_the_first_release_left_in_the_cache_is_taken_over(run, targets, home, cache):
    shutil.copytree(HOMES / "cache-0.1.0", cache, dirs_exist_ok=True)
    [taken] = run("systems", "sample", "--json").json["systems"]
    shutil.rmtree(cache)
    assert run("systems", "sample", "--json").json["systems"] == [taken]
    assert taken["name"] == "mine.txt" and "bleu 100," in taken["note"]
    scored = run("evaluate", "sample", "--kept", "--metrics", "chrf", "--json").json
    assert samples.scores(scored) == {"chrf": 100}
    assert next(home.glob("systems/uploads/*/mine.txt")).read_text().splitlines() == targets


def test_a_score_is_never_credited_to_another_judge(targets):
    samples.saved(samples.pairs(60, seed=1), "lender")
    stylevis.evaluate("sample", outputs={"mine": targets}, metrics="accuracy,bleu")
    stylevis.evaluate("sample", outputs={"mine": targets}, metrics="judge_trade_off", judge="lender")
    assert list(board().columns) == ["bleu", "judge_trade_off"] and "lender" in board().judge.name


def test_scoring_by_another_metric_brings_back_no_old_setting_and_loses_no_warning(targets):
    shouted = [text.upper() for text in targets]
    stylevis.evaluate("sample", outputs={"mine": targets}, metrics="chrf")
    stylevis.evaluate("sample", outputs={"mine": shouted}, metrics="bleu")
    stylevis.evaluate("sample", outputs={"other": targets[::-1]}, metrics="chrf", lowercase=True)
    for outputs in (targets, shouted):
        stylevis.evaluate("sample", outputs={"mine": outputs}, metrics="copy_rate")
    assert set(board().columns["chrf"].scores) == {"copy", "rules", "other"}
    assert [warning.partition(" differs")[0] for warning in board().warnings] == ["mine (2)"]
