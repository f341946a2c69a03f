"""Linear layers for decoding: weights packed for an x86 CPU, and a different LoRA adapter for each span of tokens.

A pass spends its time reading weights, so they are packed in half precision. That takes operators outside torch's
stable interface, and is skipped if they fail a trial. peft can switch adapters only by batch row, and cannot use
packed weights.
"""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

from stylevis.runtime.hardware import has_bfloat16

_RESIDUAL_SCALE = (
    2048  # a residual is this much smaller than its weight, and would fall below float16's range
)
_USUAL_ROWS = 8  # in a pass; oneDNN lays the weights out for this many
_SMALL_STEP = 4
_LARGE_STEP = 16
_MANY_ROWS = 32
log = logging.getLogger(__name__)


class Float16Matrix:
    """Weights packed by FBGEMM as float16 and its residual, which together are as precise as float32."""

    def __init__(self, weight: torch.Tensor, rounded: bool = False) -> None:
        leading = weight.half().contiguous().float()
        parts = [leading] if rounded else [leading, (leading - weight).mul_(-_RESIDUAL_SCALE)]
        with ThreadPoolExecutor() as threads:  # packing takes most of the time that a model needs to load
            self.parts = list(threads.map(torch.ops.quantized.linear_prepack_fp16, parts))

    def multiply(self, rows: torch.Tensor, approximate: bool = False) -> torch.Tensor:
        """Multiply by the weights. An approximate product leaves out the residual, and takes half as long."""
        product = torch.ops.quantized.linear_dynamic_fp16(rows, self.parts[0])
        if approximate or len(self.parts) == 1:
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


PackedMatrix = Float16Matrix | Bfloat16Matrix


def packed(weight: torch.Tensor, rounded: bool) -> PackedMatrix:
    """Pack a weight matrix. A `rounded` one has no residual, and needs half the memory."""
    return Bfloat16Matrix(weight) if rounded and has_bfloat16("cpu") else Float16Matrix(weight, rounded)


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

    The trial is on small whole numbers, whose sums are exact even in bfloat16.
    """
    generator = torch.Generator().manual_seed(0)
    rows = torch.randint(-2, 3, (_USUAL_ROWS, 16), generator=generator).float()
    weight = torch.randint(-2, 3, (24, 16), generator=generator).float()
    expected = functional.linear(rows, weight)
    try:
        works = all(
            torch.equal(packed(weight, rounded).multiply(rows), expected) for rounded in (False, True)
        )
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


def adapt(model: Any, routing: Routing, pack: bool, rounded: bool = False) -> None:
    """Put an `AdaptedLinear` in place of each of the model's linear layers."""
    from transformers.pytorch_utils import Conv1D

    # Names and not layers, so that each old layer is freed as soon as it is replaced.
    names = [name for name, module in model.named_modules() if isinstance(module, Conv1D | torch.nn.Linear)]
    for name in reversed(names):  # the output layer needs the most room to pack, so it goes first
        layer = model.get_submodule(name)
        weight = layer.weight.detach()
        if isinstance(layer, Conv1D):  # GPT-2's linear layer, which keeps its weight transposed
            weight = weight.T
        if (pack or rounded) and name == "lm_head" and model.config.model_type == "gpt2":
            weight = weight - weight.mean(dim=0)  # logits near -100 would lose their last digits
        matrix = packed(weight, rounded) if pack else weight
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
