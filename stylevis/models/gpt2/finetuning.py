"""`stylevis train gpt2`: run a plan, score the result beside copying, and save it with its card."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.torch import save_file

from stylevis import models
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.metrics.bleu import resampled
from stylevis.models import damage
from stylevis.models.gpt2 import bases, estimate, training
from stylevis.models.gpt2.card import Card, Scores, Settings
from stylevis.models.gpt2.engine import Engine
from stylevis.models.gpt2.plan import Plan
from stylevis.models.gpt2.requests import Rewrite
from stylevis.models.gpt2.runs import History, Run
from stylevis.models.human_changes import human_changes
from stylevis.progress import Curves, Progress, silent
from stylevis.runtime import pretrained, results
from stylevis.runtime.hardware import best_device
from stylevis.runtime.results import Signature
from stylevis.version import SEED

CURVE_POINTS = 60


@dataclass(frozen=True)
class Outputs:
    texts: list[str]


def train(
    plan: Plan, name: str, test_pairs: int, into: Path | None, overwrite: bool, progress: Progress = silent
) -> Card:
    bases.check(plan.base, progress)
    task, info = plan.task, plan.task.dataset.info
    single, multi = plan.single(), plan.multi()
    inputs, references = task.test(test_pairs)
    systems = {"copy": inputs, "og": _outputs(single, inputs, "Training", progress)}
    if multi:
        systems["mt"] = _outputs(multi, inputs, "Fine-tuning the pre-trained model", progress)
    draws, signature = resampled(systems, references, lowercase=task.level, language=info.language)
    best = draws["mt" if multi else "og"]
    ratio = Estimate.of(best / draws["og"]) if multi and np.all(draws["og"] > 0) else None
    copy, gain, og = (Estimate.of(each) for each in (draws["copy"], best - draws["copy"], draws["og"]))
    scores = Scores(
        len(inputs),
        f"{signature}|data:{info.fingerprint}|seed:{SEED}",
        Estimate.of(best),
        copy,
        gain,
        og if multi else None,
        ratio,
    )
    kept = multi or single
    history, others = kept.finish()[1], [other.dataset.name for other in plan.others]
    estimate.record(
        plan.base, plan.full, plan.epochs * sum(len(a) + len(b) for a, b in kept.train), history.seconds
    )
    pairs = task.size - history.too_long
    settings = Settings(
        plan.base,
        pairs,
        plan.epochs,
        plan.full,
        task.reverse,
        task.level,
        len(task.extra or ()),
        others,
        SEED,
    )
    progress("Writing the card")
    card = Card(
        name, "gpt2", task.styles, info.language, info.name, info.fingerprint, info.credit, info.offensive,
        settings, scores, human_changes(task), _curves(history), round(history.seconds),
    )  # fmt: skip
    with models.saving(name, into, overwrite) as folder:
        _write_weights(kept, folder)
        models.write_card(card, folder)
    return card


def _outputs(run: Run, inputs: list[str], stage: str, progress: Progress) -> list[str]:
    """The run's transfers of the inputs, from the weights as they are saved and by the path that users take."""
    run.finish(stage, progress)

    def compute() -> Outputs:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            _write_weights(run, Path(folder))
            damage.write_checksums(Path(folder))
            rewrites = [Rewrite(Path(folder), text) for text in inputs]
            engine = Engine(folder if run.full else run.base, best_device(), progress)
            engine.run([request for rewrite in rewrites for request in rewrite.requests], progress, "Scoring")
        return Outputs([rewrite.output() for rewrite in rewrites])

    return results.cached(Outputs, Signature(run.folder.name), compute, results.variant(inputs)).texts


def _write_weights(run: Run, folder: Path) -> None:
    weights = run.finish()[0]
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
    }
    settings |= {"r": training.RANK, "lora_alpha": training.ALPHA, "fan_in_fan_out": "c_attn" in layers}  # type: ignore[dict-item]
    (folder / "adapter_config.json").write_text(json.dumps(settings, indent=1), "utf-8")


def _curves(history: History) -> Curves:
    parts = np.array_split(np.array(history.train), min(CURVE_POINTS, len(history.train)))
    train = [(int(part[-1, 0]), round(float(part[:, 1].mean()), 4)) for part in parts]
    return {"train": train, "dev": [(step, round(loss, 4)) for step, loss in history.dev]}
