"""Sending a whole file through the playground's models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import pandas as pd
import streamlit as st

from stylevis.datasets.readers.decoding import text_lines
from stylevis.errors import StyleVisError, counted, listed
from stylevis.models.requests import Request, Rewrite
from stylevis.ui.common import show, text
from stylevis.ui.playground.transfers import Chosen

MAX_LINES = 2_000
LINES_AT_ONCE = 16  # so that other people's sentences get their turn


def form(every: Sequence[Chosen]) -> None:
    upload = st.file_uploader("A text file, with a text on each line", max_upload_size=5)
    if not upload:
        return
    texts = text_lines(upload.getvalue(), upload.name)
    if not any(map(str.strip, texts)) or len(texts) > MAX_LINES:
        raise StyleVisError(
            f"{upload.name} has {counted(sum(bool(each.strip()) for each in texts), 'line')} of text. "
            f"This page takes 1 to {MAX_LINES:,} lines, so cut a longer file into parts."
        )
    for chosen in every:
        name = chosen.model.card.name
        text.heading(name)
        if not _may_send(chosen, upload.file_id):
            continue
        rewrites = _rewrites(chosen, texts, upload.file_id)
        if failed := [number for number, rewrite in enumerate(rewrites, 1) if rewrite.failure]:
            message = f"These lines got no output, and are blank: {listed(failed)}. {rewrites[failed[0] - 1].failure}"
            text.notice(message, "error")
        st.download_button(
            "The outputs, line for line",
            "".join(f"{rewrite.output}\n" for rewrite in rewrites),
            f"{PurePath(upload.name).stem}.{name}.txt",
            key=f"outputs:{name}",
            on_click="ignore",
            icon=":material/download:",
        )
        table = pd.DataFrame([rewrite.outputs for rewrite in rewrites])
        table.columns = pd.Index(["output", *(f"alternative {number}" for number in table.columns[1:])])
        table.insert(0, "input", texts)
        show.table(table.assign(warnings=[" ".join(each.warnings) for each in rewrites]), f"{name}-transfers")


def _may_send(chosen: Chosen, file_id: str) -> bool:
    """Say whether the file may go to the model. It leaves StyleVis only once Transfer is pressed for both."""
    if not (destination := chosen.model.destination()):
        return True
    allowed, key = st.session_state.setdefault("sent", set()), f"{file_id}:{chosen.model.digest}"
    if key not in allowed and st.button(
        f"Transfer the file to {text.literal(destination)}", key=key, type="primary"
    ):
        allowed.add(key)
    return key in allowed


def _rewrites(chosen: Chosen, texts: Sequence[str], file_id: str) -> list[Rewrite]:
    """Rewrite each line. Rewrites are kept as they come, so that another control does not restart them."""
    cache, name = st.session_state.setdefault("file_rewrites", {}), chosen.model.card.name
    key = (file_id, chosen.model.digest, chosen.settings, chosen.target)
    if cache.get(name, [None])[0] != key:
        cache[name] = key, []
    rewrites: list[Rewrite] = cache[name][1]
    bar = st.empty()
    while len(rewrites) < len(texts):
        bar.progress(len(rewrites) / len(texts), f"Line {len(rewrites) + 1:,} of {len(texts):,}")
        batch = [
            chosen.submit(Request(each, chosen.target)) for each in texts[len(rewrites) :][:LINES_AT_ONCE]
        ]
        rewrites += [replace(ticket.answer(None).checked(), slots=None) for ticket in batch]
    bar.empty()
    return rewrites
