"""The two views of the Changes page: edits with their rows, and marking words in context."""

from functools import partial
from itertools import zip_longest

import streamlit as st

from stylevis.analysis import browsing, changes
from stylevis.analysis.changes import Changes, find_changes
from stylevis.analysis.changes.edits import ROWS_KEPT, Edit, Inventory
from stylevis.analysis.changes.markers import SIGNIFICANT_Z, Markers
from stylevis.charts import changes as charts
from stylevis.charts import tables
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import counted
from stylevis.language.diff import word_diff
from stylevis.language.direction import left_to_right
from stylevis.language.tokens import normalise
from stylevis.ui.common import rows, show, state, text, work

BARS, LISTED, IN_CONTEXT = 14, 15, 200


def obtain(dataset: Dataset, split: str | None) -> Changes | None:
    if len(dataset) > changes.QUICK_ROWS:
        return work.result(partial(find_changes, dataset, split))
    with st.spinner("Comparing the styles…"):
        return find_changes(dataset, split)


def headline(info: Info, found: Changes | None) -> str:
    return found.headline(info.styles) if found else f"The styles of {info.name} are being compared."


def edits(dataset: Dataset, inventory: Inventory) -> None:
    kinds = [kind for kind in tables.EDIT_KINDS if inventory.of(kind)]
    if not kinds:
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        kind = st.pills(
            "Kind of edit",
            kinds,
            default=kinds[0],
            required=True,
            format_func=tables.EDIT_KINDS.__getitem__,
            key="kind",
            bind="query-params",
            label_visibility="collapsed",
        )
        listed, bars = {edit.label: edit for edit in inventory.of(kind)}, st.container()
    with right:
        _coverage(dataset, inventory)
    label = st.selectbox(
        "Pairs with this edit",
        list(listed),
        format_func=left_to_right,
        width=320,
        key="edit",
        bind="query-params",
    )
    chosen = listed[label]
    with bars:
        show.chart(
            charts.commonest(list(listed.values())[:BARS], chosen),
            f"edits:{dataset.name}:{chosen.label}",
            lambda point: st.session_state.update(edit=list(listed)[point["point_index"]]),
        )
        text.note("Select a bar to read its pairs, and to see how regularly the edit is made.")
        show.download(tables.edits(inventory.edits), f"{dataset.name}-edits")
    _pairs_with(dataset, chosen)


def _coverage(dataset: Dataset, inventory: Inventory) -> None:
    text.heading("A word list, or rewriting?")
    curves = {dataset.name: inventory.curve}
    others = [info for info in state.others().values() if info.kind == "paired"]
    with st.spinner("Comparing the other datasets…"):
        for info in others:
            with text.explaining():
                curves[info.name] = changes.curve(info)
    show.chart(charts.coverage(curves), "coverage")
    is_sampled = any(info.size > changes.QUICK_ROWS for info in others)
    text.note(
        "The sooner a line climbs, the more of a style is a few fixed edits. A small dataset climbs sooner.",
        f"Other datasets are measured on at most {changes.QUICK_ROWS:,} pairs." if is_sampled else "",
    )


def _pairs_with(dataset: Dataset, edit: Edit) -> None:
    regularly = f", at {edit.rate:.0%} of the places where “{edit.source}” stands" if edit.source else ""
    first = f" These are the first {ROWS_KEPT:,} pairs." if len(edit.rows) == ROWS_KEPT else ""
    text.note(f"{edit.in_words()} {counted(edit.count, 'time')}{regularly}.{first}")
    mark: rows.Marking = partial(word_diff, only=(edit.source, edit.target))
    if edit.kind == "case":
        mark = rows.with_phrases(normalise(edit.source))
    rows.paged(dataset, dataset.rows.iloc[edit.rows], mark)


def words(dataset: Dataset, markers: Markers, split: str | None) -> None:
    styles = dataset.info.styles
    phrases = st.toggle("Two-word phrases", key="phrases", bind="query-params")
    listed = {each.word: each for side in (0, 1) for each in markers.of(side, phrases)}
    if not listed:
        return text.notice("Nothing is commoner in one style than in the other.")
    if not phrases:
        listed |= {
            each.word: each for each in (*markers.of_one_group, *markers.common) if each.word not in listed
        }
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.chart(
            charts.frequencies(markers, styles, phrases),
            f"words:{dataset.name}:{phrases}",
            lambda point: st.session_state.update(word=point["customdata"]),
        )
        text.note(
            "The further from 0, the stronger the evidence that one style uses a word more. "
            f"Within ±{SIGNIFICANT_Z:.0f} it is not significant.",
            "The author who uses a word most is left out, so that one author cannot make a style."
            if markers.by_group
            else "",
            "Select a word to see it in context.",
        )
    with right:
        ranked(markers, styles, phrases, LISTED)
        show.download(tables.markers(markers.ranked, styles), f"{dataset.name}-words")
    if of_one_author := markers.of_one_group[:10]:
        text.notice(
            "These would rank high, but are mostly one author's: "
            + ", ".join(f"{each.word} ({each.share:.0%} by {each.heaviest})" for each in of_one_author)
            + "."
        )
    chosen = listed[st.selectbox("In context", list(listed), width=320, key="word", bind="query-params")]
    authors = (
        f" In {styles[chosen.side]}, {counted(chosen.groups, 'author')} use it." if chosen.groups else ""
    )
    text.note(
        f"“{chosen.word}” occurs {counted(chosen.counts[0], 'time')} in {styles[0]}, "
        f"and {chosen.counts[1]:,} in {styles[1]}.{authors}"
    )
    found = browsing.with_phrase(dataset, chosen.word, chosen.side, split, IN_CONTEXT)
    text.note(f"These are the first {IN_CONTEXT} rows." if len(found) == IN_CONTEXT else "")
    rows.paged(dataset, found, rows.with_phrases(chosen.word))


def ranked(markers: Markers, styles: tuple[str, ...], phrases: bool, most: int) -> None:
    columns = [
        [
            f"{text.isolated(each.word)} <span class='sv-faint'>{each.z:.1f}</span>"
            for each in markers.of(side, phrases)[:most]
        ]
        for side in (0, 1)
    ]
    rows.html_table(
        [(styles[0], "side-0 tight"), (styles[1], "side-1 tight")], zip_longest(*columns, fillvalue="")
    )
