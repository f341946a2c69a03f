"""Where systems fail: their worst rows, two side by side, and scores by kind of row."""

from collections.abc import Callable, Mapping
from html import escape

import pandas as pd
import streamlit as st

from stylevis.charts import score_tables
from stylevis.charts import scores as charts
from stylevis.errors import counted
from stylevis.evaluation import breakdown
from stylevis.evaluation.scoreboard import Column, Scoreboard
from stylevis.language.diff import edit_label, word_diff
from stylevis.language.direction import left_to_right
from stylevis.ui.common import controls, rows, show, text


def _pick_metric(board: Scoreboard, label: str) -> Column:
    names = list(board.columns)
    start = names.index(board.headline.metric.name) if board.headline else 0
    return board.columns[
        st.selectbox(
            label,
            names,
            start,
            format_func=lambda name: board.columns[name].metric.title,
            width=180,
            key="metric",
            bind="query-params",
        )
    ]


def _best_first(board: Scoreboard) -> list[str]:
    names = score_tables.names(board)
    return names[len(board.baselines) :] + names[: len(board.baselines)]


def plot(board: Scoreboard) -> None:
    if charts.has_style_and_meaning(board):
        text.note("The best systems lie toward the top right. The bars are 95% intervals.")
        show.chart(charts.style_and_meaning(board), "style-and-meaning")
    else:
        show.chart(charts.intervals(board, _pick_metric(board, "Score")), "scores")


def worst_rows(board: Scoreboard) -> None:
    if not rows.may_show(board.rows.dataset.info):
        return
    every = breakdown.by_row(board)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        system = st.selectbox("Outputs of", _best_first(board), width=240, key="system", bind="query-params")
        metric = _pick_metric(board, "Sorted by").metric
        order = st.segmented_control(
            "Order",
            ["Worst first", "Best first"],
            default="Worst first",
            required=True,
            key="order",
            bind="query-params",
        )
        words = st.text_input("With these words", width=220, key="q", bind="query-params").strip()
    shown = every[every["system"] == system]
    for word in words.split():
        shown = shown[(shown["source"] + "\n" + shown["output"]).str.contains(word, case=False, regex=False)]
    ascending = (order == "Worst first") == (metric.higher_is_better is not False)
    shown = shown.sort_values(metric.name, ascending=ascending, kind="stable")

    def draw(page: pd.DataFrame) -> None:
        body = []
        for row in page.to_dict("records"):
            before, after = word_diff(row["source"], row["output"])
            reference = f"<small>Reference: {escape(row['reference'])}</small>" if "reference" in row else ""
            figure = "–" if pd.isna(row[metric.name]) else metric.format(row[metric.name])
            body.append(
                [
                    f"line {row['line']:,}",
                    rows.marked(before, "del"),
                    rows.marked(after, "ins") + reference,
                    figure,
                ]
            )
        rows.html_table(
            [("", "aside"), ("source", "side-0"), ("output", "side-1"), (metric.title, "figure")], body
        )

    rows.in_pages(shown, draw, lambda: show.download(shown, f"{board.rows.dataset.name}-row-scores"))


def side_by_side(board: Scoreboard) -> None:
    if not rows.may_show(board.rows.dataset.info):
        return
    names, outputs = _best_first(board), {each.name: each.system.outputs for each in board.every}
    with st.container(horizontal=True):
        first = st.selectbox("One system", names, width=240, key="system", bind="query-params")
        second = st.selectbox("Another", names, 1, width=240, key="other", bind="query-params")
    order = breakdown.most_different(outputs[first], outputs[second])
    text.note(
        f"They differ in {len(order):,} of {counted(len(board.rows.inputs), 'row')}. The most different come first."
    )
    differing = pd.DataFrame(
        {"source": board.rows.inputs, "first": outputs[first], "second": outputs[second]}
    ).iloc[order]

    def draw(page: pd.DataFrame) -> None:
        body = []
        for source, one, other in page.itertuples(index=False):
            only_one, only_other = word_diff(one, other)
            body.append([escape(source), rows.marked(only_one, "del"), rows.marked(only_other, "ins")])
        rows.html_table([("source", ""), (first, "side-0"), (second, "side-1")], body)

    rows.in_pages(
        differing, draw, lambda: show.download(differing, f"{board.rows.dataset.name}-side-by-side")
    )


def by_kind_of_row(board: Scoreboard) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = _pick_metric(board, "Score")
        trait = st.selectbox(
            "By",
            breakdown.traits(board),
            format_func=breakdown.TRAITS.__getitem__,
            width=340,
            key="trait",
            bind="query-params",
        )
    show.chart(charts.by_trait(board, column, trait), f"scores-by-{trait}")
    show.download(
        lambda: breakdown.by_trait(board, column.metric.name, trait).reset_index(), f"scores-by-{trait}"
    )


@st.cache_resource(max_entries=8, show_spinner="Aligning…")
def _compared(_board: Scoreboard, system: str, key: str) -> pd.DataFrame:
    return breakdown.edits_by_row(
        _board.rows, next(each.system for each in _board.every if each.name == system)
    )


def edits(board: Scoreboard) -> None:
    if not board.rows.references:
        return text.notice("These rows have no references, so there are no edits to set a system's beside.")
    if not rows.may_show(board.rows.dataset.info):
        return
    system = st.selectbox("Edits of", _best_first(board), width=240, key="system", bind="query-params")
    compared = _compared(board, system, repr([each.signature(board.rows) for each in board.every]))
    counts = breakdown.by_edit(compared)
    learnt, missed, invented = (int(counts[outcome].sum()) for outcome in breakdown.OUTCOMES)
    text.paragraph(
        f"{system} makes {counted(learnt, 'edit')} that a reference makes too, misses {missed:,} of the first "
        f"reference's, and invents {invented:,}. An edit counts only if it is the same word for word."
    )
    for place, outcome in zip(st.columns(3), breakdown.OUTCOMES, strict=True):
        top = counts[counts[outcome] > 0].nlargest(12, outcome)
        body = [
            [escape(left_to_right(edit_label(each["source"], each["target"]))), f"{each[outcome]:,}"]
            for each in top.to_dict("records")
        ]
        with place:
            rows.html_table([(outcome.capitalize(), ""), ("times", "figure")], body)
    show.download(counts, f"{board.rows.dataset.name}-edits")


VIEWS = {
    "Plot": plot,
    "Worst rows": worst_rows,
    "Side by side": side_by_side,
    "Learnt and missed": edits,
    "By kind of row": by_kind_of_row,
}


def look_closer(board: Scoreboard, more: Mapping[str, Callable[[Scoreboard], None]]) -> None:
    views = {**VIEWS, **more}
    views[controls.view_switch("Look closer", list(views), "look")](board)
    text.signature(board.signature)
