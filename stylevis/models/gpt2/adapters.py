"""Many LoRA adapters on one base model, with a different one for each stretch of tokens in a pass.

peft can switch adapters only by batch row, and cannot use packed weights.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

from stylevis.models.gpt2.packing import PackedMatrix, packed

Adapter = dict[str, tuple[torch.Tensor, torch.Tensor]]  # a layer's name, and its two factors
_PREFIX = "base_model.model."
_FIRST_FACTOR = ".lora_A.weight"
_SECOND_FACTOR = ".lora_B.weight"


@dataclass
class Routing:
    """How to run the pass under way: which adapter applies to which tokens, and whether to round packed weights."""

    stretches: list[tuple[Adapter, slice]] = field(default_factory=list)
    rough: bool = False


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
            result = self.matrix.multiply(rows, self.routing.rough)
            if self.offset is not None:
                result += self.offset
        else:
            result = functional.linear(rows, self.matrix, self.offset)
        for adapter, tokens in self.routing.stretches:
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
