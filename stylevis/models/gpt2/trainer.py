"""Fine-tuning a causal model on pairs, with the loss on the target alone, and resuming after an interruption.

The paper fine-tunes every weight. The default here is LoRA+, in which the second matrix of each adapter learns faster
than the first. There is no dropout, since a run seldom sees a pair twice.
"""

import json
import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import torch
from filelock import FileLock
from peft import LoraConfig, get_peft_model
from peft.optimizers import create_loraplus_optimizer
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch.nn import functional

from stylevis import files, paths, progress
from stylevis.errors import StyleVisError
from stylevis.models.gpt2 import data
from stylevis.models.gpt2.data import Example, Pair
from stylevis.models.gpt2.engine import Engine
from stylevis.models.server import Decoder
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import best_device, has_bfloat16
from stylevis.version import SEED

RECIPE = 2  # raise it when training changes, so that older checkpoints are not resumed
RANK = 8
ALPHA = 16  # at any rank, so that the same learning rates suit them all
LORA_RATE = 3e-4
LORA_B_FACTOR = 12  # how much faster the second matrix learns
FULL_RATE = 5e-5
WARM_UP = 0.04  # of the steps
MAX_GRADIENT_NORM = 1.0
BATCH_TOKENS = 320
DEV_CHECKS = 4
CHECKPOINT_SECONDS = 30
FULL_CHECKPOINT_SECONDS = 300  # a checkpoint of every weight takes far longer to write

Weights = dict[str, torch.Tensor]


def collate(examples: Sequence[Example], device: str) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the input ids, a mask of the positions that predict a target token, and those tokens.

    Padding goes on the right, where causal attention never looks, so no attention mask is needed.
    """
    tokens = torch.nn.utils.rnn.pad_sequence(
        [torch.tensor(each.tokens) for each in examples], batch_first=True
    )
    scored = torch.zeros_like(tokens[:, 1:], dtype=torch.bool)
    for row, example in enumerate(examples):
        scored[row, example.prompt - 1 : len(example.tokens) - 1] = True
    return tokens[:, :-1].to(device), scored.to(device), tokens[:, 1:][scored].to(device)


def _with_lora(model: Any, rank: int) -> Any:
    config = LoraConfig(
        r=rank,
        lora_alpha=ALPHA,
        target_modules="all-linear",
        fan_in_fan_out=model.config.model_type == "gpt2",
        task_type="CAUSAL_LM",
    )
    adapted = get_peft_model(model, config)
    for module in adapted.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False  # autocast would only cast it back
    return adapted


def schedule(step: int, steps: int) -> float:
    """Return the share of the peak learning rate at a step. It warms up and then decays linearly."""
    rising = (step + 1) / (WARM_UP * steps + 1)
    falling = (steps - step) / (steps * (1 - WARM_UP))
    return min(rising, falling, 1)


class ResumableTrainer(ABC):
    """A model and its optimiser, whose state is all tensors, so that a checkpoint needs no pickle."""

    model: Any
    parameters: dict[str, Any]  # those that are trained
    optimizer: torch.optim.Optimizer

    @abstractmethod
    def fit(
        self, batches: Sequence[Sequence[Example]], start: int, after_step: Callable[[float], None]
    ) -> None:
        """Train on the batches from `start` on, and pass each step's loss to `after_step`."""

    @abstractmethod
    def _token_losses(self, examples: Sequence[Example]) -> torch.Tensor:
        """Return the loss of each target token."""

    @torch.no_grad()
    def loss(self, batches: Sequence[Sequence[Example]]) -> float:
        return float(torch.cat([self._token_losses(batch) for batch in batches]).mean())

    def weights(self) -> Weights:
        return {name: parameter.detach().cpu().clone() for name, parameter in self.parameters.items()}

    def set_weights(self, weights: Weights) -> None:
        self.model.load_state_dict(weights, strict=False)

    def state(self) -> Weights:
        """Return the weights and the optimiser's moments, which are all that a run needs to resume."""
        state = _prefixed("last", self.weights())
        for index, moments in self.optimizer.state_dict()["state"].items():
            state |= _prefixed(str(index), {key: value.cpu() for key, value in moments.items()})
        return state

    def set_state(self, state: Weights) -> None:
        self.set_weights(_under("last", state))
        moments = {index: _under(str(index), state) for index in range(len(self.parameters))}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})


