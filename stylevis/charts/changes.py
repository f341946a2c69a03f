"""Charts of the commonest edits, their coverage, and the words that mark each style."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from stylevis.analysis.changes.edits import COVERING, Edit
from stylevis.analysis.changes.markers import Marker, Markers
from stylevis.charts.theme import (
    ACCENT,
    FAINT,
    PUBLISHED,
    RULE,
    SIDES,
    category_axis,
    dataset_colour,
    figure,
    plain,
)

LABELLED = 9  # words of each style
_LABEL_HEIGHT, _LABEL_WIDTH = 0.055, 0.3  # as shares of the plot, on a phone


def commonest(edits: Sequence[Edit], chosen: Edit | None = None) -> go.Figure:
    chart = figure(70 + 26 * len(edits), xaxis_title="Times", margin={"t": 30, "r": 40})
    chart.add_bar(
        orientation="h",
        x=[edit.count for edit in edits],
        y=list(range(len(edits))),
        marker_color=[ACCENT if chosen in (None, edit) else FAINT for edit in edits],
        text=[f"{edit.count:,}" for edit in edits],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{plain(edit.label)}: {edit.count:,} times{_rate(edit)}" for edit in edits],
        hoverinfo="text",
        unselected_marker_opacity=1,
    )
    labels = [textwrap.shorten(edit.label, 32, placeholder=" …") for edit in edits]
    return chart.update_yaxes(category_axis(labels), autorange="reversed", showgrid=False)


def _rate(edit: Edit) -> str:
    return f", in {edit.rate:.0%} of the places where it could be made" if edit.source else ""


def coverage(curves: Mapping[str, Mapping[int, float]]) -> go.Figure:
    """Draw each dataset's coverage curve, the first one boldest."""
    chart = figure(340, showlegend=True, hovermode="x unified")
    for number, (name, curve) in enumerate(curves.items()):
        chart.add_scatter(
            name=plain(name),
            x=list(curve),
            y=list(curve.values()),
            mode="lines",
            line={"color": dataset_colour(number), "width": 1.5 if number else 4},
            hovertemplate="%{y:.0%}",
        )
    chart.add_vline(COVERING, line={"color": RULE, "dash": "dot", "width": 1})
    chart.update_xaxes(
        title="Different edits, from the commonest on", type="log", tickvals=[1, 10, 100, 1000]
    )
    return chart.update_yaxes(title="Share of all edits", tickformat=".0%", range=[0, 1.02])


def _signed_z(marker: Marker) -> float:
    return marker.z if marker.side else -marker.z


def _with_room_for_labels(found: Sequence[Marker], every: Sequence[Marker]) -> set[str]:
    width = np.ptp([np.log10(sum(each.counts)) for each in every]) or 1
    height = np.ptp([_signed_z(each) for each in every]) or 1
    placed: dict[str, tuple[float, float]] = {}
    for each in found:
        x, y = np.log10(sum(each.counts)) / width, _signed_z(each) / height
        is_clear = all(abs(x - a) > _LABEL_WIDTH or abs(y - b) > _LABEL_HEIGHT for a, b in placed.values())
        if is_clear and len(placed) < LABELLED:
            placed[each.word] = x, y
    return set(placed)


def frequencies(markers: Markers, styles: Sequence[str], phrases: bool = False) -> go.Figure:
    """Draw each word by its frequency and its log-odds z-score."""
    chart = figure(440, showlegend=True, margin={"r": 40})
    sides = [markers.of(side, phrases) for side in (0, 1)]
    ranked = {each.word for side in sides for each in side}
    others = [] if phrases else [each for each in markers.common if each.word not in ranked]
    every = [*others, *sides[0], *sides[1]]
    for name, colour, series in zip(
        ("other common words", *styles), (PUBLISHED, *SIDES), (others, *sides), strict=True
    ):
        if not series:
            continue
        labelled = set() if series is others else _with_room_for_labels(series[:30], every)
        chart.add_scatter(
            name=plain(name),
            x=[sum(each.counts) for each in series],
            y=list(map(_signed_z, series)),
            mode="markers+text",
            text=[plain(each.word) if each.word in labelled else "" for each in series],
            textposition="bottom center" if series is sides[0] else "top center",
            cliponaxis=False,
            marker={"color": colour, "size": 5 if series is others else 7, "opacity": 0.7},
            customdata=[each.word for each in series],
            hovertext=[
                f"{plain(each.word)}: {each.counts[0]:,} in {plain(styles[0])}, "
                f"{each.counts[1]:,} in {plain(styles[1])}"
                for each in series
            ],
            hoverinfo="text",
            unselected_marker_opacity=0.7,
        )
    chart.update_xaxes(title="Frequency", type="log", dtick=1)
    return chart.update_yaxes(title="Log-odds z-score")
