"""Many LoRA adapters on one base model, with a different one for each stretch of tokens in a pass.

peft switches adapters by batch row, and runs the base weights as they were loaded. On an x86 CPU those are
packed here in advance, which makes a pass over eight tokens cost little more than a pass over one.
Packing takes two private oneDNN operators of torch. Where they fail a trial, the layers use `functional.linear`.
"""

import json
import logging
import platform
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

from stylevis.runtime.hardware import has_bfloat16

Adapter = dict[str, tuple[torch.Tensor, torch.Tensor]]  # a layer's name, and its two factors
_PREFIX = "base_model.model."
_FIRST_FACTOR = ".lora_A.weight"
_SECOND_FACTOR = ".lora_B.weight"

_USUAL_ROWS = 8  # in a pass; oneDNN lays the weights out for this many
_SMALL_STEP = 4
_LARGE_STEP = 16
_MANY_ROWS = 32
log = logging.getLogger(__name__)


@dataclass
class Routing:
    """Which adapter applies to which tokens of the pass under way."""

    stretches: list[tuple[Adapter, slice]] = field(default_factory=list)


def can_pack(device: str) -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device == "cpu" and is_x86 and torch.backends.mkldnn.is_available() and _packing_works()


def _pack(weight: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _USUAL_ROWS)


def _packed_linear(rows: torch.Tensor, packed: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    # The last three arguments would name an activation to fuse, its scalars and its algorithm.
    return torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")


@cache
def _packing_works() -> bool:
    """Whether the private operators are there, take our arguments, and give what the public one gives."""
    dtypes = [torch.float32]
    if has_bfloat16("cpu"):
        dtypes.append(torch.bfloat16)
    try:
        works = all(_packed_equals_plain(dtype) for dtype in dtypes)
    except (AttributeError, RuntimeError, TypeError):
        works = False
    if not works:
        log.warning(
            "PyTorch %s cannot pack weights as StyleVis expects, so decoding is slower.", torch.__version__
        )
    return works


def _packed_equals_plain(dtype: torch.dtype) -> bool:
    """On small whole numbers, whose sums are exact even in bfloat16."""
    generator = torch.Generator().manual_seed(0)
    rows = torch.randint(-2, 3, (_USUAL_ROWS, 16), generator=generator).to(dtype)
    weight = torch.randint(-2, 3, (24, 16), generator=generator).to(dtype)
    bias = torch.randint(-2, 3, (24,), generator=generator).to(dtype)
    return torch.equal(_packed_linear(rows, _pack(weight), bias), functional.linear(rows, weight, bias))


def _spare_rows(count: int) -> int:
    """How many rows of padding bring a count up to one of a few sizes.

    oneDNN keeps a kernel for each number of rows that it has seen, and hundreds of megabytes with them.
    """
    if count <= _SMALL_STEP:
        return 0
    step = _LARGE_STEP if count > _MANY_ROWS else _SMALL_STEP
    return -count % step


class AdaptedLinear(torch.nn.Module):
    def __init__(
        self, name: str, weight: torch.Tensor, bias: torch.Tensor | None, routing: Routing, pack: bool
    ) -> None:
        super().__init__()
        self.name = name
        self.routing = routing
        self.pack = pack
        self.dtype = weight.dtype
        self.matrix = _pack(weight) if pack else weight
        self.offset = None if bias is None else bias.detach().to(self.dtype, copy=True)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        rows = hidden.reshape(-1, hidden.shape[-1])
        if self.pack:
            result = self._multiply_packed(rows)
        else:
            result = functional.linear(rows, self.matrix, self.offset)
        for adapter, tokens in self.routing.stretches:
            if self.name in adapter:
                first, second = adapter[self.name]
                result[tokens].addmm_(rows[tokens] @ first, second)
        return result.view(*hidden.shape[:-1], -1)

    def _multiply_packed(self, rows: torch.Tensor) -> torch.Tensor:
        count = len(rows)
        if spare := _spare_rows(count):
            rows = functional.pad(rows, (0, 0, 0, spare))
        return _packed_linear(rows.to(self.dtype), self.matrix, self.offset)[:count].float()


def adapt(model: Any, routing: Routing, pack: bool, rounded: bool = False) -> None:
    """Put an `AdaptedLinear` in place of each of the model's linear layers, `rounded` to bfloat16 or not."""
    from transformers.pytorch_utils import Conv1D

    # Names and not layers, so that each old layer is freed as soon as it is replaced.
    names = [name for name, module in model.named_modules() if isinstance(module, Conv1D | torch.nn.Linear)]
    for name in names:
        layer = model.get_submodule(name)
        weight = layer.weight.detach()
        if isinstance(layer, Conv1D):  # GPT-2's linear layer, which keeps its weight transposed
            weight = weight.T
        is_half_precision = rounded or weight.dtype != torch.float32
        if is_half_precision and name == "lm_head" and model.config.model_type == "gpt2":
            weight = weight - weight.mean(dim=0)  # logits near -100 would lose their last digits
        if rounded:
            weight = weight.bfloat16()
        model.set_submodule(name, AdaptedLinear(name, weight, layer.bias, routing=routing, pack=pack))


def read_adapter(folder: Path, device: str, dtype: torch.dtype) -> Adapter:
    """An adapter in peft's format, or nothing if the folder holds a whole model."""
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
