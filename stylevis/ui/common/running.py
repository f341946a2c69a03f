"""Jobs that have started and not finished, whoever started them and however often the page was reloaded."""

from collections.abc import Callable

import streamlit as st

from stylevis import jobs
from stylevis.charts import models as charts
from stylevis.jobs import Job, Status
from stylevis.models import store
from stylevis.ui.common import access, show, text, url, work


def under_way(*functions: Callable[..., object]) -> None:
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
                work.watch(job, extra=curve)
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
