"""The systems that a dataset has, side by side: the table, its downloads, and renaming and removing."""

from collections.abc import Sequence
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from stylevis.charts import score_tables
from stylevis.charts.score_tables import Cell
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import counted, listed
from stylevis.evaluation import kept_by_0_1, kept_systems, verdict
from stylevis.evaluation.kept_systems import Entry
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.reports import results_table
from stylevis.ui import access, show, text


@st.cache_resource(max_entries=8, show_spinner="Resampling…")
def _board(_dataset: Dataset, _entries: Sequence[Entry], key: str) -> Scoreboard:
    board = kept_systems.scoreboard(_dataset, _entries)
    board.to_dict()  # so that all is worked out before it is shared
    return board


def chosen_entries(info: Info) -> list[Entry]:
    groups = kept_systems.by_rows(
        kept_systems.entries(
            info, lambda problem: text.notice(problem, "error") if access.is_host() else None
        )
    )
    if len(groups) > 1:
        return groups[st.selectbox("Scores on", list(groups), width=420, key="rows", bind="query-params")]
    return next(iter(groups.values()), [])


def board_of(dataset: Dataset, entries: Sequence[Entry]) -> Scoreboard | None:
    """None until copying and a system have been scored."""
    if {entry.is_baseline for entry in entries if entry.settings} != {True, False}:
        return None
    return _board(
        dataset,
        entries,
        repr(
            (dataset.info.name, dataset.info.styles, [(each.id, each.name, each.scored) for each in entries])
        ),
    )


def unscored(info: Info, entries: Sequence[Entry]) -> None:
    """Systems that are kept and have no score, because their job is under way, or failed, or no metric applied."""
    text.note(*verdict.missing_notes(kept_systems.missing(entries)))
    manage(info, entries)


def table(board: Scoreboard) -> None:
    for warning in board.warnings:
        text.notice(warning, "warning")
    tables = {"Both directions": score_tables.cells(board), **score_tables.by_direction(board)}
    shown = next(iter(tables))
    if len(tables) > 1:
        shown = st.segmented_control(
            "Direction",
            list(tables),
            default=shown,
            required=True,
            format_func=text.literal,
            key="direction",
            bind="query-params",
            label_visibility="collapsed",
        )
    _cells(tables[shown], len(board.baselines))
    left_out = [
        each.name for each in board.systems if board.headline and each.name not in board.headline.scores
    ]
    if left_out:
        text.notice(
            f"Not scored in this way yet, and so left out of the verdict: {listed(left_out)}.", "warning"
        )
    text.note(verdict.caption(board), *verdict.missing_notes(board.missing))
    if access.is_host():
        with st.container(horizontal=True):
            for suffix, (title, render) in results_table.FORMATS.items():
                name = f"{board.rows.dataset.name}-scores{suffix}"
                st.download_button(
                    title,
                    partial(render, board),
                    name,
                    on_click="ignore",
                    type="tertiary",
                    icon=":material/download:",
                )


def _cells(cells: pd.DataFrame, baselines: int) -> None:
    def html(cell: Cell) -> str:
        value = f"<b>{cell.value}</b>" if cell.is_best else cell.value
        return f"<td>{value}<sup>{'†' if cell.is_near_best else ''}</sup> <small>{cell.margin}</small></td>"

    head = "".join(f"<th>{escape(title)}</th>" for title in ("system", *cells))
    body = []
    for number, (name, *row) in enumerate(cells.itertuples()):
        kind = "baseline" if number < baselines else "system"
        body.append(f'<tr class="{kind}"><th dir="auto">{escape(name)}</th>{"".join(map(html, row))}</tr>')
    st.html(f'<div class="sv-scores"><table><tr>{head}</tr>{"".join(body)}</table></div>')


def manage(info: Info, entries: Sequence[Entry]) -> None:
    kept = {entry.name: entry for entry in entries if not entry.is_baseline}
    dates = [
        {"system": name, "added": entry.added[:16].replace("T", " ") + " UTC"} for name, entry in kept.items()
    ]
    show.table(pd.DataFrame(dates), f"{info.name}-systems")
    if not access.is_host():
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        entry = kept[st.selectbox("Kept system", list(kept), width=260)]
        name = st.text_input("New name", key=f"name:{entry.id}", width=260).strip()
        renames = st.button("Rename", disabled=not name)
        with st.popover("Remove", icon=":material/delete:"):
            text.paragraph(f"Remove {entry.name}, with its outputs and scores? Your own file stays.")
            removes = st.button("Remove this system", type="primary", key=f"remove:{entry.id}")
    with text.explaining():
        if renames:
            kept_systems.rename(info, entry, name)
            text.flash(f"Renamed {entry.name} to {name}.")
            st.rerun()
        if removes:
            kept_systems.remove(info, entry)
            text.flash(f"Removed {entry.name}.")
            st.rerun()


def from_earlier_release(info: Info) -> None:
    if not (old := kept_by_0_1.stored(info)):
        return
    with st.expander(f"{counted(len(old), 'system')} scored by StyleVis 0.1.0"):
        text.note("Another judge gave these scores. To set a system beside the others, upload its outputs.")
        show.table(kept_by_0_1.table(old), f"{info.name}-earlier")
        if access.is_host():
            chosen = st.selectbox(
                "Earlier system", old, format_func=lambda each: f"{each.name}, on {each.rows}"
            )
            content = "".join(f"{output}\n" for output in chosen.outputs)
            st.download_button(
                f"Its {counted(len(chosen.outputs), 'kept output')}",
                content,
                "outputs.txt",
                on_click="ignore",
            )
