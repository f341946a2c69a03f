from dataclasses import replace

import streamlit as st

from stylevis.models import Gpt2Model
from stylevis.ui import access, human_changes, playground, text, word_choices

known = access.known_models()
text.finding("Type a sentence, and see it in another style.")
missing = playground.missing_models(known)
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = st.multiselect(
        "Models, side by side",
        list(known),
        list(known)[:1],
        max_selections=4,
        key="model",
        bind="query-params",
    )
    orders = playground.settings([known[name] for name in names]) if names else []
with st.container():
    if missing:
        text.notice(missing, "warning")
    if not orders:
        text.notice("Choose a model.")
    is_ready = bool(orders) and playground.is_ready(orders)

# The text area is drawn even with no model to run, or what was typed in it would be lost.
sentence, file = st.tabs(["A text", "A file"]) if access.is_host() else (st.container(), None)
with sentence, text.explaining():
    source, again = playground.source(orders[0].model.examples if orders else [])
    if not any(map(str.isalnum, source)):
        text.notice("There is nothing to transfer yet. Type a few words, or pick an example.")
    elif is_ready:
        asked = [word_choices.with_picks(replace(order, text=source)) for order in orders]
        for order, answer in zip(asked, playground.side_by_side(asked, again), strict=True):
            if not isinstance(order.model, Gpt2Model):
                word_choices.explain(order.model.card, answer)
            elif not answer.error:
                human_changes.beside(order.model.card, source, answer.outputs[0])
if file and is_ready:
    with file, text.explaining():
        playground.whole_file(orders[0])
