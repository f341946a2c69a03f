"""What any model is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stylevis.models.explanation import Reason, Slot


@dataclass(frozen=True)
class Request:
    text: str
    target: int | None = None  # which of the model's two styles to write in; by default, the model decides
    picks: Mapping[int, str] = field(default_factory=dict)  # the user's word for the one that starts there
    in_detail: bool = False  # whether the explanation should hold what only a page can show
    may_be_cached: bool = True  # False for what a visitor typed, which must not reach the disk


@dataclass(frozen=True)
class Rewrite:
    text: str
    outputs: list[str]  # the best first
    warnings: list[str] = field(default_factory=list)
    target: int = 1
    # From a model with a classifier of its own: that one's probability of the target style.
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
