"""Linear layers for decoding: weights packed for an x86 CPU, and a different LoRA adapter for each span of tokens.

A pass spends its time reading weights, so they are packed in half precision. That takes operators outside torch's
stable interface, and is skipped if they fail a trial. peft can switch adapters only by batch row, and cannot use
packed weights.
"""

import json
import logging
import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from scipy.linalg import hadamard
from torch.nn import functional

from stylevis.runtime.hardware import has_bfloat16

_RESIDUAL_SCALE = (
    2048  # a residual is this much smaller than its weight, and would fall below float16's range
)
_USUAL_ROWS = 8  # in a pass; oneDNN lays the weights out for this many
_ROTATED = 64  # features at a time
_RESCORED = 8  # tokens
_TINY = 1e-8
_SMALL_STEP = 4
_LARGE_STEP = 16
_MANY_ROWS = 32
log = logging.getLogger(__name__)


class Float16Matrix:
    """Weights packed by FBGEMM as float16 and its residual, which together are as precise as float32."""

    def __init__(self, weight: torch.Tensor) -> None:
        leading = weight.half().contiguous().float()
        parts = [leading, (leading - weight).mul_(-_RESIDUAL_SCALE)]
        with ThreadPoolExecutor() as threads:  # packing takes most of the time that a model needs to load
            self.parts = list(threads.map(torch.ops.quantized.linear_prepack_fp16, parts))

    def multiply(self, rows: torch.Tensor, approximate: bool = False) -> torch.Tensor:
        """Multiply by the weights. An approximate product leaves out the residual, and takes half as long."""
        product = torch.ops.quantized.linear_dynamic_fp16(rows, self.parts[0])
        if approximate:
            return product
        residual = torch.ops.quantized.linear_dynamic_fp16(rows, self.parts[1])
        return product.add_(residual, alpha=1 / _RESIDUAL_SCALE)


class Bfloat16Matrix:
    """Weights packed by oneDNN as bfloat16, which is faster for many rows where the processor supports it."""

    def __init__(self, weight: torch.Tensor, dtype: torch.dtype = torch.bfloat16) -> None:
        self.dtype = dtype
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype).contiguous(), _USUAL_ROWS)

    def multiply(self, rows: torch.Tensor, approximate: bool = True) -> torch.Tensor:
        padded = functional.pad(rows.to(self.dtype), (0, 0, 0, _padding_rows(len(rows))))
        # The last three arguments would name an activation to fuse, its scalars and its algorithm.
        product = torch.ops.mkldnn._linear_pointwise(padded, self.packed, None, "none", [], "")
        return product[: len(rows)].float()


class Int8Matrix:
    """Weights packed as 8-bit integers, which AVX2 multiplies about twice as fast as floats.

    A few of GPT-2's features are far larger than the rest, and would take up all of an integer's range. So both the
    weights and the rows are rotated, which spreads those features out and changes no product.
    """

    def __init__(self, weight: torch.Tensor) -> None:
        block = math.gcd(weight.shape[1], _ROTATED)
        self.rotation = torch.from_numpy(hadamard(block) / block**0.5).float()
        rotated = self._rotated(weight)
        steps = rotated.abs().amax(dim=1).clamp(min=_TINY).double() / 127
        with warnings.catch_warnings(action="ignore"):  # deprecated, but FBGEMM packs nothing else
            integers = torch.quantize_per_channel(
                rotated, steps, torch.zeros(len(steps)).long(), 0, torch.qint8
            )
        self.packed = torch.ops.quantized.linear_prepack(integers, None)

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows.reshape(-1, len(self.rotation)) @ self.rotation).view(rows.shape)

    def multiply(self, rows: torch.Tensor, approximate: bool = True) -> torch.Tensor:
        rotated = self._rotated(rows)
        sizes = rotated.abs().amax(dim=1, keepdim=True).clamp_(min=_TINY)
        rotated /= sizes
        # The last argument keeps the rows to 7 bits, or AVX2's sums of two products would overflow.
        return torch.ops.quantized.linear_dynamic(rotated, self.packed, True).mul_(sizes)


class Int8Output:
    """An output layer in 8-bit integers, whose likeliest tokens are scored again in float16.

    In 8 bits alone, it would change one verse in eight.
    """

    def __init__(self, weight: torch.Tensor) -> None:
        self.rough, self.weight = Int8Matrix(weight), weight.half()

    def multiply(self, rows: torch.Tensor, approximate: bool = True) -> torch.Tensor:
        logits = self.rough.multiply(rows)
        tokens = logits.topk(_RESCORED).indices
        return logits.scatter_(1, tokens, torch.linalg.vecdot(rows[:, None], self.weight[tokens].float()))


PackedMatrix = Float16Matrix | Bfloat16Matrix | Int8Matrix | Int8Output


def packed(weight: torch.Tensor, rounded: bool, is_output: bool = False) -> PackedMatrix:
    """Pack a weight matrix. A `rounded` one is faster, and needs half the memory or less."""
    if not rounded:
        return Float16Matrix(weight)
    if has_bfloat16("cpu"):
        return Bfloat16Matrix(weight)
    return Int8Output(weight) if is_output else Int8Matrix(weight)


