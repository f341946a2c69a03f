from functools import partial

import streamlit as st

from stylevis.analysis.changes import find_changes
from stylevis.errors import counted
from stylevis.runtime import results
from stylevis.ui import changes, overview
from stylevis.ui.common import access, rows, state, text, url

FIRST_SAMPLE = 3000  # rows, which are shown while all of them are being compared

if (person := access.person()) and not person.is_host:
    overview.welcome(person.name)

dataset = state.dataset()
info = dataset.info
shown = dataset
if rows.may_show(info):
    if not results.if_cached(partial(find_changes, dataset)):
        shown = dataset.sample(FIRST_SAMPLE)
    found = find_changes(shown)
    text.finding(changes.headline(info, found))
    overview.examples(shown, found)
    url.link("browse", f"Read all {counted(len(dataset), info.unit)}")
    meanwhile = st.container()
    if shown is not dataset:
        with meanwhile:
            text.note(f"This is a seeded sample of {counted(len(shown), info.unit)}, until all are compared.")
    left, right = st.columns(2, border=True)
    with left:
        overview.commonest(shown, found)
    with right:
        overview.how_much(shown)

soundness, tagging, trying = st.columns(3, border=True)
with tagging:
    overview.tagging(info)
with trying:
    overview.try_a_sentence(info)
overview.other_datasets()
if shown is not dataset:
    with meanwhile:
        if changes.obtain(dataset, None) and results.if_cached(partial(find_changes, dataset)):
            st.rerun()
with soundness:
    overview.soundness(state.load(info.name))
