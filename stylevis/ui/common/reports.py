"""The buttons that download a dataset's report."""

from functools import partial

import streamlit as st

from stylevis.analysis.measuring import measure
from stylevis.datasets.dataset import Dataset
from stylevis.reports import dataset_report
from stylevis.reports.contents import Contents
from stylevis.ui.common import access, measurements, state, text, work


def downloads(dataset: Dataset) -> None:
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
