"""The parts of a workshop that need no server."""

import asyncio
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

from stylevis import StyleVisError, database
from stylevis.analysis import measuring
from stylevis.analysis.audit import find_faults
from stylevis.ratings import teams
from stylevis.runtime.results import if_cached
from stylevis.runtime.tickets import FairQueue
from stylevis.taxonomy import Answer, tags
from stylevis.workshop import people, room, warming
from stylevis.workshop.gate import Gate
from stylevis.workshop.limits import Allowance, Guesses
from tests import samples
from tests.test_ratings import made


def test_the_queue_takes_from_each_in_turn_and_knows_each_place():
    queue = FairQueue()
    for item in ["a1", "a2", "a3", "b1", "c1", "c2"]:
        queue.put(item, item[0])
    turns = ["a1", "b1", "c1", "a2", "c2", "a3"]
    assert [queue.place(item) for item in turns] == [1, 2, 3, 4, 5, 6]
    queue.close()
    assert list(iter(queue.get, None)) == turns and queue.place("a1") == 0


def test_an_allowance_is_each_persons_own_and_comes_back():
    now = [0]
    allowance = Allowance("transfers", 2, 10, lambda: now[0])
    assert [allowance.take("a") for _ in range(4)] == [0, 0, 10, 10] and allowance.take("b") == 0
    now[0] = 4
    with pytest.raises(StyleVisError, match="in 6 seconds"):
        allowance.check("a")
    now[0] = 10
    assert [allowance.take("a") for _ in range(2)] == [0, 10]


def test_each_wrong_guess_doubles_the_wait():
    guesses, waits = Guesses(lambda: 0), []
    for _ in range(11):
        guesses.failed("one")
        waits.append(guesses.wait("one"))
    assert waits == [0, 0, 0, 0, 2, 4, 8, 16, 32, 60, 60] and guesses.wait("another") == 0
    for number in range(Guesses.CROWD):
        guesses.failed(str(number))
    assert guesses.wait("0") == 60 and guesses.wait("another") == 0
    guesses.passed("one")
    assert guesses.wait("one") == 0 and guesses.wait("0") == 60


def test_a_cookie_holds_only_for_its_room_and_cannot_be_promoted():
    held = room.Room.new()
    value = people.cookie(held, ada := people.join(held, " Ada\n", returning="form"))
    assert (
        people.recognise(held, value)
        == ada
        == people.Person("Ada")
        == people.join(held, "ada", returning="form")
    )
    promoted = (
        people.cookie(room.Room.new(), people.Person("Ada", True)).split(".")[0] + value[value.index(".") :]
    )
    assert not people.recognise(held, promoted) and not people.recognise(room.Room.new(), value)
    for name in ("ADA", "", "x" * 41, "model-labelled"):
        with pytest.raises(StyleVisError):
            people.join(held, name)


@pytest.mark.parametrize(
    ("client", "status"), [("127.0.0.1", 200), ("::ffff:127.0.0.1", 200), ("192.0.2.7", 403)]
)
def test_with_no_room_only_this_machine_is_served(client, status):
    sent = []

    async def dashboard(scope, receive, send):
        await send({"status": 200})

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "GET", "path": "/browse", "headers": [], "client": (client, 1)}
    asyncio.run(Gate(dashboard)(scope, None, send))
    assert sent[0]["status"] == status


@pytest.mark.parametrize("arguments", [["--host", "192.0.2.1"], ["--workshop"]])
def test_listening_beyond_loopback_brings_a_code_that_lasts(run, monkeypatch, arguments, home):
    started = []
    monkeypatch.setenv(room.VARIABLE, "")
    monkeypatch.setattr("stylevis.cli.serve._free_port", lambda *_: 8501)
    monkeypatch.setattr("os.execv", lambda *_: started.append(room.current()))
    for more in ([], [], ["--new-code"]):
        run("serve", "--no-warm", *arguments, *more)
    assert started[0] == started[1] != started[2] and len(started[0].code) == 6
    assert (home / "workshop.json").stat().st_mode & 0o077 == 0


def test_a_restart_keeps_the_hosts_offensive_switch(run, monkeypatch):
    monkeypatch.setenv(room.VARIABLE, "")
    monkeypatch.setattr("stylevis.cli.serve._free_port", lambda *_: 8501)
    monkeypatch.setattr("os.execv", lambda *_: None)
    room.save(replace(room.Room.new(), allow_offensive=True))
    said = run("serve", "--workshop", "--no-warm").err
    assert room.stored().allow_offensive and "--hide-offensive" in said
    for flag, allowed in [("--hide-offensive", False), ("--allow-offensive", True), ("--new-code", False)]:
        run("serve", "--workshop", "--no-warm", flag)
        assert room.stored().allow_offensive == allowed


