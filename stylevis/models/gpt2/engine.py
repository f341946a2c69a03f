"""Decoding many sentences on one loaded model. An engine belongs to one thread.

Greedy sentences to GPT-2 share each pass: their new tokens are laid end to end with no padding, and each
attends only to its own cache. Such a pass rounds packed weights, and a near tie is decided again without
rounding. Beams, samples and other architectures take the plain path, `generate`.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from stylevis import progress
from stylevis.models import store
from stylevis.models.gpt2 import sequences
from stylevis.models.gpt2.adapters import AdaptedLinear, Adapter, Routing, adapt, read_adapter
from stylevis.models.gpt2.drafting import Drafter, is_looping
from stylevis.models.gpt2.packing import can_pack
from stylevis.models.gpt2.passages import Sentence
from stylevis.runtime import pretrained

MOST_ACTIVE = 48
DRAFT_BUDGET = 96  # tokens in a pass; past this a pass is bound by arithmetic, and a wrong guess is dear
NEAR_TIE = 0.05  # between two logits; rounding has moved such a gap by 0.014 at most
_SAMPLING: dict[str, Any] = {"do_sample": True, "temperature": 0.8, "top_p": 0.95, "top_k": 0}
log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Decoding:
    sentence: Sentence
    adapter: Adapter
    source: list[int]
    waiting: list[int]  # tokens that the cache does not hold yet
    drafter: Drafter
    limit: int
    cache: torch.Tensor
    cached: int = 0
    output: list[int] = field(default_factory=list)


@dataclass
class _Segment:
    decoding: _Decoding
    tokens: slice
    mask: torch.Tensor


def _attend(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *rest: Any, **more: Any
) -> Any:
    from transformers.integrations.sdpa_attention import sdpa_attention_forward

    if not module.segments:
        return sdpa_attention_forward(module, query, key, value, *rest, **more)
    parts = []
    for segment in module.segments:
        start, end = segment.decoding.cached, segment.mask.shape[1]
        keys, values = segment.decoding.cache[module.layer_idx, :, :, :, :end]
        keys[:, :, start:], values[:, :, start:] = key[:, :, segment.tokens], value[:, :, segment.tokens]
        own = query[:, :, segment.tokens]
        parts.append(
            torch.nn.functional.scaled_dot_product_attention(
                own, keys, values, segment.mask, scale=more.get("scaling")
            )
        )
    return torch.cat(parts, dim=2).transpose(1, 2), None


class Engine:
    def __init__(self, base: str, device: str = "cpu", pack: bool = True, rounded: bool = False) -> None:
        """`rounded` keeps only half-precision weights where it can, so a near tie may fall otherwise."""
        self.device = device
        self.tokenizer, model = pretrained.load(base, "AutoModelForCausalLM")
        self.shares_passes = model.config.model_type == "gpt2"
        self.routing, self.packed = Routing(), pack and can_pack(device)
        can_round = device == "cuda" or self.packed
        # GPT-2's activations fit in float16. Other models' may not.
        self.rounded = rounded and can_round and self.shares_passes
        self.dtype = torch.float16 if self.rounded and device == "cuda" else torch.float32
        self.model = model.to(device, self.dtype).requires_grad_(False)
        for parameter in self.model.parameters():  # or they keep the whole weights file mapped
            parameter.data = parameter.data.clone()
        adapt(self.model, self.routing, self.packed, self.rounded)
        # The output layer has its own copy, so rows can come from the file as they are needed.
        if self.packed:
            self.model.set_input_embeddings(
                pretrained.load(base, "AutoModelForCausalLM")[1].get_input_embeddings()
            )
        self.segments: list[_Segment] = []
        self.active: list[_Decoding] = []
        self.adapters: dict[tuple[Path, int], Adapter] = {}
        if self.shares_passes:
            self._share_attention()

    def _share_attention(self) -> None:
        from transformers import AttentionInterface, AttentionMaskInterface
        from transformers.masking_utils import sdpa_mask

        AttentionInterface.register("stylevis", _attend)
        AttentionMaskInterface.register("stylevis", sdpa_mask)
        self.model.set_attn_implementation("stylevis")
        for block in self.model.transformer.h:
            block.attn.segments = self.segments

    @property
    def room(self) -> int:
        return MOST_ACTIVE - len(self.active)

    def run(self, sentences: Sequence[Sentence], stage: str = "Transferring") -> None:
        waiting = list(reversed(sentences))
        while waiting or self.active:
            while waiting and self.room > 0:
                self.admit(waiting.pop())
            self.step()
            progress.report(stage, len(sentences) - len(waiting) - len(self.active), len(sentences))

    @torch.inference_mode()
    def admit(self, sentence: Sentence) -> None:
        """Take a sentence into the coming passes, or answer it at once on the plain path."""
        source = sequences.encode(self.tokenizer, sentence.source)
        prompt, settings = sequences.prompt(self.tokenizer, source), self.model.config
        limit = min(2 * len(source) + 24, getattr(settings, "max_position_embeddings", 1024) - len(prompt))
        if len(source) > sequences.MAX_SIDE_TOKENS or limit < len(source):
            return sentence.give_up("is too long for the model")
        adapter = self._adapter(sentence.folder)
        if sentence.method != "greedy" or not self.shares_passes:
            return self._generate(sentence, adapter, prompt, source, limit)
        shape = (
            settings.n_layer,
            2,
            1,
            settings.n_head,
            len(prompt) + limit,
            settings.n_embd // settings.n_head,
        )
        cache = torch.empty(shape, dtype=self.dtype, device=self.device)
        guesses = [source]
        if sentence.by_rules not in ("", sentence.source):
            guesses.insert(0, sequences.encode(self.tokenizer, sentence.by_rules))
        self.active.append(_Decoding(sentence, adapter, source, prompt, Drafter(guesses), limit, cache))
        self.active.sort(key=lambda decoding: id(decoding.adapter))

    def _adapter(self, folder: Path) -> Adapter:
        try:
            key = (folder, folder.stat().st_mtime_ns)
            if key not in self.adapters:
                store.verify_checksums(folder)
                self.adapters[key] = read_adapter(folder, self.device, self.dtype)
                self._warn_of_unused(folder, self.adapters[key])
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise store.damaged(folder, error) from error
        return self.adapters[key]

    def _warn_of_unused(self, folder: Path, adapter: Adapter) -> None:
        layers = {module.name for module in self.model.modules() if isinstance(module, AdaptedLinear)}
        if unused := adapter.keys() - layers:
            log.warning(
                "%d of the %d layers of the adapter in %s are not applied, since they are not linear layers of "
                "its base model. Train it again on a dense transformer, not a mixture of experts.",
                len(unused),
                len(adapter),
                folder,
            )

    @torch.inference_mode()
    def step(self) -> None:
        """Run one pass, which gives each active sentence at least one more token."""
        if not self.active:
            return
        most = DRAFT_BUDGET // len(self.active) - 1
        drafts = [
            each.drafter.draft(each.output, min(most, each.limit - len(each.output) - 1))
            for each in self.active
        ]
        choices = iter(self._pass(drafts))
        for decoding, draft in zip(self.active, drafts, strict=True):
            chosen = [next(choices) for _ in range(len(draft) + 1)]
            kept: list[int] = []
            for token, drafted in zip(chosen, [*draft, None], strict=True):
                kept.append(self._decide_tie(decoding, kept) if token is None else token)
                if kept[-1] != drafted:
                    break
            decoding.cached += len(decoding.waiting) + len(kept) - 1
            decoding.waiting = kept[-1:]
            self._extend(decoding, kept)
        self.active = [decoding for decoding in self.active if not decoding.sentence.done.is_set()]

    def _pass(self, drafts: list[list[int]]) -> list[int | None]:
        """Return the likeliest token after each sentence's last real token, and after each token of its draft."""
        tokens: list[int] = []
        positions: list[int] = []
        scored: list[int] = []
        stretches = self.routing.stretches = []
        self.routing.rough = True
        try:
            for decoding, draft in zip(self.active, drafts, strict=True):
                start, count = len(tokens), len(decoding.waiting) + len(draft)
                tokens += decoding.waiting + draft
                positions += range(decoding.cached, decoding.cached + count)
                scored += range(len(tokens) - len(draft) - 1, len(tokens))
                mask = torch.full(
                    (count, decoding.cached + count), -torch.inf, dtype=self.dtype, device=self.device
                )
                self.segments.append(
                    _Segment(decoding, slice(start, len(tokens)), mask.triu(decoding.cached + 1))
                )
                if stretches and stretches[-1][0] is decoding.adapter:
                    start = stretches.pop()[1].start
                stretches.append((decoding.adapter, slice(start, len(tokens))))
            ids, places = torch.tensor([[tokens], [positions]], device=self.device)
            unused = self.segments[0].mask[None, None]  # given a mask, transformers builds none
            hidden = self.model.transformer(ids, position_ids=places, attention_mask=unused, use_cache=False)
            return self._likeliest(self.model.lm_head(hidden.last_hidden_state[0, scored]))
        finally:
            self.routing.rough = False
            self.segments.clear()

    def _likeliest(self, logits: torch.Tensor) -> list[int | None]:
        """Return None where rounding may have put the best two in the wrong order, and that can be checked."""
        if self.rounded or not self.packed:
            return list(logits.argmax(dim=-1).tolist())
        scores, tokens = (each.tolist() for each in logits.topk(2))
        return [
            best if first - second > NEAR_TIE else None
            for (best, _), (first, second) in zip(tokens, scores, strict=True)
        ]

    def _decide_tie(self, decoding: _Decoding, kept: list[int]) -> int:
        """Run from the start of the prompt, since the cache was computed with rounded weights too."""
        self.routing.stretches = [(decoding.adapter, slice(None))]
        tokens = sequences.prompt(self.tokenizer, decoding.source) + decoding.output + kept
        return int(self.model(torch.tensor([tokens]), use_cache=False, logits_to_keep=1).logits.argmax())

    def _extend(self, decoding: _Decoding, tokens: Iterable[int]) -> None:
        sentence = decoding.sentence
        for token in tokens:
            if token == self.tokenizer.eos_token_id:
                return sentence.finish([self._text(decoding.output)])
            decoding.output.append(token)
            if len(decoding.output) >= decoding.limit or is_looping(decoding.output, decoding.source):
                return sentence.give_up("set the model repeating itself")
        sentence.so_far = self._text(decoding.output)

    def _generate(
        self, sentence: Sentence, adapter: Adapter, prompt: list[int], source: list[int], limit: int
    ) -> None:
        self.routing.stretches = [(adapter, slice(None))]
        end, count = self.tokenizer.eos_token_id, sentence.alternatives
        how = (
            _SAMPLING
            if sentence.method == "sample"
            else {"do_sample": False, "num_beams": max(4, count) if sentence.method == "beam" else 1}
        )
        ids = torch.tensor([prompt], device=self.device)
        generated = self.model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=limit,
            num_return_sequences=1 if sentence.method == "greedy" else count,
            eos_token_id=end,
            pad_token_id=end,
            **how,
        )
        outputs = [row[: row.index(end)] for row in generated[:, len(prompt) :].tolist() if end in row]
        if sound := [self._text(output) for output in outputs if not is_looping(output, source)]:
            return sentence.finish(sound)
        sentence.give_up("set the model repeating itself")

    def _text(self, tokens: list[int]) -> str:
        return " ".join(self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False).split())
