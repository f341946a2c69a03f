"""Figures of a scoreboard."""

import plotly.graph_objects as go

from stylevis.charts import labels
from stylevis.charts.theme import (
    ACCENT,
    DATASETS,
    PUBLISHED,
    RULE,
    category_axis,
    dataset_colour,
    figure,
    plain,
)
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import breakdown, verdict
from stylevis.evaluation.scoreboard import Column, Score, Scoreboard

KINDS = ("scores", "style-meaning", "length", "change")
_STYLE, _MEANING = ("accuracy", "judge_trade_off"), ("meaning_kept", "meaning")
_DASHES = ("solid", "dash", "dashdot")
_PLOT_SIZE = 560, 340  # in pixels, about


def draw(board: Scoreboard, kind: str | None = None, metric: str | None = None) -> go.Figure:
    """Draw, by default, style against meaning where both were measured, and otherwise the headline's scores."""
    kind = kind or ("style-meaning" if has_style_and_meaning(board) else "scores")
    if kind not in KINDS:
        raise StyleVisError(f"There is no figure {kind!r}. Choose from: {listed(KINDS)}.")
    if kind == "style-meaning":
        return style_and_meaning(board)
    if not board.columns or metric not in (None, *board.columns):
        raise StyleVisError(
            f"{metric or 'A metric'} was not measured. These were: {listed(board.columns) or 'none'}."
        )
    column = board.columns[metric] if metric else board.headline or next(iter(board.columns.values()))
    if kind == "scores":
        return intervals(board, column)
    if kind not in breakdown.traits(board):
        raise StyleVisError(
            "These rows have no references, so it is not known how much they change. Choose length."
        )
    return by_trait(board, column, kind)


def has_style_and_meaning(board: Scoreboard) -> bool:
    return all(board.columns.keys() & set(names) for names in (_STYLE, _MEANING))


def _colours(board: Scoreboard, names: list[str]) -> list[str]:
    baselines = {each.name for each in board.baselines}
    return [PUBLISHED if name in baselines else ACCENT for name in names]


def _bars(scores: list[Score]) -> dict[str, object]:
    above, below = [each.high - each.value for each in scores], [each.value - each.low for each in scores]
    return {"array": above, "arrayminus": below, "color": RULE, "thickness": 1, "width": 0}


def intervals(board: Scoreboard, column: Column) -> go.Figure:
    names = list(dict.fromkeys([*column.ranking, *column.scores]))
    scores = [column.scores[name] for name in names]
    chart = figure(
        110 + 28 * len(names), xaxis_title=f"{verdict.heading(board, column.metric)}, with its 95% interval"
    )
    chart.add_scatter(
        x=[score.value for score in scores],
        y=list(range(len(names))),
        error_x=_bars(scores),
        mode="markers",
        marker={"size": 10, "color": _colours(board, names)},
        hovertemplate=f"%{{x:.{column.metric.decimals}f}}<extra></extra>",
    )
    return chart.update_yaxes(category_axis(names), autorange="reversed")


def style_and_meaning(board: Scoreboard) -> go.Figure:
    if not has_style_and_meaning(board):
        raise StyleVisError(
            "That figure needs a score of style and one of meaning. Add accuracy,meaning_kept to --metrics."
        )
    style, meaning = (
        next(board.columns[name] for name in names if name in board.columns) for names in (_STYLE, _MEANING)
    )
    names = [name for name in style.scores if name in meaning.scores]
    across, up = [meaning.scores[name] for name in names], [style.scores[name] for name in names]
    chart = figure(
        480,
        xaxis_title=verdict.heading(board, meaning.metric),
        yaxis_title=f"Style: {verdict.heading(board, style.metric)}",
        margin={"r": 60},
    )
    xs, ys = [score.value for score in across], [score.value for score in up]
    chart.add_scatter(
        x=xs,
        y=ys,
        error_x=_bars(across),
        error_y=_bars(up),
        text=list(map(plain, names)),
        textposition=[place.position for place in labels.places(names, xs, ys, _PLOT_SIZE)],
        mode="markers+text",
        cliponaxis=False,
        marker={"size": 10, "color": _colours(board, names)},
        hovertemplate="%{text}: meaning %{x:.3f}, style %{y:.3f}<extra></extra>",
    )
    return chart


def by_trait(board: Scoreboard, column: Column, trait: str) -> go.Figure:
    table = breakdown.by_trait(board, column.metric.name, trait)
    chart = figure(
        420, showlegend=True, xaxis_title=table.index.name, yaxis_title=verdict.heading(board, column.metric)
    )
    systems = [each.name for each in board.systems]
    for name in table:
        line = {"color": PUBLISHED, "dash": "dot"}
        if name in systems:
            number = systems.index(name)
            line = {"color": dataset_colour(number), "dash": _DASHES[number // len(DATASETS) % len(_DASHES)]}
        chart.add_scatter(y=table[name], name=plain(name), mode="lines+markers", line=line)
    return chart.update_xaxes(category_axis(list(table.index)))
