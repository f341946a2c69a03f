"""The form that scores models and files of outputs."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from stylevis import files, jobs
from stylevis.api.evaluate import evaluate, metric_settings, read_outputs
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.evaluation import judging, kept_systems
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoring import Scored
from stylevis.jobs import Job
from stylevis.models import systems
from stylevis.models.base import TransferModel
from stylevis.ui.common import access, options, state, text

MOST_ROWS_UNSAMPLED = 1000
USUAL_SAMPLE = 300


def form(dataset: Dataset, known: Sequence[TransferModel]) -> None:
    text.note("Choose models to run here, or upload your own systems' outputs below, or both.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suitable = {model.card.name: model for model in systems.suitable(known, dataset.info)}
        chosen = [
            suitable[name] for name in st.multiselect("Models", list(suitable), placeholder="None", width=260)
        ]
        rows = systems.rows_for(chosen, _pick_rows(dataset))
        with st.popover("Metrics", icon=":material/tune:"):
            rows, metrics = _pick_metrics(rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = options.controls(
            *(model.options.described() | model.evaluation_options.described() for model in chosen)
        )
    uploads = _uploads(rows)
    column = st.text_input("Output column", placeholder="Automatic", width=260).strip() if uploads else ""
    has_kept = bool(kept_systems.on(rows))
    if st.button(
        "Evaluate", type="primary", icon=":material/play_arrow:", disabled=not (chosen or uploads or has_kept)
    ):
        _keep(uploads, rows, column or None)
        call = partial(
            evaluate,
            dataset,
            outputs=[jobs.stage(upload.name, upload.getvalue()) for upload in uploads],
            output_column=column or None,
            model=[model.card.name for model in chosen],
            metrics=metrics,
            kept=True,
            **{
                name: getattr(rows, name)
                for name in ("split", "sample", "max_words", "judge", "as_is", "rank_by")
            },
            **rows.settings,
            **given,
        )
        Job.of(call, f"Scoring systems on {rows} of {dataset.name}").start()
        st.session_state["evaluated"] = st.session_state.get("evaluated", 0) + 1  # which empties the uploader
        st.rerun()


def _pick_rows(dataset: Dataset) -> Rows:
    sizes = dataset.info.splits
    split = st.selectbox(
        "Split",
        [name for name in ("test", "dev", "train") if sizes[name]],
        width=110,
        help="Where a dataset has authors, dev has seen ones and test unseen ones.",
    )
    start = USUAL_SAMPLE if sizes[split] > MOST_ROWS_UNSAMPLED else None
    sample = st.number_input("A sample of", 1, value=start, step=100, placeholder="All rows", width=150)
    words = st.number_input("Words at most", 1, value=None, placeholder="Any", width=150)
    return Rows(dataset, split, sample=sample, max_words=words)


def _pick_metrics(rows: Rows) -> tuple[Rows, list[str] | None]:
    metrics = st.multiselect(
        "Measure",
        [name for name, metric in METRICS.items() if not metric.part_of],
        format_func=lambda name: METRICS[name].title,
        placeholder="Those that suit the dataset",
        width=320,
    )
    rank_by = st.selectbox(
        "Rank by",
        [name for name, metric in METRICS.items() if metric.higher_is_better is not None],
        None,
        format_func=lambda name: METRICS[name].title,
        placeholder="The dataset's own metric",
    )
    lenders = [
        info.name
        for info in state.infos()
        if info.language == rows.language and info.name != rows.dataset.name
    ]
    judge = st.selectbox(
        "Judge",
        lenders,
        None,
        placeholder="The dataset's own",
        accept_new_options=access.may_name_paths(),
        help="Another dataset to learn the style from, or the name of a Hugging Face classifier.",
    )
    given = options.controls(
        *(each.described() for each in dict.fromkeys(metric.options for metric in METRICS.values()))
    )
    as_is = st.toggle(
        "Score the outputs as they are", help="Clean no output, and rank by the standard figures."
    )
    settings = metric_settings(given, rows.dataset)
    return replace(rows, judge=judge, settings=settings, as_is=as_is, rank_by=rank_by), metrics or None


def _uploads(rows: Rows) -> list[Any]:
    whole = rows.dataset.info.splits[rows.split]
    expected = f"A file needs {counted(len(rows.inputs), 'line')}, an output for each of the inputs"
    if len(rows.inputs) < whole:
        expected += f", or {whole:,} for the whole split"
    if len(rows.directions) > 1:
        expected += ". A zip may hold a folder for each system, with a file for each direction"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "The inputs",
            lambda: "".join(f"{' '.join(each.splitlines())}\n" for each in rows.inputs),
            f"{rows.dataset.name}-inputs.txt",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        text.note(f"{expected}.")
    return st.file_uploader(
        "Files of outputs, a system in each",
        accept_multiple_files=True,
        max_upload_size=50,
        key=f"outputs:{st.session_state.get('evaluated', 0)}",
    )


def _keep(uploads: Sequence[Any], rows: Rows, column: str | None) -> None:
    """Keep the whole systems at once, in case the job fails. If any file cannot be read, keep none."""
    judging.judge_of(rows)  # refused here, and not in the job
    with tempfile.TemporaryDirectory() as folder:
        paths = [
            Path(folder, str(number), files.bare_name(upload.name)) for number, upload in enumerate(uploads)
        ]
        for path, upload in zip(paths, uploads, strict=True):
            files.write_bytes(path, upload.getvalue())
        with text.flashing_warnings():
            found = read_outputs(paths, rows, column)
    for system in (system for system in found if not system.failed):
        kept_systems.keep(rows, Scored(system))
