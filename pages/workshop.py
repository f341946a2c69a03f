from html import escape

import segno
import streamlit as st

from stylevis.errors import counted
from stylevis.ui.common import text
from stylevis.ui.common.controls import stored_switch
from stylevis.workshop import people, room

workshop = room.current()
assert workshop  # the page is listed only for the host of a workshop
text.finding("Put this on the projector. People scan the picture, or type the address and the code.")
picture, words = st.columns([2, 3], gap="large", vertical_alignment="center")
picture.image(segno.make(room.invitation(workshop), micro=False).png_data_uri(scale=12), width="stretch")
words.html(f'<p class="sv-address">{escape(room.address())}</p><p class="sv-code">{workshop.code}</p>')


@st.fragment(run_every=3)
def arrivals() -> None:
    names = people.present(workshop) if workshop else []
    text.heading(f"{counted(len(names), 'participant')} so far")
    text.paragraph(", ".join(names))


@st.fragment(run_every=3)
def freeing() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Somebody changed device, and needs their name back"
        name = st.selectbox(label, people.taken(workshop) if workshop else [], None, key="to_free", width=340)
        is_pressed = st.button("Free the name", disabled=not name)
    if is_pressed and workshop and name:
        with text.explaining():
            people.release(workshop, name)
            text.flash(f"{name}'s old device is signed out. The next to join as {name} carries on.")
            st.rerun()


with words:
    arrivals()
freeing()
stored_switch(
    "Show offensive datasets and models to the room",
    "offensive",
    workshop.allow_offensive,
    room.set_offensive,
)
