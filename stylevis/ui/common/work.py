"""Long work on a page: starting it, showing its progress, and drawing the page again when a result arrives."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from stylevis import jobs
from stylevis.charts import models as charts
from stylevis.jobs import Job, Status
from stylevis.models import store
from stylevis.runtime import results
from stylevis.ui.common import access, show, text, url

T = TypeVar("T")


def watch(
    job: Job,
    arrived: Callable[[], bool] = lambda: False,
    extra: Callable[[Status], None] | None = None,
    place: str = "",
) -> None:
    """Draw a progress bar with a Cancel button. The page runs again when the job ends or `arrived` turns true."""

    @st.fragment(run_every=1)
    def progress() -> None:
        status = job.status()
        if status.state != "running" or arrived():
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                step = status.step
                text.note(step.stage + (f": {step.done / step.total:.0%}" if step.total else "…"))
                st.progress(min(step.done / step.total, 1.0) if step.total else 0.0)
            if access.is_host() and st.button("Cancel", key=f"cancel:{place}:{job.folder.name}"):
                job.cancel()
                st.rerun()
        if extra:
            extra(status)

    progress()


def result(call: partial[T]) -> T | None:
    """Return what the call gives if the cache has it. Until then, it runs as a job and shows its progress here."""
    if (found := results.if_cached(call)) is None:
        need(Job.of(call))
    return found


def need(job: Job, arrived: Callable[[], bool] = lambda: False) -> None:
    """Start the job of a page whose result is not in the cache, unless it was cancelled or has failed."""
    status, key = job.status(), job.folder.name
    if not access.is_host() and status.state != "running":
        return text.notice("That has not been computed in full. It will be when the host opens this view.")
    # A finished job may have had its result deleted since. Try again once, but do not go round for ever.
    retried = st.session_state.setdefault("retried_jobs", set())
    if status.state == "idle" or (status.state == "done" and key not in retried):
        if status.state == "done":
            retried.add(key)
        job.start()
    elif status.state != "running":
        if status.state == "cancelled":
            text.notice("The work was cancelled. What it had finished is kept.")
        else:
            text.notice(
                status.error or "The result could not be kept. Check that the cache folder can be written.",
                "error",
            )
        st.button("Start again", key=f"again:{key}", on_click=job.start, icon=":material/play_arrow:")
        return
    watch(job, arrived)


def offer(job: Job, label: str, icon: str) -> None:
    """Draw a button for work that starts only when asked, or its progress if it is under way."""
    status = job.status()
    if status.state == "running":
        return watch(job, place=label)
    if not access.is_host():
        return
    if status.state == "failed":
        text.notice(status.error, "error")
    st.button(
        label,
        key=f"start:{job.folder.name}",
        on_click=job.start,
        icon=f":material/{icon}:",
    )


def under_way(*functions: Callable[..., object]) -> None:
    """Show the host the unfinished jobs of these functions, whoever started them."""
    if not access.is_host():
        return
    for job in jobs.started(*functions):
        status, key = job.status(), job.folder.name
        if status.state == "done":
            _announce_model(job)
            continue

        def curve(now: Status, key: str = key) -> None:
            if now.step.curves:
                show.chart(charts.losses(now.step.curves), f"losses:{key}")

        with st.container(border=True):
            text.paragraph(job.title)
            if status.state == "running":
                watch(job, extra=curve)
                continue
            text.notice(
                status.error or "Stopped. What it had finished is kept.", "error" if status.error else "info"
            )
            with st.container(horizontal=True):
                st.button("Resume", key=f"resume:{key}", on_click=job.start)
                st.button("Dismiss", key=f"dismiss:{key}", on_click=job.forget)


def _announce_model(job: Job) -> None:
    if (name := job.keywords.get("save_as")) and store.exists(name):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.notice(f"Training has finished, and {name} is saved.", "success")
            url.link("playground", "Try it in the playground", model=name)
            st.button("Dismiss", key=f"dismiss:{job.folder.name}", on_click=job.forget, type="tertiary")
