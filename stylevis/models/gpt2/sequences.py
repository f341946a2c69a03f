"""Pairs as token sequences, `start source separator target end`, and their order in training."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

Pair = tuple[str, str]
SEPARATOR = "\n"
MAX_SIDE_TOKENS = 200


class Example(NamedTuple):
    tokens: list[int]
    prompt: int  # how many of them the loss leaves out


def encode(tokenizer: Any, text: str) -> list[int]:
    """With a space in front, the first word is the same token on both sides, and can be copied."""
    spaced = " " + " ".join(text.split())
    return list(tokenizer.encode(spaced, add_special_tokens=False, split_special_tokens=True, verbose=False))


def prompt(tokenizer: Any, source: list[int]) -> list[int]:
    # Attention parks on the first position, so a word that stood there would be hard to copy.
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    return [start, *source, *tokenizer.encode(SEPARATOR, add_special_tokens=False)]


def examples(tokenizer: Any, pairs: Sequence[Pair]) -> list[Example]:
    """Pairs with a side over `MAX_SIDE_TOKENS` are left out; the caller reports how many."""
    encoded = []
    for source_text, target_text in pairs:
        source = encode(tokenizer, source_text)
        target = encode(tokenizer, target_text)
        if max(len(source), len(target)) <= MAX_SIDE_TOKENS:
            opening = prompt(tokenizer, source)
            encoded.append(Example([*opening, *target, tokenizer.eos_token_id], len(opening)))
    return encoded


def oversample(tasks: Sequence[Sequence[Pair]]) -> list[Pair]:
    """Return the paper's mixture: the largest task once, and each smaller one repeated to the same size."""
    largest = max(len(task) for task in tasks)
    mixture: list[Pair] = []
    for task in tasks:
        mixture += [task[index % len(task)] for index in range(largest)]
    return mixture


def batches(data: Sequence[Example], tokens: int, epochs: int, seed: int) -> list[list[Example]]:
    """Return shuffled batches of like length, so that little is spent on padding."""
    generator = random.Random(seed)
    ordered = []
    for _ in range(epochs):
        shuffled = generator.sample(list(data), len(data))
        epoch: list[list[Example]] = [[]]
        for example in sorted(shuffled, key=lambda each: len(each.tokens)):
            padded_size = (len(epoch[-1]) + 1) * len(example.tokens)  # of the last batch, with this one in it
            if epoch[-1] and padded_size > tokens:
                epoch.append([])
            epoch[-1].append(example)
        ordered += generator.sample(epoch, len(epoch))
    return ordered
