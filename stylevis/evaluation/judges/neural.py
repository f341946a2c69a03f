"""Judges that are transformers: a Hugging Face classifier as it is, and a multilingual encoder that is fine-tuned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylevis import files, progress
from stylevis.evaluation.classifier_accuracy import Labelled
from stylevis.evaluation.judges import LearntJudge
from stylevis.language import classifiers
from stylevis.language.surface import normalise_surface
from stylevis.language.tokens import words
from stylevis.runtime import pretrained, results
from stylevis.version import SEED

TRAINING_TEXTS, TRAINING_TOKENS = 9000, 64
BATCH, LEARNING_RATE, FEWEST_STEPS = 32, 1e-4, 40
_STAGE = "Judging the style"


@dataclass(frozen=True)
class PretrainedJudge:
    """A Hugging Face classifier, by its name or its folder."""

    name: str

    @cached_property
    def labels(self) -> Sequence[str]:
        return classifiers.labels(self.name)

    @property
    def signature(self) -> str:
        return pretrained.signature(self.name)

    def __str__(self) -> str:
        return self.name

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return classifiers.probabilities(
            *classifiers.load(self.name), [list(map(normalise_surface, texts))], _STAGE
        )


@dataclass(frozen=True)
class EncoderJudge(LearntJudge):
    """The multilingual encoder, fine-tuned once on a dataset's words. It can judge other languages too."""

    @property
    def signature(self) -> str:
        return f"{pretrained.signature(pretrained.MULTILINGUAL_ENCODER)}-{self.split}-{self.dataset.info.fingerprint}"

    def __str__(self) -> str:
        return f"a multilingual encoder fine-tuned on the {self.split} split of {self.dataset.name}"

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return classifiers.probabilities(*self._classifier, [list(map(_bare, texts))], _STAGE)

    @cached_property
    def _classifier(self) -> tuple[Any, Any]:
        """Return the tokenizer and the model, with the tuned weights from the cache where it has them."""
        import torch
        from safetensors import SafetensorError
        from safetensors.torch import load_file, save

        torch.manual_seed(SEED)
        tokenizer, model = pretrained.load(
            pretrained.MULTILINGUAL_ENCODER, "AutoModelForSequenceClassification", num_labels=2
        )
        # The token embeddings stay as they are, so that languages stay aligned. They are most of the weights.
        model.get_input_embeddings().requires_grad_(False)
        file = results.key(self.dataset.info.fingerprint, self.signature).path("judge")
        try:
            model.load_state_dict(load_file(file), strict=False)
        except (OSError, SafetensorError):
            rows = Labelled.of(self.dataset, self.split, TRAINING_TEXTS // len(self.dataset.text_columns))
            _fine_tune(tokenizer, model, rows)
            tuned = {name: weight.data for name, weight in model.named_parameters() if weight.requires_grad}
            files.write_bytes(file, save(tuned))
        return tokenizer, model


def _bare(text: str) -> str:
    """Return the words alone. A script that is written without spaces stays so."""
    return (" " if " " in text else "").join(words(normalise_surface(text)))


def _fine_tune(tokenizer: Any, model: Any, rows: Labelled) -> None:
    """Train for one epoch, or for several of a small dataset, on batches of texts of like length."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    texts, sides = np.array(list(map(_bare, rows.texts)), object), torch.tensor(rows.sides)
    generator, batches = np.random.default_rng(SEED), list[np.ndarray]()
    while len(batches) < FEWEST_STEPS:
        order = np.argsort([len(text) * generator.uniform(0.8, 1.2) for text in texts])
        epoch = np.array_split(order, max(1, len(order) // BATCH))
        batches += [epoch[at] for at in generator.permutation(len(epoch))]
    optimiser = torch.optim.AdamW(
        [each for each in model.parameters() if each.requires_grad], LEARNING_RATE, fused=True
    )
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    balance = len(sides) / 2 / sides.bincount(minlength=2).clamp(min=1)
    model.train()
    for done, batch in enumerate(batches):
        progress.report("Fine-tuning the judge, which is done once", done, len(batches))
        encoded = tokenizer(
            list(texts[batch]), padding=True, truncation=True, max_length=TRAINING_TOKENS, return_tensors="pt"
        )
        torch.nn.functional.cross_entropy(model(**encoded).logits, sides[batch], balance).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.eval()
