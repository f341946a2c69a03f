"""The host's form for a new study."""

from functools import partial
from typing import Any

import streamlit as st

import stylevis
from stylevis import ratings
from stylevis.datasets.dataset import Dataset
from stylevis.jobs import Job
from stylevis.models import systems
from stylevis.ratings import designs, making
from stylevis.ui.common import access, options, text
from stylevis.ui.common.uploads import as_files

_SYSTEMS, _FILE, _RATINGS = "Models and kept systems", "A file", "A file of ratings"


def form(dataset: Dataset) -> None:
    with st.container(horizontal=True):
        name = st.text_input("Name of the study", f"study-{len(ratings.studies()) + 1}", width=200).strip()
        origin = st.selectbox("Outputs from", [_SYSTEMS, _FILE, _RATINGS], width=300)
    if origin == _RATINGS:
        return import_ratings(name)
    text.note("Raters see the study's name, so keep the systems' names out of it.")
    captions = [design.summary for design in designs.DESIGNS.values()]
    design = designs.named(st.radio("Design", list(designs.DESIGNS), captions=captions))
    if origin == _SYSTEMS:
        _of_systems(name, design, dataset)
    else:
        _of_file(name, design)


def _settings(design: designs.Design) -> dict[str, Any]:
    asked: dict[str, Any] = {"design": design.name}
    with st.container(horizontal=True):
        if not isinstance(design, designs.Comparing):
            asked["texts"] = st.number_input("Texts for each person", 2, 200, ratings.TEXTS, 2, width=170)
            explanation = "Sets of different texts. Further teams rate the same decks again."
            asked["decks"] = st.number_input("Decks", 1, 20, ratings.DECKS, width=130, help=explanation)
            return asked
        asked["sample"] = st.number_input("Sources", 1, 500, design.sources, width=130)
        asked["texts"] = st.number_input(
            "Most items for each person", 1, 2000, None, placeholder="All", width=200
        )
    usual = "\n".join(question.text for question in design.usual_questions)
    own = st.text_area("Your own questions, one on a line, in place of these", placeholder=usual, width=520)
    return asked | {"question": [line for line in own.splitlines() if line.strip()]}


def _make(is_ready: bool) -> bool:
    return st.button("Make the study", type="primary", icon=":material/add:", disabled=not is_ready)


def _of_systems(name: str, design: designs.Design, dataset: Dataset) -> None:
    known = {
        each.card.name: each for each in systems.suitable(list(access.known_models().values()), dataset.info)
    }
    chosen = st.multiselect(
        f"Systems to rate on {text.literal(dataset.name)}",
        list(dict.fromkeys([*known, *making.stored_systems(dataset)])),
        placeholder=f"Pick at least {design.fewest_systems}"
        if design.fewest_systems
        else "The room's rivals",
        help="Models, systems that you have evaluated, the dataset's references, and a copy of the source.",
        width=520,
    )
    models = [each for each in chosen if each in known]
    asked = _settings(design)
    if len(models) == 1:
        with st.expander("The model's options", width=520), st.container(horizontal=True):
            asked |= options.controls(known[models[0]].options.described())
    if _make(len(chosen) >= design.fewest_systems):
        ratings.check_free(name)
        stored = [each for each in chosen if each not in known]
        call = partial(stylevis.study, name, model=models, system=stored, dataset=dataset, **asked)
        Job.of(call, f"Making the study {name}").start()
        st.rerun()


def _of_file(name: str, design: designs.Design) -> None:
    upload = st.file_uploader(
        "A table with the columns source, output and system; or with the originals and then one system's outputs",
        max_upload_size=20,
    )
    with st.container(horizontal=True):
        first = st.text_input("The originals' style", width=220).strip()
        second = st.text_input("The outputs' style", width=220).strip()
    asked = _settings(design)
    if _make(bool(upload)):
        _with_upload(name, "file", upload, styles=(first, second) if first or second else None, **asked)


def import_ratings(name: str) -> None:
    upload = st.file_uploader(
        "A table with a row for each rating: the blind export, or the columns rater, source, output and system",
        max_upload_size=50,
    )
    columns = st.text_input("The columns of answers, with commas between", width=340)
    if st.button("Take in the ratings", icon=":material/upload:", disabled=not upload):
        _with_upload(
            name, "ratings", upload, question=[each.strip() for each in columns.split(",") if each.strip()]
        )


def _with_upload(name: str, option: str, upload: Any, **asked: Any) -> None:
    with text.explaining(), text.flashing_warnings(), as_files([upload]) as [path]:
        asked[option] = path
        stylevis.study(name, **asked)
        text.flash(f"{path.name} is now in {name}.")
        st.rerun()
