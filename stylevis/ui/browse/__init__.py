"""The Browse page: rows beside a small chart of each column, in which a pick filters the rows."""

from dataclasses import asdict
from functools import partial
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from stylevis.analysis import explorer
from stylevis.analysis.columns import select
from stylevis.api.datasets import add
from stylevis.api.score import score
from stylevis.datasets.conditions import Columns, Condition
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.evaluation import row_scores
from stylevis.evaluation.metrics import METRICS
from stylevis.jobs import Job
from stylevis.ui.common import access, exporting, filters, rows, state, text

_HERE = Path(__file__).parent
SHOWN_BESIDE = 4  # columns whose values stand beside each row


def charts(dataset: Dataset, columns: Columns, conditions: list[Condition]) -> None:
    names = [name for name in columns.names if name not in dataset.text_columns]

    def pick() -> None:
        event = st.session_state["column charts"].picked
        if event and event.get("column") in names:
            size = len(explorer.binned(columns[event["column"]]).labels)
            first, last = sorted(int(event[end]) % size for end in ("first", "last"))
            current = list(map(columns.parse, filters.current()))
            filters.set_to(list(map(str, explorer.picked(columns, current, event["column"], first, last))))

    component = st.components.v2.component(
        "column_charts",
        css=(_HERE / "charts.css").read_text("utf-8"),
        js=(_HERE / "charts.js").read_text("utf-8"),
    )
    data = [asdict(explorer.chart(columns, name, conditions)) for name in names]
    component(key="column charts", data=data, on_picked_change=pick)


def table(
    dataset: Dataset, columns: Columns, positions: np.ndarray, in_use: list[str | None], query: str
) -> None:
    """Draw a page of the rows, each with its values in the columns that are in use, and then in the user's own."""
    in_sight = (None, "text", "split", "label", "group", *dataset.text_columns)
    wanted = dict.fromkeys([*in_use, *dataset.info.scores, *dataset.info.own_columns[:2]])
    beside = [str(name) for name in wanted if name not in in_sight][:SHOWN_BESIDE]

    def value(name: str, position: int) -> str:
        cell = columns[name].values.iloc[position]
        shown = (
            "–" if pd.isna(cell) else f"{round(cell, 3):,g}" if isinstance(cell, float) else str(cell)[:40]
        )
        return f'<span class="sv-value"><span class="sv-faint">{escape(name)}</span> <bdi>{escape(shown)}</bdi></span>'

    def draw(page: pd.DataFrame) -> None:
        body = rows.cells(
            dataset, dataset.rows.iloc[page.index], rows.with_hits(query) if query.strip() else None
        )
        for cells, position in zip(body, page.index, strict=True):
            cells[0] += "".join(value(name, position) for name in beside)
        rows.html_table(rows.headings(dataset), body)

    rows.in_pages(pd.DataFrame({"position": positions}, index=positions), draw)


def keeping(dataset: Dataset, columns: Columns, conditions: list[Condition], count: int) -> None:
    """Draw the buttons that save these rows as a dataset, and that export them."""
    if not (access.is_host() and count):
        return
    chosen = partial(select, dataset, list(map(str, conditions)), columns)
    exporting.button(dataset, chosen, count, f"Export {counted(count, 'row')}")
    if conditions:
        with st.popover("Save as a dataset", icon=":material/save:"), text.explaining():
            name = st.text_input("Name", f"{dataset.name[:70]}-filtered").strip()
            if st.button(f"Save {counted(count, 'row')}", type="primary"):
                with st.spinner("Saving…"):
                    saved = add(name, chosen()).dataset
                text.flash(f"Saved {name}. {saved.info.notes[-1]}")
                state.choose(name)
                st.rerun()


def scoring(dataset: Dataset) -> None:
    if not access.is_host() or len(dataset.info.styles) > 2:
        return
    with st.popover("Score the rows", icon=":material/straighten:"):
        text.note("Each metric becomes a column. The work resumes if it is stopped.")
        usual = row_scores.PAIRED if dataset.paired else row_scores.LABELLED
        choices = (
            [*usual, "meaning", "entailment", "perplexity", "fkgl"] if dataset.paired else [*usual, "fkgl"]
        )
        metrics = st.multiselect(
            "Metrics", choices, usual, format_func=lambda name: METRICS[name].title, width=320
        )
        if st.button("Score", type="primary", disabled=not metrics):
            Job.of(
                partial(score, dataset.name, metrics=metrics), f"Scoring the rows of {dataset.name}"
            ).start()
            st.rerun()
