"""What every verb gives back."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stylevis.errors import printable

Part: TypeAlias = str | pd.DataFrame


class Result:
    """It is read as sentences and tables, the same in a notebook and at a terminal."""

    def document(self) -> Any:
        raise NotImplementedError

    def parts(self) -> Iterable[Part]:
        raise NotImplementedError

    def at_a_terminal(self) -> Iterable[Part]:
        return self.parts()

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return dict(_as_json(self.document()))

    def __repr__(self) -> str:
        return "\n".join(
            printable(part if isinstance(part, str) else part.to_string(index=bool(part.index.name)))
            for part in self.parts()
        )

    def _repr_html_(self) -> str:
        return "\n".join(map(_html, self.parts()))


@dataclass(repr=False)
class Plain(Result):
    """A result with nothing more to ask of it."""

    content: dict[str, Any]
    shown: Sequence[Part]

    def document(self) -> dict[str, Any]:
        return self.content

    def parts(self) -> Sequence[Part]:
        return self.shown


def _html(part: Part) -> str:
    if isinstance(part, str):
        return f'<p class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">{escape(part)}</p>'
    classes = (
        "tex2jax_ignore mathjax_ignore"  # or a notebook would set the text between two dollar signs as maths
    )
    return str(
        part.to_html(
            index=bool(part.index.name),
            na_rep="–",
            float_format="{:.3f}".format,
            classes=classes,
            max_rows=60,
        )
    )


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
