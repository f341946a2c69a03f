import streamlit as st

from stylevis.ui import access, changes, glance, rows, state, text

if (person := access.person()) and not person.is_host:
    glance.welcome(person.name)

dataset = state.dataset()
info = dataset.info
if rows.may_show(info):
    found = changes.obtain(dataset, None)
    text.finding(changes.headline(info, found))
    glance.examples(dataset, found)
    if found:
        left, right = st.columns(2, border=True)
        with left:
            glance.commonest(dataset, found)
        with right:
            glance.how_much(dataset)

soundness, tagging, trying = st.columns(3, border=True)
with soundness:
    glance.soundness(state.load(info.name))
with tagging:
    glance.tagging(info)
with trying:
    glance.try_a_sentence(info)
glance.other_datasets(info)
