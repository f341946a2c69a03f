"""Fetching the catalogue's corpora, and removing a dataset."""

from pathlib import Path

import streamlit as st

from stylevis import paths
from stylevis.api.fetching import Fetching
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.datasets.catalogue import CATALOGUE, Corpus
from stylevis.runtime.jobs import Job
from stylevis.ui import access, text, work


def fetching() -> None:
    wanted = [corpus for name, corpus in CATALOGUE.items() if not library.exists(name)]
    if not wanted:
        return text.notice("You have every corpus of the catalogue.")
    folder = ""
    if access.may_name_paths():
        usual = str(paths.mirror() or "Optional: a mirror, or your own copy of GYAFC")
        label = "Read from a folder in place of downloading"
        folder = st.text_input(label, placeholder=usual, key="mirror", persist_state="session").strip()
    for corpus in wanted:
        _offer(corpus, folder)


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
        job = Job.of(Fetching(info.name, Path(folder) if folder else None))
        work.offer(job, f"Fetch {info.name}", "download")


def removing(name: str) -> None:
    if name == library.BUILT_IN or not access.is_host():
        return
    with st.popover("Remove", icon=":material/delete:"):
        text.paragraph(f"Remove the text of {name} from StyleVis? Its tags and your own files stay.")
        if st.button("Remove this dataset", type="primary"):
            library.remove(name)
            text.flash(f"Removed {name}.")
            st.rerun()
