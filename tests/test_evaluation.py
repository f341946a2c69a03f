import math

import numpy as np
import pytest
import sacrebleu
import torch

from stylevis.datasets import library
from stylevis.evaluation import kept_systems
from stylevis.evaluation.classifier_accuracy import Labelled, balanced
from stylevis.evaluation.contingency import Contingency, trade_off
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.metrics.perplexity import surprisals
from stylevis.evaluation.rows import Rows
from stylevis.models.pgst import networks
from stylevis.runtime import pretrained
from tests import samples


def test_the_trade_off_and_its_table_by_hand():
    assert trade_off(3295, 686, 45762) == pytest.approx(5.70, abs=0.005)
    table = Contingency.of(np.array([0.9, 0.8, 0.7, 0.4, 0.2]), np.array([0.8, 0.3, 0.1, 0.6, 0.2]))
    assert (table.right_right, table.right_wrong, table.wrong_right, table.wrong_wrong) == (1, 2, 1, 1)
    assert table.trade_off.value == 20
    assert table.accuracies == {"D_a": 0.6, "T_a": 0.4, "T_r": 1 / 3, "T_w": 0.5}
    # The differences .1, .5, .6, -.2 and 0 have a mean of .2 and a variance of .115.
    assert table.t == pytest.approx(0.2 / math.sqrt(0.115 / 5)) and table.p == pytest.approx(0.258, abs=0.001)
    assert Contingency.of(np.ones(3), np.ones(3)).p is None


def test_g_and_h_by_hand():
    """Of 1/perplexity, word overlap, ACC and self-BLEU."""
    parts = np.array([[1 / 16, 0.5, 0.25, 0.5], [1 / 16, 0.5, 0, 0.5]]).T
    assert METRICS["g_score"].mean(parts) == pytest.approx([1 / 4, 0])
    assert METRICS["h_score"].mean(parts) == pytest.approx([4 / 24, 0])


def test_balanced_accuracy_weighs_the_labels_equally():
    assert balanced(np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 0])).value == 0.375


def test_perplexity_is_for_each_token_over_the_whole_set():
    texts = ["The dog ran.", "", "Colourless green ideas sleep furiously in the old barn."]
    tokenizer, model = pretrained.load(pretrained.GPT2, "AutoModelForCausalLM")
    rows = [torch.tensor([[tokenizer.eos_token_id, *tokenizer(text)["input_ids"]]]) for text in texts if text]
    nats = sum(model(ids, labels=ids).loss.item() * (ids.numel() - 1) for ids in rows)
    expected = math.exp(nats / sum(ids.numel() - 1 for ids in rows))
    assert METRICS["perplexity"].aggregate(surprisals(texts).sum(axis=0, keepdims=True))[0] == pytest.approx(
        expected, rel=1e-4
    )


@pytest.mark.slow
def test_bert_learns_two_plain_styles():
    dataset = samples.load(samples.pairs(200))
    predictor = networks.train_bert(
        Labelled.of(dataset, "train"), pretrained.encoder_for("en")
    )  # a small BERT
    test = Labelled.of(dataset, "test")
    assert balanced(test.sides, predictor(test.texts)).value == 1


def test_a_file_of_outputs_beside_copying(run, tmp_path):
    rows, file = samples.saved(samples.pairs(60)).select("test"), tmp_path / "outputs.txt"
    file.write_text("\r\n".join(rows["target"]))
    metrics = "bleu,self_bleu,accuracy,judge_trade_off,meaning,perplexity,word_overlap,g_score,h_score"
    result = run("evaluate", "sample", "--outputs", file, "--metrics", metrics, "--json").json
    scores, copy = samples.scores(result), samples.scores(result, -1)
    assert (
        scores["bleu"] == pytest.approx(100) and scores["accuracy"] == 1 and scores["judge_trade_off"] == 100
    )
    sources, targets = list(rows["source"]), list(rows["target"])
    assert copy["bleu"] == pytest.approx(sacrebleu.corpus_bleu(sources, [targets]).score)
    assert scores["self_bleu"] == pytest.approx(sacrebleu.corpus_bleu(targets, [sources]).score)
    assert 0 < scores["h_score"] < scores["g_score"] and 0 < scores["meaning"] < copy["meaning"] == 1
    parts = [1 / scores["perplexity"], scores["word_overlap"], scores["accuracy"], scores["self_bleu"] / 100]
    assert scores["g_score"] == pytest.approx(math.prod(parts) ** 0.25)
    assert copy["judge_trade_off"] == 0 and scores["perplexity"] != copy["perplexity"]
    assert result["systems"][0]["contingency"]["judge"]["right_wrong"] == len(rows)

    short = run("evaluate", "sample", "--outputs", file, "--max-words", 7, "--metrics", "bleu", "--json").json
    assert samples.scores(short)["bleu"] == pytest.approx(100)
    file.write_text("\n".join(rows["target"][:4]))
    said = run("evaluate", "sample", "--outputs", file, status=2).err
    assert "outputs.txt has 4 lines" in said and f"has {len(rows)} rows" in said
    assert "copy" in run("evaluate", "sample", "--outputs", file, "--limit", 4, "--metrics", "bleu").out
    assert list(kept_systems.groups(library.load("sample")))[::2] == [
        "the first 4 test rows",
        f"all {len(rows)} test rows",
    ]


def test_a_sample_takes_labelled_rows_from_the_whole_split():
    rows = Rows(samples.load(samples.authored(), group="author"), "train", sample=40, max_words=5)
    assert len({text.split()[-1] for text in rows.inputs}) > 5 and len(rows.inputs) == 40


def test_a_reversed_model_is_tried_the_way_it_was_trained(run, monkeypatch):
    short = library.load("bible").sample(400)
    monkeypatch.setattr(library, "load", lambda _: short)
    result = run("evaluate", "bible", "--model", "modern-to-archaic", "--limit", 8, "--json").json
    scores, copy = samples.scores(result), samples.scores(result, -1)
    assert (
        "reversed" in result["rows"]
        and scores["bleu"] > copy["bleu"]
        and scores["accuracy"] > copy["accuracy"]
    )
    assert "one language" in run("evaluate", "bible", "--model", "gender-fa", status=2).err
    assert "same two labels" in run("evaluate", "bible", "--model", "gender-en", status=2).err
    assert "--outputs" in run("evaluate", "bible", status=2).err
