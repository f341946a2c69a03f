"""The StyleVis dashboard. Start it with `make run` or `stylevis serve`."""

from pathlib import Path

import streamlit as st

from stylevis.ui import shell


def main() -> None:
    shell.run(Path(__file__).parent / "pages")


# As a plain script, a link straight to a page on a cold server would skip the navigation.
app = st.App(main)
