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

from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from stylevis import files, paths
from stylevis.errors import StyleVisError
from stylevis.models.gpt2 import sequences, training
from stylevis.models.gpt2.sequences import Pair
from stylevis.models.gpt2.training import Trainer, Weights
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import best_device
from stylevis.version import SEED

RECIPE = 1  # raise it when training changes, so that older checkpoints are not resumed
DEV_CHECKS = 4
CHECKPOINT_SECONDS = 30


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
    after: "Run | None" = None  # the run whose best weights this one starts from

    @property
    def folder(self) -> Path:
        start = self.after and self.after.folder.name
        identity = json.dumps([RECIPE, self.base, self.train, self.dev, self.epochs, self.full, start])
        return paths.cache() / "training" / files.digest(identity)

    def finish(self, stage: str = "Training", progress: Progress = silent) -> tuple[Weights, History]:
        """The weights with the lowest dev loss, training first if the cache does not have them."""
        folder = self.folder
        with FileLock(folder / ".lock"):
            best, history = _read(folder / "finished.safetensors")
            if not best:
                history = self._train(folder, stage, progress)
                best = _read(folder / "best.safetensors")[0]
                if not best:
                    raise StyleVisError(
                        "Training left no usable weights: its dev loss was not a number, or its checkpoint is "
                        "damaged. Run it again; if that fails too, choose another --base or --device."
                    )
                _write(folder / "finished.safetensors", best, history)
                for name in ("best", "last"):
                    (folder / f"{name}.safetensors").unlink(missing_ok=True)
        return best, history

    def _train(self, folder: Path, stage: str, progress: Progress) -> History:
        start = self.after.finish("Pre-training", progress)[0] if self.after else None
        tokenizer, model = pretrained.load(
            self.base, "AutoModelForCausalLM", progress, attn_implementation="eager"
        )
        train, dev = (sequences.examples(tokenizer, pairs) for pairs in (self.train, self.dev))
        if not train or not dev:
            raise StyleVisError(
                f"Every {'dev' if train else 'training'} pair has a side of over {sequences.MAX_SIDE_TOKENS} "
                "tokens. Split the texts into sentences."
            )
        batches = sequences.batches(train, training.BATCH_TOKENS, self.epochs, SEED)
        dev_batches = sequences.batches(dev, training.BATCH_TOKENS, 1, SEED)
        trainer = Trainer(model, best_device(), self.full, SEED)
        state, history = _read(folder / "last.safetensors")
        if state and (not history.dev or _read(folder / "best.safetensors")[0]):
            trainer.set_state(state)
        else:
            history = History(len(batches), too_long=len(self.train) - len(train))
            if start:
                trainer.set_weights(start)
        checks = {round(len(batches) * (check + 1) / DEV_CHECKS) for check in range(DEV_CHECKS)}
        saved = time.monotonic()
        for step in range(history.done, len(batches)):
            began = time.monotonic()
            history.train.append((step + 1, round(trainer.step(batches[step], step, len(batches)), 4)))
            history.done = step + 1
            if history.done in checks:
                history.dev.append((history.done, trainer.loss(dev_batches)))
                if history.dev[-1][1] <= min(loss for _, loss in history.dev):
                    _write(folder / "best.safetensors", trainer.weights(), history)
            history.seconds += time.monotonic() - began
            if history.done in checks or time.monotonic() - saved > CHECKPOINT_SECONDS * (
                10 if self.full else 1
            ):
                _write(folder / "last.safetensors", trainer.state(), history)
                saved = time.monotonic()
            progress(stage, history.done, len(batches), {"train": history.train, "dev": history.dev})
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
