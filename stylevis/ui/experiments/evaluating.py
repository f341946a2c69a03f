"""The form that scores models and files of outputs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from stylevis import jobs
from stylevis.api.evaluate import evaluate
from stylevis.api.evaluation_input import read_outputs
from stylevis.api.scoring_options import metric_settings, saved_name
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.evaluation import judging, kept_systems
from stylevis.evaluation.custom_metrics import COLUMN
from stylevis.evaluation.headline import BY_REFERENCES
from stylevis.evaluation.judging import ENCODER
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoring import Scored
from stylevis.jobs import Job
from stylevis.models import systems
from stylevis.models.base import TransferModel
from stylevis.ui.common import access, options, state, text
from stylevis.ui.common.uploads import as_files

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
        scoring = metric_controls(dataset.name)
        settings = metric_settings(scoring, saved_name(dataset))
        rows = replace(rows, judge=scoring["judge"], settings=settings, as_is=scoring["as_is"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        schemas = [model.options.described() | model.evaluation_options.described() for model in chosen]
        for schema in schemas:
            schema.pop("guard", None)  # whose default here depends on the model
        given = options.controls(*schemas)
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
            kept=True,
            split=rows.split,
            sample=rows.sample,
            max_words=rows.max_words,
            **scoring,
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


def metric_controls(dataset: str | None, columns: Sequence[str] = ()) -> dict[str, Any]:
    """Draw the controls for metrics and the judge, and return them as keywords of `evaluate`."""
    titles = {name: metric.title for name, metric in METRICS.items() if not metric.part_of}
    titles |= {COLUMN + column: f"the column {column}" for column in columns}
    with st.popover("Metrics", icon=":material/tune:"):
        metrics = st.multiselect(
            "Measure",
            list(titles),
            format_func=titles.__getitem__,
            placeholder="Those that suit the data",
            width=320,
        )
        rank_by = st.selectbox(
            "Rank by",
            [name for name in titles if name not in METRICS or METRICS[name].higher_is_better is not None],
            None,
            format_func=titles.__getitem__,
            placeholder="The metric that suits the data",
        )
        chosen = [name.removeprefix(COLUMN) for name in metrics if name not in METRICS]
        lower_is_better = st.multiselect("Lower is better", chosen, placeholder="For none") if chosen else []
        lenders = [info.name for info in state.infos() if info.name != dataset]
        judge = st.selectbox(
            "Judge",
            [*lenders, *[ENCODER] * bool(dataset), *(f"{ENCODER}:{name}" for name in lenders)],
            None,
            placeholder="The dataset's own" if dataset else "Your dataset with these styles",
            accept_new_options=access.may_name_paths(),
            help="A dataset to learn the style from, or a Hugging Face classifier. The encoder is fine-tuned once, "
            "in some minutes, and can judge other languages than its dataset's.",
        )
        usual = () if metrics else BY_REFERENCES
        asked_for = (metric for name, metric in METRICS.items() if name in (*metrics, *usual, rank_by))
        given = options.controls(*(metric.options.described() for metric in asked_for))
        as_is = st.toggle(
            "Score the outputs as they are", help="Clean no output, and rank by the standard figures."
        )
    return given | {
        "metrics": metrics or None,
        "rank_by": rank_by,
        "lower_is_better": lower_is_better,
        "judge": judge,
        "as_is": as_is,
    }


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
    with as_files(uploads) as paths, text.flashing_warnings():
        found = read_outputs(paths, rows, column)
    for system in (system for system in found if not system.failed):
        kept_systems.keep(rows, Scored(system))
