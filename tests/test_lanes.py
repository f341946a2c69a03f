"""No model holds up another, and a request that nobody waits for frees its place."""

import threading
from functools import partial

import pytest

from stylevis import StyleVisError, models
from stylevis.models.lines import MAX_ERRORS, Lines
from stylevis.models.passages import Passage
from stylevis.models.requests import Rewrite
from stylevis.models.server import Server
from stylevis.runtime import remote, worker
from stylevis.runtime.tickets import CANCELLED, Ticket, TicketState

PATIENCE = 60


class Idle(worker.Lane):
    def serve(self):
        while self.queue.get():
            pass


def test_the_least_recently_used_model_is_dropped(monkeypatch):
    worker.shut_down()
    monkeypatch.setenv(worker.VARIABLE, "2.5")
    lanes = {}
    for name in "abac":
        with worker.lane(name, partial(Idle, name, 10**9)) as lanes[name]:
            pass
    lanes["b"].thread.join(PATIENCE)
    assert [name for name in lanes if lanes[name].thread.is_alive()] == ["a", "c"]
    worker.shut_down()
    monkeypatch.setenv(worker.VARIABLE, "plenty")
    with pytest.raises(StyleVisError, match="number of gigabytes"):
        worker.budget()


def test_a_cancelled_passage_leaves_the_queue(tmp_path):
    server = Server("never started", lambda device: None)
    first, second = (server.submit(Passage(tmp_path, "One. Two."), [], "ada") for _ in range(2))
    assert second.answer().place == 3
    first.cancel()
    assert (first.answer().error, second.answer().place) == (CANCELLED, 1)


def test_a_ticket_that_nobody_asks_after_is_withdrawn():
    withdrawn = threading.Event()
    ticket = Ticket(withdraw=withdrawn.set)
    ticket.cancel_when_abandoned(0.01)
    assert withdrawn.wait(PATIENCE) and ticket.answer().error == CANCELLED


def test_cancelling_reaches_the_worker(tmp_path):
    marker, done = tmp_path / "withdrawn", TicketState(done=True)
    remote.submit(partial(Ticket, TicketState, marker.touch)).cancel()
    assert remote.submit(partial(Ticket, partial(TicketState, done=True))).answer(PATIENCE) == done
    assert marker.exists()
    remote._worker.process.kill()


def finished(lines):
    while lines.remaining:
        lines.advance()
    return lines.answered()


def test_a_failed_line_is_marked_and_can_be_tried_again_and_a_dead_model_is_given_up():
    asked, broken = [], {"b"}

    def submit(text):
        asked.append(text)
        ticket, answer = Ticket(), Rewrite(text, [text.upper()])
        ticket.update(TicketState(True, error="Down.") if text in broken else TicketState(True, answer))
        return ticket

    lines = Lines("abc", submit, 2)
    assert [(each.output, each.failure) for each in finished(lines)] == [("A", ""), ("", "Down."), ("C", "")]
    broken.clear()
    lines.retry()
    assert [each.output for each in finished(lines)] == ["A", "B", "C"] and asked == list("abcb")
    broken.add("x")
    rewrites = finished(Lines("a" + "x" * 100, submit, 1))
    assert (
        asked.count("x") == MAX_ERRORS and [bool(each.failure) for each in rewrites] == [False] + [True] * 100
    )


def test_persian_pgst_starts_in_paper_mode_and_english_in_careful():
    persian, english = starters = models.get("gender-fa"), models.get("gender-en")
    assert [each["mode"] for each in models.settings_for(starters, {})] == ["paper", "careful"]
    assert [each.options.described()["mode"]["default"] for each in (persian, english)] == [
        "paper",
        "careful",
    ]
