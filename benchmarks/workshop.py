"""A room of people for five minutes, on loopback: two in Chromium, and the rest on Streamlit's websocket.

Every 20 s each opens the Playground and transfers a new sentence, writes or votes in a contest, reads another page,
and then tags or rates. The host approves the rewrites, starts the voting, and has the ranking in a third Chromium.
With --kill, the server is killed halfway and started again; only what was lost is judged then.
"""

import argparse
import os
import random
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import psutil

from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from benchmarks.visitors import Browser, Visitor, Wire
from stylevis import database, ratings
from stylevis.datasets import library
from stylevis.ratings import rewrites, teams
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
    contest: Counter[str] = field(default_factory=Counter)  # each person's acknowledged rewrites and votes
    lags: list[float] = field(default_factory=list)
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
        timed("view contest", lambda: visitor.open_study("contest"), at + 6)
        timed(
            "write or vote",
            lambda: record.contest.update({name: int(visitor.take_part(f"Try {number}"))}),
            at + 8,
        )
        timed(f"view {page}", lambda: visitor.open(page, chance.choice(DATASETS)), at + 10)
        if (turn + number) % 2:
            timed("view taxonomy", lambda: visitor.open("taxonomy", DATASETS[0]), at + 13)
            timed("save tag", lambda: visitor.tag(domain), at + 17)
            record.tags.add((name, domain))
        else:
            timed("view rating", lambda: visitor.open_study("load"), at + 13)
            answers = [chance.randrange(2) for _ in teams.FACETS]
            timed("save rating", lambda: record.ratings.update({name: visitor.rate(answers)}), at + 17)

    for turn in range(cycles):
        try:
            cycle(turn)
        except Exception as error:
            if not record.down.is_set():
                record.errors.append(f"{name}: {error!r}")
            visitor.come_back()


def project(host: Browser, voting_at: float, is_over: Callable[[], bool], record: Record) -> None:
    """Approve the rewrites, start the voting, and time each vote from the database to the projector."""
    study = ratings.get("contest")
    while time.monotonic() < voting_at:
        time.sleep(2)
        rewrites.review(study, [each.id for each in rewrites.every(study) if each.is_approved is None], True)
    ratings.set_stage(study, "rating")
    query = """SELECT COUNT(*) FROM answers JOIN study_items ON answers.study = study_items.study AND item = number
        WHERE answers.study = 'contest' AND kind = 'rated'"""
    stored: list[float] = []  # when each vote was first seen in the database
    while not is_over():
        with database.transaction() as connection:
            stored += [time.monotonic()] * (connection.execute(query).fetchone()[0] - len(stored))
        if shown := re.search(
            r"([\d,]+) votes? so far", " ".join(host.page.locator(".sv-finding").all_inner_texts())
        ):
            newly_shown = stored[len(record.lags) : int(shown[1].replace(",", ""))]
            record.lags += [time.monotonic() - each for each in newly_shown]
        time.sleep(0.1)
    record.lags += [time.monotonic() - each for each in stored[len(record.lags) :]]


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
    joined, start = threading.Barrier(size + 2), list[float]()

    def person(number: int) -> None:
        with (Browser if number in (7, 22) else Wire)(server, held.code, f"person {number}") as visitor:
            joined.wait(180)
            joined.wait()
            attend(number, visitor, verses, start[0] + number / size * CYCLE, seconds // CYCLE, record)

    people = [threading.Thread(target=person, args=(number,)) for number in range(size)]

    def host() -> None:
        with Browser(server, held.secret, "the host", "host") as visitor:
            visitor.page.goto(f"{server.url}/rating?study=contest&view=Projector")
            joined.wait(180)
            joined.wait()
            project(
                visitor, start[0] + seconds / 3, lambda: not any(each.is_alive() for each in people), record
            )

    for each in (*people, projector := threading.Thread(target=host)):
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
    projector.join()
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
    with database.transaction() as connection:
        answered = Counter(each.rater for each in ratings.read_answers(connection, ratings.get("contest")))
    verdicts.target(
        f"Rewrites and votes lost, of {record.contest.total()}",
        (record.contest - answered).total(),
        "",
        most=0,
    )
    verdicts.target("Sightings of another's text", record.overheard, "", most=0)
    if record.down.is_set():
        return
    views = [each for what, times in record.seconds.items() if what.startswith("view") for each in times]
    verdicts.target(f"95% of {len(views)} page views", np.percentile(views, 95), "s", most=2)
    verdicts.target("95% of transfers", np.percentile(record.seconds["transfer"], 95), "s", most=5)
    verdicts.target(
        f"The projector's longest lag, in {len(record.lags)} votes",
        max(record.lags, default=np.inf),
        "s",
        most=3,
    )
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
        rivals = ("--model", "archaic-to-modern", "--system", "references", "--system", "copy")
        measure(*STYLEVIS, "study", "contest", "--design", "write", *rivals)
        with Server(folder, "--workshop", "--host", "127.0.0.1") as server:
            memory = hold(server, asked.people, asked.seconds, asked.kill, record)
        record.errors += ["The server logged a traceback:\n" + server.log] * ("Traceback" in server.log)
        judge(record, memory, verdicts)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
