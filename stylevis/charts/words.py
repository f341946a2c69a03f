"""A word's neighbours (the PGST paper's Figure 4)."""

from collections.abc import Sequence

import plotly.graph_objects as go

from stylevis.charts import labels
from stylevis.charts.theme import PUBLISHED, SIDES, figure, plain
from stylevis.models.requests import NearWord


def neighbours(words: Sequence[NearWord], styles: Sequence[str]) -> go.Figure:
    """The first is the word itself."""
    chart = figure(400, showlegend=True, xaxis_visible=False, yaxis_visible=False, margin={"l": 30, "r": 30})
    found = labels.places(
        [each.word for each in words], [each.x for each in words], [each.y for each in words], (280, 330)
    )
    places = {
        each.word: place.position
        for each, place in zip(words, found, strict=True)
        if place.is_free or each is words[0]
    }
    labelled = {word: f"<b>{plain(word)}</b>" if word == words[0].word else plain(word) for word in places}
    looks = {
        0: (styles[0], SIDES[0], "circle"),
        1: (styles[1], SIDES[1], "diamond"),
        None: ("neither", PUBLISHED, "square"),
    }
    for side, (style, colour, symbol) in looks.items():
        own = [each for each in words if each.side == side]
        chart.add_scatter(
            x=[each.x for each in own],
            y=[each.y for each in own],
            text=[labelled.get(each.word, "") for each in own],
            hovertext=[f"{plain(each.word)}: {each.similarity:.2f}" for each in own],
            name=plain(style),
            mode="markers+text",
            textposition=[places.get(each.word, "top center") for each in own],
            cliponaxis=False,
            marker={
                "color": colour,
                "symbol": symbol,
                "size": [17 if each is words[0] else 9 for each in own],
            },
            hoverinfo="text",
        )
    return chart
