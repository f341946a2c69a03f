"""How soon Browse answers a filter, in a real browser; and ten slices against the whole.

Usage: python -m benchmarks.explorer. It needs Chromium. The rows are verses of `bible` with made-up columns.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect, sync_playwright

import stylevis
from benchmarks.measuring import STYLEVIS, Verdicts, empty_cache, measure, scratch
from tests.browser.driver import QUIET, Server, find_chromium, new_page, settle

DOMAINS, SLICED_ROWS = 10, 10_000


def add(folder: Path, name: str, count: int) -> None:
    verses, chance = stylevis.load("bible").rows, np.random.default_rng(0)
    rows = verses[["source", "target"]].iloc[np.arange(count) % len(verses)]
    rows = rows.map(lambda text: text[:100]).assign(
        domain=pd.Series(chance.integers(DOMAINS, size=count)).map("domain {}".format).to_numpy(),
        quality=chance.random(count).round(3),
    )
    rows.to_parquet(folder / "rows.parquet", index=False)
    measure(*STYLEVIS, "add", name, folder / "rows.parquet", "--source", "source", "--target", "target")


def answering(folder: Path, name: str) -> tuple[float, float]:
    """Return the median seconds from a click on a bar to the filtered rows and charts, and the server's gigabytes."""
    seconds = []
    with sync_playwright() as playwright, Server(folder) as server:
        context = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET).new_context()
        context.set_default_timeout(600_000)
        page = new_page(context)
        page.goto(f"{server.url}/browse?dataset={name}&sort=quality")
        bars = page.locator(".chart", has_text="domain").locator(".bar")
        bars.first.wait_for()
        settle(page)
        for number in range(bars.count()):
            began = time.perf_counter()
            bars.nth(number).dispatch_event("click")
            page.wait_for_selector(f".categories .bar.chosen >> nth={number}")
            seconds.append(time.perf_counter() - began)
            expect(page.locator(".sv-finding")).to_contain_text(" of ")
            settle(page)
        return statistics.median(seconds), psutil.Process(server.process.pid).memory_info().rss / 1e9


def main() -> int:
    verdicts = Verdicts()
    with scratch() as folder:
        for count, most in ((30_000, 0.5), (1_000_000, 2)):
            add(folder, f"rows-{count}", count)
            seconds, gigabytes = answering(folder, f"rows-{count}")
            verdicts.target(f"A filter on {count:,} rows", seconds, "s", most=most)
            verdicts.target("The server's memory", gigabytes, "GB", most=2)
        add(folder, "sliced", SLICED_ROWS)
        costs = []
        for options in ((), ("--per", "domain")):
            empty_cache(folder)
            costs.append(measure(*STYLEVIS, "analyze", "sliced", *options).seconds)
        verdicts.figure(f"Analysing {SLICED_ROWS:,} pairs", costs[0], "s")
        verdicts.target(f"The same with {DOMAINS} slices", costs[1] / costs[0], "x", most=1.5)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
