"""The colours and layout that every chart shares. They are safe for colour-blind eyes, on light and dark."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from stylevis.analysis.features import TITLES
from stylevis.errors import printable
from stylevis.language.direction import left_to_right

SOURCE, TARGET = "#2F83C5", "#E08A1E"
SIDES = (SOURCE, TARGET)
ACCENT, PUBLISHED, RULE = "#7A68D8", "#A3A9B5", "#868D9A"
FAINT = "rgba(122, 104, 216, .45)"  # the accent, for what is not chosen
# Datasets never borrow the colours of the two sides.
DATASETS = (ACCENT, "#1FA386", "#D2679D", "#A69A2B", "#8C6B52", "#5CC3D6", "#C9473D", "#77808F")
# Plotly checks a template whole for each figure, and the built-in ones take longer than all else on a page. Streamlit
# lays its light or dark theme over this one.
_AXIS = {"gridcolor": "#EBF0F8", "zerolinecolor": "#EBF0F8", "title": {"standoff": 15}}
_TEMPLATE = {"layout": {"colorway": DATASETS, "font": {"color": "#2A3F5F"}, "xaxis": _AXIS, "yaxis": _AXIS}}


def dataset_colour(number: int) -> str:
    return DATASETS[number % len(DATASETS)]


def plain(text: str) -> str:
    """Return a user's text, so that Plotly shows it as typed and not as HTML or a template."""
    return (
        html.escape(left_to_right(printable(text)), quote=False)
        .replace("%{", "%&#123;")
        .replace("$", "&#36;")
    )


def tooltip(text: str) -> str:
    return "<br>".join(map(plain, textwrap.wrap(text, 60, max_lines=6, placeholder=" …")))


def figure(height: int = 360, *traces: object, **layout: Any) -> go.Figure:
    """Return a figure in the shared layout. Pass traces and layout here: updating them later is much slower."""
    shared: dict[str, Any] = {
        "template": _TEMPLATE,
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
        "hoverlabel": {"align": "left", "namelength": -1},
        "xaxis": {"automargin": True},
        "yaxis": {"automargin": True},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": RULE, "activecolor": ACCENT},
        "dragmode": False,  # so that a finger on a chart still scrolls the page
    }
    for name, value in layout.items():
        shared[name] = shared.get(name, {}) | value if isinstance(value, dict) else value
    return go.Figure(list(traces), shared)


def outline(count: int, chosen: int | None) -> dict[str, object]:
    """Return the marker line that marks the chosen one of `count` bars."""
    return {"color": TARGET, "width": [2.5 * (place == chosen) for place in range(count)]}


def category_axis(labels: list[str]) -> dict[str, object]:
    """Put labels on a numeric axis, where two that look alike, or look like numbers or dates, stay apart."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(labels))),
        "ticktext": list(map(plain, labels)),
        "zeroline": False,
    }


def group_axis(groups: Sequence[str]) -> dict[str, object]:
    """Put feature groups side by side, each spelt out over the paper's code."""
    lines = (
        [*map(plain, textwrap.wrap(TITLES[group], 11, break_long_words=False)), f"<i>{plain(group)}</i>"]
        for group in groups
    )
    return category_axis(list(groups)) | {
        "ticktext": list(map("<br>".join, lines)),
        "tickangle": 0,
        "tickfont": {"size": 11},
    }
