"""Speculative decoding of many sentences on one loaded model. An engine belongs to one thread.

Greedy sentences to GPT-2 share each pass: their new tokens are concatenated with no padding, and each attends only to
its own cache. Tokens are drafted from the rules' output or the source, and those that the model would have written
anyway are accepted. A pass rounds packed weights, and a near tie is decided again without rounding. Beams, samples and
other architectures go through `generate`.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from rapidfuzz.distance import Postfix

from stylevis import progress
from stylevis.models import store
from stylevis.models.generating import strategy
from stylevis.models.gpt2 import data
from stylevis.models.gpt2.layers import AdaptedLinear, Adapter, Routing, adapt, can_pack, read_adapter
from stylevis.models.passages import Sentence
from stylevis.models.server import SERVING_BATCH_SIZE
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import has_bfloat16

# How far to draft, by how many of the output's last tokens are found in the guess.
_DRAFT_LENGTHS = {0: 2, 1: 9, 2: 11, 3: 24}
_NEARBY = 5  # tokens

_LONGEST_PHRASE = 10  # tokens
_MIN_REPEATS = 4
_SHORTEST_LOOP = 8  # tokens, so a single one must come eight times


class Drafter:
    """Drafts tokens for speculative decoding from guesses at the output, the likeliest guess first."""

    def __init__(self, guesses: Sequence[list[int]]) -> None:
        self.guesses = guesses
        self.offsets = [0] * len(guesses)  # how far each guess is thought to be ahead of the output

    def draft(self, output: Sequence[int], limit: int) -> list[int]:
        """Continue the guess that matches the most of the output's last tokens."""
        drafts = []
        for at, guess in enumerate(self.guesses):
            position, matched = _align(guess, output, len(output) + self.offsets[at])
            self.offsets[at] = position - len(output)
            drafts.append((matched, guess[position : position + min(_DRAFT_LENGTHS[matched], limit)]))
        return max(drafts, key=lambda each: each[0])[1]


def _align(guess: list[int], output: Sequence[int], expected: int) -> tuple[int, int]:
    """Return where the output has got to in the guess, and how many of its last tokens match there."""
    if not output:
        return 0, 1  # both are at their start
    matches = {}
    for end, token in enumerate(guess, start=1):
        if token == output[-1]:
            matched = Postfix.similarity(guess[:end], output[-max(_DRAFT_LENGTHS) :])
            # A lone comma or "the" far from the expected position is no sign of a match.
            if matched > 1 or abs(end - expected) <= _NEARBY:
                matches[end] = matched
    # The longest match wins, then the nearest, then the later.
    best = max(matches, key=lambda end: (matches[end], -abs(end - expected), end), default=expected)
    return best, matches.get(best, 0)


