"""Datasets among the published six, and as partners of one another."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from stylevis.analysis.comparison import ACCURACY_WEIGHT, Partner
from stylevis.charts import labels
from stylevis.charts.theme import ACCENT, PUBLISHED, RULE, category_axis, figure, outline, plain
from stylevis.published import PUBLISHED as SIX

_SMALLEST_PLOT = (420, 420)  # in pixels


def among_published(
    measured: Mapping[str, tuple[float, float]], nearest: tuple[str, str] | None = None
) -> go.Figure:
    """Place each dataset by its mean Jaccard and its accuracy, on axes scaled as in `nearest_published`.

    A line joins the measured and the published dataset that `nearest` names.
    """
    chart = figure(520, showlegend=True)
    published = {name: (row.similarity["jaccard"], row.ablation["FF"]) for name, row in SIX.items()}
    xs, ys = zip(*published.values(), *measured.values(), strict=True)
    positions = (place.position for place in labels.places([*published, *measured], xs, ys, _SMALLEST_PLOT))
    for label, places, colour, symbol in (
        ("Published", published, PUBLISHED, "diamond"),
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
    if nearest:
        (x0, y0), (x1, y1) = measured[nearest[0]], published[nearest[1]]
        chart.add_shape(type="line", x0=x0, y0=y0, x1=x1, y1=y1, line_color=ACCENT, layer="below")
    chart.add_hline(
        0.5, line={"color": RULE, "dash": "dot"}, annotation_text="chance", annotation_position="top left"
    )
    chart.update_xaxes(title="Words in common (Jaccard)", range=[-0.03, 1.06], constrain="domain")
    chart.update_yaxes(scaleanchor="x", scaleratio=ACCURACY_WEIGHT, constrain="domain", constraintoward="top")
    return chart.update_yaxes(title="Accuracy with all features", tickformat=".0%")


def distances(ranked: Sequence[Partner], chosen: int | None = None) -> go.Figure:
    """Draw each partner's distance. Untrainable ones are grey and labelled, since they come last however near."""
    chart = figure(110 + 28 * len(ranked), xaxis_title="Distance: shorter is more alike")
    chart.add_bar(
        orientation="h",
        y=list(range(len(ranked))),
        x=[each.distance for each in ranked],
        width=0.7,
        marker_color=[ACCENT if each.trainable else PUBLISHED for each in ranked],
        marker_line=outline(len(ranked), chosen),
        text=[f"{each.distance:.2f}{'' if each.trainable else ', not trainable'}" for each in ranked],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="none",
        unselected_marker_opacity=1,
    )
    longest = max(each.distance * (1.2 if each.trainable else 1.7) for each in ranked)
    chart.update_xaxes(range=[0, longest + 0.01])
    names = [each.name for each in ranked]
    return chart.update_yaxes(category_axis(names), autorange="reversed", showgrid=False)
