"""The scatter plot of the Map page."""

from collections.abc import Collection

import pandas as pd
import plotly.graph_objects as go

from stylevis.charts.theme import RULE, SIDES, dataset_colour, figure, plain, tooltip


def scatter(
    points: pd.DataFrame, by_dataset: bool = False, join: bool = False, chosen: Collection[int] = ()
) -> go.Figure:
    """Draw the points of `maps.points_with_texts`. `chosen` and each point's custom data are positions in it."""
    chart = figure(560, dragmode="lasso", showlegend=True, legend_itemsizing="constant")
    points = points.reset_index(drop=True)
    several = points["dataset"].nunique() > 1
    if join:
        ends = points[points["paired"]].sort_values(["dataset", "row", "side"])
        x, y = (
            [v for pair in ends[axis].to_numpy().reshape(-1, 2).round(3) for v in (*pair, None)]
            for axis in "xy"
        )
        line = {"color": "rgba(134, 141, 154, 0.25)", "width": 0.7}
        chart.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)
    sides = points["side"].clip(upper=len(SIDES))
    series = points.groupby("dataset", sort=False) if by_dataset else points.groupby(sides)
    for number, (_, part) in enumerate(series):
        first, side = part.iloc[0], sides[part.index[0]]
        side_name = ("source", "target", "further labels")[side] if several else first["style"]
        chart.add_scatter(
            name=plain(first["dataset"] if by_dataset else side_name),
            x=part["x"].round(3),
            y=part["y"].round(3),
            mode="markers",
            marker={
                "color": dataset_colour(number) if by_dataset else (*SIDES, RULE)[side],
                "size": 5 if len(points) > 300 else 10,
                "opacity": 0.7,
            },
            selectedpoints=part.index.isin(chosen).nonzero()[0].tolist() if chosen else None,
            customdata=part.index.tolist(),
            hovertext=[
                f"{tooltip(p.text)}<br><i>{plain(p.dataset)}, {plain(p.style)}</i>" for p in part.itertuples()
            ],
            hoverinfo="text",
        )
    return chart.update_xaxes(visible=False).update_yaxes(visible=False)
