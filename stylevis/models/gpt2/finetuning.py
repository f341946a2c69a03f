"""What is done with a training run: pre-training before it, scoring it beside copying, and writing its weights."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.torch import save_file

from stylevis.evaluation import bootstrap
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.metrics.bleu import Bleu
from stylevis.evaluation.systems import COPY, System
from stylevis.models import store
from stylevis.models.gpt2 import trainer
from stylevis.models.gpt2.card import Scores
from stylevis.models.gpt2.engine import Engine
from stylevis.models.gpt2.passages import Passage
from stylevis.models.gpt2.runs import History, Run
from stylevis.models.gpt2.sequences import oversample
from stylevis.models.gpt2.task import DEV_PAIRS, Task
from stylevis.models.guard import Guard
from stylevis.progress import Curves
from stylevis.runtime import pretrained, results
from stylevis.runtime.hardware import best_device
from stylevis.version import SEED

CURVE_POINTS = 60


@dataclass(frozen=True)
class Outputs:
    texts: list[str]


def after_pre_training(run: Run, tasks: Sequence[Task]) -> Run:
    """Tasks are taken in a fixed order, so that every target of one mixture shares its pre-training."""
    tasks = sorted(tasks, key=lambda task: task.dataset.info.fingerprint)
    dev = [pair for task in tasks for pair in task.dev()[: max(1, DEV_PAIRS // len(tasks))]]
    joint = replace(run, train=oversample([task.train() for task in tasks]), dev=dev)
    return replace(run, after=joint)


def score(alone: Run, together: Run | None, task: Task, test_pairs: int) -> Scores:
    """Finish the runs, and score them by the BLEU of `stylevis evaluate`."""
    rows, bleu = task.test(test_pairs), Bleu()
    systems = [System(COPY, rows.inputs), System("og", _outputs(alone, rows.inputs, "Training"))]
    if together:
        systems.append(System("mt", _outputs(together, rows.inputs, "Fine-tuning the pre-trained model")))
    sums = bootstrap.resampled_sums([bleu.measure(rows, system) for system in systems], rows.inputs)
    draws = [bleu.aggregate(own) for own in sums]
    copy, og, best = draws[0], draws[1], draws[-1]
    return Scores(
        test_pairs=len(rows.inputs),
        signature=f"{bleu.signature(rows)}|guard:yes|data:{task.dataset.info.fingerprint}|seed:{SEED}",
        bleu=Estimate.of(best),
        copy_bleu=Estimate.of(copy),
        gain=Estimate.of(best - copy),
        bleu_og=Estimate.of(og) if together else None,
        percent_og=Estimate.of(best / og) if together and np.all(og > 0) else None,
    )


def _outputs(run: Run, inputs: list[str], stage: str) -> list[str]:
    """Return the run's transfers of the inputs, from the weights as they are saved and by the path that users take."""
    run.finish(stage)

    def compute() -> Outputs:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            write_weights(run, Path(folder))
            store.write_checksums(Path(folder))
            passages = [Passage(Path(folder), text) for text in inputs]
            engine = Engine(folder if run.full else run.base, best_device())
            engine.run([sentence for passage in passages for sentence in passage.sentences], "Scoring")
        return Outputs([passage.output() for passage in passages])

    return results.cached(Outputs, results.key(run.folder.name, inputs), compute).texts


def write_weights(run: Run, folder: Path) -> None:
    weights = run.finish()[0]
    Guard.learn(run.train).write(folder)
    if run.full:
        tokenizer, model = pretrained.load(run.base, "AutoModelForCausalLM")
        model.load_state_dict(weights, strict=False)  # a tied weight is held once
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return
    tensors = {name.replace(".default.", "."): tensor.half() for name, tensor in weights.items()}
    save_file(tensors, folder / "adapter_model.safetensors")
    layers = sorted({name.split(".")[-3] for name in tensors})
    settings = {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "base_model_name_or_path": run.base,
        "target_modules": layers,
        "r": run.rank,
        "lora_alpha": trainer.ALPHA,
        "fan_in_fan_out": "c_attn" in layers,
    }
    (folder / "adapter_config.json").write_text(json.dumps(settings, indent=1), "utf-8")


def curves(history: History) -> Curves:
    parts = np.array_split(np.array(history.train), min(CURVE_POINTS, len(history.train)))
    train = [(int(part[-1, 0]), round(float(part[:, 1].mean()), 4)) for part in parts]
    return {"train": train, "dev": [(step, round(loss, 4)) for step, loss in history.dev]}
