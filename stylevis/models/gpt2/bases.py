"""Which base models can be trained: those whose work is done by calling plain linear layers."""

from typing import Any

from stylevis.errors import StyleVisError
from stylevis.runtime import pretrained


def check(base: str) -> None:
    """Check a base from its config alone, so that a refusal costs no download of weights."""
    config = pretrained.config(base)
    if kind := _untrainable_kind(config):
        raise StyleVisError(
            f"{base} is {kind} ({config.model_type}), which StyleVis cannot train. Give --base a dense causal "
            "transformer, such as GPT-2 or Llama."
        )


def _untrainable_kind(config: Any) -> str:
    """Return what the model is, if that rules it out; or nothing."""
    import torch
    import transformers

    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return "not a causal language model"
    try:
        with torch.device("meta"):
            model = transformers.AutoModelForCausalLM.from_config(config)
    except Exception:  # loading it fails too, and says why
        return ""
    if any("expert" in name or "moe" in name.split(".") for name, _ in model.named_modules()):
        return "a mixture-of-experts model"
    classes = {type(module).__name__ for module in model.modules()}
    if any("Mamba" in name or "Rwkv" in name for name in classes):
        return "a state-space or recurrent model"
    return ""
