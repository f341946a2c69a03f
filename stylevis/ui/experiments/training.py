"""A kind of model on the Experiments page: the form that trains one, and those that are trained."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from stylevis import models
from stylevis.charts import training as charts
from stylevis.datasets.dataset import Dataset, Info
from stylevis.models.base import TransferModel
from stylevis.models.training import Training
from stylevis.runtime.jobs import Job
from stylevis.ui.common import options, show, state, text


def form(kind: type[Training], dataset: Dataset) -> None:
    others = [info for info in state.infos() if info.name != dataset.name]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = options.controls(kind.page_options(dataset, others))
        training = kind(dataset, kind.options.settings(given))
        name = (
            st.text_input("Save as", placeholder=training.name, key="save_as", width=295).strip()
            or training.name
        )
    overwrite = models.exists(name) and st.checkbox("Replace the model of that name")
    text.note(training.estimate())
    if st.button("Train", type="primary", icon=":material/play_arrow:"):
        training = replace(training, save_as=name, overwrite=overwrite)
        training.refuse_early()
        Job.of(training).start()
        st.rerun()


def finished(kind: type[TransferModel], known: Sequence[TransferModel], info: Info) -> str:
    """Draw the models of that kind. Returns the page's finding."""
    trained = [model for model in known if model.kind == kind.kind]
    overview = kind.overview(trained, info)
    for number, table in enumerate(overview.tables):
        if table.heading:
            text.heading(table.heading)
        text.note(table.note)
        if table.frame is not None and not table.frame.empty:
            columns = {column: show.number(column, pattern) for column, pattern in table.formats.items()}
            show.table(table.frame, table.name, columns, key=str(number))
    own_first = sorted(trained, key=lambda model: model.is_starter)
    if curves := {model.card.name: model.curves() for model in own_first if model.curves()}:
        text.heading("Loss curve")
        name = st.selectbox(
            "Model", list(curves), label_visibility="collapsed", width=320, key="curve", bind="query-params"
        )
        show.chart(charts.losses(curves[name]), "losses")
    return overview.finding
