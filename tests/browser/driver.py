"""A real server on loopback, and a real browser on it. The benchmarks use these too."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
QUIET += ["--disable-gpu"]  # with no screen, an emulated one costs more than the page
PATIENCE_SECONDS = int(os.environ.get("PATIENCE_SECONDS", 240))
# A slider or a chart sends its value only after a short timer, so the page counts those that are pending.
COUNT_SHORT_TIMERS = """{
    const {setTimeout: set, clearTimeout: clear} = window, pending = (window.shortTimers = new Set());
    window.setTimeout = (callback, delay = 0, ...rest) => {
        const id = set(() => { pending.delete(id); callback(...rest); }, delay);
        if (delay <= 250) pending.add(id);
        return id;
    };
    window.clearTimeout = id => { pending.delete(id); clear(id); };
}"""
IS_DRAWN = """!shortTimers.size && document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-testid=stSkeleton]')"""


def find_chromium():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


class Server:
    def __init__(self, folder, *arguments, **environment):
        self.folder, self.arguments, self.environment = folder, arguments, {**os.environ, **environment}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        command = [sys.executable, "-m", "stylevis", "serve", "--port", str(self.port), "--no-browser"]
        command += self.arguments
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(12_000):
            with suppress(OSError), direct.open(f"{self.url}/_stcore/health", timeout=5):
                return self
            assert self.process.poll() is None, self.log
            time.sleep(0.1)
        raise TimeoutError(self.log)

    def stop(self):
        server = psutil.Process(self.process.pid)
        for process in (*server.children(recursive=True), server):
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "server.log").read_text("utf-8")

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


class ScriptRuns:
    """Follows a page's websocket, since the page itself says "not running" for a moment before each rerun."""

    def __init__(self, page):
        self.state = "finished"
        page.on("websocket", self.connected)

    def connected(self, socket):
        self.state = "finished"  # a run on the previous connection will never answer
        socket.on("framesent", lambda data: self.sent(BackMsg.FromString(data)))
        socket.on("framereceived", lambda data: self.received(ForwardMsg.FromString(data)))

    def sent(self, message):
        # The server does not answer a timed rerun of a fragment that has gone.
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.state = "requested"

    def received(self, message):
        if message.HasField("new_session"):
            self.state = "running"
        elif message.HasField("script_finished") and self.state == "running":
            is_last = message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.state = "finished" if is_last else "requested"


def new_page(context):
    """Return a page that `settle` can wait for."""
    page = context.new_page()
    page.add_init_script(COUNT_SHORT_TIMERS)
    page.runs = ScriptRuns(page)
    return page


def settle(page):
    """Wait until the browser has nothing left to send, and the last run has finished and is drawn."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        page.wait_for_function(IS_DRAWN)
        if page.runs.state == "finished":
            break
        assert time.monotonic() < deadline, f"A run is still {page.runs.state}"
    errors = page.get_by_test_id("stException")
    assert not errors.count(), errors.first.inner_text()


def choose(page, label, option):
    # A list closes if its place moves, as it does while an expander opens.
    page.get_by_role("combobox", name=label).first.wait_for()
    page.wait_for_function("[...document.querySelectorAll('details')].every(e => !e.getAnimations().length)")
    page.get_by_role("combobox", name=label).first.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(option)  # a long list draws only the options in view
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def point_at(page, element):
    """Plotly lays a sheet over its marks, so they are reached by position."""
    element.wait_for(state="attached")
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    return x, y


def click_mark(page, chart, index):
    page.mouse.click(
        *point_at(page, page.get_by_test_id("stPlotlyChart").nth(chart).locator(".bars .point").nth(index))
    )
    settle(page)


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_bytes()


def export(page, button, kind="CSV"):
    button.click()
    page.get_by_test_id("stPopoverBody").get_by_text(kind, exact=True).click()
    settle(page)
    content = download(page, page.get_by_test_id("stPopoverBody").get_by_role("button", name="Download"))
    page.keyboard.press("Escape")
    return content


def download_json(page, button):
    return json.loads(download(page, button))