def test_warming_computes_what_the_pages_read_and_reports_what_it_cannot(no_tagger, monkeypatch):
    dataset = samples.saved(samples.pairs(12), "small")
    monkeypatch.setattr("stylevis.runtime.pretrained.on_disk", lambda name: None)
    monkeypatch.setattr(warming, "make_map", lambda *_, space: None)  # UMAP takes a minute to import
    report = "\n".join(warming.results(room.Room("", "", "", datasets=("small",))))
    assert (
        "ready      small: analysis, audit, changes, maps, comparison, similarity, rules" in report
        and "bible" not in report
    )
    assert "NOT READY  downloads: openai-community/gpt2" in report
    assert measuring.cached_measurements(dataset.info, None)
    assert if_cached(lambda: find_faults(dataset))


def test_a_full_database_gives_a_message_and_keeps_what_it_had(monkeypatch):
    rated, connect = made(), sqlite3.connect
    teams.take_seat(rated, "a")

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk
        return connection

    saved = 0
    with (
        monkeypatch.context() as patch,
        pytest.raises(StyleVisError, match=r"disk is full.*nothing was changed"),
    ):
        patch.setattr(sqlite3, "connect", cramped)
        while True:
            saved += tags.save("bible", "a", {"domain": Answer(f"{saved} " + "x" * 200)})
    assert len(tags.history("bible")) == saved > 0
    with database.transaction() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    teams.rate(rated, "a", 0, dict.fromkeys(teams.FACETS, True))


def test_a_name_with_a_past_needs_the_host_to_free_it_once():
    held = room.Room.new()
    tags.save("bible", "Sam", {"domain": Answer("scripture")})
    with pytest.raises(StyleVisError, match="ask the host"):
        people.join(held, "sam")
    people.release(held, "Sam")
    assert people.join(held, "sam").name == "Sam"
    with pytest.raises(StyleVisError, match="ask the host"):
        people.join(held, "Sam", returning="released")


def test_only_a_held_name_can_be_freed_and_its_old_device_is_signed_out():
    held = room.Room.new()
    tags.save("bible", "Sam", {"domain": Answer("scripture")})
    people.join(held, "Host", is_host=True)
    old_device = people.recognise(held, people.cookie(held, people.join(held, "Ada")))
    assert people.taken(held) == ["Ada", "Sam"]
    with pytest.raises(StyleVisError, match="Nobody holds the name Adda"):
        people.release(held, "Adda")
    assert people.present(held) == ["Ada"] and not people.was_freed(held, old_device)

    people.release(held, "Ada")
    assert people.taken(held) == ["Sam"] and people.present(held) == []
    new_device = people.join(held, "ada")
    assert people.was_freed(held, old_device) and not people.was_freed(held, new_device)


def test_a_users_own_dataset_can_be_kept_from_the_room(run):
    run("add", "rude", Path(__file__).parent / "inputs" / "clean.csv", "--offensive")
    assert "offensive" in run("show", "rude").err
    assert (
        "--allow-offensive" in run("serve", "--workshop", "--host=127.0.0.1", "--dataset=rude", status=2).err
    )


@pytest.mark.parametrize(
    ("client", "scheme", "is_let_in"),
    [
        ("127.0.0.1", "http", True),
        ("192.0.2.1", "http", True),
        ("192.0.2.7", "https", True),
        ("192.0.2.7", "http", False),
    ],
)
def test_the_host_signs_in_only_where_the_room_cannot_listen(monkeypatch, client, scheme, is_let_in):
    """The server is at 192.0.2.1. These are requests in memory, and nothing is sent."""
    monkeypatch.setenv(room.VARIABLE, "http://192.0.2.1:8501")
    room.save(held := room.Room.new())
    cookie = people.cookie(held, people.join(held, "Ada", True))

    def status(method, path, headers=()):
        sent = []

        async def dashboard(scope, receive, send):
            await send({"status": 204})

        async def receive():
            return {"type": "http.request", "body": f"name=Bo&code={held.secret}".encode()}

        async def send(message):
            sent.append(message)

        scope = {
            "type": "http",
            "method": method,
            "path": path,
            "headers": list(headers),
            "query_string": b"",
        }
        scope |= {"client": (client, 1), "server": ("192.0.2.1", 8501), "scheme": scheme}
        asyncio.run(Gate(dashboard)(scope, receive, send))
        return sent[0]["status"]

    with_cookie = [(b"cookie", f"{people.COOKIE}={cookie}".encode())]
    found = status("GET", "/host"), status("POST", "/host"), status("GET", "/workshop", with_cookie)
    assert found == ((200, 303, 204) if is_let_in else (403, 403, 401))
