"""Fetching the catalogue's corpora, and removing a dataset."""

from functools import partial

import streamlit as st

from stylevis import paths
from stylevis.api.datasets import remove
from stylevis.api.fetch import fetch
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.datasets.catalogue import CATALOGUE, Corpus
from stylevis.jobs import Job
from stylevis.ui.common import access, controls, text, url, work


def fetching() -> None:
    folder = ""
    if access.may_name_paths():
        usual = str(paths.mirror() or "Optional: a mirror, or your own copy of GYAFC")
        label = "Read from a folder in place of downloading"
        folder = st.text_input(label, placeholder=usual, key="mirror", persist_state="session").strip()
    for name in sorted(CATALOGUE):
        _offer(CATALOGUE[name], folder)


def _offer(corpus: Corpus, folder: str) -> None:
    info = corpus.info
    about, action = st.container(border=True).columns([3, 2], vertical_alignment="center")
    with about, st.container(gap="xxsmall"):
        text.paragraph(f"{info.name}: {tables.styles(info)}")
        text.note(
            info.credit.citation,
            f"Licence: {info.credit.licence}.",
            "Offensive text." if info.offensive else "",
        )
    with action, st.container(horizontal_alignment="right"):
        if library.exists(info.name):
            url.link("overview", f"You have {info.name}. Explore it", dataset=info.name)
        else:
            job = Job.of(partial(fetch, info.name, origin=folder or None))
            work.offer(job, f"Fetch {info.name}", "download")


def removing(name: str) -> None:
    if name == library.BUILT_IN or not access.is_host():
        return
    question = f"Remove {name} from StyleVis, with its systems? Its tags and your own files stay."
    if controls.removal(name, question, "Remove this dataset"):
        remove(name)
        text.flash(f"Removed {name}.")
        st.rerun()
