"""Jobs that have started and not finished, whoever started them and however often the page was reloaded."""

import streamlit as st

from stylevis.charts import training as charts
from stylevis.runtime import jobs
from stylevis.runtime.jobs import Status
from stylevis.ui import access, show, text, work


def under_way(*computations: type) -> None:
    if not access.is_host():
        return
    for job in jobs.started(*computations):
        status, key = job.status(), job.folder.name
        if status.state == "done":
            continue

        def curve(now: Status, key: str = key) -> None:
            if now.curves:
                show.chart(charts.losses(now.curves), f"losses:{key}")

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
