"""The groups side by side and across datasets, a group's features, and one feature's two distributions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from stylevis.analysis.divergence import Divergence, FeatureDivergence
from stylevis.analysis.features import FULL, NAMED, NAMES, TITLES
from stylevis.charts.theme import (
    ACCENT,
    PUBLISHED,
    RULE,
    SIDES,
    TARGET,
    category_axis,
    figure,
    group_axis,
    outline,
    plain,
)
from stylevis.published import DIVERGENCE_MARK

_DARKEST = 0.2
_HATCH = {
    "shape": "/",
    "fgcolor": RULE,
    "fgopacity": 0.45,
    "size": 7,
    "solidity": 0.15,
    "fillmode": "overlay",
}


class _Cell(NamedTuple):
    row: int
    dataset: str
    group: str
    value: float | None = None  # None where the group cannot be measured
    floor: float | None = None  # the paper gives none

    @property
    def is_noise(self) -> bool:
        return self.value is not None and self.floor is not None and self.value <= self.floor

    @property
    def colour(self) -> str:
        """Return a translucent colour, so that the weakest cells are nearest the background in either theme."""
        strength = 0 if self.is_noise else min((self.value or 0) / _DARKEST, 1)
        return f"rgba(122, 104, 216, {0.05 + 0.6 * strength:.2f})"

    @property
    def text(self) -> str:
        if self.value is None:
            return "n/a"
        is_notable = self.value >= DIVERGENCE_MARK and not self.is_noise
        return f"<b>{self.value:.3f} ●</b>" if is_notable else f"{self.value:.3f}"

    @property
    def hover(self) -> str:
        if self.value is None:
            return f"{TITLES[self.group]} cannot be measured for {plain(self.dataset)}"
        chance = "as published" if self.floor is None else f"noise floor {self.floor:.3f}"
        return f"{plain(self.dataset)}<br>{TITLES[self.group]}: {self.value:.3f}<br>{chance}"


def heatmap(
    measured: Mapping[str, Divergence],
    published: Mapping[str, Mapping[str, float]],
    chosen: tuple[str, str] | None = None,
) -> go.Figure:
    """Draw a row for each dataset, and under it the published row if there is one.

    Cells are drawn as bars, since Plotly's own heatmap can be neither hatched nor selected.
    """
    labels: list[str] = []
    cells = []
    for name in dict.fromkeys([*measured, *published]):
        if name in measured:
            known = {group: (each.value, each.noise_floor) for group, each in measured[name].groups.items()}
            cells += [_Cell(len(labels), name, group, *known.get(group, ())) for group in NAMES]
            labels.append(name)
        if name in published:
            cells += [_Cell(len(labels), name, group, value) for group, value in published[name].items()]
            labels.append(f"{name}, published")
    places = [NAMES.index(cell.group) for cell in cells]
    numbers = [
        {"x": x, "y": cell.row, "text": cell.text, "showarrow": False}
        for x, cell in zip(places, cells, strict=True)
    ]
    chart = figure(100 + 36 * len(labels), barmode="overlay", showlegend=False, annotations=numbers)
    outlined = [2 * ((cell.dataset, cell.group) == chosen and cell.floor is not None) for cell in cells]
    chart.add_bar(
        x=places,
        y=[0.9] * len(cells),
        base=[cell.row - 0.45 for cell in cells],
        width=0.96,
        marker={
            "color": [cell.colour for cell in cells],
            "pattern": _HATCH | {"shape": ["/" if cell.is_noise else "" for cell in cells]},
            "line": {"color": TARGET, "width": outlined},
        },
        customdata=[[cell.dataset, cell.group] for cell in cells],
        hovertext=[cell.hover for cell in cells],
        hoverinfo="text",
        unselected_marker_opacity=1,
    )
    chart.update_xaxes(group_axis(NAMES), side="top", showgrid=False, range=[-0.5, len(NAMES) - 0.5])
    return chart.update_yaxes(category_axis(labels), showgrid=False, range=[len(labels) - 0.5, -0.5])


def strongest(found: Divergence, chosen: str | None = None) -> go.Figure:
    """Draw each group by its three strongest features, in the order of how far those pass their noise floor."""
    groups = {name: each for name, each in found.groups.items() if name != FULL}
    names = sorted(groups, key=lambda name: groups[name].strongest_floor - groups[name].strongest)
    bars = [(NAMED[name], groups[name].strongest, groups[name].strongest_floor) for name in names]
    chart = _bars_with_floors(bars, names.index(chosen) if chosen in names else None)
    return chart.update_traces(customdata=names)


def features(found: Sequence[FeatureDivergence], chosen: int | None = None) -> go.Figure:
    return _bars_with_floors([(each.label, each.value, each.noise_floor) for each in found], chosen)


def _bars_with_floors(bars: Sequence[tuple[str, float, float]], chosen: int | None) -> go.Figure:
    """Draw bars from a label, a distance and its noise floor each."""
    chart = figure(120 + 24 * max(len(bars), 4), showlegend=True, xaxis_title="Distance between the sides")
    labels, values, floors = zip(*bars, strict=True)
    places = list(range(len(bars)))
    chart.add_bar(
        orientation="h",
        y=places,
        x=values,
        marker={
            "color": [ACCENT if value > floor else PUBLISHED for _, value, floor in bars],
            "line": outline(len(bars), chosen),
        },
        hovertemplate="%{x:.3f}<extra></extra>",
        unselected_marker_opacity=1,
        showlegend=False,
    )
    chart.add_scatter(
        name="Noise floor",
        y=places,
        x=floors,
        mode="markers",
        marker={
            "symbol": "diamond",
            "size": 9,
            "color": "#FFFFFF",
            "line": {"width": 1.5, "color": "#1F2330"},
        },
        unselected_marker_opacity=1,
        hoverinfo="skip",
    )
    return chart.update_yaxes(category_axis(list(labels)), autorange="reversed", showgrid=False)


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