def _padding_rows(count: int) -> int:
    """Return how many rows of padding bring a count up to one of a few sizes.

    oneDNN keeps a kernel for each number of rows that it has seen, and hundreds of megabytes with them.
    """
    if count <= _SMALL_STEP:
        return 0
    step = _LARGE_STEP if count > _MANY_ROWS else _SMALL_STEP
    return -count % step


def can_pack(device: str) -> bool:
    return device == "cpu" and "fbgemm" in torch.backends.quantized.supported_engines and _packing_works()


@cache
def _packing_works() -> bool:
    """Say whether the operators are there, take our arguments, and give what the public one gives.

    The trial is on small whole numbers, whose sums are exact, or near it if the weights are rounded.
    """
    generator = torch.Generator().manual_seed(0)
    rows = torch.randint(-2, 3, (_USUAL_ROWS, 16), generator=generator).float()
    weight = torch.randint(-2, 3, (24, 16), generator=generator).float()
    expected = functional.linear(rows, weight)
    try:
        exact, rounded = (packed(weight, each).multiply(rows) for each in (False, True))
        works = torch.equal(exact, expected) and torch.allclose(rounded, expected, atol=1)
    except (AttributeError, RuntimeError, TypeError):
        works = False
    if not works:
        log.warning(
            "PyTorch %s cannot pack weights as StyleVis expects, so decoding is slower.", torch.__version__
        )
    return works


Adapter = dict[str, tuple[torch.Tensor, torch.Tensor]]  # a layer's name, and its two factors
_PREFIX = "base_model.model."
_FIRST_FACTOR = ".lora_A.weight"
_SECOND_FACTOR = ".lora_B.weight"


@dataclass
class Routing:
    """Which adapter applies to which tokens of the current pass, and whether products may be approximate."""

    spans: list[tuple[Adapter, slice]] = field(default_factory=list)
    approximate: bool = False


class AdaptedLinear(torch.nn.Module):
    def __init__(
        self, name: str, matrix: torch.Tensor | PackedMatrix, bias: torch.Tensor | None, routing: Routing
    ) -> None:
        super().__init__()
        self.name = name
        self.routing = routing
        self.matrix = matrix
        self.offset = None if bias is None else bias.detach()

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        rows = hidden.reshape(-1, hidden.shape[-1])
        if isinstance(self.matrix, PackedMatrix):
            result = self.matrix.multiply(rows, self.routing.approximate)
            if self.offset is not None:
                result += self.offset
        else:
            result = functional.linear(rows, self.matrix, self.offset)
        for adapter, tokens in self.routing.spans:
            if self.name in adapter:
                first, second = adapter[self.name]
                result[tokens].addmm_(rows[tokens] @ first, second)
        return result.view(*hidden.shape[:-1], -1)


class Gelu(torch.nn.Module):
    """GPT-2's activation, with its hyperbolic tangent written as a sigmoid, which takes a third of the time."""

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        inner = hidden.square().mul_(0.044715).add_(1).mul_(hidden)
        return inner.mul_(math.sqrt(8 / math.pi)).sigmoid_().mul_(hidden)


def adapt(model: Any, routing: Routing, pack: bool, rounded: bool = False) -> None:
    """Put an `AdaptedLinear` in place of each of the model's linear layers, and a faster GELU in place of its own."""
    from transformers.activations import NewGELUActivation
    from transformers.pytorch_utils import Conv1D

    for name in [name for name, module in model.named_modules() if isinstance(module, NewGELUActivation)]:
        model.set_submodule(name, Gelu())
    # Names and not layers, so that each old layer is freed as soon as it is replaced.
    names = [name for name, module in model.named_modules() if isinstance(module, Conv1D | torch.nn.Linear)]
    for name in reversed(names):  # the output layer needs the most room to pack, so it goes first
        layer = model.get_submodule(name)
        weight = layer.weight.detach()
        if isinstance(layer, Conv1D):  # GPT-2's linear layer, which keeps its weight transposed
            weight = weight.T
        if (pack or rounded) and name == "lm_head" and model.config.model_type == "gpt2":
            weight = weight - weight.mean(dim=0)  # logits near -100 would lose their last digits
        matrix = packed(weight, rounded, name == "lm_head") if pack else weight
        model.set_submodule(name, AdaptedLinear(name, matrix, layer.bias, routing))


def read_adapter(folder: Path, device: str, dtype: torch.dtype) -> Adapter:
    """Return an adapter in peft's format, or nothing if the folder holds a whole model."""
    if (folder / "config.json").exists():
        return {}
    settings = json.loads((folder / "adapter_config.json").read_bytes())
    tensors = load_file(folder / "adapter_model.safetensors")
    scale = settings["lora_alpha"] / settings["r"]
    layers = [key.removesuffix(_FIRST_FACTOR) for key in tensors if key.endswith(_FIRST_FACTOR)]
    adapter = {}
    for layer in layers:
        first = tensors[layer + _FIRST_FACTOR].float().T.contiguous()
        second = tensors[layer + _SECOND_FACTOR].float().T.contiguous() * scale
        adapter[layer.removeprefix(_PREFIX)] = (first.to(device, dtype), second.to(device, dtype))
    return adapter
