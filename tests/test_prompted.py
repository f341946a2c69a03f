"""Models by prompt, against a server on loopback that answers as each test scripts it."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import stylevis
from stylevis import StyleVisError, models
from stylevis.evaluation.metrics import rubric
from stylevis.models import prompted
from stylevis.models.requests import Request
from stylevis.ui.common import access
from stylevis.ui.playground import transfers
from tests import samples
from tests.pages import open_page, press, words_on

KEY = "made-up-key-123"


def completion(content, finish="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish}]}


@pytest.fixture
def server(cache, monkeypatch):
    """It gives the scripted answers first, and then the text in capitals."""
    state = SimpleNamespace(asked=[], script=[], released=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.asked.append(body | {"path": self.path, "key": self.headers["Authorization"]})
            if body["model"] == "hanging":
                state.released.wait()
            status, answer = (
                state.script.pop(0) if state.script else completion(body["messages"][-1]["content"].upper())
            )
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(prompted, "RETRIES", 2)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        state.url = f"http://127.0.0.1:{listening.server_port}/v1"
        stylevis.connect("loud", url=state.url, served_as="tiny", to="shouting", key_variable="MY_KEY")
        yield state
        state.released.set()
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
        ([completion("hm, the user wants</think>At 5!")], "At 5!", ""),
        ([completion("hm, the", "length")], "AT 5", ""),
        ([(400, {"error": {"message": "Invalid request."}})] * 3, "AT 5", ""),
        ([completion("Soon")], "At 5", "undone"),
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
        ([(429, {})] * 3, "quota"),
        ([(307, {})], "answered 307"),
        ([completion("")], "no answer"),
        ([completion("hm</think>")], "no answer"),
        ([completion("At", "length")] * 2, "cut off"),
        ([completion("At", "error")], "finish reason: error"),
        ([completion("At", None)], "finish reason: None"),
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


@pytest.mark.parametrize(
    "failure",
    [
        (400, {"error": {"code": "content_filter", "message": "Filtered."}}),
        (403, {"error": {"code": 403, "message": "Flagged by moderation."}}),
        (200, {"choices": [{"finish_reason": "content_filter"}]}),
        completion(""),
    ],
    ids=["azure", "openrouter", "no-message", "empty"],
)
def test_a_failed_row_is_left_out_for_all_and_a_rerun_asks_for_it_alone(server, failure):
    targets = samples.saved(samples.pairs(60)).select("test")["target"]
    server.script = [failure]

    def evaluated():
        return stylevis.evaluate("sample", model="loud", outputs={"people": targets}, metrics="copy_rate")

    assert evaluated().rows.groupby("system").size().tolist() == [len(targets) - 1] * 4
    asked = len(server.asked)
    assert evaluated().rows.groupby("system").size().tolist() == [len(targets)] * 4
    assert len(server.asked) == asked + 1


def test_a_failed_line_has_no_output(server):
    server.script = [completion("")]
    outputs = stylevis.transfer("loud", ["a", "b"]).to_dict()["outputs"]
    assert [each["output"] for each in outputs] in ([None, "B"], ["A", None])


def test_a_loopback_request_goes_through_no_proxy_and_takes_no_other_key(server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    stylevis.connect("keyless", url=server.url, served_as="tiny", to="shouting")
    assert stylevis.transfer("keyless", "hello").outputs == ["HELLO"]
    assert server.asked[0]["key"] is None


def test_the_playground_sends_nothing_until_transfer_is_pressed_and_keeps_nothing(server, cache):
    page = open_page("playground", model="loud", text="my private words")
    assert not server.asked
    page.text_area[0].set_value("other private words").run()
    assert not server.asked
    press(page, "Transfer")
    assert "OTHER PRIVATE WORDS" in words_on(page) and len(server.asked) == 1
    assert not any(b"PRIVATE" in file.read_bytes() for file in cache.rglob("*") if file.is_file())


def test_a_hanging_model_holds_up_no_other_and_a_cancelled_request_is_never_sent(server):
    stuck = stylevis.connect("stuck", url=server.url, served_as="hanging", to="shouting").model
    tickets = [stuck.submit(Request(f"text {number}"), {}) for number in range(7)]
    assert models.get("loud").submit(Request("hello"), {}).answer(60).checked().output == "HELLO"
    tickets[5].cancel()
    server.released.set()
    assert tickets[6].answer(60).checked().output == "TEXT 6"
    assert "text 5" not in [each["messages"][-1]["content"] for each in server.asked]


def test_a_column_finishes_while_the_one_before_it_hangs(server, monkeypatch):
    stylevis.connect("stuck", url=server.url, served_as="hanging", to="shouting")
    drawn, draw = [], transfers._result

    def draw_and_release(model, rewrite):
        drawn.append(model.card.name)
        server.released.set()
        draw(model, rewrite)

    monkeypatch.setattr(transfers, "_result", draw_and_release)
    press(open_page("playground", model=["stuck", "loud"], text="hello"), "Transfer")
    assert drawn == ["loud", "stuck"]


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize("is_host", [True, False])
def test_only_the_host_reads_what_the_server_said(server, monkeypatch, status, is_host):
    monkeypatch.setattr(access, "is_host", lambda: is_host)
    server.script.append((status, {"error": {"message": "The account is in arrears"}}))
    words = words_on(press(open_page("playground", model="loud", text="hello"), "Transfer"))
    assert ("arrears" in words, "tell the host" in words) == (is_host, not is_host)


def test_a_line_that_meets_an_error_costs_no_other(server):
    server.script.append((404, {"error": {"message": "Gone"}}))
    outputs = stylevis.transfer("loud", ["same", "same too"]).to_dict()["outputs"]
    assert sorted("404" in each.get("failure", "") for each in outputs) == [False, True]


RATED = pd.DataFrame({"source": ["one {output}", "two", "three"], "output": ["ONE", "TWO", "THREE"]})


def test_the_rubric_scales_ratings_counts_failures_and_caches_replies(server, monkeypatch):
    monkeypatch.setattr(rubric, "_REQUESTS_AT_ONCE", 1)
    replies = [
        "Style: 5\nMeaning: 3/5\n**Fluency**: 4",
        '{"style": 1, "meaning": 5, "fluency": 5}',
        "I cannot rate this.",
    ]
    server.script += map(
        completion, [*["style: 1 meaning: 5 fluency: 5"] * 3, *replies]
    )  # copying comes first
    first, second = (
        stylevis.evaluate(RATED, metrics="rubric", rater="loud", target_style="shouting") for _ in range(2)
    )
    assert first.table.loc["output"].to_dict() == {
        "rubric": 0.375 / 2,
        "rubric_style": 0.5,
        "rubric_meaning": 0.75,
        "rubric_fluency": 0.875,
    }
    assert first.to_dict() == second.to_dict() and len(server.asked) == 6
    assert first.to_dict()["systems"][0]["unscored"] == {"rubric": 1}
    assert all(
        text in server.asked[3]["messages"][0]["content"] for text in ("one {output}", "ONE", "shouting")
    )


def test_the_rubrics_prompt_can_be_replaced(server, tmp_path):
    (tmp_path / "mine.txt").write_text("{output}: style 2, meaning 3, fluency 5")  # which the server echoes
    result = stylevis.evaluate(RATED, metrics="rubric", rater="loud", rubric=str(tmp_path / "mine.txt"))
    assert result.table.loc["output", "rubric"] == 0.125
    for options in ({"rater": "loud", "rubric": "no such file"}, {"rater": "archaic-to-modern"}, {}):
        with pytest.raises(StyleVisError, match=r"--rubric|--rater"):
            stylevis.evaluate(RATED, metrics="rubric", **options)


@pytest.mark.parametrize(
    "reply",
    [
        "style: 7 meaning: 3 fluency: 3",
        "style: 4/10 meaning: 3 fluency: 3",
        "style: 4",
        "style: -1 meaning: 3 fluency: 3",
    ],
)
def test_a_rating_off_the_scale_is_a_failure(reply):
    assert np.isnan(rubric.parse(reply)).all()
