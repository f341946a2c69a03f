"""A request to a model, and its answer with the reasons for each change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Reason:
    """The reason for one edit."""

    source: str
    target: str
    why: str


@dataclass(eq=False)
class Candidate:
    """A possible replacement for a word."""

    word: str  # in the original's form, where it has one
    similarity: float | None
    side: int | None
    dropped: str = ""  # why it was rejected
    fit: float | None = None  # its log probability here less the original's, if the masked model knows it
    closeness: float = 0  # in meaning, out of context, from 0 to 1
    is_listed: bool = False  # among the close synonyms

    def to_dict(self, styles: tuple[str, str]) -> dict[str, Any]:
        label = None if self.side is None else styles[self.side]
        return {
            "word": self.word,
            "similarity": self.similarity,
            "label": label,
            "fit": self.fit,
            "dropped": self.dropped or None,
        }


@dataclass(frozen=True)
class NearWord:
    """A word's neighbour, projected onto the neighbourhood's first two principal components."""

    word: str
    similarity: float
    side: int | None
    x: float
    y: float


@dataclass(eq=False)
class Slot:
    """A content word of the text, which may be replaced."""

    start: int
    end: int
    word: str  # normalised
    upos: str
    xpos: str = ""
    protected: str = ""  # why it may not change
    candidates: list[Candidate] = field(default_factory=list)
    chosen: str | None = None
    picked: bool = False  # by the user
    log_probability: float = 0  # of the word in its place, by the masked model
    neighbours: list[NearWord] = field(default_factory=list)

    @property
    def usable(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if not candidate.dropped]

    def to_dict(self, text: str, styles: tuple[str, str]) -> dict[str, Any]:
        return {
            "word": text[self.start : self.end],
            "start": self.start,
            "upos": self.upos,
            "protected": self.protected or None,
            "chosen": self.chosen,
            "candidates": [candidate.to_dict(styles) for candidate in self.candidates],
        }


@dataclass(frozen=True)
class Request:
    text: str
    target: int | None = None  # which of the model's two styles to write in; by default, the model decides
    picks: Mapping[int, str] = field(default_factory=dict)  # the user's word for the one that starts there
    in_detail: bool = False  # whether to give each word's neighbours too
    may_be_cached: bool = True  # False for what a visitor typed, which must not reach the disk


@dataclass(frozen=True)
class Rewrite:
    text: str
    outputs: list[str]  # the best first
    warnings: list[str] = field(default_factory=list)
    target: int = 1
    # The probability of the target style, if the model has a classifier.
    before: float | None = None
    after: float | None = None
    slots: list[Slot] | None = None  # from a model that explains itself word by word
    reasons: list[Reason] | None = None  # or change by change
    failure: str = ""  # why there is no output, in which case `outputs` holds one blank

    @property
    def output(self) -> str:
        return self.outputs[0]

    def to_dict(self, styles: tuple[str, str]) -> dict[str, Any]:
        document: dict[str, Any] = {
            "input": self.text,
            "output": None if self.failure else self.output,
            "alternatives": self.outputs,
            "warnings": self.warnings,
        }
        if self.failure:
            document["failure"] = self.failure
        if self.before is not None:
            document |= {"to": styles[self.target], "before": self.before, "after": self.after}
        if self.slots is not None:
            document["words"] = [slot.to_dict(self.text, styles) for slot in self.slots]
        if self.reasons is not None:
            document["rules"] = list(map(vars, self.reasons))
        return document
