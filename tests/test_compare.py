import re

import numpy as np
import pytest

from stylevis.analysis.comparison import rank_partners
from stylevis.datasets.dataset import Dataset
from tests import samples

CORPORA = [
    "bible",
    "shakespeare",
    "flickr",
    "fluency",
    "bias",
    "disfl-qa",
    "paradetox",
    "positive-frames",
    "shekasteh",
]


@pytest.mark.slow
def test_two_random_halves_of_each_corpus_are_each_others_nearest(corpus, spacy):
    halves = []
    for name in CORPORA:
        dataset = corpus(name).sample(600)
        for number, rows in enumerate(np.split(np.random.default_rng(1).permutation(600), 2)):
            halves.append(Dataset.build(dataset.info, dataset.rows.iloc[rows]).renamed(f"{name}:{number}"))
    for half in halves:
        nearest = rank_partners(half, *(other for other in halves if other is not half))[0]
        assert nearest.name.partition(":")[0] == half.name.partition(":")[0]


def test_every_reason_is_true_of_the_figures(run, no_tagger):
    samples.saved(samples.pairs(60), "mine")
    samples.saved(samples.pairs(60, seed=1), "twin")
    samples.saved(samples.pairs(60, seed=2)[["polite", "casual"]], "reverse")
    samples.saved(samples.authored(), "unpaired")
    run("tag", "mine", "style_type=evaluative", "creation_method=manual")
    run("tag", "twin", "style_type=evaluative", "creation_method=mixed", "crosses_context=yes")
    found = {
        each["name"]: each
        for each in run("compare", "mine", "twin", "reverse", "unpaired", "--json").json["neighbours"]
    }
    assert next(iter(found)) == "twin" and found["unpaired"]["figures"]["jaccard_gap"] is None
    said = {name: " ".join(each["reasons"]) for name, each in found.items()}
    assert "agree on 1 of 2 tagged properties: style type (evaluative)" in said["twin"]
    assert "shift alike" in said["twin"] and "trained on twin scores 100.0% on mine" in said["twin"]
    assert (
        "in opposite ways" in said["reverse"] and "trained on reverse scores 0.0% on mine" in said["reverse"]
    )
    for name, each in found.items():
        assert float(re.search(r"cosine (\S+)\)", said[name])[1]) == pytest.approx(
            each["figures"]["shift_cosine"], abs=0.005
        )
    figures = found["twin"]["figures"]
    parts = [
        1 / 2,
        (1 - figures["shift_cosine"]) / 2,
        0,
        figures["jaccard_gap"],
        figures["vocabulary_distance"],
    ]
    assert found["twin"]["distance"] == pytest.approx(np.mean(parts))
    assert list(found["twin"]["parts"].values()) == pytest.approx(parts)


def test_an_unpaired_dataset_is_never_advised_for_training(run):
    pairs = samples.saved(samples.pairs(120), "mine").rows
    samples.saved(pairs[["target", "source"]].set_axis(["a", "b"], axis=1), "reverse")
    samples.saved(pairs.melt(None, ["source", "target"], "label", "text"), "loose")
    first, last = run("compare", "mine", "loose", "reverse", "--json").json["neighbours"]
    assert (first["name"], first["trainable"], last["trainable"]) == ("reverse", True, False)
    assert last["distance"] < first["distance"] and "no pairs in loose" in last["reasons"][-1]
    assert "both would need pairs" in run("compare", "loose", "mine").out


def test_partners_follow_the_rule_of_training(run, no_tagger):
    samples.saved(samples.pairs(60), "mine")
    samples.saved(samples.pairs(60).assign(split=["dev", "test"] * 30), "no-train")
    samples.saved(samples.pairs(60), "foreign", language="de")
    samples.saved(samples.pairs(60, seed=2)[["polite", "casual"]], "reverse")
    ranked = run("compare", "mine", "no-train", "foreign", "reverse", "--json").json["neighbours"]
    found = {each["name"]: each for each in ranked}
    assert [name for name, each in found.items() if each["trainable"]] == list(found)[:1] == ["reverse"]
    assert "no-train has no train rows" in found["no-train"]["reasons"][-1]
    assert "different languages (en and de)" in found["foreign"]["reasons"][-1]
    assert "no-train has no train rows" in run("train", "gpt2", "no-train", status=2).err


def test_the_reasons_quote_the_jaccard_of_the_tables(run, no_tagger):
    table = samples.pairs(60).assign(split=["train", "dev", "test"] * 20)
    table.loc[table["split"] == "test", "polite"] = "nothing in common"
    samples.saved(table, "mine")
    samples.saved(samples.pairs(60), "other")
    shown = [
        run("analyze", name, "--only", "similarity", "--json").json["similarity"]["train"]["jaccard"]
        for name in ("mine", "other")
    ]
    assert f"mean Jaccard {shown[0]:.3f} and {shown[1]:.3f}" in run("compare", "mine", "other").out


def test_a_label_that_is_left_out_is_named(run, no_tagger):
    samples.saved(samples.pairs(60), "mine")
    labels = np.repeat(["north", "south", "east"], [30, 20, 10])
    samples.saved(samples.pairs(60)[["casual"]].assign(label=labels), "three")
    assert "Of three, only north and south count, not east." in run("compare", "mine", "three").out


def test_hints_measure_and_fill_in_nothing(run):
    samples.saved(samples.pairs(40))
    hints = run("hints", "sample", "--json").json["hints"]
    paired, unrelated = map(float, re.findall(r"0\.\d\d", hints["meaning_entanglement"]))
    assert paired > unrelated + 0.1 and "longer than sources" in hints["content_entanglement"]
    assert run("tag", "sample", "--json").json["tags"] == {}
