"""Windows and GPUs, as far as they can be simulated."""

import json
import pickle
import sys
import tomllib
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import psutil
import pytest
import torch
from packaging.requirements import Requirement

from stylevis import StyleVisError
from stylevis.analysis import cluster, extraction
from stylevis.language import taggers
from stylevis.models.gpt2 import engine, trainer
from stylevis.runtime import hardware
from tests import samples, tiny_gpt2
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_gpt2.save(tmp_path_factory.mktemp("tiny")))


@pytest.fixture
def card(monkeypatch):
    """A CUDA card that torch finds, whose sums run on the CPU or raise `card.fault`."""
    ones = torch.ones

    def on_card(*size, device=None, **more):
        if device == "cuda" and on_card.fault:
            raise RuntimeError(on_card.fault)
        return ones(*size, **more)

    on_card.fault = ""
    monkeypatch.delenv("STYLEVIS_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", on_card)
    monkeypatch.setattr(hardware, "_automatic", hardware._automatic.__wrapped__)
    return on_card


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not list a process's mapped files")
def test_training_deletes_no_mapped_file(tiny, cache, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, missing_ok=False):
        if str(path) in {each.path for each in psutil.Process().memory_maps()}:
            raise PermissionError(f"{path} is in use")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    pairs = list(tiny_gpt2.toy_pairs(30).itertuples(index=False, name=None))
    run = trainer.Run(tiny, pairs[5:], pairs[:5])
    run.finish()
    read_back, _ = run.finish()
    (run.folder / "checkpoint.safetensors").unlink()
    assert read_back


def test_no_path_object_is_sent_to_a_cluster(spacy, cache, monkeypatch):
    def send(address, function, jobs):
        for number, job in enumerate(jobs):
            sent = pickle.dumps(job)
            assert b"pathlib" not in sent
            yield number, function(*pickle.loads(sent))

    monkeypatch.setattr(cluster, "run", send)
    assert extraction.feature_table(["A short text."], "en", spacy, scheduler="a cluster")
    assert b"pathlib" not in pickle.dumps(replace(spacy, folder=PureWindowsPath(r"C:\taggers")))


def test_the_persian_extra_on_windows(monkeypatch, tmp_path):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for marker in (Requirement(each).marker for each in extras["persian"]):
        assert marker.evaluate({"sys_platform": "linux"}) and not marker.evaluate({"sys_platform": "win32"})
    monkeypatch.setattr(sys, "platform", "win32")
    assert "cannot be installed on Windows" in taggers.how_to_get("fa")
    with pytest.raises(StyleVisError, match="does not run on Windows"):
        taggers.ParsivarTagger("fa", tmp_path).install()


def test_the_device_can_be_chosen(card, monkeypatch):
    assert hardware.best_device() == "cuda"
    monkeypatch.setenv("STYLEVIS_DEVICE", "cpu")
    with hardware.using("cuda"):
        assert hardware.best_device() == "cuda"
    assert hardware.best_device() == "cpu"


def test_a_card_that_is_too_old_gives_way_to_the_cpu(card, caplog, monkeypatch):
    card.fault = "CUDA error: no kernel image is available for execution on the device\nCompile with..."
    assert hardware.best_device() == "cpu" and "no kernel image" in caplog.text
    monkeypatch.setenv("STYLEVIS_DEVICE", "cuda")
    with pytest.raises(StyleVisError, match=r"no kernel image.*--device.*cpu"):
        hardware.best_device()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["transfer", "archaic-to-modern", "Hi", "--device", "tpu"], "auto, cpu, cuda, mps"),
        (["train", "gpt2", "bible", "--device", "cuda"], "finds no CUDA card"),
        (["evaluate", "bible", "--model", "archaic-to-modern", "--device", "cuda"], "finds no CUDA card"),
        (["transfer", "gender-en", "Hi", "--device", "cuda"], "Leave out --device"),
    ],
)
def test_a_device_that_cannot_serve_is_refused(run, monkeypatch, arguments, said):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert said in run(*arguments, status=2).err


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (torch.OutOfMemoryError("CUDA out of memory"), "--device cpu"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "This machine ran out of memory"),
    ],
    ids=["gpu", "cpu"],
)
def test_running_out_of_memory_is_an_error_with_a_remedy(run, tiny, cache, monkeypatch, error, said):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(trainer.Trainer, "step", fail)
    monkeypatch.setattr(engine, "Engine", fail)
    samples.saved(tiny_gpt2.toy_pairs(30))
    assert said in run("train", "gpt2", "sample", "--base", tiny, status=2).err
    assert said in run("evaluate", "sample", "--model", "archaic-to-modern", status=2).err


def test_cuda_rounds_only_when_asked(tiny, monkeypatch):
    convert = torch.nn.Module.to
    monkeypatch.setattr(torch.nn.Module, "to", lambda model, device, dtype: convert(model, "cpu", dtype))
    exact, rounded = engine.Engine(tiny, "cuda"), engine.Engine(tiny, "cuda", rounded=True)
    assert (exact.model.lm_head.matrix.dtype, exact.rounded) == (torch.float32, False)
    assert (rounded.model.lm_head.matrix.dtype, rounded.rounded) == (torch.float16, True)


def test_stanza_stays_off_the_gpu(tmp_path, monkeypatch):
    import stanza

    given = {}
    monkeypatch.setattr(stanza, "Pipeline", lambda *_, **settings: given.update(settings) or list)
    taggers.StanzaTagger("de", tmp_path).parse(["Hallo."])
    assert given["use_gpu"] is False


@pytest.mark.parametrize("language", ["th", "tha"])
def test_stanza_installs_with_no_lemmatiser_and_by_an_alias(tmp_path, monkeypatch, language):
    from stanza.resources import common

    trained = ("tokenize", "pos", "depparse")
    thai = {name: {"tud": {"md5": ""}} for name in trained}
    thai["packages"] = {"default": dict.fromkeys(trained, "tud") | {"lemma": "identity"}}
    resources = json.dumps({"th": thai, "tha": {"alias": "th"}, "url": "{lang}/{filename}"})

    def download(url, path, *_, **__):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(resources if url.endswith(".json") else "weights")

    monkeypatch.setattr(common, "request_file", download)
    monkeypatch.setenv("STYLEVIS_TAGGERS", str(tmp_path))
    monkeypatch.delenv("STYLEVIS_OFFLINE", raising=False)
    assert taggers.default(language) is None
    assert taggers.obtain(language, "stanza") == taggers.default(language)
    (tmp_path / "stanza" / "th" / "pos" / "tud.pt").unlink()
    assert taggers.default(language) is None
