"""Hugging Face models as systems, with tiny ones that are built from a config."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

import stylevis
from stylevis import StyleVisError, models, progress, ratings
from stylevis.models.checkpoints.generator import Generator
from stylevis.models.checkpoints.trainer import Seq2SeqRun
from stylevis.models.passages import Sentence
from stylevis.runtime import worker
from tests import samples, tiny_gpt2
from tests.pages import open_page, words_on

STORED = Path(__file__).parent / "homes" / "seq2seq-format-1"
TRAINED = STORED / "models" / "toy-seq2seq-4512c4c2"
TEXT, FRENCH = "red fox eats cat", "rouge renard mange chat"


def test_training_learns_a_mapping_and_evaluate_agrees_with_the_card(run, tmp_path, cache):
    samples.saved(tiny_gpt2.toy_pairs(600), "toy")
    base = tiny_gpt2.save_encoder_decoder(tmp_path)
    asked = "train", "seq2seq", "toy", "--base", base, "--epochs", 12, "--learning-rate", 0.005, "--json"
    card = run(*asked).json
    assert card["model"] == "toy-seq2seq" and card["bleu"] > 90 > card["copy_bleu"]
    assert run("transfer", "toy-seq2seq", TEXT).out == FRENCH + "\n"
    table = stylevis.evaluate("toy", model="toy-seq2seq", metrics="bleu").table
    assert table["bleu"]["toy-seq2seq"] == pytest.approx(card["bleu"], abs=0.01)
    assert "1 significantly better" in words_on(open_page("experiments", dataset="toy", view="Seq2seq"))
    written = [*models.get("toy-seq2seq").folder.iterdir(), *cache.rglob("*")]
    assert not {file.suffix for file in written} & {".pt", ".pth", ".bin", ".pkl"}


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, cache):
    pairs = list(tiny_gpt2.toy_pairs(250).itertuples(index=False, name=None))
    training = Seq2SeqRun(str(tiny_gpt2.save_encoder_decoder(tmp_path, "t5")), pairs, pairs[:8], full=True)
    unbroken, history = training.finish()
    shutil.rmtree(training.folder)
    steps = []

    def interrupt_once(step):
        if step.stage == "Training":
            steps.append(step.done)
            if len(steps) == history.steps // 2:
                raise KeyboardInterrupt

    with progress.watched_by(interrupt_once):
        with pytest.raises(KeyboardInterrupt):
            training.finish()
        resumed, after = training.finish()
    assert steps == list(range(1, history.steps + 1)) and dict(after.train) == dict(history.train)
    assert all(torch.allclose(resumed[name], unbroken[name]) for name in unbroken)


def test_the_stored_formats_open_and_listing_them_imports_no_torch(run, home, monkeypatch):
    shutil.copytree(STORED, home, dirs_exist_ok=True)
    monkeypatch.chdir(home)  # the stored checkpoint's path is relative, so that the folder can move
    assert run("transfer", "toy-seq2seq", TEXT).out == FRENCH + "\n"
    assert run("transfer", "toy-checkpoint", TEXT, "--no-guard").out == FRENCH + "\n"
    assert run("transfer", "toy-checkpoint", TEXT).out == TEXT + "\n"  # no pairs attest its edits
    script = (
        "import sys, stylevis.ui.playground.transfers, stylevis.ui.experiments.trained; from stylevis import models; "
        "print(models.get('toy-checkpoint').kind, {'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "checkpoint set()"


def test_a_checkpoint_transfers_and_a_line_that_does_not_fit_fails_alone(run):
    assert run("connect", "mine", "--checkpoint", TRAINED, "--to", "french", "--json").json == {
        "model": "mine"
    }
    good, long, odd = stylevis.transfer("mine", [TEXT, "red " * 40, "red fox eats ☃"], guard=False).to_dict()[
        "outputs"
    ]
    assert good["output"] == FRENCH and not good["warnings"]
    assert long["output"] is None and "too long" in long["failure"]
    assert "vocabulary lacks" in odd["warnings"][0]
    beams = stylevis.transfer("mine", TEXT, method="beam", alternatives=3, guard=False).table["alternatives"][
        0
    ]
    assert beams[0] == FRENCH and len(beams) > 1
    samples.saved(tiny_gpt2.toy_pairs(100), "toy")
    assert stylevis.evaluate("toy", model="mine", metrics="bleu").table["bleu"]["mine"] > 90
    run("study", "words", "--model", "mine", "--dataset", "toy", "--texts", 2, "--decks", 1)
    assert any(
        set(item.text.split()) <= set(tiny_gpt2.WORDS.values())
        for item in ratings.items(ratings.get("words"))
    )
    assert "mine" in run("list").out and "1 checkpoint" in words_on(
        open_page("experiments", view="Checkpoint")
    )


def test_an_output_that_is_cut_off_is_a_failure(tmp_path):
    generator = Generator(str(tiny_gpt2.save_encoder_decoder(tmp_path)), "cpu")
    generator.model.final_logits_bias[0, 5] = 100  # so that it writes one word for ever
    generator.run([sentence := Sentence(tmp_path, TEXT)])
    assert "cut off" in sentence.failure and not sentence.outputs


def test_a_causal_model_reads_its_prefix_or_its_chat_template(tmp_path):
    def prompt(prefix):
        generator = Generator(str(tmp_path), "cpu", prefix, "french")
        return generator.tokenizer.convert_ids_to_tokens(generator.prompt("red fox"))

    tiny_gpt2.save(tmp_path, "llama")
    assert prompt("dog {text} cat") == ["dog", "red", "fox", "cat"]
    (tmp_path / "chat_template.jinja").write_text("blue {{ messages[0].content }} green")
    assert prompt("dog") == ["blue", "dog", "red", "fox", "green"]


def test_a_padded_batch_of_a_causal_model_gives_what_each_gives_alone(tmp_path):
    generator = Generator(str(tiny_gpt2.save(tmp_path, positions=128)), "cpu", "dog {text}")
    generator._text = lambda tokens: generator.tokenizer.decode(tokens[:1])  # an untrained model never ends
    texts = ["red", "blue dog runs", "green cat sits red fox eats", *tiny_gpt2.WORDS]
    together, alone = ([Sentence(tmp_path, text) for text in texts] for _ in range(2))
    generator.run(together)
    for sentence in alone:
        generator.run([sentence])
    assert [each.outputs for each in together] == [each.outputs for each in alone]
    assert len({tuple(each.outputs) for each in alone}) > 1


def test_pickles_remote_code_and_models_that_cannot_write_are_refused(tmp_path):
    def refusal(folder):
        with pytest.raises(StyleVisError) as raised:
            stylevis.connect("mine", checkpoint=folder, to="french")
        return str(raised.value)

    pickled = shutil.copytree(TRAINED, tmp_path / "pickled")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    assert "pickles" in refusal(pickled)
    custom = shutil.copytree(TRAINED, tmp_path / "custom")
    (custom / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (custom / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}})
    )
    assert "custom code" in refusal(custom) and not (tmp_path / "ran").exists()
    transformers.BertConfig(architectures=["BertForMaskedLM"]).save_pretrained(tmp_path / "bert")
    assert "does not write text" in refusal(tmp_path / "bert")
    assert "no folder" in refusal(tmp_path / "gone")
    assert "mine" not in models.every()


def test_the_wrong_kind_of_option_or_base_is_refused(run, tmp_path):
    assert "either --checkpoint" in run("connect", "mine", "--to", "french", status=2).err
    mixed = run("connect", "mine", "--to", "french", "--checkpoint", TRAINED, "--served-as", "x", status=2)
    assert "go with --url" in mixed.err
    samples.saved(tiny_gpt2.toy_pairs(60), "toy")
    assert "train gpt2" in run("train", "seq2seq", "toy", "--base", tiny_gpt2.save(tmp_path), status=2).err


def test_models_that_do_not_fit_together_take_turns(monkeypatch):
    worker.shut_down()
    monkeypatch.setenv(worker.VARIABLE, "0.0001")
    for name in ("one", "two", "one"):
        stylevis.connect(name, checkpoint=TRAINED, to="french", overwrite=True)
        assert stylevis.transfer(name, TEXT, guard=False).outputs == [FRENCH]
        assert len(worker._lanes) == 1
