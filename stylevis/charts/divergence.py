"""The groups × datasets heatmap, a group's features, and one feature's two distributions."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from stylevis.analysis.divergence import Divergence, FeatureDivergence
from stylevis.analysis.features import NAMES, TITLES
from stylevis.charts.theme import ACCENT, PUBLISHED, RULE, SIDES, category_axis, figure, plain
from stylevis.published import DIVERGENCE_MARK

_SCALE, _DARKEST = ["#EEEBFB", "#9C8EE6", "#3F2C9E"], 0.2
_HATCH = {
    "shape": "/",
    "fgcolor": RULE,
    "fgopacity": 0.45,
    "size": 7,
    "solidity": 0.15,
    "fillmode": "overlay",
}


def heatmap(measured: Mapping[str, Divergence], published: Mapping[str, Mapping[str, float]]) -> go.Figure:
    """A row for each dataset, and under it the published row if there is one.

    Cells are drawn as bars, since Plotly's own heatmap can be neither hatched nor selected.
    """
    labels: list[str] = []
    cells = []
    for name in dict.fromkeys([*measured, *published]):
        if name in measured:
            cells += [
                (len(labels), name, g, cell.value, cell.noise_floor)
                for g, cell in measured[name].groups.items()
            ]
            labels.append(name)
        if name in published:
            cells += [(len(labels), "", group, value, -1.0) for group, value in published[name].items()]
            labels.append(f"{name}, published")
    chart = figure(64 + 36 * len(labels), barmode="overlay", showlegend=False)
    shades = [min(value / _DARKEST, 1) if value > floor else 0 for *_, value, floor in cells]
    chart.add_bar(
        x=[NAMES.index(group) for _, _, group, _, _ in cells],
        y=[0.92] * len(cells),
        base=[row - 0.46 for row, *_ in cells],
        width=0.96,
        marker={
            "color": sample_colorscale(_SCALE, shades),
            "pattern": _HATCH | {"shape": ["/" if value <= floor else "" for *_, value, floor in cells]},
        },
        text=[
            f"<b>{value:.3f} ●</b>" if value >= DIVERGENCE_MARK else f"{value:.3f}" for *_, value, _ in cells
        ],
        textfont_color=["#FFFFFF" if shade > 0.55 else "#1F2330" for shade in shades],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        customdata=[[name, group] for _, name, group, _, _ in cells],
        hovertext=[
            f"{plain(labels[row])}<br>{TITLES[group]}: {value:.3f}"
            + (f"<br>noise floor {floor:.3f}" if floor >= 0 else "")
            for row, _, group, value, floor in cells
        ],
        hoverinfo="text",
        unselected_marker_opacity=0.75,
    )
    chart.update_xaxes(category_axis(list(NAMES)), side="top", showgrid=False, range=[-0.5, len(NAMES) - 0.5])
    return chart.update_yaxes(category_axis(labels), showgrid=False, range=[len(labels) - 0.5, -0.5])


def features(found: Sequence[FeatureDivergence]) -> go.Figure:
    chart = figure(120 + 22 * max(len(found), 4), showlegend=True, xaxis_title="Jensen-Shannon distance")
    places = list(range(len(found)))
    chart.add_bar(
        name="Measured",
        orientation="h",
        y=places,
        x=[feature.value for feature in found],
        marker_color=[ACCENT if feature.value > feature.noise_floor else PUBLISHED for feature in found],
        hovertemplate="%{x:.3f}<extra></extra>",
        showlegend=False,
    )
    chart.add_scatter(
        name="Noise floor",
        y=places,
        x=[feature.noise_floor for feature in found],
        mode="markers",
        marker={
            "symbol": "diamond",
            "size": 9,
            "color": "#FFFFFF",
            "line": {"width": 1.5, "color": "#1F2330"},
        },
        hoverinfo="skip",
    )
    return chart.update_yaxes(
        category_axis([feature.label for feature in found]), autorange="reversed", showgrid=False
    )


def distributions(feature: FeatureDivergence, styles: Sequence[str]) -> go.Figure:
    chart = figure(340, xaxis_title=plain(feature.label), showlegend=True)
    for style, counts, colour in zip(styles, (feature.source, feature.target), SIDES, strict=True):
        chart.add_bar(
            name=plain(style),
            y=[count / max(1, sum(counts)) for count in counts],
            marker_color=colour,
            customdata=counts,
            hovertemplate="%{customdata:,} texts (%{y:.1%})",
        )
    return chart.update_xaxes(category_axis(feature.bins)).update_yaxes(
        title="Share of texts", tickformat=".0%"
    )
