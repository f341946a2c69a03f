"""The Rating page: rating one text after another and, for the host, making a study and watching its results.

A rater's progress is in the database, so a reload loses nothing.
"""

import tempfile
from collections.abc import Mapping
from functools import partial
from html import escape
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
from stylevis.taxonomy.tags import first_spelling, folded
from stylevis.ui.common import access, options, show, text, work
from stylevis.ui.common.controls import stored_switch
from stylevis.workshop import limits

_QUESTIONS = {
    "fluent": "Is it fluent?",
    "meaningful": "Does it make sense?",
    "altered": "Altered by a machine?",
    "style": "Which style?",
}
_YES_OR_NO = {True: "Yes", False: "No"}
WAIT_SECONDS = 5
REFRESH_SECONDS = 5


def _is_visible(study: Study) -> bool:
    if access.is_host() or not study.dataset:
        return access.allows(study.offensive)
    return access.shows(study.dataset, study.offensive)


def _wanted() -> str | None:
    """Return the study that the visitor is in: the one in a link that they followed, or else the one they chose."""
    session, linked = st.session_state, st.query_params.get("study")
    if linked is not None and linked != session.get("study_in_url"):
        return linked
    chosen: str | None = session.get("wanted_study")
    return chosen


def shown_studies() -> dict[str, Study]:
    """Return the visitor's studies. A participant gets the open ones, and keeps their current one if it closes."""
    return {
        name: study
        for name, study in ratings.studies().items()
        if _is_visible(study) and (study.is_open or access.is_host() or name == _wanted())
    }


def pick_study(known: Mapping[str, Study]) -> Study | None:
    """Draw the picker. The study always stands in the URL, so that a newer one does not take its place."""
    session, wanted = st.session_state, _wanted()
    with st.container():
        if wanted is not None and wanted not in known:
            text.notice(
                f"There is no study “{wanted}” on show here, so it takes no answers. Ask the host.", "warning"
            )
    if not known:
        return None
    name = wanted if wanted and wanted in known else _default_study(known)
    session["study"] = session["wanted_study"] = session["study_in_url"] = name
    st.selectbox(
        "Study",
        list(known),
        width=260,
        key="study",
        on_change=lambda: session.update(wanted_study=session["study"]),
    )
    if st.query_params.get("study") != name:
        st.query_params["study"] = name
    return known[name]


def _default_study(known: Mapping[str, Study]) -> str:
    """Return the study that the visitor has not finished, or else the newest."""
    rater = access.given_name()
    unfinished = (
        name for name, study in known.items() if study.is_open and ratings.left_to_rate(study, rater)
    )
    return next(unfinished, next(iter(known)))


def rate(study: Study) -> None:
    with st.container():
        if not study.is_open:
            remedy = "Open it again under Results." if access.is_host() else "Ask the host to open it."
            text.notice(f"This study is closed, and takes no answers. {remedy}")
        if study.offensive:
            text.notice("This study holds offensive text.", "warning")
    if rater := access.author():
        _next_text(study, rater)
    else:
        text.notice("Give your name to start.")


def _invitation(study: Study, rater: str) -> None:
    freed = ratings.freed(study)
    if first_spelling(rater, freed) in freed:
        text.notice(
            "The host has freed your place, so no further answer of yours was saved. Start again to take a place.",
            "warning",
        )
    if not study.is_open:
        return
    text.paragraph(
        "You will see short texts, some as people wrote them and some changed by a model, and "
        "answer four questions on each. You are not told which are which."
    )
    if st.button("Start rating", type="primary", icon=":material/play_arrow:"):
        ratings.take_seat(study, rater)
        st.rerun()


@st.fragment(run_every=WAIT_SECONDS)
def wait_for_a_study() -> None:
    if shown_studies():
        st.rerun()


@st.fragment(run_every=WAIT_SECONDS)
def _offer_others(rater: str) -> None:
    for name, study in shown_studies().items():
        is_due = ratings.group_of(study, rater) is None or ratings.left_to_rate(study, rater)
        if study.is_open and is_due and st.button(f"Rate {text.literal(name)} too", type="primary"):
            st.session_state["wanted_study"] = name
            st.rerun()


def _next_text(study: Study, rater: str) -> None:
    """Draw the next text to rate. The form stays while the study is closed, and so keeps unsaved answers."""
    group = ratings.group_of(study, rater)
    if group is None:
        return _invitation(study, rater)
    items = ratings.items(study)
    deck = [number for number, item in enumerate(items) if item.deck == group % study.decks]
    saved = {each.item: each.answers for each in ratings.ratings(study, rater) if each.group == group}
    key = f"{study.name}:{folded(rater)}"
    first_unrated = next((at for at, number in enumerate(deck) if number not in saved), len(deck))
    at = st.session_state.get(f"back at:{key}", first_unrated)
    st.progress(len(saved) / len(deck), f"{len(saved)} of {len(deck)} rated and saved, in team {group + 1}")
    if at == len(deck):
        text.notice("That is all of yours. Thank you.", "success")
        _offer_others(rater)
    elif answers := _rating_form(study, items[deck[at]].text, saved.get(deck[at], {}), f"{key}:{deck[at]}"):
        with text.explaining():
            access.spend(limits.SAVES)
            ratings.rate(study, rater, deck[at], answers)
            st.session_state.pop(f"back at:{key}", None)
            st.rerun()
    if at:
        st.button(
            "Go back to correct an answer",
            type="tertiary",
            icon=":material/arrow_back:",
            on_click=st.session_state.update,
            args=[{f"back at:{key}": at - 1}],
        )


def _rating_form(study: Study, shown: str, before: Mapping[str, bool], key: str) -> dict[str, bool | None]:
    """Return the answers, once Save is pressed."""
    answers = {}
    styles = {False: text.literal(study.styles[0]), True: text.literal(study.styles[1])}
    with st.form(f"rating:{key}"), st.container(gap="xsmall"):
        st.html(f'<p class="sv-output sv-item" dir="auto">{escape(shown)}</p>')
        for facet, question in _QUESTIONS.items():
            labels = styles if facet == "style" else _YES_OR_NO
            with st.container(horizontal=True, vertical_alignment="center", width=520, gap="xsmall"):
                text.paragraph(question)
                answers[facet] = st.segmented_control(
                    question,
                    list(labels),
                    default=before.get(facet),
                    format_func=labels.__getitem__,
                    key=f"{facet}:{key}",
                    label_visibility="collapsed",
                )
        is_saved = st.form_submit_button(
            "Save and go on", type="primary", icon=":material/check:", key=f"save:{key}"
        )
    return answers if is_saved else {}


def new_study(dataset: Dataset) -> None:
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
        row = progress.set_index("rater").loc[rater]
        if row["rated"]:
            how_far = (
                "has finished" if row["rated"] == row["of"] else f"has rated {row['rated']} of {row['of']}"
            )
            text.notice(
                f"{rater} {how_far}. If you free their place, their answers stop counting, and team "
                f"{row['group']} is out of the results until somebody else rates in their place. You can undo it.",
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
