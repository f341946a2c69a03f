"""The verdict under default settings: no false winner, one headline for a dataset, and scores of what was meant."""

import random
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest

import stylevis
from stylevis import StyleVisError, models
from stylevis.evaluation import scoring
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.evaluation.systems import System
from tests import samples


def evaluated(dataset, outputs, **options):
    return stylevis.evaluate(dataset, outputs=outputs, **options).to_dict()


def spoilt(texts, share, seed=0):
    chance = random.Random(seed)
    return [" ".join(word if chance.random() > share else "um" for word in text.split()) for text in texts]


@pytest.mark.parametrize(
    "name", ["word_overlap", *(pytest.param(name, marks=pytest.mark.slow) for name in ("bleu", "sari"))]
)
def test_between_equal_systems_a_winner_is_named_one_time_in_twenty(corpus, published_outputs, name):
    """Two real systems' outputs for each row are dealt to A and B by a coin."""
    rows, metric = Rows(corpus("turkcorpus")), METRICS[name]
    first, second = (
        scoring.score(
            rows, System(each, (published_outputs["turkcorpus"] / each).read_text().splitlines()), [metric]
        )
        for each in ("ACCESS", "Dress-Ls")
    )
    blank = scoring.score(rows, System("copy", ["."] * len(rows.inputs)), [metric])
    tables, winners = (first.statistics[name], second.statistics[name]), 0
    for seed in range(1000):
        heads = np.random.default_rng([1, seed]).random((len(rows.inputs), 1)) < 0.5
        dealt = [
            scoring.Scored(System(label, first.system.outputs), {name: np.where(coins, *tables)})
            for label, coins in (("A", heads), ("B", ~heads))
        ]
        column = Scoreboard(rows, dealt, [blank], [metric]).columns[name]
        winners += column.scores[column.ranking[1]].p_best < 0.05
    assert 35 <= winners <= 65


