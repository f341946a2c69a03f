"""Models that are damaged, unsupported, or not models at all."""

import json
import os
import shutil

import pytest
import torch
from safetensors.torch import save_file

from stylevis import StyleVisError, models
from stylevis.language.taggers import SpacyTagger, StanzaTagger
from stylevis.models import store
from stylevis.models.gpt2 import trainer
from stylevis.models.gpt2.engine import Engine
from stylevis.models.passages import Sentence
from stylevis.models.pgst import parts as pgst
from stylevis.runtime import pretrained
from tests import samples, tiny_gpt2


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_gpt2.save(tmp_path_factory.mktemp("tiny")))


def overwrite(file, content):
    with file.open("r+b") as stream:
        stream.seek(file.stat().st_size // 8 * 4)
        stream.write(content)


@pytest.mark.parametrize("how", [[], ["--full"]], ids=["lora", "full"])
def test_one_changed_byte_of_a_new_model_is_damage(run, tiny, how):
    samples.saved(tiny_gpt2.toy_pairs(30))
    run("train", "gpt2", "sample", "--as", "mine", "--base", tiny, *how)
    run("transfer", "mine", "red fox")
    shutil.copytree(old := models.get("mine").folder, new := old.with_name("moved"))
    shutil.rmtree(old)
    file = next(new.glob("*.safetensors"))
    overwrite(file, bytes([file.read_bytes()[file.stat().st_size // 8 * 4] ^ 1]))
    assert "is damaged" in run("transfer", "mine", "red fox", status=2).err
    assert "is damaged" in run("evaluate", "sample", "--model", "mine", status=2).err


def test_the_starters_match_their_checksums(tmp_path):
    for model in models.every().values():
        assert (model.folder / store.CHECKSUMS).is_file()
        store.verify_checksums(model.folder)
    mixed = shutil.copytree(models.get("gender-fa").folder, tmp_path / "mixed")
    shutil.copy(models.get("gender-en").folder / pgst.WORDS, mixed)
    with pytest.raises(StyleVisError, match="does not match its checksum"):
        pgst.load(mixed, "fa", ("female", "male"))


def test_a_damaged_checkpoint_is_trained_again(tiny, cache):
    pairs = list(tiny_gpt2.toy_pairs(30).itertuples(index=False, name=None))
    run = trainer.Run(tiny, pairs[5:], pairs[:5])
    whole = run.finish()[0]
    overwrite(run.folder / "checkpoint.safetensors", bytes(4096))
    again = run.finish()[0]
    assert all(torch.equal(whole[name], again[name]) for name in whole)


def test_no_error_advises_deleting_a_folder(tmp_path, monkeypatch):
    (own := tmp_path / "thesis").mkdir()
    (own / "chapter.txt").write_text("Years of work.")
    (package := tmp_path / "site" / "en_core_web_md" / "en_core_web_md-3.8.0").mkdir(parents=True)
    (package.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    (tmp_path / "copied" / package.name).mkdir(parents=True)
    attempts = {
        "restore any file": lambda: pretrained.load(str(own), "AutoModelForCausalLM"),
        "installed package": lambda: SpacyTagger("en", tmp_path).parse(["Hello."]),
        "Rename that folder": lambda: SpacyTagger("en", tmp_path / "copied").parse(["Hello."]),
        "or rename it": lambda: StanzaTagger("de", tmp_path).parse(["Hallo."]),
    }
    for remedy, attempt in attempts.items():
        with pytest.raises(StyleVisError, match=remedy) as error:
            attempt()
        assert "delete" not in str(error.value).replace(os.fspath(tmp_path), "").lower()


@pytest.mark.parametrize(
    ("architecture", "said"),
    [("mixtral", "mixture-of-experts"), ("mamba", "state-space"), ("rwkv", "recurrent")],
)
def test_an_unsupported_base_is_refused(run, tmp_path, architecture, said):
    samples.saved(tiny_gpt2.toy_pairs(30))
    base = tiny_gpt2.save(tmp_path, architecture)
    assert said in run("train", "gpt2", "sample", "--base", base, status=2).err


def test_an_adapter_that_is_partly_unused_says_so(tiny, tmp_path, caplog):
    layer = "base_model.model.transformer.h.0.mlp.experts"
    factors = {f"{layer}.lora_A.weight": torch.rand(8, 64), f"{layer}.lora_B.weight": torch.rand(64, 8)}
    save_file(factors, tmp_path / "adapter_model.safetensors")
    (tmp_path / "adapter_config.json").write_text('{"r": 8, "lora_alpha": 16}')
    Engine(tiny).run([Sentence(tmp_path, "red fox")])
    assert "1 of the 1 layers" in caplog.text


def test_a_bases_generation_config_changes_no_output(tmp_path):
    base, generated = tiny_gpt2.save(tmp_path, "llama"), []

    def decode():
        engine = Engine(str(base))
        generate = engine.model.generate
        engine.model.generate = lambda *a, **k: generated.append(generate(*a, **k)) or generated[-1]
        engine.run([Sentence(base, "red fox eats cat"), Sentence(base, "red fox eats cat", "beam", 2)])

    decode()
    settings = {"repetition_penalty": 5.0, "no_repeat_ngram_size": 1, "min_new_tokens": 3}
    (base / "generation_config.json").write_text(json.dumps(settings))
    decode()
    assert [each.tolist() for each in generated[:2]] == [each.tolist() for each in generated[2:]] != []
