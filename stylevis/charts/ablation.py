"""The ablation's bars, and the features and words behind one of them."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from stylevis.analysis.ablation import CHANCE, Ablation, Cue
from stylevis.analysis.classifier import BalancedAccuracy
from stylevis.analysis.features import NAMED, TITLES
from stylevis.charts.theme import (
    ACCENT,
    DATASETS,
    PUBLISHED,
    RULE,
    SIDES,
    category_axis,
    figure,
    outline,
    plain,
)


def bars(
    ablation: Ablation, published: Mapping[str, float] | None = None, chosen: str | None = None
) -> go.Figure:
    """Draw each group's accuracy as a bar that starts from chance."""
    seen = {name: group.seen_groups for name, group in ablation.groups.items() if group.seen_groups}
    measured = {name: group.score for name, group in ablation.groups.items()}
    groups = list(measured)
    series = 1 + bool(seen) + bool(published)
    chart = figure(140 + (18 + 10 * series) * len(groups), bargap=0.25, showlegend=True)
    _add_bars(chart, "Unseen authors" if seen else "Measured, with 95% interval", measured, ACCENT)
    chart.update_traces(marker_line=outline(len(groups), groups.index(chosen) if chosen else None))
    if seen:
        _add_bars(chart, "Authors seen in training", seen, DATASETS[1])
    if published:
        exact = {
            name: BalancedAccuracy(value, value, value)
            for name, value in published.items()
            if name in measured
        }
        _add_bars(chart, "Published", exact, PUBLISHED)
    lines = {"chance": CHANCE}
    if ablation.ceiling:
        lines[f"ceiling {ablation.ceiling:.1%}"] = ablation.ceiling
    for label, level in lines.items():
        chart.add_vline(
            level,
            line={"color": RULE, "dash": "dot"},
            annotation_text=label,
            annotation_position="top",
            annotation_xanchor="right",
        )
    scores = [*measured.values(), *seen.values()]
    top = max([*lines.values(), *(score.high for score in scores), *(published or {}).values()])
    bottom = min([CHANCE, *(score.low for score in scores)])
    pad = 0.08 * (top - bottom) + 0.005
    names = category_axis([NAMED[group] for group in groups])
    chart.update_yaxes(names, tickvals=groups, autorange="reversed", showgrid=False)
    chart.update_layout(legend={"xref": "container", "yref": "container", "y": 0})
    return chart.update_xaxes(title="Balanced accuracy", tickformat=".0%", range=[bottom - pad, top + pad])


def _hover(group: str, score: BalancedAccuracy) -> str:
    interval = f" ({score.low:.1%} to {score.high:.1%})" if score.low < score.high else ""
    return f"{TITLES[group]}<br>{score.accuracy:.1%}{interval}"


def _add_bars(chart: go.Figure, name: str, scores: Mapping[str, BalancedAccuracy], colour: str) -> None:
    has_intervals = any(score.low < score.high for score in scores.values())
    chart.add_bar(
        name=name,
        orientation="h",
        y=list(scores),
        x=[score.accuracy - CHANCE for score in scores.values()],
        base=CHANCE,
        marker_color=colour,
        error_x={
            "array": [score.high - score.accuracy for score in scores.values()],
            "arrayminus": [score.accuracy - score.low for score in scores.values()],
            "visible": has_intervals,
            "color": RULE,
            "thickness": 1.5,
            "width": 3,
        },
        hovertext=[_hover(group, score) for group, score in scores.items()],
        hoverinfo="text",
    )


def _diverging_bars(
    names: Sequence[str], values: Sequence[float], styles: Sequence[str], title: str
) -> go.Figure:
    """Draw bars to the left for the source and to the right for the target."""
    order = sorted(range(len(names)), key=values.__getitem__)
    chart = figure(120 + 20 * max(len(names), 3), barmode="overlay", showlegend=True, xaxis_title=title)
    for side, style in enumerate(styles):
        of_side = [(place, index) for place, index in enumerate(order) if (values[index] > 0) == side]
        chart.add_bar(
            name=plain(style),
            orientation="h",
            y=[place for place, _ in of_side],
            x=[values[index] for _, index in of_side],
            width=0.75,
            marker_color=SIDES[side],
            hovertext=[f"{plain(names[index])}: {values[index]:+.2f}" for _, index in of_side],
            hoverinfo="text",
        )
    return chart.update_yaxes(category_axis([names[index] for index in order]), showgrid=False)


def cues(found: Sequence[Cue], styles: Sequence[str]) -> go.Figure:
    names, strengths = [cue.label for cue in found], [cue.strength for cue in found]
    return _diverging_bars(names, strengths, styles, "Weight for one standard deviation")