def test_identical_baselines_get_one_p_value():
    nouns = samples.NOUNS  # no edit comes twice, so the rules only copy
    table = pd.DataFrame({"source": [f"we saw the big {noun}" for noun in nouns]})
    table["target"] = [f"we saw the big {noun[::-1]}" for noun in nouns]
    dataset = samples.load(table.assign(split=["train", "test"] * (len(nouns) // 2)))
    sources, targets = (dataset.select("test")[side].tolist() for side in ("source", "target"))
    outputs = {"a": targets[:6] + sources[6:], "b": targets[:1] + sources[1:]}
    copy, rules = (
        each["scores"]["bleu"] for each in evaluated(dataset, outputs, metrics="bleu")["baselines"]
    )
    assert copy["value"] == rules["value"] and copy["p_best"] == rules["p_best"] < 0.2


def test_that_every_system_loses_to_copying_is_said_first(corpus, published_outputs):
    result = evaluated(corpus("turkcorpus"), published_outputs["turkcorpus"], metrics="bleu")
    assert result["verdict"].startswith("On all 359 test rows of turkcorpus, every system loses to copying")
    assert result["winner"] is None


def test_among_many_systems_a_clear_winner_is_still_significant():
    dataset = samples.load(samples.pairs(40).assign(split="test"))
    targets = dataset.rows["target"].tolist()
    outputs = {"perfect": targets} | {f"s{seed}": spoilt(targets, 0.3, seed) for seed in range(60)}
    result = evaluated(dataset, outputs, metrics="chrf")
    assert max(each["scores"]["chrf"]["p_best"] for each in result["systems"][1:]) < 0.05
    assert result["winner"] == "perfect"


@pytest.mark.slow
def test_the_headline_is_the_datasets_whatever_rows_are_scored():
    """Its first rows keep most of their sources, and the others nothing."""
    table = samples.pairs(300)
    table.loc[:199, "polite"] = table["casual"][:200] + " please"
    table.loc[200:, "polite"] = [f"kindly {number} send it" for number in range(100)]
    dataset = samples.load(pd.concat([table[200:], table[:200]]).assign(split=["test", "train"] * 150))
    outputs = {"mine": dataset.select("test")["target"]}
    results = [evaluated(dataset, outputs, metrics="sari,joint", limit=limit) for limit in (5, 150)]
    assert [each["headline"] for each in results] == ["sari", "sari"]
    assert "references keep much" in results[0]["headline_reason"]


def test_the_usual_table_has_the_reference_metrics_and_style_and_another_may_rank():
    for keeps_much in (True, False):
        table = samples.pairs(60)
        table["polite"] = table["casual"] + " please" if keeps_much else "Would you be so kind?"
        dataset = samples.load(table)
        outputs = {"mine": dataset.select("test")["target"]}
        result = evaluated(dataset, outputs)
        assert {"sari", "bleu", "chrf", "accuracy"} <= set(samples.scores(result))
        assert result["headline"] == ("sari" if keeps_much else "joint")
    assert evaluated(dataset, outputs, metrics="sari", rank_by="chrF")["headline"] == "chrf"
    with pytest.raises(StyleVisError, match="only describes"):
        evaluated(dataset, outputs, rank_by="copy_rate")


def test_a_weak_judge_names_no_winner():
    table = samples.pairs(200)
    texts = pd.DataFrame({"text": table["casual"], "label": ["a", "b"] * 100})
    dataset = samples.load(texts)
    inputs = dataset.select("test")["text"].tolist()
    result = evaluated(dataset, {"same": inputs, "blank": [""] * len(inputs)}, metrics="accuracy")
    assert result["judge"]["weak"] and "no verdict" in result["verdict"] and result["winner"] is None


def test_an_output_with_no_words_is_never_in_the_target_style():
    for columns in (["casual", "polite"], ["polite", "casual"]):
        dataset = samples.load(samples.pairs(60)[columns])
        size = dataset.info.splits["test"]
        result = evaluated(dataset, {"stop": ["."] * size, "blank": [""] * size}, metrics="accuracy")
        assert samples.scores(result, 0) == samples.scores(result, 1) == {"accuracy": 0}


@pytest.mark.parametrize(
    "prepare",
    [
        str.lower,
        str.upper,
        lambda text: " ".join(re.findall(r"\w+|\S", text.lower())),
        lambda text: text.replace("n't", " n't").replace("'s", " 's").replace("-", " @-@ "),
        lambda text: text.replace("'", "’"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
    ids=["lower", "upper", "tokenised-and-lower", "moses", "curly", "decomposed"],
)
def test_perfect_outputs_that_are_typed_otherwise_win(prepare):
    table = samples.pairs(60).assign(split="test")
    table["polite"] = [
        f"Ann's well-known {text.split()[-1].title()} isn't née in Århus, Sir." for text in table["casual"]
    ]
    targets = table["polite"].tolist()
    outputs = {"perfect": list(map(prepare, targets)), "worse": spoilt(targets, 0.08)}
    result = evaluated(samples.load(table), outputs, metrics="bleu")
    perfect, worse = samples.scores(result, 0), samples.scores(result, 1)
    assert "perfect is best" in result["verdict"] and result["headline"] == "bleu_normalised"
    assert perfect["bleu"] < worse["bleu"] and perfect["bleu_normalised"] == pytest.approx(100)
    assert result["systems"][1]["scores"]["bleu"]["p_best"] < 0.05
    as_is = evaluated(samples.load(table), outputs, metrics="bleu", as_is=True)
    assert as_is["headline"] == "bleu" and as_is["winner"] == "worse"


def test_a_few_lower_case_outputs_are_the_systems_own_fault():
    table = samples.pairs(60).assign(split="test")
    table["polite"] = table["polite"].str.capitalize()
    outputs = [text.lower() if at % 3 == 0 else text for at, text in enumerate(table["polite"])]
    assert list(samples.scores(evaluated(samples.load(table), {"mine": outputs}, metrics="bleu"))) == ["bleu"]


@pytest.mark.slow
def test_meaning_scores_read_all_of_a_long_text():
    verses = stylevis.load("bible").rows[:44]
    source, target = " ".join(verses["source"]), " ".join(verses["target"])
    words = target.split()
    nonsense = " ".join(words[: len(words) // 2] + samples.NOUNS * 6)
    dataset = samples.load(pd.DataFrame({"source": [source], "target": [target], "split": "test"}))
    outputs = {"whole": [target], "half": [nonsense], "cut": [" ".join(words[: len(words) // 2])]}
    table = stylevis.evaluate(dataset, outputs=outputs, metrics="meaning,entailment,meaning_kept").table
    assert len(words) > 1000 and (table.loc["whole"] > 0.6).all()
    assert (table.loc[["half", "cut"]] < 0.8 * table.loc["whole"]).all(axis=None)


def test_every_title_leads_to_its_name():
    assert [re.sub(r"[ -]", "_", metric.title.lower()) for metric in METRICS.values()] == list(METRICS)


@pytest.fixture
def split_again():
    """A model, and then its dataset with a new test split, of which half was in train."""
    table = samples.pairs(100)
    stylevis.add("sample", table.assign(split=["train"] * 90 + ["test"] * 10), language="en")
    stylevis.train("rules", "sample", save_as="mine")
    splits = ["train"] * 80 + ["test"] * 20
    stylevis.add("sample", table.assign(split=splits), language="en", overwrite=True)
    return table


def test_rows_that_a_model_was_trained_on_are_left_out_for_all(split_again):
    outputs = {"people": split_again["polite"][80:]}
    result = stylevis.evaluate("sample", model="mine", outputs=outputs, metrics="bleu")
    assert (
        result.rows.groupby("system")["source"].agg(list).tolist()
        == [split_again["casual"][90:].tolist()] * 4
    )
    assert result.to_dict()["left_out"] == 10 and "less 10 that mine was trained on" in result.verdict
    with pytest.raises(StyleVisError, match="all rows that mine was trained on"):
        stylevis.evaluate("sample", model="mine", limit=5, metrics="bleu")


def test_a_model_with_no_record_of_its_rows_needs_its_data(split_again):
    (models.get("mine").folder / "trained_on.parquet").unlink(missing_ok=True)
    with pytest.raises(StyleVisError, match="has changed since mine was trained"):
        stylevis.evaluate("sample", model="mine", metrics="bleu")
    stylevis.add("earlier", split_again.assign(split=["train"] * 90 + ["test"] * 10), language="en")
    assert evaluated("sample", None, model="mine", metrics="bleu")["left_out"] == 10


def test_a_starter_knows_its_rows_under_another_name():
    rows = stylevis.load("bible").select("train", 5)[["source", "target"]]
    with pytest.raises(StyleVisError, match="archaic-to-modern was trained on"):
        stylevis.evaluate(samples.load(rows.assign(split="test")), model="archaic-to-modern", metrics="bleu")


def test_a_borrowed_judge_has_not_learnt_the_scored_rows():
    texts = pd.DataFrame({"text": samples.pairs(400)["casual"], "label": ["a", "b"] * 200})
    samples.saved(texts.assign(split=["train"] * 399 + ["test"]), "lender")
    dataset = samples.load(texts[:200].assign(split="test"))
    result = evaluated(dataset, {"mine": dataset.rows["text"]}, metrics="accuracy", judge="lender")
    assert result["judge"]["accuracy"] < 0.65  # the labels are arbitrary
