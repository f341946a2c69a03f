"""A dataset's rows, with word-level diffs."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import counted
from stylevis.language.diff import Piece, word_diff
from stylevis.ui import show, text

PAGE = 20


def may_show(*infos: Info) -> bool:
    """Ask once before showing an offensive dataset's text."""
    allowed = st.session_state.setdefault("offensive_allowed", set())
    names = [info.name for info in infos if info.offensive and info.name not in allowed]
    if names:
        text.notice(f"{', '.join(names)} holds offensive text.", "warning")
        st.button("Show it anyway", on_click=allowed.update, args=[names])
    return not names


def marked(pieces: Iterable[Piece], tag: str) -> str:
    return "".join(
        f"<{tag}>{escape(piece.text)}</{tag}>" if piece.changed else escape(piece.text) for piece in pieces
    )


def html_table(headings: Sequence[tuple[str, str]], body: Iterable[Sequence[str]]) -> None:
    """`headings` are a text and a class each; the cells of `body` are HTML already."""
    head = "".join(f'<th class="{kind}" dir="auto">{escape(title)}</th>' for title, kind in headings)
    lines = (
        "".join(
            f'<td class="{kind}" dir="auto">{cell}</td>'
            for (_, kind), cell in zip(headings, row, strict=True)
        )
        for row in body
    )
    st.html(
        f'<table class="sv-rows sv-text"><tr>{head}</tr>{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'
    )


def table(dataset: Dataset, rows: pd.DataFrame) -> None:
    places = [f"{row.split}\nline {row.line:,}" for row in rows.itertuples()]
    if dataset.paired:
        body = []
        for place, source, (target, *more) in zip(
            places, rows["source"], dataset.references(rows), strict=True
        ):
            before, after = word_diff(source, target)
            body.append([place, marked(before, "del"), marked(after, "ins") + _small(more)])
        first, second = dataset.info.styles
        html_table([("", "aside"), (first, "side-0"), (second, "side-1")], body)
    else:
        columns = {"text": "", "label": "aside"} | ({"group": "aside"} if dataset.has_groups else {})
        cells = rows[list(columns)].fillna("").map(escape).to_numpy()
        body = [
            [place, own_text + _small(references), *others]
            for place, (own_text, *others), references in zip(
                places, cells, dataset.references(rows), strict=True
            )
        ]
        html_table([("", "aside"), *columns.items()], body)


def _small(references: Sequence[str]) -> str:
    return "".join(f"<small>{escape(reference)}</small>" for reference in references)


def paged(dataset: Dataset, rows: pd.DataFrame, key: str) -> None:
    in_pages(rows, partial(table, dataset), f"{dataset.name}-rows", key)


def in_pages(rows: pd.DataFrame, draw: Callable[[pd.DataFrame], None], name: str, key: str) -> None:
    """A page of the rows, and all of them as CSV. The page starts again when `key` changes."""
    if rows.empty:
        return text.notice("No row matches.")
    pages, page = math.ceil(len(rows) / PAGE), 1
    slot = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        if pages > 1:
            page = st.number_input(
                "Page", 1, pages, key=f"page:{key}:{pages}", width=140, label_visibility="collapsed"
            )
        st.caption(f"Page {page:,} of {pages:,}, {counted(len(rows), 'row')}", width="content")
        show.download(rows, name)
    with slot:
        draw(rows.iloc[(page - 1) * PAGE : page * PAGE])
