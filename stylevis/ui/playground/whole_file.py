"""Sending a whole file through the playground's models."""

from collections.abc import Sequence
from pathlib import PurePath

import pandas as pd
import streamlit as st

from stylevis.datasets.readers.decoding import text_lines
from stylevis.errors import StyleVisError, counted, listed
from stylevis.models.lines import Lines
from stylevis.models.requests import Request
from stylevis.ui.common import show, text
from stylevis.ui.playground.transfers import POLL_SECONDS, Chosen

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
    running = []
    for chosen in every:
        text.heading(chosen.model.card.name)
        if _may_send(chosen, upload.file_id):
            running.append((chosen.model.card.name, _lines(chosen, texts, upload.file_id), st.empty()))
    while running:
        for name, lines, place in list(running):
            lines.advance(POLL_SECONDS / len(running))
            if lines.remaining:
                done = len(texts) - lines.remaining
                place.progress(done / len(texts), f"{done:,} of {len(texts):,} lines")
            else:
                running.remove((name, lines, place))
                with place.container():
                    _outputs(name, lines, PurePath(upload.name).stem)


def _outputs(name: str, lines: Lines, stem: str) -> None:
    rewrites = lines.answered()
    if failed := [number for number, rewrite in enumerate(rewrites, 1) if rewrite.failure]:
        message = (
            f"These lines got no output, and are blank: {listed(failed)}. {rewrites[failed[0] - 1].failure}"
        )
        text.notice(message, "error")
        st.button(
            "Try those lines again", key=f"retry:{name}", on_click=lines.retry, icon=":material/replay:"
        )
    st.download_button(
        "The outputs, line for line",
        "".join(f"{rewrite.output}\n" for rewrite in rewrites),
        f"{stem}.{name}.txt",
        key=f"outputs:{name}",
        on_click="ignore",
        icon=":material/download:",
    )
    table = pd.DataFrame([rewrite.outputs for rewrite in rewrites])
    table.columns = pd.Index(["output", *(f"alternative {number}" for number in table.columns[1:])])
    table.insert(0, "input", list(lines.texts))
    if failed:
        table["failure"] = [rewrite.failure for rewrite in rewrites]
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


def _lines(chosen: Chosen, texts: Sequence[str], file_id: str) -> Lines:
    """Return the file's lines on their way. They are kept, so that another control does not restart them."""
    kept, name = st.session_state.setdefault("file_lines", {}), chosen.model.card.name
    key = (file_id, chosen.model.digest, chosen.settings, chosen.target)
    if name in kept and kept[name][0] != key:
        kept.pop(name)[1].give_up("Another file or setting took its place.")
    if name not in kept:
        kept[name] = (
            key,
            Lines(
                texts,
                lambda each: chosen.submit(Request(each, chosen.target)),
                LINES_AT_ONCE,
                keeps_slots=False,
            ),
        )
    lines: Lines = kept[name][1]
    return lines