class Trainer(ResumableTrainer):
    def __init__(
        self, model: Any, device: str, full: bool, seed: int, rank: int = RANK, rate: float | None = None
    ) -> None:
        torch.manual_seed(seed)
        self.device = device
        self.half = has_bfloat16(device)
        self.base = model.to(device).eval()  # `eval` turns dropout off
        self.model = self.base if full else _with_lora(self.base, rank)
        self.parameters = {name: each for name, each in self.model.named_parameters() if each.requires_grad}
        self.frozen_head = None
        if model.config.model_type == "gpt2" and not full:
            self.frozen_head = self._centred_head().to(torch.bfloat16 if self.half else torch.float32)
        if self.half:  # or autocast would convert the frozen matrices of GPT-2's blocks at every step
            for name, parameter in self.model.named_parameters():
                if not parameter.requires_grad and parameter.ndim == 2 and ".h." in name:
                    parameter.data = parameter.data.bfloat16()
        adam = {"betas": (0.9, 0.98), "weight_decay": 0, "fused": device != "mps"}
        if full:
            self.optimizer = torch.optim.AdamW(self.parameters.values(), rate or FULL_RATE, **adam)
        else:
            self.optimizer = create_loraplus_optimizer(
                self.model, torch.optim.AdamW, lr=rate or LORA_RATE, loraplus_lr_ratio=LORA_B_FACTOR, **adam
            )
        self.peak_rates = [group["lr"] for group in self.optimizer.param_groups]

    def _centred_head(self) -> torch.Tensor:
        """Centre GPT-2's logits, which lie near -100, where bfloat16 steps by 0.5. No probability changes."""
        weight = self.base.lm_head.weight
        return weight - weight.mean(dim=0)

    def _token_losses(self, examples: Sequence[Example]) -> torch.Tensor:
        tokens, scored, labels = collate(examples, self.device)
        with torch.autocast("cuda" if self.device == "cuda" else "cpu", torch.bfloat16, enabled=self.half):
            if self.base.config.model_type == "gpt2":  # its output layer runs on the scored positions only
                hidden = self.base.transformer(tokens, use_cache=False).last_hidden_state[scored]
                head = self._centred_head() if self.frozen_head is None else self.frozen_head
                logits = functional.linear(hidden, head)
            else:
                logits = self.base(tokens, use_cache=False).logits[scored]
        return functional.cross_entropy(logits, labels, reduction="none").float()

    def step(self, examples: Sequence[Example], step: int, steps: int) -> float:
        """Make one update and return the mean token loss."""
        for group, rate in zip(self.optimizer.param_groups, self.peak_rates, strict=True):
            group["lr"] = rate * schedule(step, steps)
        loss = self._token_losses(examples).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters.values(), MAX_GRADIENT_NORM)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(loss.detach())

    def fit(
        self, batches: Sequence[Sequence[Example]], start: int, after_step: Callable[[float], None]
    ) -> None:
        for step in range(start, len(batches)):
            after_step(self.step(batches[step], step, len(batches)))


