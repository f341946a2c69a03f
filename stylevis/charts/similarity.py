"""Histograms of a similarity measure."""

from collections.abc import Mapping

import plotly.graph_objects as go

from stylevis.analysis.similarity import Measure
from stylevis.charts.theme import RULE, dataset_colour, figure, outline, plain


def histogram(
    measure: Measure,
    counts: Mapping[str, list[int]],
    mark: tuple[float, str] | None = None,
    chosen: tuple[str, int] | None = None,
) -> go.Figure:
    """Draw shares of pairs by bin, a series for each dataset.

    `mark` is a value to point out, with its label. `chosen` is the dataset and the bin to outline.
    """
    middle = 0 if measure.width == 1 else 0.5
    bars = [
        {
            "type": "bar",
            "x": [(index + middle) * measure.width for index in range(measure.bins)],
            "y": [count / sum(bins) for count in bins],
            "name": plain(name),
            "marker": {
                "color": dataset_colour(number),
                "line": outline(measure.bins, chosen[1] if chosen and chosen[0] == name else None),
            },
            "unselected": {"marker": {"opacity": 1}},
            "customdata": [[measure.bin_label(index), count] for index, count in enumerate(bins)],
            "hovertemplate": "%{customdata[0]}<br>%{customdata[1]:,} pairs (%{y:.1%})",
        }
        for number, (name, bins) in enumerate(counts.items())
    ]
    marks = {}
    if mark:
        position = min(mark[0], (measure.bins - 1 + 2 * middle) * measure.width)
        anchor = "right" if position > measure.bins * measure.width / 2 else "left"
        line = {"x0": position, "x1": position, "y0": 0, "y1": 1, "line": {"color": RULE, "dash": "dot"}}
        label = {
            "x": position,
            "y": 1,
            "text": mark[1],
            "xanchor": anchor,
            "yanchor": "top",
            "showarrow": False,
        }
        marks["shapes"] = [{"type": "line", "yref": "paper", **line}]
        marks["annotations"] = [{"yref": "paper", **label}]
    return figure(
        320,
        *bars,
        showlegend=len(counts) > 1,
        bargap=0.12,
        xaxis={"title": {"text": measure.title}},
        yaxis={"title": {"text": "Share of pairs"}, "tickformat": ".0%"},
        **marks,
    )
