"""An audit's flagged rows, the user's decision on each, and saving a repaired copy."""

import math
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from stylevis.analysis.audit import CHECKS, USUAL_REPAIRS, repair, repairable
from stylevis.analysis.audit.check import Audit, Finding
from stylevis.analysis.audit.checks.misaligned import Misaligned
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.ui.common import access, controls, exporting, rows, state, text, url

PAGE = 6


@dataclass(frozen=True)
class Choices:
    by_kind: set[int]  # the rows that the chosen repairs drop
    overruled: dict[int, bool]  # whether to drop a row, where the user has said

    def drops(self, position: int) -> bool:
        return self.overruled.get(position, position in self.by_kind)


def _overruled(dataset: Dataset) -> dict[int, bool]:
    """Return the user's decisions on single rows. They stand in the URL too, and so outlast a reload."""
    fingerprint, parameters = dataset.info.fingerprint, {"drop": True, "keep": False}
    key = f"overruled:{dataset.name}:{fingerprint}"
    if key not in st.session_state:
        st.session_state[key] = {
            position: drops
            for parameter, drops in parameters.items()
            for position in url.numbers(parameter, fingerprint)
            if position < len(dataset)
        }
    overruled: dict[int, bool] = st.session_state[key]
    for parameter, drops in parameters.items():
        url.write_numbers(parameter, fingerprint, [at for at, choice in overruled.items() if choice == drops])
    return overruled


def form(dataset: Dataset, audit: Audit) -> Choices | None:
    if not access.is_host() or not (repairs := repairable(dataset, audit)):
        return None
    overruled = _overruled(dataset)
    with st.container(border=True):
        kinds = st.pills(
            "Repairs",
            repairs,
            selection_mode="multi",
            default=[kind for kind in repairs if kind in USUAL_REPAIRS],
            format_func=lambda kind: CHECKS[kind].remedy,
            key=f"repairs:{dataset.name}",
            bind="query-params",
        )
        dropping = [each for each in audit.findings if each.kind in kinds and each.drops_rows]
        choices = Choices({position for each in dropping for position in each.positions}, overruled)
        drop = [position for position, drops in overruled.items() if drops]
        keep = [position for position, drops in overruled.items() if not drops]
        count = len((choices.by_kind | set(drop)) - set(keep))
        text.note(
            f"{counted(count, 'row')} to drop.",
            "Realigning comes first, and also drops lines with no partner, so the final count may differ."
            if Misaligned.kind in kinds
            else "",
            "Some repairs are switched off because they may catch good rows. Read those rows below first."
            if set(repairs) - set(USUAL_REPAIRS)
            else "",
            "You can tick or untick any row. The original stays as it is.",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of the copy", f"{dataset.name[:70]}-clean", width=280).strip()
            pressed = st.button(
                "Save a repaired copy",
                type="primary",
                icon=":material/healing:",
                disabled=not (kinds or drop),
            )
        if pressed:
            with text.explaining(), st.spinner("Repairing…"):
                library.check_free(name, overwrite=False)
                copy = repair(dataset, name, kinds, _places(dataset, keep), _places(dataset, drop))
                library.save(copy)
                text.flash(f"Saved {name}. {copy.info.notes[-1]} The original is unchanged.")
                st.session_state[f"copy:{dataset.name}"] = name
                st.rerun()
        if library.exists(saved := st.session_state.get(f"copy:{dataset.name}", "")):
            with st.container(horizontal=True):
                exporting.button(state.load(saved), label=f"Export {saved}", key="copy")
                st.button("Audit the copy", on_click=state.choose, args=[saved])
    return choices


def _places(dataset: Dataset, positions: list[int]) -> list[tuple[str, int]]:
    return list(dataset.rows[["file", "line"]].iloc[positions].itertuples(index=False, name=None))


def misalignment_warning(dataset: Dataset, finding: Finding, audit: Audit) -> str:
    """Return a warning against judging rows that realigning will repair."""
    stretches = [each for each in audit.findings if each.offset is not None]
    if not stretches or not finding.drops_rows:
        return ""
    count = sum(
        any(file == each.file and each.line <= line < (each.meets_again or math.inf) for each in stretches)
        for file, line in _places(dataset, finding.positions)
    )
    if not count:
        return ""
    return (
        f"The sides are misaligned at {count:,} of these rows. Save a realigned copy and audit that, "
        "before you drop any."
    )


def flagged(dataset: Dataset, finding: Finding, number: int, choices: Choices | None) -> None:
    if not finding.drops_rows:
        return rows.table(dataset, dataset.rows.iloc[finding.positions[:PAGE]])
    twins = dict(zip(finding.positions, finding.twins or (), strict=False))
    untitled = [("", kind) for _, kind in rows.headings(dataset)]

    def draw(page: pd.DataFrame) -> None:
        for position in page.index:
            shown = [position, twins[position]] if position in twins else [position]
            with st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"flagged-{number}-{position}"
            ):
                if choices:
                    _drop_checkbox(choices, position, number)
                rows.html_table(untitled, rows.cells(dataset, dataset.rows.iloc[shown]))

    text.note("Under each row stands the one that it repeats. “Drop” is for the upper one." if twins else "")
    rows.in_pages(dataset.rows.iloc[finding.positions], draw, key=f"page{number + 1}", size=PAGE)


def _drop_checkbox(choices: Choices, position: int, number: int) -> None:
    controls.bound(
        f"drop:{number}:{position}",
        choices.drops(position),
        lambda default, **binding: st.checkbox("Drop", bool(default), **binding),
        partial(choices.overruled.__setitem__, position),
    )
