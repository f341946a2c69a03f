"""The analysis behind a page: from the cache, and from a job where the cache lacks it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from stylevis.analysis import measuring
from stylevis.analysis.measuring import Measurements
from stylevis.analysis.similarity import Similarity
from stylevis.datasets.dataset import Info
from stylevis.errors import counted
from stylevis.jobs import Job
from stylevis.ui.common import access, state, text, work


def cached(info: Info) -> Measurements | None:
    return measuring.cached_measurements(info, state.tagger(info))


def job(info: Info) -> Job:
    tagger = state.tagger(info)
    dataset = state.rows_of(info.name, info.where, info.styles if info.kind == "labelled" else ())
    return Job.of(partial(measuring.measure_sample_first, dataset, tagger.name if tagger else None))


def obtain(info: Info) -> Measurements | None:
    """Return the best result so far. Until it is the full one, the work runs and shows its progress here."""
    state.pick_tagger(info)
    found = cached(info)
    with st.container():
        if found is None:
            work.need(job(info), arrived=lambda: cached(info) is not None)
        elif sample := found.signature.sample:
            is_coming = not access.person() or job(info).status().state == "running"
            message = f"This is a seeded sample of {sample:,} of the {counted(info.size, info.unit)}."
            text.notice(f"{message} The full result will replace it." if is_coming else message)
            if is_coming:
                work.need(job(info))
            else:  # in a workshop, starting it unasked would slow everybody
                work.offer(job(info), "Analyse it all", "play_arrow")
    return found


def similarity(info: Info) -> Similarity:
    if found := measuring.cached_similarity(info):
        return found
    with st.spinner("Comparing the pairs…"):
        return measuring.similarity(state.rows_of(info.name, info.where))


def footnotes(found: Measurements) -> None:
    text.note(*found.missing_notes)
    text.signature(found.signature)


def offer_rest(infos: Sequence[Info]) -> None:
    """Analyse, on request, the datasets that a page could also show."""
    if not access.is_host():
        return
    jobs = {info.name: job(info) for info in infos}
    asked = st.session_state.setdefault("queued_analyses", [])
    states = {name: jobs[name].status() for name in asked if name in jobs}
    asked[:] = [name for name, status in states.items() if status.state in ("idle", "running")]
    for name, status in states.items():
        if status.error:
            text.notice(f"{name}: {status.error}", "error")

    def queue() -> None:
        for name, each in jobs.items():
            each.forget()
            asked.append(name)

    if asked:  # one sample at a time; the full analyses then take their turns
        current = next(info for info in infos if info.name == asked[0])
        text.note(f"Analysing {current.name}.")
        work.need(jobs[current.name], arrived=lambda: cached(current) is not None)
    elif jobs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(f"Analyse {counted(len(jobs), 'more dataset')}", on_click=queue)
            text.note(f"Not analysed yet: {', '.join(jobs)}.")
