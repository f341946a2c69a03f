"""What every verb returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias

import pandas as pd

from stylevis.errors import printable
from stylevis.reports.json_values import as_json

Part: TypeAlias = str | pd.DataFrame


@dataclass(repr=False)
class Result:
    """A result shows itself as sentences and tables, alike in a notebook and at a terminal.

    A subclass adds the values and DataFrames that its verb documents.
    """

    _document: Mapping[str, Any]  # a value may be a DataFrame, a dataclass, or a function that returns one
    _parts: Sequence[Part]

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return dict(as_json(self._document))

    def __repr__(self) -> str:
        return "\n".join(
            printable(part if isinstance(part, str) else part.to_string(index=bool(part.index.name)))
            for part in self._parts
        )

    def _repr_html_(self) -> str:
        return "\n".join(map(_html, self._parts))


def _html(part: Part) -> str:
    no_maths = "tex2jax_ignore mathjax_ignore"  # or a notebook sets text between dollar signs as a formula
    if isinstance(part, str):
        return f'<p class="{no_maths}" style="white-space: pre-wrap">{escape(part)}</p>'
    return str(
        part.to_html(
            index=bool(part.index.name),
            na_rep="–",
            float_format="{:.3f}".format,
            classes=no_maths,
            max_rows=60,
        )
    )
