"""BLEU by sacreBLEU, over all references, with paired-bootstrap intervals for systems and their differences."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np

from stylevis.version import SEED

RESAMPLES = 1000
# `13a` splits only at spaces and at ASCII punctuation.
_TOKENIZERS = {
    "zh": ("zh", "yue", "wuu", "cmn", "lzh"),
    "char": ("ja", "th", "lo", "km", "my", "bo", "dz"),
    "intl": (
        *(
            "fa",
            "ar",
            "arz",
            "ary",
            "ur",
            "ps",
            "ckb",
            "sd",
            "ug",
            "dv",
        ),  # the Arabic comma and question mark
        *("hi", "mr", "ne", "sa", "bn", "as", "pa", "or"),  # the danda
        *("am", "ti", "hy"),
    ),
}


def tokenizer_for(language: str) -> str:
    return next((name for name, languages in _TOKENIZERS.items() if language in languages), "13a")


def resampled(
    systems: Mapping[str, Sequence[str]],
    references: Sequence[Sequence[str]],
    lowercase: bool = False,
    language: str = "en",
) -> tuple[dict[str, np.ndarray], str]:
    """Each system's BLEU on the whole set and then on the same resamples of it; and sacreBLEU's signature."""
    from sacrebleu.metrics import BLEU

    size, tokenizer = len(references), tokenizer_for(language)
    weights = np.vstack(
        [np.ones(size, int), np.random.default_rng(SEED).multinomial(size, [1 / size] * size, RESAMPLES)]
    )
    by_sentence, draws = BLEU(lowercase, force=True, tokenize=tokenizer, effective_order=True), {}
    for name, outputs in systems.items():
        scores = (
            by_sentence.sentence_score(o, list(own)) for o, own in zip(outputs, references, strict=True)
        )
        sums = (weights @ np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in scores])).tolist()
        draws[name] = np.array([BLEU.compute_bleu(s[:4], s[4:8], s[8], s[9], "exp").score for s in sums])
    whole = BLEU(lowercase, force=True, tokenize=tokenizer, references=list(zip_longest(*references)))
    return draws, str(whole.get_signature())
