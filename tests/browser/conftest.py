import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import PATIENCE_SECONDS, QUIET, Server, find_chromium, new_page, settle

PATIENCE = PATIENCE_SECONDS * 1000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium-headless-shell") or find_chromium()  # the same engine, at less cost
    if not chromium:
        pytest.skip("Chromium is not on the PATH; set CHROMIUM to its executable")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with Server(folder, STYLEVIS_HOME=str(folder / "home")) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def home(server, monkeypatch):
    """The test and the server share a data folder."""
    monkeypatch.setenv("STYLEVIS_HOME", server.environment["STYLEVIS_HOME"])


@pytest.fixture(autouse=True)
def visit(browser, server, home):
    """Open a link in a new browser session. No page may ask for anything beyond the server."""
    contexts, outside = [], []

    def open_link(link, on=server):
        contexts.append(context := browser.new_context(viewport={"width": 1400, "height": 1400}))
        context.route(
            re.compile(f"^(?!{re.escape(on.url)}/)http"),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        context.set_default_timeout(PATIENCE)
        page = new_page(context)
        page.goto(link if "://" in link else f"{on.url}/{link}")
        page.wait_for_selector(".sv-finding, .sv-notice, [data-testid=stException], .plotly-graph-div")
        if "://" not in link:
            settle(page)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not outside
