"""Models and taggers that arrive in part, or cannot be had. The Hub here is a folder of made-up files."""

import json
import threading
from types import SimpleNamespace

import httpx2
import huggingface_hub
import plotly.graph_objects as go
import pytest
from huggingface_hub.errors import GatedRepoError

from stylevis import StyleVisError
from stylevis.charts import images
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.language import taggers
from stylevis.language.taggers import spacy_tagger, stanza_tagger
from stylevis.runtime import pretrained
from tests import samples, tiny_gpt2

REVISION = "0123abcd" * 5
SHARDS = {"a": "model-00001-of-00002.safetensors", "b": "model-00002-of-00002.safetensors"}


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """The folder that Hugging Face's cache has for made/up."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    (folder := tmp_path / "models--made--up" / "snapshots" / REVISION).mkdir(parents=True)
    (tmp_path / "models--made--up" / "refs").mkdir()
    (tmp_path / "models--made--up" / "refs" / "main").write_text(REVISION)
    (folder / "config.json").touch()
    return folder


def test_a_model_is_on_disk_only_with_all_its_shards(snapshot):
    (snapshot / "model.safetensors.index.json").write_text(json.dumps({"weight_map": SHARDS}))
    for name in ("tokenizer.json", SHARDS["a"]):
        (snapshot / name).touch()
    assert pretrained.on_disk("made/up") is None
    (snapshot / SHARDS["b"]).touch()
    assert pretrained.on_disk("made/up") == snapshot


def test_a_vocabulary_with_its_merges_is_a_tokenizer(snapshot):
    for name in ("model.safetensors", "vocab.json", "merges.txt"):
        assert pretrained.on_disk("made/up") is None
        (snapshot / name).touch()
    assert pretrained.on_disk("made/up") == snapshot


def test_a_folder_with_no_tokenizer_does_not_load(tmp_path):
    folder = tiny_gpt2.save(tmp_path)
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(StyleVisError, match="it has no tokenizer"):
        pretrained.load(str(folder), "AutoModelForCausalLM")


def test_a_gated_model_and_one_in_pickles_each_say_what_to_do(snapshot, monkeypatch):
    def download(*_, **__):
        raise GatedRepoError(
            "401", response=httpx2.Response(401, request=httpx2.Request("GET", "http://127.0.0.1"))
        )

    monkeypatch.delenv("STYLEVIS_OFFLINE", raising=False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    for weights, said in (("model.safetensors", "HF_TOKEN"), ("pytorch_model.bin", "save_pretrained")):
        listing = SimpleNamespace(siblings=[SimpleNamespace(rfilename=weights)])
        monkeypatch.setattr(huggingface_hub, "model_info", lambda _, listing=listing: listing)
        with pytest.raises(StyleVisError, match=said):
            pretrained.locate("made/up")


def test_a_signature_names_the_models_revision():
    revision = pretrained.locate(pretrained.GPT2).name[:8]
    assert f"{pretrained.GPT2}@{revision}" in METRICS["fluency"].signature(
        Rows(samples.load(samples.pairs(20)))
    )


def test_stanza_is_not_there_until_its_word_vectors_are(tmp_path, monkeypatch):
    monkeypatch.setenv("STYLEVIS_TAGGERS", str(tmp_path))
    processors = ("tokenize", "pos", "lemma", "depparse")
    german = {name: {"gsd": {}} for name in processors} | {
        "packages": {"default": dict.fromkeys(processors, "gsd")}
    }
    german["pos"]["gsd"]["dependencies"] = [{"model": "pretrain", "package": "conll17"}]
    for file in (*(f"{name}/gsd.pt" for name in processors), "pretrain/conll17.pt"):
        assert taggers.default("de") is None
        (tmp_path / "stanza" / "de" / file).parent.mkdir(parents=True)
        (tmp_path / "stanza" / "de" / file).touch()
        (tmp_path / "stanza" / "resources.json").write_text(json.dumps({"de": german}))
    assert taggers.default("de")


@pytest.mark.parametrize(("name", "language"), [("spacy", "en"), ("stanza", "de")])
def test_a_taggers_download_that_hangs_is_given_up(no_tagger, monkeypatch, name, language):
    released = threading.Event()

    async def hang(*_):
        released.wait(20)

    monkeypatch.delenv("STYLEVIS_OFFLINE")
    monkeypatch.setattr(spacy_tagger, "_download", hang)
    monkeypatch.setattr("stanza.resources.common.request_file", lambda *_, **__: released.wait(20))
    monkeypatch.setattr(spacy_tagger, "DOWNLOAD_SECONDS", 0.1, raising=False)
    monkeypatch.setattr(stanza_tagger, "LISTING_SECONDS", 0.1, raising=False)
    with pytest.raises(StyleVisError, match="took over"):
        taggers.obtain(language, name)
    released.set()


def test_a_browser_that_will_not_start_is_a_message(tmp_path, monkeypatch):
    (browser := tmp_path / "chromium").write_text("#!/bin/sh\nexit 1\n")
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER_PATH", str(browser))
    with pytest.raises(StyleVisError, match="Check that it starts"):
        images.write(go.Figure(layout={"height": 100}), tmp_path / "figure.png")
