"""Fine-tuning a causal model on pairs, with the loss on the target alone.

The paper fine-tunes every weight. The default here is LoRA, with the second matrix of each pair learning
faster than the first (LoRA+), and no dropout, since a run seldom sees a pair twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

from stylevis.models.gpt2.sequences import Example
from stylevis.runtime.hardware import has_bfloat16

RANK = 8
ALPHA = 16  # at any rank, so that the same learning rates suit them all
LORA_RATE = 3e-4
LORA_B_FACTOR = 12  # how much faster the second matrix of each pair learns
FULL_RATE = 5e-5
WARM_UP = 0.04  # of the steps
ADAM_BETAS = (0.9, 0.98)
LARGEST_GRADIENT_NORM = 1.0
BATCH_TOKENS = 320

Weights = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Batch:
    tokens: torch.Tensor
    scored: torch.Tensor  # the positions whose next token is the target's
    answers: torch.Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: str) -> "Batch":
        """Pad on the right, where causal attention never looks, so no mask is needed."""
        width = max(len(example.tokens) for example in examples)
        tokens = torch.zeros(len(examples), width, dtype=torch.long)
        is_target = torch.zeros(len(examples), width, dtype=torch.bool)
        for row, example in enumerate(examples):
            tokens[row, : len(example.tokens)] = torch.tensor(example.tokens)
            is_target[row, example.prompt : len(example.tokens)] = True
        scored = is_target[:, 1:]
        answers = tokens[:, 1:][scored]
        return cls(tokens[:, :-1].to(device), scored.to(device), answers.to(device))


class Trainer:
    def __init__(self, model: Any, device: str, full: bool, seed: int, rank: int = RANK) -> None:
        torch.manual_seed(seed)
        self.device = device
        self.half = has_bfloat16(device)
        self.base = model.to(device).eval()  # `eval` turns dropout off
        self.model = self.base if full else _with_lora(self.base, rank)
        self.parameters = {
            name: parameter for name, parameter in self.model.named_parameters() if parameter.requires_grad
        }
        self.frozen_head = None
        if model.config.model_type == "gpt2" and not full:
            self.frozen_head = self._centred_head().to(torch.bfloat16 if self.half else torch.float32)
        if self.half:
            self._round_frozen_blocks()
        self.rates = [_learning_rate(name, full) for name in self.parameters]
        groups = [{"params": [parameter]} for parameter in self.parameters.values()]
        self.optimizer = torch.optim.AdamW(groups, betas=ADAM_BETAS, weight_decay=0, fused=device != "mps")

    def _round_frozen_blocks(self) -> None:
        """Store the frozen matrices of GPT-2's blocks in bfloat16, or autocast would convert them at every step."""
        for name, parameter in self.model.named_parameters():
            if not parameter.requires_grad and parameter.ndim == 2 and ".h." in name:
                parameter.data = parameter.data.bfloat16()

    def _centred_head(self) -> torch.Tensor:
        """GPT-2's logits lie near -100, where bfloat16 steps by 0.5. Centring them changes no probability."""
        weight = self.base.lm_head.weight
        return weight - weight.mean(dim=0)

    def _loss(self, batch: Batch) -> torch.Tensor:
        """Return the loss, summed over the target's tokens."""
        with torch.autocast("cuda" if self.device == "cuda" else "cpu", torch.bfloat16, enabled=self.half):
            if self.base.config.model_type == "gpt2":
                hidden = self.base.transformer(batch.tokens, use_cache=False).last_hidden_state[batch.scored]
                head = self._centred_head() if self.frozen_head is None else self.frozen_head
                logits = functional.linear(hidden, head)
            else:
                logits = self.base(batch.tokens, use_cache=False).logits[batch.scored]
        return functional.cross_entropy(logits, batch.answers, reduction="none").float().sum()

    def step(self, examples: Sequence[Example], step: int, steps: int) -> float:
        """Make one update, at a rate that warms up and then falls to zero. Returns the loss for each token."""
        rising = (step + 1) / (WARM_UP * steps + 1)
        falling = (steps - step) / (steps * (1 - WARM_UP))
        share = min(rising, falling, 1)
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * share
        batch = Batch.of(examples, self.device)
        loss = self._loss(batch) / len(batch.answers)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters.values(), LARGEST_GRADIENT_NORM)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(loss.detach())

    @torch.no_grad()
    def loss(self, batches: Sequence[Sequence[Example]]) -> float:
        ready = [Batch.of(examples, self.device) for examples in batches]
        return sum(float(self._loss(batch)) for batch in ready) / sum(len(batch.answers) for batch in ready)

    def weights(self) -> Weights:
        return {name: parameter.detach().cpu().clone() for name, parameter in self.parameters.items()}

    def set_weights(self, weights: Weights) -> None:
        for name, parameter in self.parameters.items():
            parameter.data.copy_(weights[name])

    def state(self) -> Weights:
        """Return the weights and the optimiser's moments: all that a run needs to carry on."""
        state = self.weights()
        for index, moments in self.optimizer.state_dict()["state"].items():
            for key, value in moments.items():
                state[f"optimizer/{index}/{key}"] = value.cpu()
        return state

    def set_state(self, state: Weights) -> None:
        self.set_weights(state)
        moments: dict[int, Weights] = {}
        for name, value in state.items():
            if name.startswith("optimizer/"):
                _, index, key = name.split("/")
                moments.setdefault(int(index), {})[key] = value
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})


def _learning_rate(parameter_name: str, full: bool) -> float:
    if full:
        return FULL_RATE
    if "lora_B" in parameter_name:
        return LORA_RATE * LORA_B_FACTOR
    return LORA_RATE


def _with_lora(model: Any, rank: int) -> Any:
    from peft import LoraConfig, get_peft_model

    transposed = model.config.model_type == "gpt2"
    settings = LoraConfig(
        r=rank,
        lora_alpha=ALPHA,
        target_modules="all-linear",
        fan_in_fan_out=transposed,
        task_type="CAUSAL_LM",
    )
    adapted = get_peft_model(model, settings)
    for module in adapted.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False  # autocast would only cast it back
    return adapted
