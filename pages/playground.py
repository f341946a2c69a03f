import streamlit as st

from stylevis import models
from stylevis.transfer.gpt2.requests import METHODS
from stylevis.ui import playground, text

known = models.every(lambda problem: text.notice(problem, "error"))
text.finding("Type a sentence, and see it in another style.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = st.multiselect(
        "Models, side by side",
        list(known),
        list(known)[:1],
        max_selections=4,
        key="model",
        bind="query-params",
    )
    method = st.segmented_control(
        "Decoding",
        METHODS,
        default=METHODS[0],
        required=True,
        format_func=str.capitalize,
        help="Greedy gives the likeliest word each time. Beam and Sample give up to three alternatives.",
    )
chosen = [known[name] for name in names]
if not chosen:
    text.notice("Choose a model.")
    st.stop()
if not playground.have_bases(chosen):
    st.stop()

sentence, file = st.tabs(["A text", "A file"])
with sentence, text.explaining():
    examples = playground.examples(chosen[0])
    if st.session_state.get("source", "") in st.session_state.get(
        "examples", [""]
    ) and examples != st.session_state.get("examples"):
        st.session_state["source"] = next(iter(examples), "")
    st.session_state["examples"] = examples or [""]
    source = st.text_area(
        "Your text", key="source", max_chars=playground.MAX_CHARACTERS, height=90, persist_state="session"
    )
    with st.container(horizontal=True):
        again = st.button("Transfer", type="primary", icon=":material/arrow_forward:")
        for number, example in enumerate(examples, 1):
            st.button(
                f"Example {number}",
                type="tertiary",
                on_click=st.session_state.update,
                kwargs={"source": example},
            )
    if not any(map(str.isalnum, source)):
        text.notice("There is nothing to transfer yet. Type a few words, or pick an example.")
    else:
        for model, rewrite in zip(
            chosen, playground.side_by_side(chosen, source, str(method), again), strict=True
        ):
            playground.beside_people(model, rewrite)
with file, text.explaining():
    text.note(f"Each line goes through {chosen[0].card.name}, greedily.")
    playground.whole_file(chosen[0])
