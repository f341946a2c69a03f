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
_VALUE_STEP = 1.0


class _Parts(NamedTuple):
    """Gathered first, since Plotly checks all of a figure's annotations again for each one that is added."""

    lines: list[dict[str, object]]
    labels: list[dict[str, object]]


def tree(verdicts: Mapping[str, Verdict]) -> go.Figure:
    chart = _Parts([], [])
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
            _line(
                chart,
                [start if lit else bend, bend, bend, x if lit else bend + 0.15],
                [parent, parent, y, y],
                lit,
            )
        _node(chart, x, y, path[-1], lit)
    for row, (name, question) in enumerate(PROPERTIES.items()):
        value = answers.get(name)
        if row in answered:
            _line(chart, [_COLUMNS[2], _COLUMNS[3] - (0.55 if question.values else 0.25)], [row, row], True)
        if value and not question.values:
            _node(
                chart,
                _COLUMNS[3] - 0.25,
                row,
                textwrap.shorten(value, 60, placeholder=" …"),
                True,
                "left",
                value,
            )
        for place, option in enumerate(question.values if question.applies(answers) else ()):
            _node(
                chart,
                _COLUMNS[3] + place * _VALUE_STEP,
                row,
                option,
                option == value,
                hint=question.values[option],
            )
            if row in answered and option != value and option in verdicts[name].votes.values():
                chart.labels[-1] |= {"bgcolor": TARGET, "font": {"color": "#1F2330", "size": 12}}
    across = {"visible": False, "range": [-0.35, _COLUMNS[3] + 4.4 * _VALUE_STEP]}
    down = {"visible": False, "range": [len(PROPERTIES) - 0.4, -0.6]}
    layout = {"showlegend": False, "margin": {"t": 24, "b": 0}, "xaxis": across, "yaxis": down}
    return figure(440, annotations=chart.labels, **layout).add_traces(chart.lines)


def _line(chart: _Parts, x: list[float], y: list[float], lit: bool) -> None:
    line = {"color": ACCENT if lit else _DIM, "width": 2 if lit else 1}
    chart.lines.append(
        {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "zorder": int(lit)}
    )


def _node(
    chart: _Parts, x: float, y: float, text: str, lit: bool, anchor: str = "center", hint: str = ""
) -> None:
    place = {"x": x, "y": y, "xanchor": anchor, "showarrow": False, "borderpad": 3}
    colours = {
        "bgcolor": "#5F4BC7" if lit else "rgba(134, 141, 154, 0.18)",
        "font": {"color": "#FFFFFF" if lit else None, "size": 12},
    }
    chart.labels.append({"text": plain(text), "hovertext": tooltip(hint) or None, **place, **colours})
