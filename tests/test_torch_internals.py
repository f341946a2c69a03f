"""What StyleVis assumes of torch beyond its stable interface, and the plain paths beside those assumptions.

If one of the first four tests fails, torch has changed: StyleVis still works, but more slowly.
"""

import platform
import sys
from pathlib import Path

import pytest
import torch
from torch.nn import functional

from stylevis.models.gpt2 import layers
from stylevis.models.gpt2.engine import Engine
from stylevis.runtime import hardware
from tests import tiny_gpt2

on_x86 = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="only x86 has the fast paths"
)


@pytest.fixture(autouse=True)
def _fresh_probe():
    layers._packing_works.cache_clear()
    yield
    layers._packing_works.cache_clear()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_gpt2.save(tmp_path_factory.mktemp("tiny")))


@on_x86
def test_torch_still_packs_weights():
    assert layers.can_pack("cpu")


@on_x86
@pytest.mark.parametrize("count", [1, 5, 33])
@pytest.mark.parametrize("has_bias", [False, True])
def test_a_packed_layer_gives_what_a_plain_one_gives(count, has_bias):
    torch.manual_seed(0)
    hidden = torch.randn(1, count, 16)
    weight = torch.randn(16, 24).T  # as GPT-2 keeps it
    bias = torch.randn(24) if has_bias else None
    routing = layers.Routing()
    layer = layers.AdaptedLinear("layer", layers.Float16Matrix(weight), bias, routing)
    torch.testing.assert_close(layer(hidden), functional.linear(hidden, weight, bias))
    routing.approximate = True
    torch.testing.assert_close(layer(hidden), functional.linear(hidden, weight.half().float(), bias))


@on_x86
@pytest.mark.parametrize("count", [1, 5, 33])  # with no padding, and with either size of it
def test_a_bfloat16_matrix_gives_what_a_plain_one_gives(count):
    """In float32 where the processor has no bfloat16."""
    torch.manual_seed(0)
    rows, weight = torch.randint(-2, 3, (count, 16)).float(), torch.randint(-2, 3, (16, 24)).float().T
    matrix = layers.Bfloat16Matrix(weight, torch.bfloat16 if hardware.has_bfloat16("cpu") else torch.float32)
    assert torch.equal(matrix.multiply(rows), functional.linear(rows, weight))


@on_x86
def test_torch_still_says_whether_the_processor_has_bfloat16():
    reported = torch.cpu.get_capabilities()["avx512_bf16"]
    assert isinstance(reported, bool)
    if sys.platform == "linux":
        assert reported == ("avx512_bf16" in Path("/proc/cpuinfo").read_text().split())


def missing(*arguments):
    raise AttributeError("'_OpNamespace' 'quantized' object has no such attribute")


def with_another_schema(*arguments):
    raise RuntimeError("expected at most 1 argument(s)")


def with_another_result(rows, packed):
    return torch.zeros(len(rows), 24)


@on_x86
@pytest.mark.parametrize(
    ("operator", "changed"),
    [
        ("linear_prepack_fp16", missing),
        ("linear_prepack_fp16", with_another_schema),
        ("linear_dynamic_fp16", missing),
        ("linear_dynamic_fp16", with_another_schema),
        ("linear_dynamic_fp16", with_another_result),
    ],
)
def test_a_changed_operator_gives_way_to_the_plain_path(tiny, monkeypatch, caplog, operator, changed):
    tokens = torch.tensor([[0, 3, 4, 5, 2]])
    expected = Engine(tiny).model(tokens).logits.log_softmax(dim=-1)
    layers._packing_works.cache_clear()
    monkeypatch.setattr(torch.ops.quantized, operator, changed)
    engine = Engine(tiny, rounded=True)
    assert not engine.packed and not engine.rounded
    assert "decoding is slower" in caplog.text
    torch.testing.assert_close(engine.model(tokens).logits.log_softmax(dim=-1), expected)


def test_bfloat16_is_used_only_where_torch_reports_it(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    assert not hardware.has_bfloat16("cpu")
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    assert hardware.has_bfloat16("cpu") and not hardware.has_bfloat16("mps")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": False})
    assert not hardware.has_bfloat16("cpu")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"neon": True})
    assert not hardware.has_bfloat16("cpu")
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert not hardware.has_bfloat16("cpu")


@on_x86
def test_an_int8_matrix_is_close_even_where_one_feature_is_huge():
    torch.manual_seed(0)
    rows, weight = torch.randn(5, 128), torch.randn(24, 128)
    rows[:, 7], rows[0] = 30, 100 * rows[0]
    expected = functional.linear(rows, weight)
    errors = (layers.Int8Matrix(weight).multiply(rows) - expected).norm(dim=1) / expected.norm(dim=1)
    assert errors.max() < 0.03


@on_x86
def test_an_int8_output_layer_scores_its_likeliest_tokens_precisely():
    torch.manual_seed(0)
    rows, weight = torch.randn(20, 128), torch.randn(500, 128)
    expected, found = (
        functional.linear(rows, weight).topk(2),
        layers.Int8Output(weight).multiply(rows).topk(2),
    )
    assert torch.equal(found.indices, expected.indices)
    assert torch.allclose(found.values, expected.values, atol=0.02)
