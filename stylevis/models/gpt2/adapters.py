"""Many LoRA adapters on one base model, with a different one for each stretch of tokens in a pass.

peft switches adapters by batch row, and runs the base weights as they were loaded. On an x86 CPU those are
packed here in advance, which makes a pass over eight tokens cost little more than a pass over one.
"""

import json
import platform
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

Adapter = dict[str, tuple[torch.Tensor, torch.Tensor]]  # a layer's name, and its two factors
_PREFIX = "base_model.model."


@dataclass
class Routing:
    """Which adapter applies to which tokens of the pass under way."""

    stretches: list[tuple[Adapter, slice]] = field(default_factory=list)


def can_pack(device: str) -> bool:
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return (
        device == "cpu"
        and x86
        and torch.backends.mkldnn.is_available()
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    )


class AdaptedLinear(torch.nn.Module):
    def __init__(
        self, name: str, weight: torch.Tensor, bias: torch.Tensor | None, routing: Routing, pack: bool
    ) -> None:
        super().__init__()
        self.name, self.routing, self.pack, self.dtype = name, routing, pack, weight.dtype
        self.matrix = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 8) if pack else weight
        self.offset = None if bias is None else bias.detach().to(self.dtype, copy=True)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        rows = hidden.reshape(-1, hidden.shape[-1])
        if self.pack:
            # oneDNN keeps a kernel for each number of rows that it has seen, and hundreds of megabytes with them.
            spare = -len(rows) % (16 if len(rows) > 32 else 4) if len(rows) > 4 else 0
            padded = (torch.nn.functional.pad(rows, (0, 0, 0, spare)) if spare else rows).to(self.dtype)
            result = torch.ops.mkldnn._linear_pointwise(padded, self.matrix, self.offset, "none", [], "")
            result = result[: len(rows)].float()
        else:
            result = torch.nn.functional.linear(rows, self.matrix, self.offset)
        for adapter, tokens in self.routing.stretches:
            if factors := adapter.get(self.name):
                result[tokens].addmm_(rows[tokens] @ factors[0], factors[1])
        return result.view(*hidden.shape[:-1], -1)


def adapt(model: Any, routing: Routing, pack: bool, rounded: bool = False) -> None:
    """Put an `AdaptedLinear` in place of each of the model's linear layers, `rounded` to bfloat16 or not."""
    from transformers.pytorch_utils import Conv1D

    for name in [
        name for name, module in model.named_modules() if isinstance(module, Conv1D | torch.nn.Linear)
    ]:
        layer = model.get_submodule(name)
        weight = layer.weight.detach().T if isinstance(layer, Conv1D) else layer.weight.detach()
        if (
            name == "lm_head"
            and model.config.model_type == "gpt2"
            and (rounded or weight.dtype != torch.float32)
        ):
            weight = weight - weight.mean(dim=0)  # logits near -100 would lose their last digits
        weight = weight.bfloat16() if rounded else weight
        model.set_submodule(name, AdaptedLinear(name, weight, layer.bias, routing, pack))


def read_adapter(folder: Path, device: str, dtype: torch.dtype) -> Adapter:
    """An adapter in peft's format, or nothing if the folder holds a whole model."""
    if (folder / "config.json").exists():
        return {}
    settings = json.loads((folder / "adapter_config.json").read_bytes())
    tensors = load_file(folder / "adapter_model.safetensors")
    scale, adapter = settings["lora_alpha"] / settings["r"], {}
    for key in (key for key in tensors if key.endswith(".lora_A.weight")):
        first, second = tensors[key].float().T, tensors[key.replace("lora_A", "lora_B")].float().T * scale
        layer = key.removeprefix(_PREFIX).removesuffix(".lora_A.weight")
        adapter[layer] = (first.contiguous().to(device, dtype), second.contiguous().to(device, dtype))
    return adapter
