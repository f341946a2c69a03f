"""The form that edits a dataset's details."""

import streamlit as st

from stylevis.api.edit import edit
from stylevis.datasets import library
from stylevis.datasets.dataset import Info
from stylevis.ui.common import access, state, text
from stylevis.workshop import room


def editing(info: Info) -> None:
    if info.name == library.BUILT_IN or not access.is_host():
        return
    with st.popover("Edit details", icon=":material/edit:"), text.explaining():
        with st.form(f"details:{info.name}:{library.saved_at(info.name)}", border=False):
            name = st.text_input("Dataset name", info.name).strip()
            styles, swap = info.styles, False
            if len(styles) == 2:
                styles = tuple(
                    st.text_input(f"Name for the {text.literal(style)} texts", style) for style in styles
                )
                swap = st.checkbox("Swap the direction")
            licence = st.text_input("Licence", info.credit.licence, placeholder="Such as CC BY 4.0")
            citation = st.text_input("Citation", info.credit.citation)
            description = st.text_area("Description", info.description)
            pressed = st.form_submit_button("Save the details", type="primary")
        if pressed:
            # Only what was changed, so that an edit from elsewhere in the meantime stands.
            edit(
                info.name,
                rename=name,
                styles=None if styles == info.styles else styles,
                swap=swap,
                licence=None if licence == info.credit.licence else licence,
                citation=None if citation == info.credit.citation else citation,
                description=None if description == info.description else description,
            )
            room.follow(info.name, name)
            state.choose(name)
            text.flash(f"Saved the details of {name}.")
            st.rerun()
