"""One training run: its checkpoints, the best weights on dev, and resuming after an interruption.

A run is known by a hash of its pairs and settings. Asking for the same run again carries on from its
last checkpoint, or returns its result at once.
"""

import json
import time
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from stylevis import files, paths, progress
from stylevis.errors import StyleVisError
from stylevis.models.gpt2 import sequences
from stylevis.models.gpt2.sequences import Example, Pair
from stylevis.models.gpt2.trainer import BATCH_TOKENS, RANK, Trainer, Weights
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import best_device
from stylevis.version import SEED

RECIPE = 1  # raise it when training changes, so that older checkpoints are not resumed
DEV_CHECKS = 4
CHECKPOINT_SECONDS = 30
FULL_CHECKPOINT_SECONDS = 300  # one of every weight takes far longer to write

_LAST = "last.safetensors"  # the weights and the optimiser's state, to resume from
_BEST = "best.safetensors"  # the weights with the lowest dev loss so far
_FINISHED = "finished.safetensors"


@dataclass
class History:
    """Losses for each target token, as (step, loss)."""

    steps: int = 0
    done: int = 0
    seconds: float = 0
    too_long: int = 0
    train: list[tuple[int, float]] = field(default_factory=list)
    dev: list[tuple[int, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    base: str
    train: Sequence[Pair]
    dev: Sequence[Pair]
    epochs: int = 1
    full: bool = False
    rank: int = RANK
    after: "Run | None" = None  # the run whose best weights this one starts from

    @property
    def folder(self) -> Path:
        start = self.after.folder.name if self.after else None
        identity = json.dumps(
            [RECIPE, self.base, self.train, self.dev, self.epochs, self.full, self.rank, start]
        )
        return paths.cache() / "training" / files.digest(identity)

    def finish(self, stage: str = "Training") -> tuple[Weights, History]:
        """Return the weights with the lowest dev loss, training first if the cache does not have them."""
        folder = self.folder
        with FileLock(folder / ".lock"):
            best, history = _read(folder / _FINISHED)
            if best:
                return best, history
            history = self._train(folder, stage)
            best, _ = _read(folder / _BEST)
            if not best:
                raise StyleVisError(
                    "Training left no usable weights: its dev loss was not a number, or its checkpoint is "
                    "damaged. Train again. If that fails too, choose another --base or device."
                )
            _write(folder / _FINISHED, best, history)
            (folder / _BEST).unlink(missing_ok=True)
            (folder / _LAST).unlink(missing_ok=True)
            return best, history

    def _train(self, folder: Path, stage: str) -> History:
        start = None
        if self.after:
            start, _ = self.after.finish("Pre-training")
        tokenizer, model = pretrained.load(self.base, "AutoModelForCausalLM", attn_implementation="eager")
        train = _examples(tokenizer, self.train, "training")
        dev = _examples(tokenizer, self.dev, "dev")
        batches = sequences.batches(train, BATCH_TOKENS, epochs=self.epochs, seed=SEED)
        dev_batches = sequences.batches(dev, BATCH_TOKENS, epochs=1, seed=SEED)
        trainer = Trainer(model, best_device(), full=self.full, seed=SEED, rank=self.rank)
        history = _resume(trainer, folder)
        if history is None:
            history = History(steps=len(batches), too_long=len(self.train) - len(train))
            if start:
                trainer.set_weights(start)

        dev_steps = {round(len(batches) * check / DEV_CHECKS) for check in range(1, DEV_CHECKS + 1)}
        checkpoint_seconds = FULL_CHECKPOINT_SECONDS if self.full else CHECKPOINT_SECONDS
        saved_at = time.monotonic()
        for step in range(history.done, len(batches)):
            began = time.monotonic()
            train_loss = trainer.step(batches[step], step, len(batches))
            history.done = step + 1
            history.train.append((history.done, round(train_loss, 4)))
            if history.done in dev_steps:
                dev_loss = trainer.loss(dev_batches)
                history.dev.append((history.done, dev_loss))
                if dev_loss <= min(loss for _, loss in history.dev):
                    _write(folder / _BEST, trainer.weights(), history)
            history.seconds += time.monotonic() - began
            if history.done in dev_steps or time.monotonic() - saved_at > checkpoint_seconds:
                _write(folder / _LAST, trainer.state(), history)
                saved_at = time.monotonic()
            progress.report(stage, history.done, len(batches), {"train": history.train, "dev": history.dev})
        return history


def _examples(tokenizer: Any, pairs: Sequence[Pair], split: str) -> list[Example]:
    examples = sequences.examples(tokenizer, pairs)
    if not examples:
        raise StyleVisError(
            f"Every {split} pair has a side of over {sequences.MAX_SIDE_TOKENS} tokens. "
            "Split the texts into sentences."
        )
    return examples


def _resume(trainer: Trainer, folder: Path) -> History | None:
    """Put the trainer where the last checkpoint left it. None if the run must start afresh."""
    state, history = _read(folder / _LAST)
    if not state:
        return None
    if history.dev:
        best, _ = _read(folder / _BEST)
        if not best:  # the best weights so far are lost, and later ones may never beat them
            return None
    trainer.set_state(state)
    return history


def _write(path: Path, tensors: Weights, history: History) -> None:
    with files.new_file(path) as scratch:
        save_file(tensors, scratch, {"history": json.dumps(asdict(history)), "crc32": _checksum(tensors)})


def _checksum(tensors: Weights) -> str:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy().tobytes(), total)
    return str(total)


def _read(path: Path) -> tuple[Weights, History]:
    """A damaged file counts as absent. The tensors are copies, since Windows cannot delete a mapped file."""
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata()
        tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
        if "crc32" in notes and notes["crc32"] != _checksum(tensors):
            return {}, History()
        return tensors, History(**json.loads(notes["history"]))
    except (OSError, SafetensorError, ValueError, TypeError, KeyError):
        return {}, History()
