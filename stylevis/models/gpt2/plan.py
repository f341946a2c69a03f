"""The runs behind one model: fine-tuning alone, or the paper's multi-task pre-training and then fine-tuning."""

from dataclasses import dataclass

from stylevis.models.gpt2.runs import Run
from stylevis.models.gpt2.sequences import oversample
from stylevis.models.gpt2.task import DEV_PAIRS, Task
from stylevis.runtime.pretrained import GPT2


@dataclass(frozen=True)
class Plan:
    task: Task
    others: tuple[Task, ...] = ()
    base: str = GPT2
    epochs: int = 1
    full: bool = False

    def single(self) -> Run:
        return Run(self.base, self.task.train(), self.task.dev(), self.epochs, self.full)

    def multi(self) -> Run | None:
        """Tasks are taken in a fixed order, so that every target of one mixture shares its pre-training."""
        if not self.others:
            return None
        tasks = sorted((self.task, *self.others), key=lambda task: task.dataset.info.fingerprint)
        dev = [pair for task in tasks for pair in task.dev()[: max(1, DEV_PAIRS // len(tasks))]]
        joint = Run(self.base, oversample([task.train() for task in tasks]), dev, self.epochs, self.full)
        return Run(self.base, self.task.train(), self.task.dev(), self.epochs, self.full, after=joint)
