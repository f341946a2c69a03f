"""A training run's losses, and the features that one transfer moved."""

import pandas as pd
import plotly.graph_objects as go

from stylevis.charts.theme import ACCENT, DATASETS, PUBLISHED, category_axis, figure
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
    """Draw `features`, as `PairStatistics.moved` gives them."""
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
