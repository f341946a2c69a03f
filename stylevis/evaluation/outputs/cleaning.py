"""Removing from outputs what no system meant as text."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System

# A block that never closes is all thinking, and a chat template may have opened the block itself.
THINKING = re.compile(r"(?is)\A.*</(?:think|thinking|reasoning)>|\A\s*<(?:think|thinking|reasoning)>.*")
_SPECIAL_TOKEN = re.compile(
    r"</?s>|<(?:pad|eos|bos|sos|end_of_turn|extra_id_\d+)>|<\|[\w-]+\|>|\[(?:CLS|SEP|PAD|EOS|BOS)\]"
)
_ASSENT = r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|no problem)[,.!]?\s+"
_NAME_FOR_AN_OUTPUT = (
    r"\b(?:version|re(?:writ|phras|word|vis)\w+|paraphras\w+|translation|sentence|text|output"
    r"|way to (?:say|put))\b"
)
_ANNOUNCEMENT = re.compile(
    rf"(?i)\A[\s*]*(?:(?:{_ASSENT})?here(?: is|['’]s| are)\b[^:\n]{{0,60}}?{_NAME_FOR_AN_OUTPUT}[^:\n]{{0,80}}"
    rf"|(?:the |an? )?(?:[\w-]+ ){{0,2}}(?:version|rewrite|output|(?:rewritten|revised)(?: sentence| text)?)):[\s*]*"
)
_OFFER = re.compile(r"(?is)\n\s*(?:let me know|i hope (?:this|that)|would you like|feel free)\b[^\n]*\s*\Z")


class _Residue(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    remove: Callable[[re.Pattern[str], str], str] = lambda pattern, text: pattern.sub("", text)


def _join_pieces(pattern: re.Pattern[str], text: str) -> str:
    """The mark stands for a space, and a space only parts the pieces of a word."""
    return re.sub("[▁Ġ]", " ", text.replace(" ", ""))


def _unquote(pattern: re.Pattern[str], text: str) -> str:
    """What is announced often stands in quotation marks."""
    return re.sub(r'(?s)\A["“]((?:[^"“”]|["“][^"“”]*["”])*)["”]\Z', r"\1", pattern.sub("", text).strip())


_RESIDUES = (
    _Residue("subword marks", re.compile(r"@@(?: |$)| ##(?=\w)")),
    _Residue("subword marks", re.compile(r"▁| Ġ\S* Ġ"), _join_pieces),
    _Residue("a think block", THINKING),
    _Residue("special tokens", _SPECIAL_TOKEN),
    _Residue("an offer of more help", _OFFER),
    _Residue("an announcement", _ANNOUNCEMENT, _unquote),
)


def clean(output: str, own_texts: Sequence[str]) -> tuple[str, list[str]]:
    """Return the output, and what was removed. Whatever its source or references have too is text, and stays."""
    removed = []
    for residue in _RESIDUES:
        if residue.pattern.search(output) and not any(map(residue.pattern.search, own_texts)):
            output = residue.remove(residue.pattern, output).strip()
            removed.append(residue.name)
    return output, removed


def cleaned(system: System, rows: Rows) -> System:
    if rows.as_is:
        return system
    outputs, counts = [], Counter(system.cleaned)
    references = rows.references or [[]] * len(rows.inputs)
    for output, source, own in zip(system.outputs, rows.inputs, references, strict=True):
        text, removed = clean(output, [source, *own])
        outputs.append(text)
        counts.update(set(removed))
    return replace(system, outputs=outputs, cleaned=dict(sorted(counts.items())))
