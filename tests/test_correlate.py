"""Metrics against people's ratings. The small tables here are made up."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import stylevis
from benchmarks import ratings as benchmark
from stylevis import ratings
from stylevis.analysis.similarity import compare
from stylevis.ratings import Item, Study, teams
from tests import samples


@pytest.fixture
def table():
    chance, sources = np.random.default_rng(0), samples.pairs(60)["polite"]
    kept = chance.integers(2, 10, 60)
    outputs = [" ".join(text.split()[:count]) for text, count in zip(sources, kept, strict=True)]
    votes = {f"rater {number}": (kept / 2 + chance.normal(size=60)).round() for number in range(3)}
    return pd.DataFrame({"Source": sources, "rewrite": outputs, "system": list("abcd") * 15, **votes})


def test_every_figure_is_scipys(run, table, tmp_path):
    table.to_csv(tmp_path / "rated.csv", sep=";", decimal=",", index=False)
    raters = [f"--human=rater {number}" for number in range(3)]
    result = run(
        "correlate",
        tmp_path / "rated.csv",
        "--output",
        "rewrite",
        *raters,
        "--metrics",
        "word_overlap",
        "--json",
    ).json
    votes = table.filter(like="rater")
    table = table.assign(
        human=votes.mean(axis=1),
        overlap=[compare(*pair)[0] for pair in table[["Source", "rewrite"]].to_numpy()],
    )
    [found] = result["correlations"]
    assert found["low"] < found["spearman"] == pytest.approx(spearmanr(table["overlap"], table["human"])[0])
    assert 0.1 < found["high"] - found["low"] < 0.4
    means = table.groupby("system")[["overlap", "human"]].mean()
    assert result["systems_spearman"] == {
        "word_overlap": pytest.approx(spearmanr(means["overlap"], means["human"])[0])
    }
    against_the_others = [
        spearmanr(votes[rater], votes.drop(columns=rater).mean(axis=1))[0] for rater in votes
    ]
    assert result["raters"]["value"] == pytest.approx(np.mean(against_the_others))


def test_a_blank_rating_is_left_out_aloud_and_a_word_is_refused(run, table, tmp_path):
    def correlated(cell, status):
        table.astype(object).assign(**{"rater 0": [cell, *table["rater 0"][1:]]}).to_csv(
            tmp_path / "a.csv", index=False
        )
        return run(
            "correlate",
            tmp_path / "a.csv",
            "--output=rewrite",
            "--human=rater 0",
            "--metrics=chrf,copy_rate",
            "--json",
            status=status,
        )

    result = correlated("", 0)
    assert result.json["rows"] == 59 and "lines 2" in result.err and result.json["raters"] is None
    assert result.json["correlations"][1]["spearman"] is None  # no output is a copy
    assert "line 2: 'good' in rater 0 is not a number" in correlated("good", 2).err
    assert "Give --output one of" in run("correlate", tmp_path / "a.csv", "--human", "rater 1", status=2).err


@pytest.mark.slow
def test_meaning_kept_follows_people_on_the_half_that_chose_nothing(mirror):
    pauli = benchmark.SETS["pauli"]
    assert (
        benchmark.correlations(pauli, pauli.held_out(mirror), None)["spearman"]["meaning", "meaning_kept"]
        >= 0.58
    )


@pytest.mark.slow
def test_the_joint_score_ranks_the_yelp_systems_as_people_do(mirror):
    stylevis.fetch("yelp-sentiment", origin=mirror)
    yelp = benchmark.SETS["yelp"]
    found = benchmark.correlations(yelp, yelp.held_out(mirror), yelp.judge)
    assert (
        found["systems_spearman"]["overall", "joint"] >= 0.88
        and found["spearman"]["meaning", "meaning_kept"] >= 0.58
    )


def rated_study(table, with_sources=True):
    rows = table[["Source", "rewrite"]].head(12).to_numpy()
    items = [Item(0, output, True, 1, source if with_sources else None) for source, output in rows]
    ratings.create(study := Study("room", ("long", "short"), "a test", 1), items)
    for rater in "abc":
        teams.take_seat(study, rater)
        for number, item in enumerate(items):
            makes_sense = len(item.text.split()) > 5
            teams.rate(
                study,
                rater,
                number,
                {"fluent": True, "meaningful": makes_sense, "altered": False, "style": True},
            )


def test_a_study_gets_the_same_table(run, table):
    rated_study(table)
    found = run("study", "room", "--correlate", "--json").json["correlations"]
    by_metric = {each["metric"]: each["spearman"] for each in found["meaningful"]["correlations"]}
    assert by_metric["word_overlap"] > 0.7 and found["meaningful"]["raters"]["value"] == pytest.approx(1)
    assert {each["spearman"] for each in found["fluent"]["correlations"]} == {None}


def test_a_study_that_kept_no_sources_gets_what_needs_none(run, table):
    rated_study(table, with_sources=False)
    found = run("study", "room", "--correlate", "--json").json["correlations"]["meaningful"]
    assert [each["metric"] for each in found["correlations"]] == ["perplexity"]


def test_a_row_for_each_rater_gives_what_a_column_for_each_does(table):
    raters = list(table.filter(like="rater"))
    long = table.melt(["Source", "rewrite", "system"], raters, value_name="rating").astype({"rating": object})
    gaps = long[:4].assign(rating=["NaN", "n/a", "N/A", "null"])
    long.loc[::2, "system"] = long["system"][::2].str.upper()
    wide, stacked = (
        stylevis.correlate(data, human=human, output="rewrite", metrics="word_overlap").to_dict()
        for data, human in ((table, raters), (pd.concat([long, gaps]), "rating"))
    )
    assert stacked["rows"] == 60 and stacked["correlations"] == wide["correlations"]
    assert stacked["raters"] == wide["raters"]


def test_the_simplicity_raters_give_their_means_figure(mirror):
    file = mirror / "ratings-simplicity-raters.csv.xz"
    means = pd.read_csv(file).groupby(["source", "output", "system"])["simplicity"].mean().reset_index()
    by_rater, by_output = (
        stylevis.correlate(data, human="simplicity", metrics="chrf") for data in (file, means)
    )
    assert by_rater.table["spearman"]["chrf"] == pytest.approx(by_output.table["spearman"]["chrf"])
    unnamed = stylevis.correlate(pd.read_csv(file).drop(columns="system"), human="simplicity", metrics="chrf")
    assert unnamed.to_dict()["raters"]["value"] == pytest.approx(
        by_rater.to_dict()["raters"]["value"], abs=0.02
    )
