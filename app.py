"""The StyleVis dashboard. Start it with `make run` or `stylevis serve`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from stylevis.ui import shell
from stylevis.ui.common import text
from stylevis.workshop import opening
from stylevis.workshop.gate import Gate


def main() -> None:
    shell.run(Path(__file__).parent / "pages")


# As a plain script, a link straight to a page on a cold server would skip the navigation.
app = st.App(main, lifespan=opening.lifespan, middleware=[Middleware(Gate)], on_script_error=text.explain)
