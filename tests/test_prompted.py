"""Models by prompt, against a server on loopback that answers as each test scripts it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import stylevis
from stylevis import StyleVisError
from stylevis.models.prompted import client
from tests import samples

KEY = "made-up-key-123"


def completion(content, finish="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish}]}


@pytest.fixture
def server(cache, monkeypatch):
    """It gives the scripted answers first, and then the text in capitals."""
    state = SimpleNamespace(asked=[], script=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.asked.append(body | {"path": self.path, "key": self.headers["Authorization"]})
            status, answer = (
                state.script.pop(0) if state.script else completion(body["messages"][-1]["content"].upper())
            )
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "RETRIES", client.RETRIES.new(backoff_factor=0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        state.url = f"http://127.0.0.1:{listening.server_port}/v1"
        stylevis.connect("loud", url=state.url, served_as="tiny", to="shouting", key_variable="MY_KEY")
        yield state
        listening.shutdown()


def test_it_transfers_with_its_key_and_a_rerun_costs_nothing(server, run, home, cache):
    assert [run("transfer", "loud", "hello").out for _ in range(2)] == ["HELLO\n"] * 2
    [asked] = server.asked
    assert (asked["path"], asked["key"], asked["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "tiny")
    assert "shouting" in asked["messages"][0]["content"]
    kept = [file for folder in (home, cache) for file in folder.rglob("*") if file.is_file()]
    assert kept and not any(KEY.encode() in file.read_bytes() for file in kept)


def test_examples_come_from_train_and_it_is_scored_like_any_model(server, run):
    dataset = samples.saved(samples.pairs(60))
    run(
        "connect",
        "kind",
        "--url",
        server.url,
        "--served-as",
        "tiny",
        "--to",
        "polite",
        "--examples",
        "sample",
    )
    table = stylevis.evaluate("sample", model="kind", metrics="copy_rate").table
    shown = [turn["content"] for turn in server.asked[0]["messages"] if turn["role"] == "assistant"]
    assert len(shown) == 5 and set(shown) <= set(dataset.select("train")["target"])
    assert "kind" in table.index and len(server.asked) == dataset.info.splits["test"]


@pytest.mark.parametrize(
    ("script", "output", "warning"),
    [
        ([(429, {}), (503, {})], "AT 5", ""),
        ([(400, {"error": {"param": "max_tokens"}})], "AT 5", ""),
        ([completion("<think>hm</think> At 5!")], "At 5!", ""),
        ([completion("")], "at 5", "empty"),
        ([completion("At", "length")], "at 5", "cut off"),
        ([completion("Soon")], "Soon", "dropped “5”"),
    ],
)
def test_a_busy_server_and_poor_replies(server, script, output, warning):
    server.script = list(script)
    [answer] = stylevis.transfer("loud", "at 5").to_dict()["outputs"]
    assert answer["output"] == output and bool(answer["warnings"]) == bool(warning)
    assert warning in " ".join(answer["warnings"])


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ([(401, {"error": {"message": f"Bad key {KEY}"}})], r"401: Bad key \[the key\]"),
        ([(429, {})] * 6, "quota"),
        ([(307, {})], "answered 307"),
        ([(200, {"page": "home"})], "did not answer with a chat completion"),
    ],
)
def test_a_refusal_names_its_cause(server, script, said):
    server.script = list(script)
    with pytest.raises(StyleVisError, match=said):
        stylevis.transfer("loud", "hello")
    assert len(server.asked) == len(script)


def test_a_key_is_never_taken_for_a_name_or_an_address(server, monkeypatch):
    for url, variable in [(server.url, KEY), (server.url.replace("//", f"//me:{KEY}@"), None)]:
        with pytest.raises(StyleVisError, match="environment variable") as refused:
            stylevis.connect("other", url=url, served_as="tiny", to="shouting", key_variable=variable)
        assert KEY not in str(refused.value)
    monkeypatch.delenv("MY_KEY")
    with pytest.raises(StyleVisError, match="needs a key in MY_KEY"):
        stylevis.transfer("loud", "hello")
