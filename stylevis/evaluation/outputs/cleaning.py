"""Removing from outputs what no system meant as text.

Some residues, such as special tokens, are never text. Others, such as a lead-in before a colon, may be, and are removed
only where much of the file has them. Whatever a row's source or references have too is text, and stays.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.chatbot import AFTERWORD, ANNOUNCEMENT, WRAPPED, repeats, unwrapped

# A block that never closes is all thinking, and a chat template may have opened the block itself.
THINKING = re.compile(
    r"(?is)\A.*[<\[]/(?:think|thinking|reasoning)[>\]]|\A\s*[<\[](?:think|thinking|reasoning)[>\]].*"
)
_UP_TO_THE_REPLY = (
    r"(?s)\A.*(?:<\|start_header_id\|>assistant<\|end_header_id\|>|<\|im_start\|>assistant|<start_of_turn>model"
    r"|<\|channel\|>final<\|message\|>|<\|assistant\|>|\[/INST\])"
)
_FROM_THE_END_TOKEN = (
    r"(?s)(?<=\S)(?<!<pad>)\s*(?:</s>|<eos>|<end_of_turn>|<[|｜](?:im_|eot|end|return)[^>]*>).*"
)
_SPECIAL_TOKEN = (
    r"</?s>|<(?:pad|eos|bos|sos|extra_id_\d+)>|<[|｜][\w▁-]+[|｜]>|\[(?:CLS|SEP|PAD|EOS|BOS)\]"
    r"|\b(?:[a-z]{2}_XX|[a-z]{3}_(?:Latn|Cyrl|Arab|Hans|Deva))\b"
)
_FEWEST = 3  # outputs, to show that a residue is systematic
# GPT-2's tokeniser writes each byte that is not printable as a letter from U+0100 onwards.
_UNPRINTABLE_BYTES = [*range(33), *range(127, 161), 173]
_BYTES = {256 + number: byte for number, byte in enumerate(_UNPRINTABLE_BYTES)}


def _join_pieces(text: str) -> str:
    """Join subword pieces, in which a mark stands for each space."""
    return re.sub("▁|</w>", " ", text.replace(" ", ""))


def _decode_bytes(text: str) -> str:
    return text.replace(" ", "").translate(_BYTES).encode("latin-1", "ignore").decode(errors="ignore")


def _unescape(text: str) -> str:
    unescaped = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)
    return unescaped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass(frozen=True)
class _Residue:
    name: str
    pattern: str
    least_share: float = 0  # of the outputs, which must have it for it to be removed from any
    repair: Callable[[str], str] | None = None  # by default, what the pattern matches is cut out
    is_prose: bool = False

    def is_in(self, output: str, row_texts: Sequence[str]) -> bool:
        found = re.search(self.pattern, output)
        if not found or any(re.search(self.pattern, text) for text in row_texts):
            return False
        return not (self.is_prose and repeats(found[0], row_texts[0]))

    def removed_from(self, output: str) -> str:
        text = self.repair(output) if self.repair else re.sub(self.pattern, "", output)
        return unwrapped(text).strip() if self.is_prose else text.strip()


_RESIDUES = (
    _Residue("escapes", r"\\u[0-9a-f]{4}", repair=_unescape),
    _Residue("special tokens", _UP_TO_THE_REPLY),
    _Residue("a think block", THINKING.pattern),
    _Residue("special tokens", _FROM_THE_END_TOKEN),
    _Residue("special tokens", _SPECIAL_TOKEN),
    _Residue("subword marks", r"(?<=[^\s@])@@(?: |$)| ##(?=\w)", 0.1),
    _Residue("subword marks", r"(?<!\S)▁|\S</w>", 0.1, _join_pieces),
    _Residue("subword marks", " Ġ", 0.5, _decode_bytes),
    _Residue("an afterword", AFTERWORD, 0.5, is_prose=True),
    _Residue("an announcement", ANNOUNCEMENT, is_prose=True),
    _Residue("an announcement", r"\A[^:：\n]{1,100}(?::\**\s+|：\s*)(?=\S)", 0.5, is_prose=True),
    _Residue("numbering", r"\A\d+[.)] ", 0.5),
    _Residue("enclosing marks", WRAPPED, 0.5, unwrapped),
)


def cleaned(system: System, rows: Rows) -> System:
    """Return the system with clean outputs, and with a count of the outputs that each residue was removed from."""
    if rows.as_is:
        return system
    references = rows.references or [[]] * len(rows.inputs)
    row_texts = [[source, *others] for source, others in zip(rows.inputs, references, strict=True)]
    outputs, removed = list(system.outputs), set[tuple[str, int]]()
    for residue in _RESIDUES:
        found_in = [at for at, output in enumerate(outputs) if residue.is_in(output, row_texts[at])]
        # An output that has lost this residue by a stricter pattern counts too.
        count = len({*found_in, *(at for name, at in removed if name == residue.name)})
        if residue.least_share and count < max(_FEWEST, residue.least_share * len(outputs)):
            continue
        for at in (at for at in found_in if not (residue.is_prose and (residue.name, at) in removed)):
            outputs[at] = residue.removed_from(outputs[at])
            removed.add((residue.name, at))
    counts = Counter(name for name, _ in removed)
    return replace(system, outputs=outputs, cleaned=dict(sorted(counts.items())))
