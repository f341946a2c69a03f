"""The host's steps through a study, and the ranking for the projector."""

import math
import time
from itertools import groupby
from typing import Literal
from urllib.parse import urlencode

import streamlit as st

from stylevis import ratings
from stylevis.datasets import library
from stylevis.errors import counted
from stylevis.ratings import Stage, Study, designs, rewrites
from stylevis.ratings.comparison import Comparison, Ranking
from stylevis.ratings.rewrites import Rewrite
from stylevis.ui.common import controls, show, state, text, url
from stylevis.workshop import room

PROJECTOR_SECONDS = 1
_AT_ONCE = 12
_STEPS: dict[Stage, tuple[str, str]] = {
    "writing": (
        "Start the writing",
        "People are writing. Read each rewrite here: only approved ones reach the room.",
    ),
    "rating": ("Start the voting", "People are voting. The projector shows the ranking without the names."),
    "revealed": ("Reveal the names", "Voting is over, and the projector shows the names."),
}


def lead(study: Study) -> None:
    stages = designs.named(study.design).stages
    at = stages.index(study.stage)
    text.paragraph(f"Step {at + 1} of {len(stages)}. {_STEPS[study.stage][1]}")
    with st.container(horizontal=True, vertical_alignment="center"):
        for stage in stages[at + 1 : at + 2]:
            _move(study, stage, _STEPS[stage][0], "primary")
        for stage in stages[:at][-1:]:
            _move(study, stage, "Go back a step", "secondary")
        st.link_button("Open the projector in a new tab", _projector_link(study), type="tertiary")
    text.note("Keep this view off the projector.")
    if "writing" in stages:
        written = rewrites.every(study)
        if study.stage == "revealed" and any(each.is_approved for each in written):
            _dataset(study)
        _review(study, written)


def _projector_link(study: Study) -> str:
    return "rating?" + urlencode({"study": study.name, "view": "Projector"})


def _move(study: Study, stage: Stage, label: str, style: Literal["primary", "secondary"]) -> None:
    """Draw a step's button. The second click of a double click does not take the next step too."""
    if st.button(label, key=f"step:{study.name}:{stage}", type=style) and not _has_just_moved():
        ratings.set_stage(study, stage)
        st.session_state["moved_at"] = time.monotonic()
        st.rerun()


def _has_just_moved() -> bool:
    return bool(
        time.monotonic() - st.session_state.get("moved_at", float("-inf")) < controls.DOUBLE_CLICK_SECONDS
    )


@st.fragment(run_every=3)
def _arrivals(study: Study, on_show: int) -> None:
    """Count the rewrites. A list that the host is reading stays still, so that nothing unread is approved."""
    written = rewrites.every(study)
    waiting = sum(each.is_approved is None for each in written)
    if waiting and not on_show:
        st.rerun()
    approved = sum(bool(each.is_approved) for each in written)
    text.heading(f"{counted(len(written), 'rewrite')}: {approved} approved, {waiting} to read")


def _review(study: Study, written: list[Rewrite]) -> None:
    items = ratings.items(study)
    waiting = sorted(
        [each for each in written if each.is_approved is None][:_AT_ONCE], key=lambda each: each.prompt
    )
    _arrivals(study, len(waiting))
    _list(study, items, waiting)
    if waiting:
        ids = [each.id for each in waiting]
        label = f"Approve {'this one' if len(ids) == 1 else f'these {len(ids)}'}"
        st.button(
            label, key=f"approve:{ids}", type="primary", on_click=rewrites.review, args=(study, ids, True)
        )
    prompts = {number: item.text for number, item in enumerate(items) if item.kind == "prompt"}
    number = st.selectbox(
        "Look again at the rewrites of", list(prompts), None, format_func=prompts.__getitem__
    )
    _list(study, items, [each for each in written if each.prompt == number and each.is_approved is not None])


def _list(study: Study, items: list[ratings.Item], shown: list[Rewrite]) -> None:
    for prompt, group in groupby(shown, lambda each: each.prompt):
        text.note(f"Of “{items[prompt].text}”")
        for rewrite in group:
            is_hidden = rewrite.is_approved is False
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    "Approve" if is_hidden else "Hide",
                    key=f"review:{rewrite.id}:{is_hidden}",
                    on_click=rewrites.review,
                    args=(study, [rewrite.id], is_hidden),
                )
                st.html(f"{text.isolated(rewrite.text)} <small>({text.isolated(rewrite.writer)})</small>")


def _dataset(study: Study) -> None:
    text.heading("The room's dataset")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the dataset", f"{study.name}-room", width=240).strip()
        is_pressed = st.button("Save the dataset", type="primary")
        names = st.checkbox("Keep the writers' names")
    with text.explaining():
        if is_pressed:
            rewrites.save_dataset(study, name, names)
            room.put_on_show(name)
            st.rerun()
        if name and library.exists(name):
            published = [study.dataset] if study.dataset in [info.name for info in state.infos()] else []
            for dataset in (name, *published):
                with st.container(horizontal=True):
                    for page in ("changes", "features"):
                        url.link(page, text.literal(f"{page.capitalize()} of {dataset}"), dataset=dataset)
    show.download(
        lambda: rewrites.dataset(study, name, names).rows[["source", "target", "group"]], study.name
    )


@st.fragment(run_every=PROJECTOR_SECONDS)
def projector(study: Study) -> None:
    study = ratings.get(study.name)
    if study.stage == "writing":
        written = rewrites.every(study)
        writers = counted(len({each.writer for each in written}), "writer")
        return text.finding(
            f"{counted(len(written), 'rewrite')} so far, by {writers}. Open Rating to take part."
        )
    found = Comparison.of(study)
    text.finding(f"{counted(found.size, 'vote')} so far.")
    blind = {name: f"System {at}" for at, name in enumerate(sorted(study.systems, key=study.code), 1)}
    labels = (
        {name: f"{label}: {name}" for name, label in blind.items()} if study.stage == "revealed" else blind
    )
    for ranking in found.rankings.values():
        text.heading(ranking.question.text)
        st.html(_bars(ranking, labels))
    if found.rankings:
        text.note(
            f"A dot is {found.design.measure}. Its bar is a 95% interval: where bars overlap, the order may change."
        )


def _bars(ranking: Ranking, labels: dict[str, str]) -> str:
    """Return the ranking as HTML, which is cheaper than a chart to draw every second."""
    ends = [
        end
        for score in ranking.scores.values()
        for end in (score.value, score.low, score.high)
        if math.isfinite(end)
    ]
    least, span = min(ends), max(ends) - min(ends) or 1

    def place(value: float, otherwise: float = 0) -> float:
        return 100 * (value - least) / span if math.isfinite(value) else otherwise

    rows = [
        f'<div>{text.isolated(labels[name])}</div><div class="track">'
        f'<i style="left: {place(score.low):.1f}%; right: {100 - place(score.high, 100):.1f}%"></i>'
        f'<b style="left: {place(score.value):.1f}%"></b></div><div>{score.value:.2f}</div>'
        for name, score in ranking.scores.items()
    ]
    return f'<div class="sv-ranking">{"".join(rows)}</div>'
