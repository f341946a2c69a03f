"""Each metric against an independent statement of it, and the tests of significance."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

import stylevis
from stylevis.datasets.dataset import Dataset, Info, paired_columns
from stylevis.evaluation import bootstrap, significance
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from tests import samples

TEXT = st.lists(st.sampled_from(["a", "A", "b", "cd", "é", ",", "b.", "3.5"]), min_size=1, max_size=7).map(
    " ".join
)
ROWS = st.lists(
    st.tuples(TEXT, TEXT | st.just(""), st.lists(TEXT, min_size=1, max_size=3)), min_size=1, max_size=5
)


def dataset_of(sources, references, language="en"):
    table = pd.DataFrame(
        dict(enumerate([source, *own])) for source, own in zip(sources, references, strict=True)
    )
    table = table.set_axis(paired_columns(table.shape[1]), axis=1).assign(split="test", file="f", line=1)
    return Dataset.build(Info("sample", "paired", language, ("a", "b")), table)


def figures(name, sources, outputs, references, **settings):
    """Over all the rows, and for each."""
    metric, rows = METRICS[name], Rows(dataset_of(sources, references), settings=settings)
    statistics = np.asarray(metric.statistics(rows, System("mine", list(outputs))), float)
    return metric.aggregate(statistics.sum(axis=0, keepdims=True))[0], metric.by_row(statistics)


@given(ROWS, st.booleans())
def test_bleu_and_chrf_are_sacrebleus(rows, lowercase):
    sources, outputs, references = zip(*rows, strict=True)
    streams = [
        [own[at] if at < len(own) else None for own in references] for at in range(max(map(len, references)))
    ]
    for name, scorer in (("bleu", BLEU(lowercase=lowercase)), ("chrf", CHRF(lowercase=lowercase))):
        whole, each = figures(name, sources, outputs, references, lowercase=lowercase)
        assert whole == pytest.approx(scorer.corpus_score(outputs, streams).score, abs=1e-6)
        scorer.effective_order = True
        assert each == pytest.approx(
            [scorer.sentence_score(*pair).score for pair in zip(outputs, references, strict=True)]
        )


def plain_sari(sources, outputs, references):
    def grams(text, n):
        words = BLEU().tokenizer(text.lower()).split()
        return Counter(tuple(words[at : at + n]) for at in range(len(words) - n + 1))

    scores = np.zeros((4, 3))
    for n in range(1, 5):
        sums = np.zeros((3, 3))
        for source, output, own in zip(sources, outputs, references, strict=True):
            s, o = (sum([grams(text, n)] * len(own), Counter()) for text in (source, output))
            r = sum((grams(text, n) for text in own), Counter())
            added = Counter(o.keys() - s.keys()), Counter(r.keys() - s.keys())
            sums += [
                [(a & b).total(), a.total(), b.total()] for a, b in (added, (s & o, s & r), (s - o, s - r))
            ]
        for operation, (right, mine, theirs) in enumerate(sums):
            if right:
                precision, recall = right / mine, right / theirs
                scores[n - 1, operation] = 200 * precision * recall / (precision + recall)
    return [scores.mean(), *scores.mean(axis=0)]


@given(ROWS)
def test_sari_and_its_parts(rows):
    columns = list(zip(*rows, strict=True))
    ours = [figures(name, *columns)[0] for name in ("sari", "sari_add", "sari_keep", "sari_delete")]
    assert ours == pytest.approx(plain_sari(*columns))


def test_more_rows_than_one_block_and_sacrebleus_signature():
    table = samples.pairs(2500)
    outputs = [
        text.replace("when", "if") if number % 3 else text for number, text in enumerate(table["polite"])
    ]
    scorer = BLEU()
    expected = scorer.corpus_score(outputs, [list(table["polite"])]).score
    assert figures("bleu", table["casual"], outputs, table[["polite"]].to_numpy())[0] == pytest.approx(
        expected
    )
    assert METRICS["bleu"].signature(Rows(dataset_of(["a"], [["b"]]))) == str(scorer.get_signature())
    assert "nrefs:var" in METRICS["bleu"].signature(Rows(dataset_of("ab", [["b"], ["b", "c"]])))


def test_copy_rate_and_length_ratio_by_hand():
    sources = ["He doesn't know.", "One two three four.", "Stay here"]
    outputs = ["he does n't know .", "One two.", ""]
    assert figures("copy_rate", sources, outputs, ["x"] * 3)[0] == 1 / 3
    assert figures("length_ratio", sources, outputs, ["x"] * 3)[0] == 5 / 9


SOURCE = "The president flew to Paris on Monday."
REWRITES = [
    SOURCE,
    "On Monday, the president took a flight to Paris.",
    "The president flew to Rome on Monday.",
    "",
]


def test_meaning_kept_sees_a_changed_fact_unless_the_style_is_the_meaning():
    def by_row(name, **settings):
        return figures(name, [SOURCE] * 4, REWRITES, ["x"] * 4, **settings)[1]

    same, reworded, changed, blank = by_row("meaning_kept")
    assert (same, blank) == (1, 0) and reworded > 0.9 and changed < 0.1 < 0.6 < by_row("meaning")[2]
    assert by_row("entailment")[1] > 0.9 > 0.05 > by_row("entailment")[2]
    assert by_row("meaning_kept", entanglement="high") == pytest.approx([*by_row("meaning")[:3], 0])


def test_fluency_minds_word_order_and_not_tokenisation():
    outputs = ["the president flew to Paris on Monday .", "Paris the on flew Monday to president.", ""]
    tokenised, shuffled, blank = figures("fluency", [SOURCE] * 3, outputs, ["x"] * 3)[1]
    assert (tokenised, blank) == (pytest.approx(1, abs=1e-3), 0) and shuffled < 0.05


def test_the_joint_score_is_a_mean_of_products():
    dataset = samples.load(samples.pairs(60))
    test = dataset.select("test")
    outputs = [*test["target"][:3], *test["source"][3:]]
    result = stylevis.evaluate(
        dataset, outputs={"mine": outputs}, metrics="style_gain,meaning_kept,fluency,joint"
    )
    rows = result.rows.query("system == 'mine'")
    assert result.table.loc["mine", "joint"] == pytest.approx(
        (rows["style_gain"] * rows["meaning_kept"] * rows["fluency"]).mean()
    )


def test_outside_english_what_is_missing_says_why():
    dataset = dataset_of(["komm her"], [["Kommen Sie her."]], "de")
    result = stylevis.evaluate(
        dataset, outputs={"mine": ["Kommen Sie."]}, metrics="bleu,fluency,entailment,accuracy"
    )
    assert list(result.table) == ["bleu", "fluency"]
    assert "entailment, since its model knows only English" in repr(result)
    assert "choose another dataset" in result.to_dict()["missing"]["accuracy"]


def test_holm_by_hand():
    corrected = significance.holm({"a": 0.04, "b": 0.01, "c": 0.025, "d": 0.9})
    assert corrected == pytest.approx({"b": 0.04, "c": 0.075, "a": 0.08, "d": 0.9})


def test_rows_with_one_source_are_resampled_together():
    values = np.column_stack([np.arange(20.0), np.ones(20)])
    sources = list(map(str, range(20)))
    [once] = bootstrap.resampled_sums([values], sources)
    [tenfold] = bootstrap.resampled_sums([np.tile(values, (10, 1))], sources * 10)
    assert tenfold == pytest.approx(10 * once) and once[1:, 0].std() == pytest.approx(
        20**0.5 * values[:, 0].std(), rel=0.1
    )


def test_a_system_is_not_told_from_its_twin_or_from_copying():
    table = samples.pairs(60).assign(split="test")
    outputs = {"a": table["casual"], "b": table["casual"]}
    result = stylevis.evaluate(samples.load(table), outputs=outputs, metrics="bleu")
    score = result.to_dict()["systems"][1]["scores"]["bleu"]
    assert (score["p_best"], score["p_copy"]) == (1, 1) and result.to_dict()["winner"] is None


def test_two_rows_prove_nothing():
    table = samples.pairs(2).assign(split="test")
    result = stylevis.evaluate(samples.load(table), outputs={"perfect": table["polite"]}, metrics="chrf")
    assert result.to_dict()["systems"][0]["scores"]["chrf"]["p_copy"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("name", "scorer"), [("bleu", BLEU()), ("chrf", CHRF())])
def test_p_values_agree_with_sacrebleus_approximate_randomisation(corpus, published_outputs, name, scorer):
    dataset, folder = corpus("turkcorpus"), published_outputs["turkcorpus"]
    chosen = {"bleu": ["PBMT-R", "Dress-Ls", "ACCESS"], "chrf": ["Dress-Ls", "DMASS-DCSS", "UNTS"]}[name]
    ours = stylevis.evaluate(
        dataset, outputs=[folder / each for each in chosen], metrics=name, as_is=True
    ).to_dict()["systems"]
    systems = [(each, (folder / each).read_text("utf-8").splitlines()) for each in chosen]
    streams = list(map(list, zip(*dataset.references(dataset.select("test")), strict=True)))
    tested, resampled = (
        list(PairedTest(systems, {name: scorer}, streams, test_type=kind, n_samples=2000)()[1].values())[1]
        for kind in ("ar", "bs")
    )
    assert 0.03 < tested[1].p_value < 0.9  # or the comparison would be an easy one
    for mine, other, interval in zip(ours[1:], tested[1:], resampled[1:], strict=True):
        score = mine["scores"][name]
        error = (2 * other.p_value * (1 - other.p_value) / 1000) ** 0.5
        assert score["p_best_raw"] == pytest.approx(other.p_value, abs=3 * error + 0.002)
        assert (score["high"] - score["low"]) / 2 == pytest.approx(interval.ci, rel=0.15)
    assert sacrebleu.__version__ in METRICS["bleu"].signature(Rows(dataset))
