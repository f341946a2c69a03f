"""Decoding batches of sentences with transformers' own `generate`. A generator belongs to one thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from stylevis import progress
from stylevis.evaluation.outputs.cleaning import THINKING
from stylevis.models.checkpoints.card import ENCODER_DECODER, auto_class
from stylevis.models.generating import strategy
from stylevis.models.gpt2.data import context_length
from stylevis.models.passages import Sentence
from stylevis.models.prompted import instruction
from stylevis.models.server import SERVING_BATCH_SIZE
from stylevis.runtime import pretrained

BATCH = 16
PLACEHOLDER = "{text}"
# An output may have this many times its source's tokens, and some more.
GROWTH, SPARE_TOKENS = 2, 48


def encode(tokenizer: Any, text: str, is_target: bool = False) -> list[int]:
    """Encode a whole text. A special token that is spelt out in it is taken as plain text."""
    given = {"text_target" if is_target else "text": text}
    return list(tokenizer(**given, split_special_tokens=True, verbose=False)["input_ids"])


def with_prefix(prefix: str, text: str) -> str:
    """Put the text in place of `{text}`, or else after the prefix and a space."""
    if PLACEHOLDER in prefix:
        return prefix.replace(PLACEHOLDER, text)
    return f"{prefix} {text}" if prefix[-1:].strip() else prefix + text


@dataclass(eq=False)
class _Prompt:
    sentence: Sentence
    tokens: list[int]
    limit: int  # of the output's tokens


class Generator:
    rounded = False
    serving_batch_size = SERVING_BATCH_SIZE

    def __init__(self, checkpoint: str, device: str, prefix: str = "", style: str = "") -> None:
        kind = auto_class(checkpoint)
        self.tokenizer, model = pretrained.load(checkpoint, kind)
        self.model = model.to(device)
        self.device, self.prefix, self.style = device, prefix, style
        self.is_causal = kind != ENCODER_DECODER
        self.is_chat = self.is_causal and bool(self.tokenizer.chat_template)
        self.ends_at_newline = self.is_causal and not self.is_chat
        self.context = context_length(model.config)
        ends = model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id]
        self.ends = [token for token in dict.fromkeys(ends) if token is not None]
        self.pad = next(token for token in (self.tokenizer.pad_token_id, *self.ends, 0) if token is not None)
        self.active: list[_Prompt] = []

    def run(self, sentences: Sequence[Sentence], stage: str = "Transferring") -> None:
        by_length = sorted(sentences, key=lambda sentence: len(sentence.source))
        for start in range(0, len(by_length), BATCH):
            progress.report(stage, start, len(by_length))
            for sentence in by_length[start : start + BATCH]:
                self.admit(sentence)
            while self.active:
                self.step()

    def prompt(self, source: str) -> list[int]:
        """Return the tokens that the model reads for a sentence."""
        if self.is_chat:
            content = with_prefix(self.prefix or f"{instruction(self.style)}\n\n", source)
            messages = [{"role": "user", "content": content}]
            return list(
                self.tokenizer.apply_chat_template(
                    messages, add_generation_prompt=True, return_dict=False, enable_thinking=False
                )
            )
        text = with_prefix(self.prefix, source)
        if self.is_causal and PLACEHOLDER not in self.prefix:
            text += "\n"
        return encode(self.tokenizer, text)

    def admit(self, sentence: Sentence) -> None:
        """Take a sentence into the next batch, unless it does not fit the model's context."""
        source, tokens = encode(self.tokenizer, sentence.source), self.prompt(sentence.source)
        room = self.context - (len(tokens) if self.is_causal else 1)
        if len(tokens) > self.context or room < len(source):
            return sentence.refuse(f"is too long for the model's context of {self.context:,} tokens")
        unknown = self.tokenizer.unk_token_id
        if unknown in source and unknown not in (*self.ends, self.tokenizer.bos_token_id):
            sentence.caution = "has characters that the model's vocabulary lacks, so they may be lost"
        self.active.append(_Prompt(sentence, tokens, min(GROWTH * len(source) + SPARE_TOKENS, room)))

    @torch.inference_mode()
    def step(self) -> None:
        """Answer the first active sentence, and those that can share its batch."""
        if not self.active:
            return
        batch = self._batch()
        first = batch[0].sentence
        side = "left" if self.is_causal else "right"
        rows = [torch.tensor(each.tokens) for each in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, self.pad, side)
        mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True, 0, side)
        start = ids.shape[1] if self.is_causal else 1  # a decoder's first token is given

        def should_stop(written: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            is_cancelled = all(each.sentence.done.is_set() for each in batch)
            stops = [is_cancelled or self._has_ended_line(row) for row in written[:, start:].tolist()]
            return torch.tensor(stops, device=written.device)

        generated = self.model.generate(
            input_ids=ids.to(self.device),
            attention_mask=mask.to(self.device),
            max_new_tokens=max(each.limit for each in batch),
            eos_token_id=self.ends or None,
            pad_token_id=self.pad,
            stopping_criteria=[should_stop],
            **strategy(first.method, first.alternatives),
        )
        for each, outputs in zip(batch, generated[:, start:].chunk(len(batch)), strict=True):
            self._finish(each.sentence, [self._text(row) for row in outputs[:, : each.limit].tolist()])
        self.active = [each for each in self.active if each not in batch]

    def _batch(self) -> list[_Prompt]:
        """Return the sentences that are decoded as the first is, and that still fit the context when padded."""
        batch, first = self.active[:1], self.active[0].sentence
        for each in self.active[1:]:
            grown = [*batch, each]
            padded = max(len(one.tokens) for one in grown) + max(one.limit for one in grown)
            is_alike = (each.sentence.method, each.sentence.alternatives) == (
                first.method,
                first.alternatives,
            )
            if is_alike and (padded <= self.context or not self.is_causal):
                batch = grown
        return batch

    def _has_ended_line(self, tokens: list[int]) -> bool:
        return self.ends_at_newline and "\n" in self.tokenizer.decode(tokens).lstrip()

    def _text(self, tokens: list[int]) -> str | None:
        """Return an output's text, or None if it was cut off."""
        end = next((at for at, token in enumerate(tokens) if token in self.ends), None)
        if end is None and not self._has_ended_line(tokens):
            return None
        text = self.tokenizer.decode(
            tokens[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        if self.ends_at_newline:
            text = text.lstrip().partition("\n")[0]
        return " ".join(THINKING.sub("", text).split())

    def _finish(self, sentence: Sentence, texts: list[str | None]) -> None:
        if outputs := [text for text in texts if text]:
            sentence.finish(outputs)
        else:
            sentence.refuse(
                "made the model run on until it was cut off" if None in texts else "gave no output"
            )
