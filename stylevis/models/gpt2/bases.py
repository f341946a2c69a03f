"""Which base models can be trained: those whose work is done by calling plain linear layers."""

import re

from stylevis.errors import StyleVisError
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained


def check(base: str, progress: Progress = silent) -> None:
    """From its config alone, so that a refusal costs no download of weights."""
    import torch
    import transformers

    config = pretrained.config(base, progress)
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        kind = "not a causal language model"
    else:
        try:
            with torch.device("meta"):
                model = transformers.AutoModelForCausalLM.from_config(config)
        except Exception:  # loading it fails too, and says why
            return
        if any("expert" in name or "moe" in name.split(".") for name, _ in model.named_modules()):
            kind = "a mixture-of-experts model"
        elif any(re.search("Mamba|Rwkv", type(module).__name__) for module in model.modules()):
            kind = "a state-space or recurrent model"
        else:
            return
    raise StyleVisError(
        f"{base} is {kind} ({config.model_type}), which StyleVis cannot train. Give --base a dense causal "
        "transformer, such as GPT-2 or Llama."
    )
