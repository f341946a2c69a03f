"""The two kinds of participant in the load test. Each step returns once the server has acknowledged it."""

import re
import time
from contextlib import ExitStack, suppress
from typing import Self

from playwright.sync_api import expect, sync_playwright

from tests.browser import wire
from tests.browser.driver import QUIET, Server, choose, find_chromium, new_page, settle

_DONE = "[data-test-script-state=notRunning]"


class Wire:
    def __init__(self, server: Server, code: str, name: str) -> None:
        self.client = wire.Client(server.port, wire.join(server.port, code, name))

    def __enter__(self) -> Self:
        self.open("datasets")
        return self

    def __exit__(self, *_: object) -> None:
        self.client.socket.close()

    def open(self, page: str, dataset: str = "") -> None:
        self.client.open(page, f"dataset={dataset}" * bool(dataset))
        assert any("sv-finding" in each.body for each in self.client.of_kind("html")), page

    def transfer(self, sentence: str, marker: str) -> None:
        assert marker in self.client.transfer(sentence) and "Running on" in self.client.text

    def tag(self, domain: str) -> None:
        assert self.client.tag(domain)

    def rate(self, answers: list[int]) -> int:
        return int(self.client.rate(answers))

    def open_study(self, name: str) -> None:
        self.client.open("rating", f"study={name}")

    def take_part(self, rewrite: str) -> bool:
        return bool(self.client.take_part(rewrite))

    def errors(self) -> list[str]:
        return list(self.client.errors)

    def seen(self) -> str:
        return str(self.client.received.decode("latin-1"))

    def come_back(self) -> None:
        for _ in range(180):
            with suppress(Exception):
                return self.client.connect()
            time.sleep(1)


class Browser:
    def __init__(self, server: Server, code: str, name: str, door: str = "join") -> None:
        self.stack = ExitStack()
        chromium = self.stack.enter_context(sync_playwright()).chromium
        self.page = page = new_page(chromium.launch(executable_path=find_chromium(), args=QUIET))
        page.set_default_timeout(60_000)
        page.goto(f"{server.url}/{door}")
        page.locator("input[name=code]").fill(code)
        page.get_by_label("Your name").fill(name)
        page.get_by_role("button").click()

    def __enter__(self) -> Self:
        self.page.wait_for_selector(".sv-finding")
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def open(self, page: str, dataset: str = "") -> None:
        """By the sidebar, so the dataset stays the first."""
        self.page.locator(f"[data-testid=stSidebarNav] a[href$='/{page}']").click()
        self.page.wait_for_selector(f"h1:has-text('{page}')")
        self.page.wait_for_selector(f"{_DONE} .sv-finding")

    def transfer(self, sentence: str, marker: str) -> None:
        self.page.locator("textarea").fill(sentence)
        self.page.locator("button[kind=primary]").click()
        expect(self.page.locator(f"{_DONE} .sv-note.sv-text")).to_have_text(sentence, timeout=60_000)

    def tag(self, domain: str) -> None:
        self.page.locator(".st-key-question-domain input").first.fill(domain)
        self.page.locator("button[kind=primary]").click()
        self.page.wait_for_selector(".sv-notice.success:has-text('Saved 1 change')")

    def rate(self, answers: list[int]) -> int:
        if self.page.get_by_text("Start rating").count():
            self.page.get_by_text("Start rating").click()
        saved = int(self.page.get_by_text("rated and saved").inner_text().split()[0])
        for question, answer in enumerate(answers):
            self.page.locator("[data-testid=stForm] [data-testid=stButtonGroup]").nth(question).locator(
                "button"
            ).nth(answer).click()
        self.page.get_by_text("Save and go on").click()
        self.page.wait_for_selector(f"[data-testid=stProgress]:has-text('{saved + 1} of')")
        return saved + 1

    def open_study(self, name: str) -> None:
        self.open("rating")
        if not re.search(rf"study={name}\b", self.page.url):
            choose(self.page, "Study", name)

    def take_part(self, rewrite: str) -> bool:
        page = self.page
        settle(page)
        if (start := page.get_by_role("button", name="Start ")).count():
            start.click()
            settle(page)
        if not page.get_by_test_id("stForm").count():
            return False
        counter = page.get_by_text(re.compile(r"\d+ answers? saved"))
        saved = int(counter.inner_text().split()[0])
        if page.locator("textarea").count():
            page.locator("textarea").fill(rewrite)
        else:
            page.get_by_test_id("stForm").get_by_role("radio").first.click()
        page.get_by_text("Save and go on").click()
        settle(page)
        return any(each.startswith(f"{saved + 1} ") for each in counter.all_inner_texts())

    def errors(self) -> list[str]:
        return list(self.page.locator(".sv-notice.error, [data-testid=stException]").all_inner_texts())

    def seen(self) -> str:
        return str(self.page.locator("body").inner_text())

    def come_back(self) -> None:
        """The page reconnects by itself."""
        self.page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=180_000)


Visitor = Wire | Browser
