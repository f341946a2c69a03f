"""What StyleVis assumes of torch beyond its stable interface, and the plain paths beside those assumptions.

If one of the first three tests fails, torch has changed: StyleVis still works, but more slowly.
"""

import platform
import sys
from pathlib import Path

import pytest
import torch
from torch.nn import functional

from stylevis.models.gpt2 import adapters
from stylevis.models.gpt2.engine import Engine
from stylevis.runtime import hardware
from tests import tiny_gpt2

on_x86 = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="only x86 has the fast paths"
)


@pytest.fixture(autouse=True)
def _fresh_probe():
    adapters._packing_works.cache_clear()
    yield
    adapters._packing_works.cache_clear()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_gpt2.save(tmp_path_factory.mktemp("tiny")))


@on_x86
def test_torch_still_packs_weights():
    assert adapters.can_pack("cpu")
    assert adapters._pack(torch.ones(24, 16)).is_mkldnn


@on_x86
@pytest.mark.parametrize("count", [1, 5, 33])  # with no padding, and with either size of it
@pytest.mark.parametrize("has_bias", [False, True])
def test_a_packed_layer_gives_what_a_plain_one_gives(count, has_bias):
    torch.manual_seed(0)
    hidden = torch.randn(1, count, 16)
    weight = torch.randn(24, 16)
    bias = torch.randn(24) if has_bias else None
    layer = adapters.AdaptedLinear("layer", weight, bias, adapters.Routing(), pack=True)
    torch.testing.assert_close(layer(hidden), functional.linear(hidden, weight, bias))


@on_x86
def test_torch_still_says_whether_the_processor_has_bfloat16():
    reported = torch.cpu.get_capabilities()["avx512_bf16"]
    assert isinstance(reported, bool)
    if sys.platform == "linux":
        assert reported == ("avx512_bf16" in Path("/proc/cpuinfo").read_text().split())


def missing(*arguments):
    raise AttributeError("'_OpNamespace' 'mkldnn' object has no such attribute")


def with_another_schema(*arguments):
    raise RuntimeError("expected at most 1 argument(s)")


def without_the_bias(rows, packed, bias, *rest):
    return functional.linear(rows, packed.to_dense())


@on_x86
@pytest.mark.parametrize(
    ("operator", "changed"),
    [
        ("_reorder_linear_weight", missing),
        ("_reorder_linear_weight", with_another_schema),
        ("_linear_pointwise", missing),
        ("_linear_pointwise", with_another_schema),
        ("_linear_pointwise", without_the_bias),
    ],
)
def test_a_changed_operator_gives_way_to_the_plain_path(tiny, monkeypatch, caplog, operator, changed):
    tokens = torch.tensor([[0, 3, 4, 5, 2]])
    expected = Engine(tiny).model(tokens).logits
    adapters._packing_works.cache_clear()
    monkeypatch.setattr(torch.ops.mkldnn, operator, changed)
    engine = Engine(tiny, rounded=True)
    assert not engine.packed and not engine.rounded
    assert "decoding is slower" in caplog.text
    torch.testing.assert_close(engine.model(tokens).logits, expected)


def test_bfloat16_is_used_only_where_torch_reports_it(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    assert hardware.has_bfloat16("cpu") and not hardware.has_bfloat16("mps")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": False})
    assert not hardware.has_bfloat16("cpu")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"neon": True})
    assert not hardware.has_bfloat16("cpu")
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert not hardware.has_bfloat16("cpu")
