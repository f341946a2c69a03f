from html import escape

import segno
import streamlit as st

from stylevis.errors import counted
from stylevis.ui.common import text
from stylevis.ui.common.controls import stored_switch
from stylevis.workshop import people, room

held = room.current()
assert held  # the page is listed only for the host of a workshop
text.finding("Put this on the projector. People scan the picture, or type the address and the code.")
picture, words = st.columns([2, 3], gap="large", vertical_alignment="center")
picture.image(segno.make(room.invitation(held), micro=False).png_data_uri(scale=12), width="stretch")
words.html(f'<p class="sv-address">{escape(room.address())}</p><p class="sv-code">{held.code}</p>')


@st.fragment(run_every=3)
def arrivals() -> None:
    names = people.present(held) if held else []
    text.heading(f"{counted(len(names), 'participant')} so far")
    text.paragraph(", ".join(names))


@st.fragment(run_every=3)
def freeing() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Somebody changed device, and needs their name back"
        name = st.selectbox(label, people.taken(held) if held else [], None, key="to_free", width=340)
        is_pressed = st.button("Free the name", disabled=not name)
    if is_pressed and held and name:
        with text.explaining():
            people.release(held, name)
            text.flash(f"{name}'s old device is signed out. The next to join as {name} carries on.")
            st.rerun()


with words:
    arrivals()
freeing()
stored_switch(
    "Show offensive datasets and models to the room", "offensive", held.allow_offensive, room.set_offensive
)
