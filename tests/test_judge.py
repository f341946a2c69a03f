"""The judge of style: what it learns from, what it reads, and how far it says it can be trusted."""

import numpy as np
import pandas as pd
import pytest

import stylevis
from stylevis import StyleVisError
from stylevis.evaluation import judging
from stylevis.evaluation.classifier_accuracy import Labelled
from stylevis.evaluation.judges import neural, ngram
from stylevis.evaluation.rows import Rows
from stylevis.runtime import pretrained
from tests import samples


def scored(dataset, outputs=None, **options):
    outputs = dataset.select(options.get("split", "test"))["target"] if outputs is None else outputs
    return stylevis.evaluate(dataset, outputs={"mine": outputs}, metrics="accuracy", **options).to_dict()


def test_the_cached_judge_is_scikit_learns():
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    dataset = samples.load(samples.authored(), group="author")
    train, test = (Labelled.of(dataset, split) for split in ("train", "test"))
    characters = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).build_analyzer()
    tfidf = TfidfVectorizer(
        analyzer=lambda text: characters(text) + ngram.word_features(text), sublinear_tf=True
    )
    plain = LogisticRegression(C=30, class_weight="balanced", solver="liblinear", tol=1e-6)
    plain.fit(tfidf.fit_transform(train.texts), train.sides)
    ours = ngram.NgramJudge(dataset, "train").probabilities(test.texts)
    gaps = np.abs(ours - plain.predict_proba(tfidf.transform(test.texts)))
    assert np.quantile(gaps, 0.95) < 0.01  # in a few rows, two features share a hash


def test_it_reads_no_case_spacing_or_punctuation():
    table = samples.pairs(60)
    judge = ngram.NgramJudge(samples.load(table.assign(polite=table["polite"] + ".")), "train")
    found = judge.probabilities(
        ["Gimme, it ISN'T convenient.", "gimme it is n't convenient", "gimme it isn't convenient!"]
    )
    assert (found == found[0]).all()
    assert ngram.word_features("It wasn't good, but fine")[2:5] == ["word:not", "not:good", "word:but"]


@pytest.mark.slow
def test_the_encoder_is_tuned_once_and_judges_another_language(monkeypatch):
    things = ["film", "book", "meal", "song", "hotel", "trip", "game", "day"]
    moods = [("terrible", "wonderful"), ("awful", "great"), ("bad", "good"), ("horrible", "lovely")]
    pairs = [(f"the {thing} was {bad}", f"the {thing} was {good}") for thing in things for bad, good in moods]
    samples.saved(pd.DataFrame(pairs, columns=["negative", "positive"]).assign(split="train"), "moods")
    german = pd.DataFrame(
        {
            "source": ["Das Essen war schlecht.", "Der Film ist furchtbar."],
            "output": ["Das Essen war gut.", "Der Film ist wunderbar."],
        }
    )
    first = stylevis.evaluate(german, metrics="accuracy", judge="moods", language="de")
    assert first.table["accuracy"].tolist() == [1, 0] and "encoder" in first.to_dict()["judge"]["name"]
    monkeypatch.setattr(neural, "_fine_tune", lambda *_: pytest.fail("it was tuned again"))
    english = pd.DataFrame({"source": ["a dreadful evening"], "output": ["a delightful evening"]})
    assert stylevis.evaluate(english, metrics="accuracy", judge="encoder:moods").table[
        "accuracy"
    ].tolist() == [1, 0]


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
        ("encoder:nothing", "There is no judge"),
    ],
)
def test_a_judge_that_cannot_serve_is_refused(name, said):
    with pytest.raises(StyleVisError, match=said):
        scored(samples.load(samples.pairs(30)), judge=name)
