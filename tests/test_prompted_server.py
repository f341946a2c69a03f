"""A model by prompt, against a real OpenAI-compatible server on loopback."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import requests

import stylevis
from stylevis.runtime import pretrained
from tests import samples

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def server(cache, monkeypatch, tmp_path):
    pytest.importorskip("openai", reason="needs `pip install 'transformers[serving]'`")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = str(pretrained.locate(SMOL))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with (tmp_path / "log").open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + 300
            while not answers(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None and time.monotonic() < deadline, (tmp_path / "log").read_text()
                time.sleep(0.2)
            yield process, f"http://127.0.0.1:{port}/v1", folder
        finally:
            process.kill()


def answers(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


@pytest.mark.slow
def test_it_follows_the_examples_rates_by_a_rubric_and_a_rerun_needs_no_server(server, run):
    process, url, served_as = server
    samples.saved(samples.pairs(40), "requests")
    stylevis.connect("smol", url=url, served_as=served_as, to="polite", examples="requests")
    first = run("transfer", "smol", "hey gimme the stapler", "--no-guard").out
    assert "please" in first and "stapler" in first
    table = pd.DataFrame({"source": ["hey gimme the stapler"], "output": [first.strip()]})
    prompt = "Rate {output} from 1 to 5. Reply in this form alone:\nstyle: 4\nmeaning: 4\nfluency: 4"
    rated = stylevis.evaluate(table, metrics="rubric", rater="smol", rubric=prompt).to_dict()
    [system] = rated["systems"]
    assert ("rubric" in system["scores"]) != (system["unscored"] == {"rubric": 1})
    process.kill()
    process.wait()
    assert stylevis.evaluate(table, metrics="rubric", rater="smol", rubric=prompt).to_dict() == rated
    assert run("transfer", "smol", "hey gimme the stapler", "--no-guard").out == first
    with pytest.raises(stylevis.StyleVisError, match="cannot be reached"):
        stylevis.transfer("smol", "hey gimme the ladder")
