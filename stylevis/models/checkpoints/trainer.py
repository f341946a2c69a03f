"""Fine-tuning an encoder-decoder in transformers' training loop.

The checkpoints are those of GPT-2's runs, since transformers would keep the optimiser's state in a pickle.
"""

import logging
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from stylevis import files
from stylevis.errors import counted
from stylevis.models.checkpoints.card import ENCODER_DECODER
from stylevis.models.checkpoints.generator import Generator, encode
from stylevis.models.gpt2.data import MAX_SIDE_TOKENS, Example, Pair
from stylevis.models.gpt2.trainer import MAX_GRADIENT_NORM, ResumableTrainer, Run, schedule
from stylevis.models.server import Decoder
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import best_device, has_bfloat16
from stylevis.version import SEED

T5_RATE, RATE = 5e-4, 1e-4
IGNORED = -100  # the label of padding
log = logging.getLogger(__name__)


class _AfterStep(transformers.TrainerCallback):
    def __init__(self, call: Callable[[float], None]) -> None:
        self.call = call

    def on_log(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        if "loss" in more["logs"]:
            self.call(float(more["logs"]["loss"]))


class Seq2SeqTrainer(ResumableTrainer):
    def __init__(self, model: Any, device: str, rate: float) -> None:
        self.device = device
        self.model = model.to(device)
        self.parameters = {name: each for name, each in model.named_parameters() if each.requires_grad}
        self.optimizer = torch.optim.AdamW(
            self.parameters.values(), rate, (0.9, 0.98), weight_decay=0, fused=device != "mps"
        )

    def _collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        sources = [torch.tensor(each.tokens[: each.prompt]) for each in examples]
        targets = [torch.tensor(each.tokens[each.prompt :]) for each in examples]
        return {
            "input_ids": pad_sequence(sources, True, self.model.config.pad_token_id),
            "attention_mask": pad_sequence([torch.ones_like(each) for each in sources], True),
            "labels": pad_sequence(targets, True, IGNORED),
        }

    def _token_losses(self, examples: Sequence[Example]) -> torch.Tensor:
        batch = {name: tensor.to(self.device) for name, tensor in self._collate(examples).items()}
        scored = batch["labels"] != IGNORED
        logits = self.model(**batch).logits[scored].float()
        return torch.nn.functional.cross_entropy(logits, batch["labels"][scored], reduction="none")

    def fit(
        self, batches: Sequence[Sequence[Example]], start: int, after_step: Callable[[float], None]
    ) -> None:
        scheduler = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda step: schedule(start + step, len(batches))
        )
        with tempfile.TemporaryDirectory() as unused:
            arguments = transformers.TrainingArguments(
                unused,
                num_train_epochs=1,
                per_device_train_batch_size=1,  # each item is a batch, and they are shuffled already
                train_sampling_strategy="sequential",
                max_grad_norm=MAX_GRADIENT_NORM,
                use_cpu=self.device == "cpu",
                bf16=has_bfloat16(self.device),
                logging_steps=1,
                logging_nan_inf_filter=False,
                save_strategy="no",
                report_to="none",
                disable_tqdm=True,
                remove_unused_columns=False,
                dataloader_pin_memory=False,
                seed=SEED,
            )
            arguments._n_gpu = min(arguments.n_gpu, 1)  # or a step would take a batch for each card
            trainer = transformers.Trainer(
                self.model,
                arguments,
                data_collator=lambda items: self._collate(items[0]),
                train_dataset=list(batches[start:]),
                optimizers=(self.optimizer, scheduler),
                callbacks=[_AfterStep(after_step)],
            )
            trainer.remove_callback(transformers.PrinterCallback)
            trainer.train()


@dataclass(frozen=True)
class Seq2SeqRun(Run):
    auto_class = ENCODER_DECODER

    @property
    def folder(self) -> Path:
        common = super().folder
        return common.with_name(files.digest(f"{common.name} {pretrained.signature(self.base)}"))

    def load_base(self) -> tuple[Any, Any]:
        """Load it without dropout, as GPT-2 is trained, so that a resumed run equals an unbroken one."""
        config = pretrained.config(self.base).to_dict()
        rates = [name for name, value in config.items() if "drop" in name and isinstance(value, float)]
        return pretrained.load(self.base, self.auto_class, **dict.fromkeys(rates, 0.0))

    def examples(self, tokenizer: Any, pairs: Sequence[Pair], context: int) -> list[Example]:
        """Encode the pairs, leaving out those with a side that is too long."""
        found = []
        for pair in pairs:
            source, target = encode(tokenizer, pair[0]), encode(tokenizer, pair[1], is_target=True)
            if max(len(source), len(target)) <= min(MAX_SIDE_TOKENS, context):
                found.append(Example(source + target, len(source)))
        if pairs is self.train and (unknown := sum(tokenizer.unk_token_id in each.tokens for each in found)):
            log.warning(
                f"The vocabulary of {self.base} lacks characters in {counted(unknown, 'training pair')}, and the "
                "model cannot write them. If they matter, choose another --base."
            )
        return found

    def trainer(self, model: Any) -> ResumableTrainer:
        usual = T5_RATE if "t5" in model.config.model_type else RATE
        return Seq2SeqTrainer(model, best_device(), self.rate or usual)

    def decoder(self, folder: str) -> Decoder:
        return Generator(folder, best_device())
