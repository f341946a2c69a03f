"""The host's side of the Rating page: making a study, and watching its results come in."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

import stylevis
from stylevis import files, ratings
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import read_pairs
from stylevis.errors import counted
from stylevis.jobs import Job
from stylevis.models import systems
from stylevis.ratings import FACETS, Study, making
from stylevis.ratings.against_metrics import FEWEST_OUTPUTS, QUESTIONS, correlations, has_enough_ratings
from stylevis.ratings.agreement import Results
from stylevis.runtime.results import if_cached
from stylevis.ui.common import access, options, show, text, work
from stylevis.ui.common.controls import stored_switch

REFRESH_SECONDS = 5


def form(dataset: Dataset) -> None:
    known = {
        model.card.name: model
        for model in systems.suitable(list(access.known_models().values()), dataset.info)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the study", f"study-{len(ratings.studies()) + 1}", width=200).strip()
        model = st.selectbox(
            "Outputs from",
            [*known, None],
            format_func=lambda each: f"{each} on {dataset.name}" if each else "A file",
            width=300,
        )
        given = options.controls(known[model].options.described() if model else {})
        texts = st.number_input("Texts for each person", 2, 200, ratings.TEXTS, 2, width=170)
        decks = st.number_input(
            "Decks",
            1,
            20,
            ratings.DECKS,
            width=130,
            help="Sets of different texts. Further teams rate the same decks again.",
        )
    upload, styles = None, ("", "")
    if not model:
        upload = st.file_uploader(
            "A table with the originals in one column and the outputs in the next", max_upload_size=20
        )
        with st.container(horizontal=True):
            styles = (
                st.text_input("The originals' style", width=220).strip(),
                st.text_input("The outputs' style", width=220).strip(),
            )
    if st.button("Make the study", type="primary", icon=":material/add:", disabled=not (model or upload)):
        ratings.check_free(name)
        if upload:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, files.bare_name(upload.name))
                path.write_bytes(upload.getvalue())
                making.of_table(name, read_pairs(path), styles, texts, decks)
        elif model:
            call = partial(
                stylevis.study, name, model=model, dataset=dataset, texts=texts, decks=decks, **given
            )
            Job.of(call, f"Making the study {name}").start()
        st.rerun()


@st.fragment(run_every=REFRESH_SECONDS)
def results(study: Study) -> None:
    study = ratings.get(study.name)  # a fragment runs again with the study as it was at first
    found = Results.of(study)
    text.note(f"Outputs of {study.origin}.", "A text counts once all three of its team have rated it.")
    stored_switch("Open for rating", f"open:{study.name}", study.is_open, partial(ratings.set_open, study))
    with st.container():
        _freed_places(study)
    if found.progress.empty:
        return text.notice(
            "Nobody is rating this study." if len(found.answers) else "Nobody has started rating yet."
        )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        text.heading("Progress")
        bar = st.column_config.ProgressColumn("rated", format="%d", max_value=int(found.progress["of"].max()))
        show.table(found.progress, f"{study.name}-progress", {"rated": bar, "group": "team"})
        with st.popover("Somebody has left"):
            _free_a_place(study, found.progress)
    with right:
        text.heading("Agreement: kappa")
        text.note(
            "0 is what chance gives, and above 0.6 counts as substantial. A dash means that every answer was the same."
        )
        show.table(
            found.kappa,
            f"{study.name}-kappa",
            {"group": "team"} | {facet: show.number(facet, "%.2f") for facet in FACETS},
        )
        text.heading("Majority votes")
        text.note(
            "The share that two of three said yes to. For style, the share put in the style that was meant."
        )
        show.table(
            found.majority,
            f"{study.name}-majority",
            {facet: show.number(facet, "percent") for facet in FACETS},
        )
        show.download(found.answers, f"{study.name}-ratings", "Every rating as CSV")


def against_metrics(study: Study) -> None:
    text.heading("Which metric agrees with the room?")
    correlate = partial(correlations, study.name)
    if not has_enough_ratings(study):
        return text.note(
            f"That can be measured once whole teams have rated {FEWEST_OUTPUTS} of the model's outputs."
        )
    if not (found := if_cached(correlate)):
        return work.offer(Job.of(correlate), "Measure it", "straighten")
    facet = st.segmented_control(
        "Rating",
        list(QUESTIONS),
        default="meaningful",
        required=True,
        format_func=QUESTIONS.__getitem__,
        key="rating",
        bind="query-params",
    )
    text.paragraph(found[facet].verdict)
    show.table(found[facet].table, f"{study.name}-correlations")
    text.note(*found[facet].notes)


def _free_a_place(study: Study, progress: pd.DataFrame) -> None:
    rater = st.selectbox(
        "Give their place to the next who starts", list(progress["rater"]), None, key=f"left:{study.name}"
    )
    if rater:
        own = progress.set_index("rater").loc[rater]
        if own["rated"]:
            how_far = (
                "has finished" if own["rated"] == own["of"] else f"has rated {own['rated']} of {own['of']}"
            )
            text.notice(
                f"{rater} {how_far}. If you free their place, their answers stop counting, and team "
                f"{own['group']} is out of the results until somebody else rates in their place. You can undo it.",
                "warning",
            )
    if st.button("Free the place", disabled=not rater) and rater:
        with text.explaining():
            ratings.free_seat(study, rater)
            st.rerun()


def _freed_places(study: Study) -> None:
    for rater, group in ratings.freed(study).items():
        rated = sum(each.group == group for each in ratings.ratings(study, rater))
        with st.container(horizontal=True, vertical_alignment="center"):
            undo = st.button("Undo", key=f"restore:{study.name}:{rater}", icon=":material/undo:")
            text.note(
                f"{rater}'s place in team {group + 1} was freed, leaving out {counted(rated, 'rating')}."
            )
        if undo:
            with text.explaining():
                ratings.restore_seat(study, rater)
                st.rerun()
