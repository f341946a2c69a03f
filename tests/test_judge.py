"""The judge of style: what it learns from, what it reads, and how far it says it can be trusted."""

import numpy as np
import pandas as pd
import pytest

import stylevis
from stylevis import StyleVisError
from stylevis.evaluation import judge_kinds, judging
from stylevis.evaluation.classifier_accuracy import Labelled
from stylevis.evaluation.rows import Rows
from stylevis.runtime import pretrained
from tests import samples


def scored(dataset, outputs=None, **options):
    outputs = dataset.select(options.get("split", "test"))["target"] if outputs is None else outputs
    return stylevis.evaluate(dataset, outputs={"mine": outputs}, metrics="accuracy", **options).to_dict()


def test_the_cached_judge_is_scikit_learns():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    dataset = samples.load(samples.authored(), group="author")
    train, test = (Labelled.of(dataset, split) for split in ("train", "test"))
    tfidf = TfidfVectorizer(analyzer=judge_kinds.features)
    plain = LogisticRegression(C=10, class_weight="balanced", solver="liblinear", tol=1e-6)
    plain.fit(tfidf.fit_transform(train.texts), train.sides)
    ours = judge_kinds.LearntJudge(dataset, "train").probabilities(test.texts)
    gaps = np.abs(ours - plain.predict_proba(tfidf.transform(test.texts)))
    assert np.quantile(gaps, 0.95) < 0.01  # in a few rows, two features share a hash


def test_it_reads_neither_case_nor_spacing():
    assert judge_kinds.features("It WASN'T good, but fine.") == judge_kinds.features(
        "it was n't good , but fine ."
    )
    assert judge_kinds.features("It wasn't good, but fine")[:7] == [
        "it",
        "was",
        "not",
        "not:good",
        ",",
        "but",
        "fine",
    ]


def test_it_learns_from_dev_without_a_train_split_and_never_from_what_is_scored():
    dataset = samples.load(samples.pairs(60).assign(split=["dev", "test"] * 30))
    result = scored(dataset)
    assert samples.scores(result)["accuracy"] == 1 and "the dev split" in result["judge"]["name"]
    on_dev = scored(dataset, split="dev")
    assert not samples.scores(on_dev) and "choose another dataset" in on_dev["missing"]["accuracy"]


def test_pairs_in_both_directions_give_a_weak_judge_and_a_warning(caplog):
    table = samples.pairs(100)
    both_ways = pd.concat([table, table.set_axis(["polite", "casual"], axis=1)])
    result = scored(samples.load(both_ways))
    assert result["judge"]["weak"] and "both directions" in result["warnings"][0] and "weak" in caplog.text
    assert "no verdict" in result["verdict"] and result["winner"] is None


@pytest.mark.parametrize("styles", [("polite", "casual"), ("stiff", "loose")])
def test_a_borrowed_judge_is_matched_by_name_or_says_how(styles):
    samples.saved(samples.pairs(80, seed=1)[["polite", "casual"]], "lender", styles=styles)
    result = scored(samples.load(samples.pairs(10).assign(split="test")), judge="lender")
    assert (samples.scores(result)["accuracy"], result["judge"]["accuracy"]) == (1, 1)
    assert ("its loose stands for casual" in result["caption"]) == ("loose" in styles)


def test_a_hugging_face_classifier_judges(corpus):
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    rows = Rows(corpus("yelp-sentiment").sample(400), sample=20, judge=name)
    assert judging.accuracy(rows).accuracy > 0.8 and not judging.accuracy(rows).matching
    in_source = judging.source_probabilities(rows, ["Wonderful food!"] * 20)
    assert np.array_equal(in_source > 0.5, rows.sides == 1)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        (pretrained.GPT2, "not a classifier"),
        (pretrained.ENTAILMENT, "one with two labels"),
        ("german", "same language"),
    ],
)
def test_a_judge_that_cannot_serve_is_refused(name, said):
    samples.saved(samples.pairs(30), "german", language="de")
    with pytest.raises(StyleVisError, match=said):
        scored(samples.load(samples.pairs(30)), judge=name)
