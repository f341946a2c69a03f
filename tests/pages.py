"""A page of the dashboard, run in this process with no browser."""

import html
import re

from streamlit.testing.v1 import AppTest

from stylevis import paths


def _script(name):
    from stylevis import paths
    from stylevis.ui.common import state, text

    state.pick_dataset([info.name for info in state.infos()], visible=True)
    text.show_flash()
    file = paths.dashboard() / "pages" / f"{name}.py"
    with text.explaining():
        exec(compile(file.read_text("utf-8"), file, "exec"), {})


def open_page(name, **query):
    assert (paths.dashboard() / "pages" / f"{name}.py").exists()
    page = AppTest.from_function(_script, args=[name], default_timeout=120)
    page.query_params.update(query)
    return checked(page.run())


def checked(page):
    assert not page.exception, [*page.exception[0].stack_trace, page.exception[0].message]
    return page


def labelled(controls, label):
    [control] = [each for each in controls if each.label == label]
    return control


def press(page, label):
    return checked(labelled(page.button, label).click().run())


def words_on(page):
    return html.unescape(re.sub(r"<[^>]*>", "", "\n".join(each.proto.body for each in page.get("html"))))
