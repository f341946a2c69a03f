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
    for pair in pairs:
        source, target = (encode(tokenizer, text) for text in pair)
        if max(len(source), len(target)) <= MAX_SIDE_TOKENS:
            opening = prompt(tokenizer, source)
            encoded.append(Example([*opening, *target, tokenizer.eos_token_id], len(opening)))
    return encoded


def oversample(tasks: Sequence[Sequence[Pair]]) -> list[Pair]:
    """The paper's mixture: the largest task once, and each smaller one repeated to the same size."""
    largest = max(map(len, tasks))
    return [task[index % len(task)] for task in tasks for index in range(largest)]


def batches(data: Sequence[Example], tokens: int, epochs: int, seed: int) -> list[list[Example]]:
    """Shuffled batches of like length, so that little is spent on padding."""
    generator, ordered = random.Random(seed), []
    for _ in range(epochs):
        epoch: list[list[Example]] = [[]]
        for example in sorted(generator.sample(list(data), len(data)), key=lambda each: len(each.tokens)):
            if epoch[-1] and (len(epoch[-1]) + 1) * len(example.tokens) > tokens:
                epoch.append([])
            epoch[-1].append(example)
        ordered += generator.sample(epoch, len(epoch))
    return ordered
