"""Scoring an uploaded table of outputs, which needs no dataset."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from stylevis import jobs
from stylevis.api.evaluate import evaluate
from stylevis.api.scoring_options import borrowed_judge
from stylevis.errors import StyleVisError
from stylevis.evaluation import output_table
from stylevis.evaluation.output_table import OutputTable, TableOptions
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.jobs import Job
from stylevis.ui.common import options, text
from stylevis.ui.common.uploads import as_files
from stylevis.ui.experiments.evaluating import metric_controls

_KEY = "scored table"


@dataclass
class _Submitted:
    job: Job
    uploads: list[Any]  # the table, and then any files of outputs
    keywords: dict[str, Any]
    board: Scoreboard | None = None


def form() -> None:
    upload = st.file_uploader("A table with a row for each output, or a file of sources", max_upload_size=50)
    text.note(
        "Its columns are source and output, and perhaps system, reference, target_style and scores of your own."
    )
    if not upload:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.popover("Columns", icon=":material/view_column:"):
            output = st.text_input("Output column", placeholder="Automatic", width=240).strip() or None
            reading = TableOptions.settings(options.controls(TableOptions.described()))
        with as_files([upload]) as [path]:
            table = output_table.only_table(path, TableOptions(**reading))
        numeric = []
        for column in table.cells:
            with suppress(StyleVisError):
                numeric += [column] if output_table.numbers(table, column, "metrics").notna().any() else []
        keywords: dict[str, Any] = metric_controls(None, numeric) | reading | {"output_column": output}
        keywords["per"] = st.selectbox(
            "Side by side for each", list(table.cells), None, placeholder="No column", width=200
        )
        keywords["where"] = (
            st.text_input("Only rows with", placeholder="language=de", width=200).strip() or ()
        )
    outputs = []
    if not output_table.columns_of(table, "output", [output]):
        outputs = st.file_uploader(
            "Files of outputs, a system in each", accept_multiple_files=True, max_upload_size=50
        )
        if not outputs:
            return text.note(
                "The table has no column of outputs. Name one under Columns, or add files of outputs."
            )
    if st.button("Evaluate", type="primary", icon=":material/play_arrow:"):
        with text.flashing_warnings():
            borrowed_judge(
                OutputTable.of(table, TableOptions(**reading), output).select(keywords["where"]),
                keywords["judge"],
            )
        staged, *others = (jobs.stage(each.name, each.getvalue()) for each in (upload, *outputs))
        job = Job.of(partial(evaluate, staged, outputs=others, **keywords), f"Scoring {upload.name}")
        job.start()
        st.session_state[_KEY] = _Submitted(job, [upload, *outputs], keywords)
        st.rerun()


def board() -> Scoreboard | None:
    """Return the last table's scores once its job is done. The same call then finds them all in the cache."""
    submitted: _Submitted | None = st.session_state.get(_KEY)
    if submitted and not submitted.board and submitted.job.status().state == "done":
        with st.spinner("Resampling…"), as_files(submitted.uploads) as (table, *outputs):
            submitted.board = evaluate(table, outputs=outputs, **submitted.keywords).scoreboard
    return submitted.board if submitted else None