def is_looping(output: list[int], source: list[int]) -> bool:
    """Say whether the output ends by repeating a phrase more often than the source does."""
    for period in range(1, _LONGEST_PHRASE + 1):
        loop = output[-period:] * max(_MIN_REPEATS, _SHORTEST_LOOP // period)
        if output[-len(loop) :] == loop:
            repeats = loop[period:]
            return not any(source[at : at + len(repeats)] == repeats for at in range(len(source)))
    return False


MAX_ACTIVE = 48
INT8_BATCH_SIZE = (
    3  # such a pass costs as much as its tokens do, so a larger one only holds up a long sentence
)
DRAFT_BUDGET = 96  # tokens in a pass; past this a pass is bound by arithmetic, and a wrong guess is costly
NEAR_TIE = 0.05  # between two logits; rounding has moved such a gap by 0.014 at most
log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Decoding:
    sentence: Sentence
    adapter: Adapter
    source: list[int]
    pending: list[int]  # tokens that the cache does not hold yet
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
    """Let each segment of a shared pass attend to its own key-value cache."""
    from transformers.integrations.sdpa_attention import sdpa_attention_forward

    if not module.segments:
        return sdpa_attention_forward(module, query, key, value, *rest, **more)
    parts = []
    for segment in module.segments:
        start, end = segment.decoding.cached, segment.mask.shape[1]
        keys, values = segment.decoding.cache[module.layer_idx, :, :, :, :end]
        keys[:, :, start:], values[:, :, start:] = key[:, :, segment.tokens], value[:, :, segment.tokens]
        queries = query[:, :, segment.tokens]
        parts.append(
            torch.nn.functional.scaled_dot_product_attention(
                queries, keys, values, segment.mask, scale=more.get("scaling")
            )
        )
    return torch.cat(parts, dim=2).transpose(1, 2), None


class Engine:
    def __init__(self, base: str, device: str = "cpu", pack: bool = True, rounded: bool = False) -> None:
        """With `rounded`, only rounded weights are kept, so a near tie may be decided differently."""
        self.device = device
        self.tokenizer, model = pretrained.load(base, "AutoModelForCausalLM")
        self.shares_passes = model.config.model_type == "gpt2"
        self.routing, self.packed = Routing(), pack and can_pack(device)
        can_round = device == "cuda" or self.packed
        # GPT-2's activations fit in float16. Other models' may not.
        self.rounded = rounded and can_round and self.shares_passes
        is_int8 = self.rounded and device == "cpu" and not has_bfloat16(device)
        self.serving_batch_size = INT8_BATCH_SIZE if is_int8 else SERVING_BATCH_SIZE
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

    def run(self, sentences: Sequence[Sentence], stage: str = "Transferring") -> None:
        pending = list(reversed(sentences))
        while pending or self.active:
            while pending and len(self.active) < MAX_ACTIVE:
                self.admit(pending.pop())
            self.step()
            progress.report(stage, len(sentences) - len(pending) - len(self.active), len(sentences))

    @torch.inference_mode()
    def admit(self, sentence: Sentence) -> None:
        """Take a sentence into the coming passes, or answer it at once on the plain path."""
        source = data.encode(self.tokenizer, sentence.source)
        prompt, config = data.prompt(self.tokenizer, source), self.model.config
        limit = min(2 * len(source) + 24, data.context_length(config) - len(prompt))
        if len(source) > data.MAX_SIDE_TOKENS or limit < len(source):
            return sentence.give_up("is too long for the model")
        adapter = self._adapter(sentence.folder)
        if sentence.method != "greedy" or not self.shares_passes:
            return self._generate(sentence, adapter, prompt, source, limit)
        shape = (config.n_layer, 2, 1, config.n_head, len(prompt) + limit, config.n_embd // config.n_head)
        cache = torch.empty(shape, dtype=self.dtype, device=self.device)
        guesses = [source]
        if sentence.by_rules not in ("", sentence.source):
            guesses.insert(0, data.encode(self.tokenizer, sentence.by_rules))
        self.active.append(_Decoding(sentence, adapter, source, prompt, Drafter(guesses), limit, cache))
        self.active.sort(key=lambda decoding: id(decoding.adapter))

    def _adapter(self, folder: Path) -> Adapter:
        with store.reading(folder):
            key = (folder, folder.stat().st_mtime_ns)
            if key not in self.adapters:
                store.verify_checksums(folder)
                adapter = self.adapters[key] = read_adapter(folder, self.device, self.dtype)
                linear = {each.name for each in self.model.modules() if isinstance(each, AdaptedLinear)}
                if unused := adapter.keys() - linear:
                    log.warning(
                        f"{len(unused)} of the {len(adapter)} layers of the adapter in {folder} are not applied, since "
                        "they are not linear layers of its base model. Train it again on a dense transformer."
                    )
        return self.adapters[key]

    @torch.inference_mode()
    def step(self) -> None:
        """Run one pass, which gives each active sentence at least one more token."""
        if not self.active:
            return
        budget = DRAFT_BUDGET // len(self.active) - 1
        drafts = [
            each.drafter.draft(each.output, min(budget, each.limit - len(each.output) - 1))
            for each in self.active
        ]
        choices = iter(self._pass(drafts))
        for decoding, draft in zip(self.active, drafts, strict=True):
            chosen = [next(choices) for _ in range(len(draft) + 1)]
            accepted: list[int] = []
            for token, drafted in zip(chosen, [*draft, None], strict=True):
                accepted.append(self._decide_tie(decoding, accepted) if token is None else token)
                if accepted[-1] != drafted:
                    break
            decoding.cached += len(decoding.pending) + len(accepted) - 1
            decoding.pending = accepted[-1:]
            self._extend(decoding, accepted)
        self.active = [decoding for decoding in self.active if not decoding.sentence.done.is_set()]

    def _pass(self, drafts: list[list[int]]) -> list[int | None]:
        """Return the likeliest token after each sentence's last real token, and after each token of its draft."""
        tokens: list[int] = []
        positions: list[int] = []
        scored: list[int] = []
        spans = self.routing.spans = []
        self.routing.approximate = True
        try:
            for decoding, draft in zip(self.active, drafts, strict=True):
                start, count = len(tokens), len(decoding.pending) + len(draft)
                tokens += decoding.pending + draft
                positions += range(decoding.cached, decoding.cached + count)
                scored += range(len(tokens) - len(draft) - 1, len(tokens))
                mask = decoding.cache.new_full((count, decoding.cached + count), -torch.inf)
                mask = mask.triu(decoding.cached + 1)
                self.segments.append(_Segment(decoding, slice(start, len(tokens)), mask))
                if spans and spans[-1][0] is decoding.adapter:
                    start = spans.pop()[1].start
                spans.append((decoding.adapter, slice(start, len(tokens))))
            ids, position_ids = torch.tensor([[tokens], [positions]], device=self.device)
            unused = self.segments[0].mask[None, None]  # given a mask, transformers builds none
            hidden = self.model.transformer(
                ids, position_ids=position_ids, attention_mask=unused, use_cache=False
            )
            return self._likeliest(self.model.lm_head(hidden.last_hidden_state[0, scored]))
        finally:
            self.routing.approximate = False
            self.segments.clear()

    def _likeliest(self, logits: torch.Tensor) -> list[int | None]:
        """Return each row's best token, or None where rounding may have swapped the best two."""
        if self.rounded or not self.packed:
            return list(logits.argmax(dim=-1).tolist())
        scores, tokens = (each.tolist() for each in logits.topk(2))
        return [
            best if first - second > NEAR_TIE else None
            for (best, _), (first, second) in zip(tokens, scores, strict=True)
        ]

    def _decide_tie(self, decoding: _Decoding, accepted: list[int]) -> int:
        """Choose the next token at full precision, from the prompt on, since the cache has rounding errors too."""
        self.routing.spans = [(decoding.adapter, slice(None))]
        tokens = data.prompt(self.tokenizer, decoding.source) + decoding.output + accepted
        return int(self.model(torch.tensor([tokens]), use_cache=False, logits_to_keep=1).logits.argmax())

    def _extend(self, decoding: _Decoding, tokens: Iterable[int]) -> None:
        sentence = decoding.sentence
        for token in tokens:
            if token == self.tokenizer.eos_token_id:
                return sentence.finish([self._text(decoding.output)])
            decoding.output.append(token)
            if len(decoding.output) >= decoding.limit or is_looping(decoding.output, decoding.source):
                return sentence.give_up("made the model repeat itself")
        if not sentence.guard:
            sentence.so_far = self._text(decoding.output)

    def _generate(
        self, sentence: Sentence, adapter: Adapter, prompt: list[int], source: list[int], limit: int
    ) -> None:
        self.routing.spans = [(adapter, slice(None))]
        end = self.tokenizer.eos_token_id
        ids = torch.tensor([prompt], device=self.device)
        generated = self.model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=limit,
            eos_token_id=end,
            pad_token_id=end,
            **strategy(sentence.method, sentence.alternatives),
        )
        outputs = [row[: row.index(end)] for row in generated[:, len(prompt) :].tolist() if end in row]
        if texts := [self._text(output) for output in outputs if not is_looping(output, source)]:
            return sentence.finish(texts)
        sentence.give_up("made the model repeat itself")

    def _text(self, tokens: list[int]) -> str:
        return " ".join(self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False).split())
