"""The taxonomy as a tree, with one dataset's path lit up."""

import textwrap
from collections.abc import Mapping
from statistics import mean
from typing import NamedTuple

import plotly.graph_objects as go

from stylevis.charts.theme import ACCENT, TARGET, figure, plain, tooltip
from stylevis.taxonomy import PROPERTIES
from stylevis.taxonomy.consensus import Verdict

KEY = "Purple is the commonest answer, and orange one that others dispute."
_DIM = "rgba(134, 141, 154, 0.35)"
_COLUMNS = (0.0, 1.0, 2.6, 3.9)  # root, branch, property, first value


class _Parts(NamedTuple):
    """A figure's lines and labels. Plotly would validate all annotations again for each one that is added."""

    lines: list[dict[str, object]]
    labels: list[dict[str, object]]


def tree(verdicts: Mapping[str, Verdict]) -> go.Figure:
    parts = _Parts([], [])
    answers = {name: verdict.value for name, verdict in verdicts.items()}
    places: dict[tuple[str, ...], list[int]] = {}
    for row, question in enumerate(PROPERTIES.values()):
        for depth in (1, 2, 3):
            places.setdefault((*question.branch, question.title)[:depth], []).append(row)
    answered = {row for row, name in enumerate(PROPERTIES) if name in verdicts and verdicts[name].is_answered}
    for path, rows in places.items():
        lit, x, y = bool(answered & set(rows)), _COLUMNS[len(path) - 1], mean(rows)
        if len(path) > 1:
            start, parent = _COLUMNS[len(path) - 2], mean(places[path[:-1]])
            bend = (start + x) / 2 - 0.1
            # An unlit label is see-through, so its line stops short of it.
            xs = [start, bend, bend, x] if lit else [bend, bend, bend, bend + 0.15]
            _line(parts, xs, [parent, parent, y, y], lit)
        _node(parts, x, y, path[-1], lit)
    for row, (name, question) in enumerate(PROPERTIES.items()):
        value = answers.get(name)
        if row in answered:
            _line(parts, [_COLUMNS[2], _COLUMNS[3] - (0.55 if question.values else 0.25)], [row, row], True)
        if value and not question.values:
            short = textwrap.shorten(value, 60, placeholder=" …")
            _node(parts, _COLUMNS[3] - 0.25, row, short, lit=True, anchor="left", hint=value)
        for place, option in enumerate(question.values if question.applies(answers) else ()):
            x = _COLUMNS[3] + place
            _node(parts, x, row, option, lit=option == value, hint=question.values[option])
            if row in answered and option != value and option in verdicts[name].votes.values():
                parts.labels[-1] |= {"bgcolor": TARGET, "font": {"color": "#1F2330", "size": 12}}
    across = {"visible": False, "range": [-0.35, _COLUMNS[3] + 4.4]}
    down = {"visible": False, "range": [len(PROPERTIES) - 0.4, -0.6]}
    layout = {"showlegend": False, "margin": {"t": 24, "b": 0}, "xaxis": across, "yaxis": down}
    return figure(440, annotations=parts.labels, **layout).add_traces(parts.lines)


def _line(parts: _Parts, x: list[float], y: list[float], lit: bool) -> None:
    line = {"color": ACCENT if lit else _DIM, "width": 2 if lit else 1}
    parts.lines.append(
        {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "zorder": int(lit)}
    )


def _node(
    parts: _Parts, x: float, y: float, text: str, lit: bool, anchor: str = "center", hint: str = ""
) -> None:
    place = {"x": x, "y": y, "xanchor": anchor, "showarrow": False, "borderpad": 3}
    colours = {
        "bgcolor": "#5F4BC7" if lit else "rgba(134, 141, 154, 0.18)",
        "font": {"color": "#FFFFFF" if lit else None, "size": 12},
    }
    parts.labels.append({"text": plain(text), "hovertext": tooltip(hint) or None, **place, **colours})
