"""Charts of models: a training run's losses, the features that a transfer moved, and a word's neighbours."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from stylevis.charts import labels
from stylevis.charts.theme import ACCENT, DATASETS, PUBLISHED, SIDES, category_axis, figure, plain
from stylevis.models.requests import NearWord
from stylevis.progress import Curves

_POINTS = 60


def losses(curves: Curves) -> go.Figure:
    chart = figure(280, showlegend=True, xaxis_title="Step", yaxis_title="Loss for each target token")
    for (name, points), colour in zip(curves.items(), DATASETS, strict=False):
        table = pd.DataFrame(points, columns=["step", "loss"])
        table = table.groupby(table.index // max(1, len(table) // _POINTS)).mean()
        chart.add_scatter(
            x=table["step"],
            y=table["loss"],
            name=name,
            line_color=colour,
            mode="lines" if name == "train" else "lines+markers",
        )
    return chart


def moved(features: pd.DataFrame) -> go.Figure:
    """Draw each feature's change in one output beside its mean change in the dataset."""
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "y": list(range(len(features))),
            "x": features[column].tolist(),
            "name": name,
            "marker": {"color": colour},
            "hovertemplate": "%{x:+.2f}",
        }
        for column, name, colour in (
            ("model", "This output", ACCENT),
            ("dataset", "The dataset, on average", PUBLISHED),
        )
    ]
    return figure(
        320,
        *bars,
        showlegend=True,
        xaxis={"title": {"text": "Change, in standard deviations"}},
        yaxis=category_axis(features["feature"].tolist()) | {"autorange": "reversed", "showgrid": False},
    )


def neighbours(words: Sequence[NearWord], styles: Sequence[str]) -> go.Figure:
    """Draw a word, which comes first, among its neighbours, as in the PGST paper's Figure 4."""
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
        group = [each for each in words if each.side == side]
        chart.add_scatter(
            x=[each.x for each in group],
            y=[each.y for each in group],
            text=[labelled.get(each.word, "") for each in group],
            hovertext=[f"{plain(each.word)}: {each.similarity:.2f}" for each in group],
            name=plain(style),
            mode="markers+text",
            textposition=[places.get(each.word, "top center") for each in group],
            cliponaxis=False,
            marker={
                "color": colour,
                "symbol": symbol,
                "size": [17 if each is words[0] else 9 for each in group],
            },
            hoverinfo="text",
        )
    return chart
