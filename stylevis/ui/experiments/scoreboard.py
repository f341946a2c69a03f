"""The systems that a dataset has, side by side: the table, its downloads, and renaming and removing."""

from collections.abc import Sequence
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from stylevis.charts import score_tables
from stylevis.charts.score_tables import Cell
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.formulas import to_csv
from stylevis.errors import listed
from stylevis.evaluation import kept_systems, verdict
from stylevis.evaluation.kept_systems import Entry, Group
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.reports import results_table
from stylevis.ui.common import access, controls, show, text


@st.cache_resource(max_entries=8, show_spinner="Resampling…")
def _board(_group: Group, key: str) -> Scoreboard | None:
    if board := kept_systems.scoreboard(_group):
        board.to_dict()  # so that all is worked out before it is shared
    return board


def chosen_group(dataset: Dataset) -> Group | None:
    """Let the user pick a set of rows. Whenever a system has just been scored, its rows come on show."""
    groups = kept_systems.groups(
        dataset, lambda problem: text.notice(problem, "error") if access.is_host() else None
    )
    if not groups:
        return None
    latest = next(iter(groups))
    scored, key = max(entry.scored for entry in groups[latest].entries), f"last scored:{dataset.name}"
    if st.session_state.get(key, scored) < scored:
        st.session_state["rows"] = latest
    st.session_state[key] = scored
    if len(groups) == 1:
        return groups[latest]
    return groups[st.selectbox("Scores on", list(groups), width=420, key="rows", bind="query-params")]


def board_of(group: Group) -> Scoreboard | None:
    """Return None until copying and a system have been scored."""
    if group.rows is None:
        return None
    info, versions = group.rows.dataset.info, [(each.id, each.name, each.scored) for each in group.entries]
    return _board(group, repr((info.name, info.styles, info.fingerprint, versions)))


def unscored(info: Info, group: Group) -> None:
    """Show systems that have no score: their job is under way or failed, no metric applied, or their rows changed."""
    if group.rows:
        text.note(
            "These systems have no score yet.", *verdict.missing_notes(kept_systems.missing(group.entries))
        )
    manage(info, group.entries)


def table(board: Scoreboard) -> None:
    for warning in board.warnings:
        text.notice(warning, "warning")
    tables = {"Both directions": score_tables.cells(board), **score_tables.by_direction(board)}
    if board.slices:
        tables = {f"By {board.per}": score_tables.by_slice(board), "Macro average": score_tables.cells(board)}
        tables |= {f"{board.per} {value}": score_tables.cells(part) for value, part in board.slices.items()}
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
    _cells(tables[shown], board.baseline_names)
    left_out = [
        each.name for each in board.systems if board.headline and each.name not in board.headline.scores
    ]
    if left_out:
        text.notice(
            f"Not scored in this way yet, and so left out of the verdict: {listed(left_out)}.", "warning"
        )
    text.note(
        score_tables.by_slice_caption(board) if board.slices else "",
        verdict.caption(board),
        *verdict.missing_notes(board.missing),
    )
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


def _cells(cells: pd.DataFrame, baselines: set[str]) -> None:
    def html(cell: Cell) -> str:
        value = f"<b>{cell.value}</b>" if cell.is_best else cell.value
        return f"<td>{value}<sup>{'†' if cell.is_near_best else ''}</sup> <small>{cell.margin}</small></td>"

    head = "".join(f"<th>{escape(title)}</th>" for title in ("system", *cells))
    body = []
    for name, *row in cells.itertuples():
        kind = "baseline" if name in baselines else "system"
        body.append(f'<tr class="{kind}"><th dir="auto">{escape(name)}</th>{"".join(map(html, row))}</tr>')
    st.html(f'<div class="sv-scores"><table><tr>{head}</tr>{"".join(body)}</table></div>')


def manage(info: Info, entries: Sequence[Entry]) -> None:
    kept = {entry.name: entry for entry in entries if not entry.is_baseline}
    dates = [
        {"system": name, "added": entry.added[:16].replace("T", " ") + " UTC"} for name, entry in kept.items()
    ]
    show.table(pd.DataFrame(dates), f"{info.name}-systems")
    for entry in (entry for entry in kept.values() if entry.note):
        text.note(f"{entry.name}: {entry.note}")
    if not access.is_host():
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        entry = kept[st.selectbox("Kept system", list(kept), width=260)]
        name = st.text_input("New name", key=f"name:{entry.id}", width=260).strip()
        renames = st.button("Rename", disabled=not name)
        st.download_button(
            "Its outputs",
            lambda: kept_systems.read(info, entry).select(["input", "output"]).to_pandas().pipe(to_csv),
            f"{info.name}-outputs.csv",
            on_click="ignore",
            icon=":material/download:",
        )
        question = f"Remove {entry.name}, with its outputs and scores? Your own file stays."
        removes = controls.removal(entry.id, question, "Remove this system")
    with text.explaining():
        if renames:
            kept_systems.rename(info, entry, name)
            text.flash(f"Renamed {entry.name} to {name}.")
            st.rerun()
        if removes:
            kept_systems.remove(info, entry)
            text.flash(f"Removed {entry.name}.")
            st.rerun()
