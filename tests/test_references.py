"""The real corpora, against values measured independently of this code. docs/methods.md explains the exceptions."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import stylevis
from stylevis.analysis.features import NAMES
from stylevis.analysis.similarity import pair_scores
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.published import PUBLISHED

SIMILARITY = [
    ("shakespeare", "train", 18395, 0.414, 7.90, 0.563, 0.550, 0.064),
    ("flickr", "all", 7000, 0.224, 12.29, 0.775, 0.355, 0.001),
    ("fluency", "train", 176765, 0.993, 0.32, 0.026, 0.996, 0.838),
    ("bias", "test", 1000, 0.920, 1.27, 0.055, 0.957, 0),
    ("disfl-qa", "train", 7181, 0.705, 5.46, 0.339, 0.819, 0),
    ("paradetox", "all", 11927, 0.596, 4.38, 0.369, 0.717, 0.009),
    ("positive-frames", "train", 6679, 0.213, 20.18, 0.845, 0.329, 0),
    ("shekasteh", "all", 1929, 0.525, 11.34, 0.398, 0.676, 0.002),
    ("bible", "all", 31083, 0.761, 5.34, 0.192, 0.854, 0.064),
]
ABLATION = {
    "shakespeare": [81, 57, 51, 50, 63, 61, 57, 53, 60, 81],
    "flickr": [79, 54, 54, 49, 59, 60, 52, 55, 62, 79],
}


@pytest.mark.parametrize(
    ("name", "split", "size", "jaccard", "edits", "normalised", "f1", "identical"), SIMILARITY
)
def test_similarity(request, name, split, size, jaccard, edits, normalised, f1, identical):
    dataset = library.load(name) if name == "bible" else request.getfixturevalue("corpus")(name)
    means = stylevis.analyze(dataset, only="similarity").similarity.loc[split]
    assert dataset.info.splits.get(split, len(dataset)) == pytest.approx(
        size, rel=0.005 if name == "fluency" else 0
    )
    assert means["levenshtein"] == pytest.approx(edits, rel=0.03)
    assert means.drop("levenshtein").tolist() == pytest.approx([jaccard, normalised, f1, identical], abs=0.01)


def test_shakespeare_shifted_by_a_line_is_near_the_published_row(corpus):
    rows = corpus("shakespeare").select("train")
    means = pair_scores(rows.assign(target=rows["target"].shift(-1)).iloc[:-1]).mean()
    assert means.tolist() == pytest.approx([0.090, 14.00, 0.904, 0.156], abs=0.01)


def test_five_published_f1_values_are_out_of_reach():
    """A pair's F1 lies between its Jaccard J and 2J / (1 + J). So then does the mean, as that bound is concave."""

    def is_within_reach(jaccard, f1):
        return jaccard <= f1 <= 2 * jaccard / (1 + jaccard)

    assert [
        name
        for name, row in PUBLISHED.items()
        if is_within_reach(row.similarity["jaccard"], row.similarity["f1"])
    ] == ["flickr"]
    ours = pair_scores(library.load("bible").rows).mean()
    assert is_within_reach(ours["jaccard"], ours["f1"])


def far_from_reference(dataset):
    measured = 100 * stylevis.analyze(dataset, only="ablation").ablation["accuracy"]
    gaps = {
        group: abs(measured[group] - value)
        for group, value in zip(NAMES, ABLATION[dataset.name], strict=True)
    }
    return {group for group, gap in gaps.items() if gap > (3 if group in ("FF", "BoW") else 4)}


@pytest.mark.slow
def test_ablation_of_shakespeare(corpus, spacy):
    assert far_from_reference(corpus("shakespeare")) <= {"Phr"}
    # Phrases miss their reference, 53, by just over the margin, and lie nearer the paper's figure.
    phrases = stylevis.analyze(corpus("shakespeare"), only="ablation").ablation.loc["Phr", "accuracy"]
    assert phrases == pytest.approx(PUBLISHED["shakespeare"].ablation["Phr"], abs=0.02)


@pytest.mark.slow
def test_flickr_misses_its_reference_because_of_the_rows_held_out(corpus, spacy):
    dataset = corpus("flickr")
    texts, side = [*dataset.rows["source"], *dataset.rows["target"]], np.repeat([0, 1], 7000)
    counts, row = (
        CountVectorizer(token_pattern=r"[\w'-]+|\S").fit_transform(texts),
        np.tile(np.arange(7000), 2),
    )

    def plain_scikit_learn(train, test):
        model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0).fit(
            counts[train], side[train]
        )
        return model.score(counts[test], side[test])

    ours = stylevis.analyze(dataset, only="ablation").ablation.loc["BoW", "accuracy"]
    assert ours == pytest.approx(plain_scikit_learn(row < 6000, row >= 6500), abs=0.01) and ours < 0.73
    assert plain_scikit_learn(row >= 500, row < 500) > 0.79
    shuffled = np.random.default_rng(0).permutation(dataset.rows["split"].to_numpy())
    resplit = Dataset.build(dataset.info, dataset.rows.assign(split=shuffled))
    assert far_from_reference(resplit) <= {"FF", "BoW"}
    on_another_split = np.tile(shuffled, 2)
    assert stylevis.analyze(resplit, only="ablation").ablation.loc[
        ["FF", "BoW"], "accuracy"
    ].tolist() == pytest.approx(
        [plain_scikit_learn(on_another_split == "train", on_another_split == "test")] * 2, abs=0.025
    )


@pytest.mark.parametrize(
    ("name", "length", "floor", "words"),
    [("flickr", 0.134, 0.090, 0.025), ("shakespeare", 0.061, 0.045, 0.015), ("bias", 0.011, 0.013, 0.002)],
)
@pytest.mark.slow
def test_divergence(corpus, spacy, name, length, floor, words):
    table = stylevis.analyze(corpus(name), only="divergence").divergence
    assert [*table.loc["SenL"], table.loc["BoW", "value"]] == pytest.approx(
        [length, floor, words], rel=0.15, abs=0.001
    )


@pytest.mark.parametrize(
    ("name", "bleu"), [("shakespeare", 19.5), ("flickr", 8.2), ("bias", 91.5), ("disfl-qa", 55.1)]
)
def test_copy_bleu(corpus, name, bleu):
    sources = corpus(name).select("test")["source"]
    table = stylevis.evaluate(corpus(name), outputs={"same": sources}, metrics="bleu").table
    assert table.loc[["same", "copy"], "bleu"].tolist() == pytest.approx([bleu, bleu], abs=0.1)


def test_the_ceiling_of_fluency(corpus):
    assert stylevis.analyze(corpus("fluency"), only="similarity").ceiling == pytest.approx(0.58, abs=0.025)
