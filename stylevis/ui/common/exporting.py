"""The buttons that download a dataset, some of its rows, or its report."""

import io
import zipfile
from collections.abc import Callable
from functools import partial

import streamlit as st

from stylevis.analysis.measuring import measure
from stylevis.api import export
from stylevis.datasets import writing
from stylevis.datasets.dataset import Dataset
from stylevis.errors import counted
from stylevis.reports import dataset_report
from stylevis.reports.contents import Contents
from stylevis.ui.common import access, measurements, state, text, work

FORMATS = writing.TITLES | {export.FOLDER: "A folder for the Hugging Face Hub"}


def button(
    dataset: Dataset,
    chosen: Callable[[], Dataset] | None = None,
    count: int = 0,
    label: str = "Export",
    key: str = "",
) -> None:
    """Draw the export button for `count` chosen rows, or else for the whole dataset and each split."""
    if not access.is_host():
        return
    key = f"export:{key}"
    with st.popover(text.literal(label), icon=":material/download:", key=key), text.explaining():
        suffix = st.radio("Format", list(FORMATS), format_func=FORMATS.__getitem__, key=f"{key}:format")
        if chosen is None:
            splits = [None, *(split for split, size in dataset.info.splits.items() if size)]
            split = st.selectbox("Rows", splits, format_func=lambda split: split or "all", key=f"{key}:split")
            chosen, count = (
                partial(export.part_of, dataset, dataset.select(split)),
                len(dataset.select(split)),
            )
        if suffix == ".txt":
            writing.check_lines(chosen())
        is_one_file = suffix in writing.TABLES
        if is_one_file and dataset.paired:
            source, target = dataset.info.styles
            text.note(f"Its columns begin with “source” ({source}) and “target” ({target}).")
        st.download_button(
            f"Download {counted(count, 'row')}",
            lambda: _content(chosen(), suffix),
            dataset.name + (suffix if is_one_file else ".zip"),
            key=f"{key}:download",
            on_click="ignore",
            type="primary",
        )


def _content(dataset: Dataset, suffix: str) -> bytes:
    written = export.contents(dataset, "rows", suffix)
    if suffix in writing.TABLES:
        return written[f"rows{suffix}"]
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in written.items():
            archive.writestr(name, content)
    return stream.getvalue()


def report_button(dataset: Dataset) -> None:
    if not access.is_host():
        return
    with st.popover("Report", icon=":material/description:"):
        if not (found := measurements.cached(dataset.info)):
            text.note("A report needs the dataset's analysis.")
            return work.offer(measurements.job(dataset.info), "Analyse it", "play_arrow")
        sample, tagger = found.signature.sample, state.tagger(dataset.info)
        text.note("So far only a sample is analysed, and the report says so." if sample else "")

        def document(suffix: str) -> str:
            measured = measure(dataset, sample=sample, tagger_name=tagger.name) if tagger else found
            return dataset_report.renderer(suffix)(Contents.of(dataset, measured))

        for suffix, (title, _) in dataset_report.FORMATS.items():
            st.download_button(
                title, partial(document, suffix), dataset.name + suffix, on_click="ignore", width="stretch"
            )
