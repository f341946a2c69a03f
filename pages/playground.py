import streamlit as st

from stylevis.ui.common import access, text
from stylevis.ui.playground import transfers, whole_file

known = transfers.on_offer()
text.finding("Type a sentence, and see it in another style.")
missing = transfers.missing_models(known)
workbench = (
    st.container()
)  # on a phone, the settings go to its end, so that the output is on the first screen
with workbench.container(horizontal=True, vertical_alignment="bottom", key="model-settings"):
    names = st.multiselect(
        "Models, side by side",
        list(known),
        list(known)[:1],
        max_selections=4,
        width=360,
        key="model",
        bind="query-params",
    )
    chosen = transfers.settings([known[name]() for name in names]) if names else []
with workbench.container():
    if missing:
        text.notice(missing, "warning")
    if not chosen:
        text.notice("Choose a model.")
    transfers.say_where_text_goes(chosen)
    ready = transfers.ready(chosen)

# The text area is drawn even with no model to run, or what was typed in it would be lost.
sentence, file = (
    workbench.tabs(["A text", "A file"], key="input", bind="query-params")
    if access.is_host()
    else (workbench.container(), None)
)
explanations = st.container()
with sentence, text.explaining():
    source, again = transfers.source(chosen)
    if not any(map(str.isalnum, source)):
        text.notice("There is nothing to transfer yet. Type a few words, or pick an example.")
    elif ready and not (file and file.open):
        transfers.side_by_side(ready, source, again, explanations)
if file and ready:
    with file, text.explaining():
        whole_file.form(ready)
