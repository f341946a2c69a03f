"""A room of people for five minutes, on loopback: two in Chromium, and the rest on Streamlit's websocket.

Every 20 s each opens the Playground and transfers a new sentence, reads another page, and then tags or rates.
With --kill, the server is killed halfway and started again; only what was lost is judged then.
"""

import argparse
import os
import random
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import psutil

from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from benchmarks.visitors import Browser, Visitor, Wire
from stylevis import ratings
from stylevis.datasets import library
from stylevis.ratings import teams
from stylevis.taxonomy import tags
from stylevis.workshop import room
from tests.browser.driver import Server

CYCLE = 20
DATASETS = ("bible", "shakespeare", "flickr")
PAGES = (
    "datasets",
    "browse",
    "similarity",
    "features",
    "divergence",
    "map",
    "audit",
    "compare",
    "experiments",
)


@dataclass
class Record:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    tags: set[tuple[str, str]] = field(default_factory=set)
    ratings: dict[str, int] = field(default_factory=dict)
    overheard: int = 0
    down: threading.Event = field(default_factory=threading.Event)


def attend(
    number: int, visitor: Visitor, verses: list[str], began: float, cycles: int, record: Record
) -> None:
    name, own, chance = f"person {number}", f"Zq{number:02}x", random.Random(number)

    def timed(what: str, step: Callable[[], object], at: float) -> None:
        time.sleep(max(0, began + at - time.monotonic()))
        start = time.monotonic()
        step()
        record.seconds[what].append(time.monotonic() - start)
        record.errors += visitor.errors()
        record.overheard += len(set(re.findall(r"Zq\d\dx", visitor.seen())) - {own})

    def cycle(turn: int) -> None:
        at, page, domain = turn * CYCLE, chance.choice(PAGES), f"turn {turn}"
        timed("view playground", lambda: visitor.open("playground"), at)
        timed("transfer", lambda: visitor.transfer(f"{own} said, {verses.pop()}", own), at + 3)
        timed(f"view {page}", lambda: visitor.open(page, chance.choice(DATASETS)), at + 9)
        if (turn + number) % 2:
            timed("view taxonomy", lambda: visitor.open("taxonomy", DATASETS[0]), at + 13)
            timed("save tag", lambda: visitor.tag(domain), at + 17)
            record.tags.add((name, domain))
        else:
            timed("view rating", lambda: visitor.open("rating"), at + 13)
            answers = [chance.randrange(2) for _ in teams.FACETS]
            timed("save rating", lambda: record.ratings.update({name: visitor.rate(answers)}), at + 17)

    for turn in range(cycles):
        try:
            cycle(turn)
        except Exception as error:
            if not record.down.is_set():
                record.errors.append(f"{name}: {error!r}")
            visitor.come_back()


def gigabytes(server: Server) -> float:
    with suppress(psutil.Error):
        process = psutil.Process(server.process.pid)
        return float(
            sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e9
        )
    return 0


def hold(server: Server, size: int, seconds: int, kill: bool, record: Record) -> list[float]:
    """Run the room, and return the server's memory every second."""
    held, verses = (
        room.stored(),
        library.load("bible").select("test")["source"].sample(frac=1, random_state=0).tolist(),
    )
    assert held
    joined, start = threading.Barrier(size + 1), list[float]()

    def person(number: int) -> None:
        with (Browser if number in (7, 22) else Wire)(server, held.code, f"person {number}") as visitor:
            joined.wait(180)
            joined.wait()
            attend(number, visitor, verses, start[0] + number / size * CYCLE, seconds // CYCLE, record)

    people = [threading.Thread(target=person, args=(number,)) for number in range(size)]
    for each in people:
        each.start()
    joined.wait(180)
    start.append(time.monotonic())
    joined.wait()
    memory = []
    while any(each.is_alive() for each in people):
        time.sleep(1)
        memory.append(gigabytes(server))
        if kill and not record.down.is_set() and time.monotonic() - start[0] > seconds / 2:
            record.down.set()
            server.stop()
            server.start()
    return memory


def judge(record: Record, memory: list[float], verdicts: Verdicts) -> None:
    for what, times in sorted(record.seconds.items()):
        verdicts.figure(
            f"{what}: {len(times)} times, median {np.median(times):.2f} s, 95%", np.percentile(times, 95), "s"
        )
    kept = {(edit.author, edit.value) for edit in tags.history(DATASETS[0])}
    study = ratings.get("load")
    lost = sum(max(0, count - len(teams.ratings(study, name))) for name, count in record.ratings.items())
    print(*record.errors[:5], sep="\n")
    verdicts.target("Errors", len(record.errors), "", most=0)
    verdicts.target(f"Tags lost, of {len(record.tags)}", len(record.tags - kept), "", most=0)
    verdicts.target(f"Ratings lost, of {sum(record.ratings.values())}", lost, "", most=0)
    verdicts.target("Sightings of another's text", record.overheard, "", most=0)
    if record.down.is_set():
        return
    views = [each for what, times in record.seconds.items() if what.startswith("view") for each in times]
    verdicts.target(f"95% of {len(views)} page views", np.percentile(views, 95), "s", most=2)
    verdicts.target("95% of transfers", np.percentile(record.seconds["transfer"], 95), "s", most=5)
    verdicts.target("Peak memory", max(memory), "GB", most=4)
    fifths = [float(np.median(part)) for part in np.array_split(memory, 5)]
    verdicts.target("Memory in the last fifth, over the second", fifths[4] / fifths[1], "x", most=1.05)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=45)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--kill", action="store_true")
    asked, verdicts, record = parser.parse_args(), Verdicts(), Record()
    cache = os.environ.get(
        "STYLEVIS_CACHE"
    )  # results are warmed before the clock starts, so any cache will do
    with scratch() as folder:
        os.environ.update({"STYLEVIS_CACHE": cache} if cache else {})
        measure(*STYLEVIS, "fetch", *DATASETS[1:])
        measure(*STYLEVIS, "study", "load", "--model", "archaic-to-modern")
        with Server(folder, "--workshop", "--host", "127.0.0.1") as server:
            memory = hold(server, asked.people, asked.seconds, asked.kill, record)
        record.errors += ["The server logged a traceback:\n" + server.log] * ("Traceback" in server.log)
        judge(record, memory, verdicts)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
