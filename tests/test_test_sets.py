"""`evaluate` and `correlate` on a user's own table, with their own metrics. The tables are made up."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import stylevis
from stylevis import StyleVisError
from stylevis.evaluation import track_record
from tests import samples

PAIRS = samples.pairs(40).set_axis(["source", "reference"], axis="columns")


@pytest.fixture
def table():
    """Three systems, in no order. `quality` agrees with the references, and `taste` does not."""
    chance = np.random.default_rng(0)
    outputs = {
        "good": PAIRS["reference"],
        "fair": PAIRS["reference"].str.removesuffix(" when it is convenient"),
        "poor": PAIRS["source"] + " ok",
    }
    parts = [
        PAIRS.assign(
            system=name,
            output=texts,
            quality=chance.normal(-place, 0.3, 40),
            taste=chance.normal(place, 0.3, 40),
        )
        for place, (name, texts) in enumerate(outputs.items())
    ]
    return pd.concat(parts).sample(frac=1, random_state=0).reset_index(drop=True)


def test_a_table_of_outputs_scores_as_the_dataset_does(table, run, tmp_path):
    table.rename(columns=str.title).to_csv(tmp_path / "all.csv", sep=";", decimal=",", index=False)
    found = run("evaluate", tmp_path / "all.csv", "--metrics", "sari,bleu,chrf", "--json").json
    dataset = samples.load(PAIRS.assign(split="test"), source="source", target="reference")
    outputs = {
        name: dict(zip(rows["source"], rows["output"], strict=True)) for name, rows in table.groupby("system")
    }
    expected = stylevis.evaluate(dataset, outputs=outputs, metrics="sari,bleu,chrf").table
    for number, system in enumerate(found["systems"]):
        assert samples.scores(found, number) == pytest.approx(expected.loc[system["name"]].to_dict())
    assert (found["winner"], found["rows"]) == ("good", "all 40 test rows")


@pytest.mark.parametrize("name", ["sources.txt", "sources.csv"])
def test_sources_alone_take_files_of_outputs(run, tmp_path, name):
    PAIRS["source"].to_csv(tmp_path / name, index=False, header=name.endswith("csv"))
    PAIRS["reference"].to_csv(tmp_path / "mine.txt", index=False, header=False)
    found = run(
        "evaluate",
        tmp_path / name,
        "--outputs",
        tmp_path / "mine.txt",
        "--metrics",
        "length_ratio,bleu",
        "--json",
    ).json
    lengths = PAIRS.map(lambda text: len(text.split())).sum()
    assert samples.scores(found) == {"length_ratio": pytest.approx(lengths["reference"] / lengths["source"])}
    assert list(found["missing"]) == ["bleu"]


def test_a_source_that_one_system_lacks_is_left_out_for_all_and_a_blank_output_is_scored(table):
    lacking = table.drop(table.index[table["system"] == "fair"][:3])
    kept = lacking["source"].isin(lacking.query("system == 'fair'")["source"])
    lacking.loc[lacking.index[kept & (lacking["system"] == "good")][0], "output"] = None
    result = stylevis.evaluate(lacking, metrics="chrf")
    assert result.to_dict()["left_out"] == 3 and "good has 1 blank output" in result.warnings[0]
    assert set(result.rows.groupby("system").size()) == {37}


def test_a_column_is_a_metric_with_intervals_tests_and_a_place_in_the_latex(table, tmp_path):
    table.loc[table.index[table["system"] == "poor"][0], "quality"] = np.nan
    result = stylevis.evaluate(
        table.rename(columns={"quality": "my_score %"}), metrics=["my_score %"], save=tmp_path / "t.tex"
    )
    means = table.groupby("system")["quality"].mean()
    assert result.table["my_score %"].dropna().to_dict() == pytest.approx(means.to_dict())
    by_name = {system["name"]: system for system in result.to_dict()["systems"]}
    fair = by_name["fair"]["scores"]["my_score %"]
    assert fair["low"] < means["fair"] < fair["high"] and fair["p_best"] < 0.05
    assert by_name["poor"]["unscored"] == {"my_score %": 1} and result.to_dict()["winner"] == "good"
    assert r"my\_score \%" in (tmp_path / "t.tex").read_text()


def test_a_sample_takes_each_columns_own_rows(table):
    result = stylevis.evaluate(table, metrics="quality", sample=7)
    both = result.rows.merge(table, on=["system", "source"])
    assert len(both) == 21 and both["quality_x"].tolist() == pytest.approx(both["quality_y"].tolist())


def test_metrics_that_disagree_name_no_winner(table):
    disputed = stylevis.evaluate(table, metrics="sari,taste").to_dict()
    assert (disputed["winner"], disputed["dissent"]) == (None, {"taste": "poor"}) and "disagree" in disputed[
        "verdict"
    ]
    agreed = stylevis.evaluate(
        table, metrics="sari,taste", lower_is_better="taste", rank_by="taste"
    ).to_dict()
    assert (agreed["winner"], agreed["headline"], agreed["dissent"]) == ("good", "taste", {})


def test_a_column_with_a_metrics_name_is_told_from_it(table, caplog):
    result = stylevis.evaluate(table.rename(columns={"taste": "chrf"}), metrics="chrf,column:chrf")
    assert result.table.loc["good"].tolist() == pytest.approx(
        [100, table.query("system == 'good'")["taste"].mean()]
    )
    assert "column:chrf" in caplog.text


def test_a_function_is_a_metric_and_is_not_kept():
    def shouts(source, output):
        return output.isupper()

    def exact(source, output, references):
        return output in references

    targets = samples.saved(samples.pairs(60)).select("test")["target"]
    outputs = {"loud": targets.str.upper(), "right": targets}
    table = stylevis.evaluate("sample", outputs=outputs, metrics=[shouts, exact, "chrf"]).table
    assert table.loc[["loud", "right", "copy"], ["shouts", "exact"]].to_numpy().tolist() == [
        [1, 0],
        [0, 1],
        [0, 0],
    ]
    assert all("exact" not in each["metrics"] for each in stylevis.systems("sample").to_dict()["systems"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metrics": "reference"}, "is not a number"),
        ({"metrics": "qualty"}, "or a column: .*quality"),
        ({"metrics": [lambda source, output: "high"]}, "gave 'high' for row 1"),
        ({"metrics": [lambda source, output: 0, lambda source, output: 1]}, "Two metrics are called"),
        ({"metrics": "bleu", "lower_is_better": "bleu"}, "bleu is neither"),
        ({"source": "nothing"}, "Give --source one of"),
        ({"judge": "encoder"}, "encoder:NAME"),
    ],
)
def test_bad_input_names_its_cause(table, options, cause):
    with pytest.raises(StyleVisError, match=cause):
        stylevis.evaluate(table, **options)


def test_a_judge_is_borrowed_from_the_only_dataset_with_those_styles(table):
    samples.saved(samples.pairs(100, seed=1), "requests")
    polite = table.drop(columns="reference").assign(target_style="Polite")
    result = stylevis.evaluate(polite, metrics="accuracy,style_gain")
    assert result.table.loc[["good", "poor", "copy"], "accuracy"].tolist() == [1, 0, 0]
    assert result.table.loc["copy", "style_gain"] == 0 and "requests" in result.to_dict()["judge"]["name"]
    backwards = polite.assign(source=polite["output"], output=polite["source"], target_style="casual").query(
        "system == 'good'"
    )
    assert stylevis.evaluate(backwards, metrics="accuracy").table["accuracy"].tolist() == [1, 0]
    samples.saved(samples.pairs(100, seed=2), "more")
    assert stylevis.evaluate(polite, metrics="accuracy").to_dict()["judge"] is None
    unnamed = stylevis.evaluate(polite.drop(columns="target_style"), metrics="accuracy", judge="more")
    assert unnamed.table.loc[["good", "copy"], "accuracy"].tolist() == [1, 0]


def test_with_no_judge_and_no_references_there_is_no_verdict(table):
    result = stylevis.evaluate(table.drop(columns="reference"), metrics="word_overlap,joint").to_dict()
    assert (result["headline"], result["winner"]) == (None, None) and "joint" in result["missing"]


def test_a_verdict_quotes_the_record_of_its_task_and_language(table, tmp_path, monkeypatch):
    monkeypatch.setattr(track_record, "TABLE", tmp_path / "record.tsv")
    track_record.TABLE.write_text(
        "set\ttask\tlanguage\tmetric\tby_row\tby_system\n"
        "A\tsimplification\ten\tchrf\t0.11\t0.5\nB\tsentiment transfer\tde\tchrf\t0.22\t0.6\n"
    )

    def record(style, language):
        return stylevis.evaluate(table, metrics="chrf", target_style=style, language=language).to_dict()[
            "track_record"
        ]

    assert "0.11" in record("simple", "en") and "untested" not in record("simple", "en")
    assert "0.22" in record("positive", "en") and "untested" in record("positive", "en")
    assert "untested" in record("polite", "fr") and "0." not in record("polite", "fr")


def test_correlate_compares_ones_own_metric_with_ours(table):
    chance = np.random.default_rng(1)
    table["human"] = table["quality"] + chance.normal(0, 0.05, len(table))
    found = stylevis.correlate(table, human="human", metrics="chrf,quality,taste").to_dict()
    rho = {each["metric"]: each["spearman"] for each in found["correlations"]}
    assert rho["quality"] == pytest.approx(spearmanr(table["quality"], table["human"])[0])
    better, worse = found["comparisons"]
    assert (better["metric"], better["against"]) == ("quality", "chrf") and better["p"] < 0.05
    assert (
        better["difference"]["value"] == pytest.approx(rho["quality"] - rho["chrf"])
        and worse["difference"]["high"] < 0
    )


def test_equally_good_metrics_differ_about_one_time_in_twenty():
    significant = 0
    for seed in range(100):
        human, first, second = np.random.default_rng(seed).normal(size=(3, 40))
        rated = PAIRS.assign(output="a", human=human, first=human + first, second=human + second)
        found = stylevis.correlate(rated, human="human", metrics="first,second", language="en").table
        significant += found["p_best"].min() < 0.05
    assert 1 <= significant <= 10
