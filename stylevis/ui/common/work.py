"""Long work on a page: starting it, showing its progress, and drawing the page again when a result arrives."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from stylevis.jobs import Job, Status
from stylevis.runtime import results
from stylevis.ui.common import access, text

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
        return text.notice("That has not been worked out in full. It will be when the host opens this view.")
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
