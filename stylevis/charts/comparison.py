"""Datasets among the published six, and as partners of one another."""

from collections.abc import Mapping

import plotly.graph_objects as go

from stylevis.charts import labels
from stylevis.charts.theme import ACCENT, PUBLISHED, RULE, category_axis, figure, plain
from stylevis.published import PUBLISHED as SIX

_SMALLEST_PLOT = (520, 280)  # in pixels


def among_published(measured: Mapping[str, tuple[float, float]]) -> go.Figure:
    """Each dataset by its mean Jaccard and its accuracy with all features."""
    chart = figure(400, showlegend=True)
    printed = {name: (row.similarity["jaccard"], row.ablation["FF"]) for name, row in SIX.items()}
    xs, ys = zip(*printed.values(), *measured.values(), strict=True)
    positions = (place.position for place in labels.places([*printed, *measured], xs, ys, _SMALLEST_PLOT))
    for label, places, colour, symbol in (
        ("Published", printed, PUBLISHED, "diamond"),
        ("Measured", measured, ACCENT, "circle"),
    ):
        chart.add_scatter(
            name=label,
            x=[x for x, _ in places.values()],
            y=[y for _, y in places.values()],
            text=list(map(plain, places)),
            mode="markers+text",
            textposition=[next(positions) for _ in places],
            marker={"color": colour, "size": 12, "symbol": symbol},
            cliponaxis=False,
            hovertemplate="%{text}<br>Jaccard %{x:.3f}, accuracy %{y:.1%}<extra></extra>",
        )
    chart.add_hline(
        0.5, line={"color": RULE, "dash": "dot"}, annotation_text="chance", annotation_position="top left"
    )
    chart.update_xaxes(title="Words in common between the sides (Jaccard)", range=[-0.03, 1.06])
    return chart.update_yaxes(title="Accuracy with all features", tickformat=".0%")


def distances(ranked: Mapping[str, float]) -> go.Figure:
    chart = figure(110 + 28 * len(ranked), xaxis_title="Distance: shorter is more alike")
    chart.add_bar(
        orientation="h",
        y=list(range(len(ranked))),
        x=list(ranked.values()),
        width=0.7,
        marker_color=ACCENT,
        texttemplate="%{x:.2f}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="none",
    )
    chart.update_xaxes(range=[0, 1.2 * max(ranked.values()) + 0.01])
    return chart.update_yaxes(category_axis(list(ranked)), autorange="reversed", showgrid=False)
