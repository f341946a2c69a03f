"""A dataset's rows, with word-level diffs."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from stylevis.analysis import browsing
from stylevis.api.export import part_of
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import counted
from stylevis.language.diff import Piece, phrase_in, word_diff
from stylevis.ui.common import exporting, state, text

PAGE = 20
Marking = Callable[[str, str], tuple[list[Piece], list[Piece]]]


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
    """Draw a table from a text and a CSS class for each heading, and cells that are HTML already."""
    head = "".join(f'<th class="{kind}" dir="auto">{escape(title)}</th>' for title, kind in headings)
    head = f"<tr>{head}</tr>" if any(title for title, _ in headings) else ""
    lines = (
        "".join(
            f'<td class="{kind}" dir="auto">{cell}</td>'
            for (_, kind), cell in zip(headings, row, strict=True)
        )
        for row in body
    )
    st.html(f'<table class="sv-rows sv-text">{head}{"".join(f"<tr>{line}</tr>" for line in lines)}</table>')


def cells(dataset: Dataset, rows: pd.DataFrame, mark: Marking | None = None) -> list[list[str]]:
    """Return the cells as HTML, under `headings`. By default, what differs between a pair's sides is marked."""
    body = []
    for row, references in zip(rows.to_dict("records"), dataset.references(rows), strict=True):
        place = f"{row['split']}\nline {row['line']:,}"
        if dataset.paired:
            before, after = (mark or word_diff)(row["source"], row["target"])
            body.append([place, marked(before, "del"), marked(after, "ins") + _small(references[1:])])
            continue
        shown = marked(mark(row["text"], "")[0], "mark") if mark else escape(row["text"])
        about = [row["label"], row["group"]] if dataset.has_groups else [row["label"]]
        body.append(
            [place, shown + _small(references), *("" if pd.isna(each) else escape(each) for each in about)]
        )
    return body


def headings(dataset: Dataset) -> list[tuple[str, str]]:
    if dataset.paired:
        first, second = dataset.info.styles
        return [("", "aside"), (first, "side-0"), (second, "side-1")]
    found = [("", "aside"), ("text", ""), ("label", "aside")]
    return [*found, ("author", "aside")] if dataset.has_groups else found


def table(dataset: Dataset, rows: pd.DataFrame, mark: Marking | None = None) -> None:
    html_table(headings(dataset), cells(dataset, rows, mark))


def with_phrases(*phrases: str) -> Marking:
    return lambda first, second: (phrase_in(first, *phrases), phrase_in(second, *phrases))


def with_hits(query: str) -> Marking:
    return lambda first, second: (browsing.hits(first, query), browsing.hits(second, query))


def _small(references: Sequence[str]) -> str:
    return "".join(f"<small>{escape(reference)}</small>" for reference in references)


def paged(dataset: Dataset, rows: pd.DataFrame, mark: Marking | None = None, key: str = "page") -> None:
    """Draw a page of the rows, and offer all of them to export."""
    in_pages(
        rows,
        lambda page: table(dataset, page, mark),
        lambda: exporting.button(
            dataset, partial(part_of, dataset, rows), len(rows), f"Export {counted(len(rows), 'row')}", key
        ),
        key,
    )


def in_pages(
    rows: pd.DataFrame,
    draw: Callable[[pd.DataFrame], None],
    beside: Callable[[], None] = lambda: None,
    key: str = "page",
    size: int = PAGE,
) -> None:
    """Draw one page of the rows. Its number is in the URL under `key`, and resets when the rows change."""
    if rows.empty:
        return text.notice("No row matches.")
    pages, page = math.ceil(len(rows) / size), 1
    which = (state.name(), len(rows), rows.index[:size].tolist())
    if st.session_state.get(f"rows of {key}", which) != which and key in st.session_state:
        st.session_state[key] = 1
    st.session_state[f"rows of {key}"] = which
    slot = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        if pages > 1:
            page = st.number_input(
                "Page", 1, pages, key=key, bind="query-params", width=140, label_visibility="collapsed"
            )
        st.caption(f"Page {page:,} of {pages:,}, {counted(len(rows), 'row')}", width="content")
        beside()
    with slot:
        draw(rows.iloc[(page - 1) * size : page * size])
