"""A word's neighbours (the PGST paper's Figure 4)."""

from collections.abc import Sequence

import plotly.graph_objects as go

from stylevis.charts.theme import SIDES, figure, plain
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
