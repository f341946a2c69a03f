"""The chosen dataset, which follows the user from page to page and stands in the URL."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import streamlit as st

from stylevis.analysis.columns import columns_of, select
from stylevis.datasets import library
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.conditions import Columns
from stylevis.datasets.dataset import Dataset, Info
from stylevis.language import taggers
from stylevis.language.taggers import Tagger
from stylevis.taxonomy import tags
from stylevis.ui.common import access, filters, text


def pick_dataset(names: Sequence[str], visible: bool) -> str | None:
    """Draw the picker. Return the name that a link asked for, if there is no such dataset."""
    session, asked = st.session_state, st.query_params.get("dataset")
    wanted = session.get("wanted_dataset", names[0])
    linked = asked is not None and asked != session.get("dataset_in_url")
    if linked:
        wanted = asked
    session["dataset"] = wanted if wanted in names else names[0]
    if visible:
        st.selectbox(
            "Dataset",
            names,
            key="dataset",
            on_change=lambda: choose(session["dataset"]),
            width=240,
            label_visibility="collapsed",
        )
    session["wanted_dataset"] = session["dataset_in_url"] = session["dataset"]
    if asked != session["dataset"]:
        st.query_params["dataset"] = session["dataset"]
    filters.follow_link(session["dataset"])
    return asked if linked and asked not in names else None


def choose(name: str) -> None:
    """Make a dataset the chosen one, from the next run on."""
    st.session_state["wanted_dataset"] = name


def name() -> str:
    return str(st.session_state["dataset"])


def infos(warn: Callable[[str], object] = lambda _: None) -> list[Info]:
    """Return the datasets that this visitor may see."""
    return [info for info in library.infos(warn) if access.shows(info.name, info.offensive)]


def others() -> dict[str, Info]:
    """Return the datasets that this visitor may see, apart from the chosen one."""
    return {info.name: info for info in infos() if info.name != name()}


def pick_others(label: str, names: Collection[str], key: str, **style: Any) -> list[str]:
    """Draw a choice of further datasets, if there are any."""
    return st.multiselect(label, list(names), key=key, bind="query-params", **style) if names else []


def taggable() -> list[str]:
    every = {name: corpus.info for name, corpus in CATALOGUE.items()}
    every |= {info.name: info for info in library.infos(lambda _: None)}
    return [name for name in tags.taggable() if access.shows(name, name in every and every[name].offensive)]


@st.cache_resource(max_entries=24, show_spinner="Opening the dataset…")
def _open(name: str, version: int, labels: tuple[str, ...]) -> Dataset:
    return _open(name, version, ()).with_labels(labels) if labels else library.load(name)


def load(name: str, labels: Sequence[str] = ()) -> Dataset:
    """Return a dataset that all sessions share, opened again when it is replaced."""
    return _open(name, library.saved_at(name), tuple(labels))


@st.cache_resource(max_entries=4, show_spinner=False)
def _columns(name: str, version: int) -> Columns:
    return columns_of(load(name))


def columns() -> Columns:
    """Return the chosen dataset's columns, which all sessions share."""
    return _columns(name(), library.saved_at(name()))


@st.cache_resource(max_entries=6, show_spinner="Filtering…")
def _select(name: str, version: int, where: tuple[str, ...], labels: tuple[str, ...]) -> Dataset:
    if labels:
        return _select(name, version, where, ()).with_labels(labels)
    return select(load(name), where, _columns(name, version))


def rows_of(name: str, where: Sequence[str], labels: Sequence[str] = ()) -> Dataset:
    return _select(name, library.saved_at(name), tuple(where), tuple(labels)) if where else load(name, labels)


def filtered() -> Dataset:
    """Return the chosen dataset's rows that pass the filter."""
    return rows_of(name(), filters.current())


def load_two_sided(info: Info) -> Dataset:
    """Return the dataset as other datasets' pages see it: with its two commonest labels, if it has more."""
    return load(info.name, info.usual_styles if len(info.styles) > 2 else ())


def two_sided(info: Info) -> Info:
    return load_two_sided(info).info if len(info.styles) > 2 else info


def dataset(is_filtered: bool = False) -> Dataset:
    """Return the chosen dataset, with a choice of two labels where it has more."""
    where = filters.current() if is_filtered else []
    known = rows_of(name(), where).info.styles
    if len(known) <= 2:
        return rows_of(name(), where)
    labels = st.multiselect(
        "Labels to compare",
        known,
        known[:2],
        max_selections=2,
        key=f"labels:{name()}",
        persist_state="session",
        bind="query-params",
    )
    if len(labels) < 2:
        text.notice("Pick two labels to compare.")
        st.stop()
    return rows_of(name(), where, labels)


def pick_split(info: Info) -> str | None:
    """Return the chosen split, or None for all rows."""
    splits = ["all", *(split for split, size in info.splits.items() if size)]
    split = st.selectbox("Split", splits, width=110, key="split", bind="query-params")
    return None if split == "all" else split


def pick_per(dataset: Dataset) -> str | None:
    """Return the column whose values are to be set side by side, if the user has chosen one."""
    names = [name for name in columns_of(dataset).names if name not in (*dataset.text_columns, "label")]
    return st.selectbox(
        "Side by side for each",
        names,
        None,
        placeholder="No column",
        width=200,
        key="per",
        bind="query-params",
    )


def tagger(info: Info) -> Tagger | None:
    ready = {each.name: each for each in taggers.installed(info.language)}
    return ready.get(st.session_state.get(f"tagger:{info.language}", ""), next(iter(ready.values()), None))


def pick_tagger(info: Info) -> None:
    if len(names := [each.name for each in taggers.installed(info.language)]) > 1:
        st.sidebar.selectbox(
            "Tagger", names, key=f"tagger:{info.language}", persist_state="session", bind="query-params"
        )
