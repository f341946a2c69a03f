"""Ablation and divergence, on tables whose answers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import jensenshannon

import stylevis
from stylevis.analysis.ablation import ablate, ceiling
from stylevis.analysis.classifier import Classifier, score
from stylevis.analysis.divergence import binned, diverge
from stylevis.analysis.examples import Examples
from stylevis.analysis.features.table import Block
from tests import samples


def paired(count, splits=("train", "test")):
    texts = [f"text {number}" for number in range(2 * count)]
    split = np.tile(np.resize(splits, count), 2)
    rows = np.tile(np.arange(count), 2)
    return Examples(texts, np.repeat([0, 1], count), rows, split, None, True, rows)


def dense(*columns):
    return Block([f"f{n}" for n in range(len(columns))], np.array(columns, np.float32).T)


def test_ablation_finds_the_group_that_carries_the_style():
    examples, random = paired(2000), np.random.default_rng(0)
    table = {"SenL": dense(random.normal(2 * examples.side)), "LexD": dense(random.normal(size=4000))}
    groups = ablate(table, examples).groups
    signal, noise = groups["SenL"].score, groups["LexD"].score
    assert signal.low < 0.841 < signal.high  # two unit normals, two apart
    assert noise.low < 0.5 < noise.high
    assert max(groups["FF"].cues, key=lambda cue: cue.strength).group == "SenL"
    swapped = ablate(
        {name: block.take(np.roll(np.arange(4000), 2000)) for name, block in table.items()}, examples
    )
    assert swapped.groups["SenL"].score.accuracy == pytest.approx(signal.accuracy, abs=0.002)
    assert swapped.groups["SenL"].cues[0].strength < 0


def test_the_test_split_does_not_reach_the_model():
    examples, random = paired(400), np.random.default_rng(0)
    train, test = examples.folds()[0][0]
    values = random.normal(examples.side)
    words = np.zeros((800, 1))
    words[test, 0] = examples.side[test]  # a perfect give-away that train never sees
    first = Classifier.fit(
        {"SenL": dense(values), "BoW": Block(["w"], sparse.csr_matrix(words))}, examples.side, train
    )
    values[test] *= 1000
    second = Classifier.fit({"SenL": dense(values)}, examples.side, train)
    assert first.weights["BoW"] == 0
    assert first.weights["SenL"] == pytest.approx(second.weights["SenL"], rel=1e-2)
    assert first.scalings["SenL"].std == second.scalings["SenL"].std


def test_cross_validation_keeps_a_pair_together_and_says_so():
    examples = paired(50, ["test"])
    folds, method = examples.folds()
    assert "five-fold by pair" in method
    assert all(not set(examples.row[train]) & set(examples.row[test]) for train, test in folds)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(100))


def test_accuracy_is_balanced():
    assert score(np.zeros(100, int), np.repeat([0, 1], [90, 10]), np.arange(100)).accuracy == 0.5


def test_the_interval_resamples_pairs():
    # Calling everything a source gets exactly one of each pair right, whichever pairs are drawn.
    result = score(np.zeros(200, int), np.repeat([0, 1], 100), paired(100).unit)
    assert (result.low, result.high) == (0.5, 0.5)
    half = score(
        np.r_[np.resize([0, 1], 400), np.resize([1, 0], 400)], np.repeat([0, 1], 400), paired(400).unit
    )
    assert half.high - half.low == pytest.approx(2 * 1.96 * 0.5 / 20, abs=0.01)


def test_the_ceiling():
    assert ceiling(replace(paired(4), texts=["A b", "c", "d", "e", "a B", "x", "y", "z"])) == 1 - 0.25 / 2


def test_bins():
    assert binned(np.array([3, 1, np.nan, 3.0]))[0].tolist() == [1, 0, -1, 1]
    assert binned(np.arange(11.0))[0].tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9]


def test_divergence_worked_by_hand():
    # (1, 0) against (1/2, 1/2): the middle is (3/4, 1/4), and the divergence 3/4 ln(4/3). Then two that never meet.
    group = diverge({"SenL": dense([1, 1, 1, 2], [1, 1, 2, 2])}, paired(2)).groups["SenL"]
    assert group.value == pytest.approx((np.sqrt(0.75 * np.log(4 / 3)) + np.sqrt(np.log(2))) / 2)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 14), st.integers(1, 14)), min_size=1, max_size=40))
def test_divergence_agrees_with_scipy_and_ignores_the_order_of_sides(rows):
    source, target = np.array(rows, float).T
    examples, column = paired(len(rows)), np.r_[source, target]
    value = diverge({"SenL": dense(column)}, examples).groups["SenL"].value
    edges = (
        np.r_[np.unique(column), 99]
        if len(set(column)) <= 10
        else np.linspace(column.min(), column.max(), 11) - np.r_[[1e-9] * 10, 0]
    )
    assert value == pytest.approx(
        np.nan_to_num(jensenshannon(*(np.histogram(s, edges)[0] for s in (source, target)))), abs=1e-6
    )
    assert 0 <= value <= np.sqrt(np.log(2)) + 1e-6
    assert diverge({"SenL": dense(np.r_[target, source])}, examples).groups["SenL"].value == pytest.approx(
        value
    )
    as_words = {"BoW": Block(["w"], sparse.csr_matrix(column[:, None]))}
    assert diverge(as_words, examples).groups["BoW"].value == pytest.approx(value)


def test_the_noise_floor_is_passed_by_chance_about_one_time_in_twenty():
    random, examples = np.random.default_rng(0), paired(120, ["test"])
    features = diverge({"SenL": dense(*random.normal(size=(60, 240)))}, examples).groups["SenL"].features
    assert 1 <= sum(feature.value > feature.noise_floor for feature in features) <= 8
    assert diverge({"SenL": dense(random.normal(examples.side))}, examples).groups["SenL"].above_noise


def styleless(count):
    """Pairs whose two sides are drawn from the same words."""
    sides = {side: samples.pairs(count, seed)["casual"] for seed, side in enumerate(["source", "target"])}
    return pd.DataFrame(sides).assign(split="test")


def test_repeats_raise_no_accuracy_and_narrow_no_interval(no_tagger):
    table = styleless(60)
    table += pd.DataFrame(
        {side: [f" {side[0]}x{n}" for n in range(60)] for side in ("source", "target")} | {"split": ""}
    )
    once, repeated = (stylevis.analyze(samples.load(pd.concat([table] * n))).to_dict() for n in (1, 8))
    first, second = once["ablation"]["FF"], repeated["ablation"]["FF"]
    assert second["low"] < 0.5 < second["high"]
    assert second["high"] - second["low"] > 0.7 * (first["high"] - first["low"])
    floors = [result["divergence"]["SenL"]["noise_floor"] for result in (once, repeated)]
    assert floors[1] == pytest.approx(floors[0], rel=0.3)


def test_copies_of_one_pair_give_no_accuracy(no_tagger):
    analysis = stylevis.analyze(samples.load(pd.concat([samples.pairs(1)] * 100)), only="ablation")
    with pytest.raises(stylevis.StyleVisError, match="there are 1, repeats aside"):
        analysis.ablation_figure()