@dataclass
class History:
    """A run's progress. The losses are means over target tokens, as (step, loss)."""

    steps: int = 0
    done: int = 0
    seconds: float = 0
    too_long: int = 0
    train: list[tuple[int, float]] = field(default_factory=list)
    dev: list[tuple[int, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    """A training run, whose checkpoint is cached under a hash of these fields."""

    base: str
    train: Sequence[Pair]
    dev: Sequence[Pair]
    epochs: int = 1
    full: bool = False
    rank: int = RANK
    after: "Run | None" = None  # the run whose best weights this one starts from
    rate: float | None = None  # the peak learning rate; by default, the usual one for what is trained

    auto_class: ClassVar[str] = "AutoModelForCausalLM"

    def load_base(self) -> tuple[Any, Any]:
        """Return the tokenizer and the model to train."""
        return pretrained.load(self.base, self.auto_class, attn_implementation="eager")

    def examples(self, tokenizer: Any, pairs: Sequence[Pair], context: int) -> list[Example]:
        return data.examples(tokenizer, pairs, context)

    def trainer(self, model: Any) -> ResumableTrainer:
        return Trainer(model, best_device(), self.full, SEED, self.rank, self.rate)

    def decoder(self, folder: str) -> Decoder:
        """Load what `save` wrote to that folder."""
        return Engine(folder if self.full else self.base, best_device())

    @property
    def folder(self) -> Path:
        start = self.after.folder.name if self.after else None
        identity = [
            RECIPE,
            self.base,
            self.train,
            self.dev,
            self.epochs,
            self.full,
            self.rank,
            self.rate,
            start,
        ]
        return paths.cache() / "training" / files.digest(json.dumps(identity))

    def finish(self, stage: str = "Training") -> tuple[Weights, History]:
        """Return the weights with the lowest dev loss, after whatever training the checkpoint still lacks."""
        checkpoint = self.folder / "checkpoint.safetensors"
        with FileLock(checkpoint.with_name(".lock")):
            state, history = _read(checkpoint)
            if state and history.done == history.steps:
                return _under("best", state), history
            return self._train(checkpoint, state, history, stage), history

    def _train(self, checkpoint: Path, state: Weights, history: History, stage: str) -> Weights:
        start = self.after.finish("Pre-training")[0] if self.after else {}
        tokenizer, model = self.load_base()
        context = data.context_length(model.config)
        train, dev = (self.examples(tokenizer, pairs, context) for pairs in (self.train, self.dev))
        if not (train and dev):
            raise StyleVisError(
                f"Every {'dev' if train else 'training'} pair has a side of over {data.MAX_SIDE_TOKENS} tokens, "
                f"or overflows the base model's context of {context}. Split the texts into sentences."
            )
        batches = data.batches(train, BATCH_TOKENS, self.epochs, SEED)
        dev_batches = data.batches(dev, BATCH_TOKENS, 1, SEED)
        history.steps, history.too_long = len(batches), len(self.train) - len(train)
        trainer = self.trainer(model)
        if state:
            trainer.set_state(state)
        else:
            trainer.set_weights(start)
        best = _under("best", state)
        state.clear()  # which frees the copies of the weights

        dev_steps = {round(len(batches) * check / DEV_CHECKS) for check in range(1, DEV_CHECKS + 1)}
        interval = FULL_CHECKPOINT_SECONDS if self.full else CHECKPOINT_SECONDS
        saved_at = began = time.monotonic()

        def after_step(train_loss: float) -> None:
            nonlocal best, saved_at, began
            history.done += 1
            history.train.append((history.done, round(train_loss, 4)))
            if history.done in dev_steps:
                dev_loss = trainer.loss(dev_batches)
                history.dev.append((history.done, dev_loss))
                if dev_loss <= min(loss for _, loss in history.dev):
                    best = trainer.weights()
            history.seconds += time.monotonic() - began
            if history.done == history.steps:
                if not best:
                    checkpoint.unlink(missing_ok=True)
                    raise StyleVisError("The dev loss was not a number. Choose another --base or --device.")
                _write(checkpoint, _prefixed("best", best), history)
            elif history.done in dev_steps or time.monotonic() - saved_at > interval:
                _write(checkpoint, _prefixed("best", best) | trainer.state(), history)
                saved_at = time.monotonic()
            progress.report(stage, history.done, len(batches), {"train": history.train, "dev": history.dev})
            began = time.monotonic()

        trainer.fit(batches, history.done, after_step)
        return best

    def save(self, folder: Path) -> None:
        """Write the best weights, as a whole model or as a peft adapter in float16."""
        weights, _ = self.finish()
        tokenizer, model = pretrained.load(self.base, self.auto_class)
        if self.full:
            model.load_state_dict(weights, strict=False)  # a tied weight is stored once
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        else:
            adapted = _with_lora(model, self.rank)
            adapted.active_peft_config.base_model_name_or_path = self.base  # and not its folder in the cache
            halved = {name: tensor.half() for name, tensor in weights.items()}
            adapted.save_pretrained(folder, state_dict=halved, save_embedding_layers=False)
            (folder / "README.md").unlink()  # peft's blank model card


def _prefixed(prefix: str, tensors: Weights) -> Weights:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def _under(prefix: str, tensors: Weights) -> Weights:
    return {name.partition("/")[2]: each for name, each in tensors.items() if name.startswith(f"{prefix}/")}


def _checksum(tensors: Weights) -> str:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy().tobytes(), total)
    return str(total)


def _write(path: Path, tensors: Weights, history: History) -> None:
    with files.new_file(path) as scratch:
        save_file(tensors, scratch, {"history": json.dumps(asdict(history)), "crc32": _checksum(tensors)})


def _read(path: Path) -> tuple[Weights, History]:
    """Read a checkpoint. A damaged one counts as absent."""
    with suppress(OSError, SafetensorError, ValueError, TypeError, KeyError), safe_open(path, "pt") as file:
        # They are copied, since Windows cannot replace a file that is mapped.
        tensors = {name: file.get_tensor(name).clone() for name in file.offset_keys()}
        if file.metadata()["crc32"] == _checksum(tensors):
            return tensors, History(**json.loads(file.metadata()["history"]))
    return {}, History()
