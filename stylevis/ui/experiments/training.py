"""The form that trains a model."""

from dataclasses import replace
from functools import partial

import streamlit as st

import stylevis
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.trainable import obstacles_together
from stylevis.jobs import Job
from stylevis.models import store
from stylevis.models.base import Training
from stylevis.models.gpt2.data import Task
from stylevis.models.gpt2.training import FineTuning, Gpt2Training
from stylevis.models.pgst import PgstTraining
from stylevis.models.pgst.card import ROWS
from stylevis.options import Schema
from stylevis.ui.common import options, state, text

USUAL_PAIRS = 2000


def form(kind: type[Training], dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = options.controls(_options(kind, dataset))
        training = kind(dataset, kind.options.settings(given))
        name = (
            st.text_input("Save as", placeholder=training.name, key="save_as", width=295).strip()
            or training.name
        )
    overwrite = store.exists(name) and st.checkbox("Replace the model of that name")
    text.note(training.estimate())
    if st.button("Train", type="primary", icon=":material/play_arrow:"):
        training = replace(training, save_as=name, overwrite=overwrite)
        training.refuse_early()
        call = partial(stylevis.train, kind.kind, dataset, save_as=name, overwrite=overwrite, **given)
        Job.of(call, f"Training {name} on {dataset.name}").start()
        st.rerun()


def _options(kind: type[Training], dataset: Dataset) -> Schema:
    """Return the kind's options, with the choices and limits that this dataset leaves."""
    schema = kind.options.described()
    if issubclass(kind, FineTuning):
        available, (source, target) = Task(dataset).size, dataset.info.styles
        schema["pairs"] |= {"maximum": available, "start": min(USUAL_PAIRS, available)}
        schema["reverse"]["description"] = f"Go from {target} to {source}."
    if kind is Gpt2Training:
        others = [info for info in state.infos() if info.name != dataset.name]
        schema["multitask"]["enum"] = [
            info.name for info in others if not obstacles_together(dataset.info, info)
        ]
    if kind is PgstTraining:
        available = max(1, dataset.info.splits["train"])
        schema["rows"] |= {"maximum": available, "start": min(ROWS, available)}
    return schema
