"""A word's neighbours (the PGST paper's Figure 4), and each system's style strength against the meaning it keeps."""

from collections.abc import Sequence

import plotly.graph_objects as go

from stylevis.charts.theme import PUBLISHED, RULE, SIDES, dataset_colour, figure, plain
from stylevis.evaluation.scoring import COPY, Evaluation
from stylevis.models.explanation import Neighbour


def neighbours(words: Sequence[Neighbour], styles: Sequence[str]) -> go.Figure:
    """The first is the word itself."""
    chart = figure(400, showlegend=True, xaxis_visible=False, yaxis_visible=False, margin={"l": 30, "r": 30})
    for side, style in enumerate(styles):
        own = [each for each in words if each.side == side]
        chart.add_scatter(
            x=[each.x for each in own],
            y=[each.y for each in own],
            text=[f"<b>{plain(each.word)}</b>" if each is words[0] else plain(each.word) for each in own],
            customdata=[each.similarity for each in own],
            name=plain(style),
            mode="markers+text",
            textposition="top center",
            cliponaxis=False,
            marker={
                "color": SIDES[side],
                "symbol": ("circle", "diamond")[side],
                "size": [17 if each is words[0] else 9 for each in own],
            },
            hovertemplate="%{text}: %{customdata:.2f}<extra></extra>",
        )
    return chart


def strength_and_meaning(evaluations: Sequence[Evaluation]) -> go.Figure:
    """The strengths of one careful model are joined by a line. A bar is the trade-off's 95% interval."""
    chart = figure(
        420,
        showlegend=True,
        xaxis_title="Meaning kept (cosine with the source)",
        yaxis_title="Style strength (the judge's trade-off)",
    )
    series = {COPY: [("", evaluations[0].copy)]}
    for each in evaluations:
        name, careful, strength = each.system.rpartition(", careful ")
        series.setdefault(f"{name}, careful" if careful else each.system, []).append(
            (strength * bool(careful), each.measures)
        )
    for number, (name, points) in enumerate(series.items()):
        scored = [(label, own.meaning, own.judge.trade_off) for label, own in points if own.judge]
        chart.add_scatter(
            x=[meaning for _, meaning, _ in scored],
            y=[strength.value for *_, strength in scored],
            text=[plain(label) for label, *_ in scored],
            error_y={
                "array": [each.high - each.value for *_, each in scored],
                "color": RULE,
                "thickness": 1,
                "width": 0,
            },
            name=plain(name),
            mode="lines+markers+text",
            textposition="top right",
            marker={"size": 10, "color": dataset_colour(number - 1) if number else PUBLISHED},
            hovertemplate="meaning %{x:.3f}, trade-off %{y:.1f}",
        )
    return chart
