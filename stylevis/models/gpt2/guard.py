"""What a GPT-2 model keeps of its training pairs beside its weights: their rules, and their edit statistics.

The rules give a draft, and an answer while the model is busy. The statistics tell a loss from the style's own work.
"""

import lzma
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from stylevis.language.diff import differences
from stylevis.models import damage, losses
from stylevis.models.losses import EditStatistics, Loss, Tokens
from stylevis.models.rules import learning
from stylevis.models.rules.rule import Rule, Rules
from stylevis.runtime.results import adapter

FILE = "guard.json.xz"
MOST_PAIRS = 50_000
_ENDING = re.compile(r"(?<=\w{4})(?:es|s|ed|ing)$")


@dataclass(frozen=True)
class Guard:
    """A model from before there were guards has an empty one, which warns and repairs nothing."""

    habits: EditStatistics = field(default_factory=EditStatistics)  # the stored file's key
    rules: list[Rule] | None = None
    capitalises: bool = True

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]]) -> "Guard":
        pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
        sources, targets = (pd.Series(side, dtype="str") for side in zip(*pairs, strict=True))
        return cls(losses.learn(pairs), learning.learn(sources, targets), learning.capitalises(targets))

    def write(self, folder: Path) -> None:
        (folder / FILE).write_bytes(lzma.compress(adapter(Guard).dump_json(self)))

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.rules or (), self.capitalises)

    def by_rules(self, text: str) -> str:
        return self._rules.apply(text)[0]

    def check(self, text: str, outputs: Sequence[str]) -> tuple[list[str], str]:
        """Return the outputs that lose nothing, or else the best that can be made of the first; and what to tell
        the user.
        """
        source = Tokens(text)

        def lost(output: str) -> list[Loss]:
            return losses.find(source, Tokens(output), self.habits)

        if whole := [output for output in outputs if not lost(output)]:
            return whole, ""
        first = outputs[0]
        said = f"The model {' and '.join(dict.fromkeys(map(str, lost(first))))}"
        if self.rules is not None:
            if not lost(repaired := self._repaired(source, Tokens(first), lost(first))):
                return [repaired], f"{said}, so that change was undone."
            if not lost(ruled := self.by_rules(text)) and self._is_as_thorough(ruled, first):
                return [ruled], f"{said}, so that sentence is rewritten by word-for-word rules."
        return list(outputs), f"{said}. Check that nothing you need is lost."

    def _is_as_thorough(self, text: str, output: str) -> bool:
        """Say whether it brings back no word of the old style, such as an insult, that the model took out."""
        back = set(Tokens(text).folded) - set(Tokens(output).folded)
        stems = {_ENDING.sub("", word) for word in back}
        return self.habits.changed.isdisjoint(back | stems)

    def _repaired(self, source: Tokens, output: Tokens, lost: list[Loss]) -> str:
        """Return the output with each edit that lost or made up something undone, or left to the rules."""
        text = output.text
        for start, end, output_start, output_end in reversed(list(differences(source.folded, output.folded))):
            dropped = [each for each in lost if each.kind != "invention" and start <= each.position < end]
            invents = any(
                each.kind == "invention" and output_start <= each.position < output_end for each in lost
            )
            if not (dropped or invents):
                continue
            old, new = source.between(start, end), output.between(output_start, output_end)
            choices = [old, self.by_rules(old)]
            if not invents and all(each.kind in losses.ALWAYS for each in dropped):
                choices.insert(0, " ".join([new, *(each.text for each in dropped)]).strip())
            if restored := next((each for each in choices if self._is_as_thorough(each, output.text)), None):
                text = _spliced(text, output, output_start, output_end, restored, _gaps(source, start, end))
            elif not old:
                text = _spliced(
                    text, output, output_start, output_end, "", ("", _gaps(source, start, end)[1])
                )
        return text.strip()


def _gaps(tokens: Tokens, first: int, after: int) -> tuple[str, str]:
    """Return the spaces on the two sides of a run of tokens."""
    edges = [0, *(edge for span in tokens.spans for edge in span), len(tokens.text)]
    return tokens.text[edges[2 * first] : edges[2 * first + 1]], tokens.text[
        edges[2 * after] : edges[2 * after + 1]
    ]


def _spliced(text: str, output: Tokens, first: int, after: int, piece: str, gaps: tuple[str, str]) -> str:
    """`text` is the output, which may have been changed beyond these tokens."""
    start = output.spans[first - 1][1] if first else 0
    end = output.spans[after][0] if after < len(output.spans) else len(output.text)
    if piece[:1] in (".", ",", "!", "?"):
        gaps = "", gaps[1]
    return text[:start] + gaps[0] + piece + gaps[1] + text[end:]


def of(folder: Path) -> Guard:
    file = folder / FILE
    return _read(file, file.stat().st_mtime_ns) if file.exists() else Guard()


@lru_cache(maxsize=16)
def _read(file: Path, version: int) -> Guard:
    try:
        guard: Guard = adapter(Guard).validate_json(lzma.decompress(file.read_bytes()))
    except (OSError, ValueError, lzma.LZMAError) as error:
        raise damage.damaged(file.parent, error) from error
    return guard
