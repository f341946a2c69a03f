"""Fluency and meaning in any language, style gain, FKGL and BERTScore."""

import math
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import stylevis
from benchmarks import ratings as benchmark
from stylevis.evaluation.metrics.fluency import word_order
from stylevis.evaluation.metrics.meaning import content_recall
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import character_model
from stylevis.runtime import pretrained
from tests import samples


@pytest.mark.parametrize(
    ("outputs", "words", "sentences", "syllables"),
    [
        (["The cat sat on the mat."], 6, 1, 6),
        (["The Australian platypus is seemingly a hybrid of a mammal and reptilian creature."], 13, 1, 24),
        (["It ran. Mr. Smith didn't follow.", "we stayed home . it was raining ."], 12, 4, 16),
    ],
)
def test_fkgl_is_its_formula(outputs, words, sentences, syllables):
    table = pd.DataFrame({"source": "A source.", "output": outputs})
    grade = stylevis.evaluate(table, metrics="fkgl", language="en").table.loc["output", "fkgl"]
    assert grade == pytest.approx(0.39 * words / sentences + 11.8 * syllables / words - 15.59)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "layer"), [("FacebookAI/roberta-base", 10), (pretrained.BERT, 9)])
def test_bertscore_is_the_packages(corpus, published_outputs, model, layer):
    bert_score = pytest.importorskip("bert_score")
    rows = Rows(corpus("turkcorpus"), limit=6)
    outputs = (published_outputs["turkcorpus"] / "Hybrid").read_text().splitlines()[:6]
    ours = stylevis.evaluate(
        rows.dataset,
        limit=6,
        outputs={"mine": outputs},
        metrics="bertscore",
        bertscore_model=model,
        as_is=True,
    )
    theirs = bert_score.score(
        outputs, rows.references, model_type=str(pretrained.locate(model)), num_layers=layer
    )
    by_row = ours.rows.query("system == 'mine'")[["bertscore_p", "bertscore_r", "bertscore"]]
    assert pytest.approx(np.array([each.tolist() for each in theirs]), abs=1e-4) == by_row.to_numpy().T


def test_the_character_model_is_interpolated_absolute_discounting():
    texts, order = ["the cat sat", "the hat", "кот"], character_model.ORDER

    def ngrams(text):
        padded = "^" * (order - 1) + text + "$"
        return [[padded[end - n : end] for n in range(1, order + 1)] for end in range(order, len(padded) + 1)]

    counts = Counter(ngram for text in texts for place in ngrams(text) for ngram in place)

    def loss(place):
        probability = 1 / (sum(len(ngram) == 1 for ngram in counts) + 1)
        for ngram in place:
            if seen := [count for other, count in counts.items() if other[:-1] == ngram[:-1]]:
                probability = (max(counts[ngram] - 0.75, 0) + 0.75 * len(seen) * probability) / sum(seen)
        return -math.log(probability)

    tried = ["the cat", "", "a кит sat"]
    expected = [np.mean(list(map(loss, ngrams(text)))) for text in tried]
    assert character_model.CharacterModel(texts).losses(tried) == pytest.approx(expected)


def test_new_and_dropped_words_cost_no_order():
    source = ["das ist ein sehr dummer Vorschlag von dir"]
    assert word_order("Das ist ein schlechter Vorschlag.", source) == 1
    assert word_order("Vorschlag ein ist das", source) == 0


@pytest.mark.parametrize("language", ["de", "zh", "am"])
def test_word_salad_is_not_fluent_in_any_language(mirror, language):
    real = benchmark.SETS[f"textdetox-{language}"].table(mirror).query("system == 'system-01'")
    chance, separator = random.Random(0), "" if language == "zh" else " "
    pieces = real["output"].map(str.split if separator else list)
    salad = real.assign(
        system="salad", output=[separator.join(chance.sample(each, len(each))) for each in pieces]
    )
    fluency = stylevis.evaluate(pd.concat([real, salad]), metrics="fluency").table["fluency"]
    assert fluency["system-01"] > 0.85 and fluency["salad"] < 0.5


def test_content_is_what_the_source_shares_with_a_reference():
    table = pd.DataFrame(
        {"source": ["bloody train leaves"] * 3 + ["no"], "target": ["train leaves"] * 3 + ["no"]}
    )
    rows = Rows(samples.load(table.assign(split="test")))
    recall = content_recall(rows, System("mine", ["The train leaves.", "bloody", "train", "no"]))
    assert recall[[0, 3]].tolist() == [1, 1] and recall[2] == pytest.approx((3 / 9 + 2 / 8 + 1 / 7) / 4)
    assert recall[1] == pytest.approx(
        (4 / 15 + 3 / 14 + 2 / 13 + 1 / 12) / 4 / 2
    )  # it has nothing that was kept


def test_a_reference_keeps_all_the_meaning_and_gains_all_the_style():
    dataset = samples.load(samples.pairs(60))
    outputs = {"people": dataset.select("test")["target"]}
    table = stylevis.evaluate(
        dataset, outputs=outputs, metrics="meaning,meaning_kept,style_gain", entanglement="high"
    ).table
    assert table.loc["people", ["meaning_kept", "style_gain"]].tolist() == pytest.approx([1, 1], abs=1e-5)
    assert table.loc["people", "meaning"] < 0.95 and table.loc["copy"].tolist() == [1, 1, 0]


@pytest.mark.slow
def test_on_russian_the_scores_follow_people_and_degenerate_systems_lose(mirror, tmp_path):
    benchmark.add_judges(mirror, tmp_path)
    russe = benchmark.SETS["russe"]
    table = russe.held_out(mirror)
    found = benchmark.correlations(russe, table, "russe")
    assert found["spearman"]["style", "accuracy"] >= 0.30 and found["spearman"]["overall", "joint"] >= 0.35
    scores = benchmark.degenerate_systems(russe, table, "russe")
    assert scores.drop("real").max() < scores["real"] / 2
