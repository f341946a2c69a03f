"""A cold analysis against bare spaCy and TextDescriptives; the dashboard's waits; and the memory of `fluency`.

Usage: python -m benchmarks.analysis [spacy] [textdescriptives] [pages] [memory]. With none named, all run.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measuring import STYLEVIS, Verdicts, empty_cache, measure, other_python, scratch
from stylevis import paths
from stylevis.datasets import library
from stylevis.language.taggers.spacy_tagger import SpacyTagger
from tests.browser.driver import QUIET, Server, find_chromium

PARTS = ("spacy", "textdescriptives", "pages", "memory")
RIVALS = Path(__file__).with_name("rivals.py")
BARS = ".barlayer .point"


def against_rivals(verdicts: Verdicts, folder: Path, parts: list[str]) -> None:
    rows = library.load("shakespeare").rows
    texts = list(dict.fromkeys([*rows["source"], *rows["target"]]))  # the rivals too get each text only once
    (file := folder / "texts.json").write_text(json.dumps(texts))
    model = SpacyTagger("en", paths.taggers()).model_path()
    ours = measure(*STYLEVIS, "analyze", "shakespeare").seconds
    verdicts.figure(f"Cold analysis of shakespeare, {len(texts):,} distinct texts", ours, "s")
    if "spacy" in parts:
        bare = measure(sys.executable, RIVALS, "spacy", model, file, os.cpu_count()).seconds
        verdicts.figure("(a) Bare spaCy tagger and parser, every core", bare, "s")
        verdicts.target("Time against (a)", ours / bare, "x", most=1.3)
    if "textdescriptives" in parts:
        python = other_python("textdescriptives", ["textdescriptives", "numpy<2"])
        one, two = (
            measure(python, RIVALS, "textdescriptives", model, file, count).seconds for count in (1, 2)
        )
        verdicts.figure("(b) TextDescriptives, one process", one, "s")
        verdicts.figure("    TextDescriptives, two processes", two, "s")
        verdicts.target("Speed against (b)", one / ours, "x", least=3.5)
        verdicts.figure("Speed against two processes", two / ours, "x")


def first_screen(verdicts: Verdicts, folder: Path) -> None:
    """The first request to a server that has just started, on an empty cache."""
    empty_cache(folder)
    with sync_playwright() as playwright, Server(folder) as server:
        page = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET).new_page()
        began = time.perf_counter()
        page.goto(server.url)
        page.wait_for_selector(f"[class*=st-key-glance-similarity] {BARS}", state="attached", timeout=300_000)
        verdicts.target("First screen, with both its charts", time.perf_counter() - began, "s", most=5)


def pages(verdicts: Verdicts, folder: Path) -> None:
    """From asking for a page to seeing it drawn, in a real browser on a server that has just started."""
    empty_cache(folder)
    with sync_playwright() as playwright, Server(folder) as server:
        page = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET).new_page()
        page.set_default_timeout(300_000)

        def opening(name: str) -> float:
            began = time.perf_counter()
            page.goto(f"{server.url}/{name}?dataset=bible")
            page.wait_for_selector(BARS, state="attached")
            return time.perf_counter() - began

        def switching(name: str, words: str, drawn: str) -> float:
            began = time.perf_counter()
            page.get_by_role("link", name=name).click()
            page.wait_for_selector(f".sv-finding:has-text('{words}')")
            page.wait_for_selector(drawn, state="attached")
            page.wait_for_selector("[data-test-script-state=notRunning]")
            return time.perf_counter() - began

        verdicts.target("First chart of bible, empty cache", opening("similarity"), "s", most=10)
        verdicts.target("Sampled ablation of bible, nothing parsed", opening("features"), "s", most=60)
        page.get_by_text("This is a seeded sample").wait_for(state="detached")
        stops = {
            "Overview": ("most often", f"[class*=st-key-glance-similarity] {BARS}"),
            "Datasets": ("You", "canvas"),
            "Browse": ("31,083 pairs", ".sv-rows"),
            "Similarity": ("a pair shares", f"[class*=st-key-similarity] {BARS}"),
            "Features": ("a classifier tells", f"[class*=st-key-ablation] {BARS}"),
            "Divergence": ("differ significantly", f"[class*=st-key-divergence] {BARS}"),
        }
        rounds = [{name: switching(name, *signs) for name, signs in stops.items()} for _ in range(5)]
        for name in stops:
            verdicts.target(
                f"Cached {name} page, median of 5", statistics.median(r[name] for r in rounds), "s", most=1
            )
        verdicts.figure("Reloading the whole app at a cached page", opening("features"), "s")


def main() -> int:
    parts, verdicts = sys.argv[1:] or list(PARTS), Verdicts()
    with scratch() as folder:
        measure(*STYLEVIS, "fetch", "shakespeare", *["fluency"] * ("memory" in parts), "--tagger", "spacy")
        if {"spacy", "textdescriptives"} & set(parts):
            against_rivals(verdicts, folder, parts)
        if "memory" in parts:
            cost = measure(*STYLEVIS, "analyze", "fluency")
            verdicts.figure(
                f"Cold analysis of fluency, {library.info('fluency').size:,} pairs", cost.seconds, "s"
            )
            verdicts.target("Its peak memory, workers included", cost.gigabytes, "GB", most=3)
            print(cost.output)
        if "pages" in parts:
            first_screen(verdicts, folder)
            pages(verdicts, folder)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
