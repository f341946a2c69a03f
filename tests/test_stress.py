"""Killed processes, runaway files and hostile text."""

import gzip
import os
import subprocess
import sys
import time
import tracemalloc

import pandas as pd
import psutil
import pytest
from plotly.offline import get_plotlyjs

from stylevis.datasets import library, limits
from tests import samples

ESCAPES = "\x1b[31mred\x9b2J"


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_workers_of_a_killed_analysis_end(cache, no_tagger):
    samples.saved(samples.pairs(30_000))
    command = [sys.executable, "-m", "stylevis", "analyze", "sample", "--only", "ablation"]
    parent = psutil.Popen(command, env=os.environ | {"LOKY_MAX_CPU_COUNT": "2"}, stderr=subprocess.DEVNULL)
    until(lambda: sum(child.cpu_times().user > 2 for child in parent.children()) >= 2)
    workers = parent.children(recursive=True)
    parent.kill()
    try:
        until(lambda: not any(map(is_alive, workers)), 20)
    finally:
        for worker in filter(is_alive, workers):
            worker.kill()


def test_what_a_killed_save_left_is_swept_up(home):
    dying = "with files.new_folder(paths.home() / 'datasets' / 'a'): print(flush=True); input()"
    command = [sys.executable, "-c", f"from stylevis import files, paths\n{dying}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        library.infos()
        assert list(home.rglob("*.part"))
        writer.kill()
    library.infos()
    assert not list(home.rglob("*.part"))


@pytest.mark.parametrize(
    ("block", "repeats", "said"),
    [(b"a" * 10_000_000, 150, "line that is longer"), (b"a b,c d\n" * 100_000, 126, f"{limits.ROWS:,} rows")],
    ids=["one line", "many rows"],
)
def test_a_runaway_file_is_refused_before_it_fills_memory(run, tmp_path, block, repeats, said):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(block) * repeats)
    tracemalloc.start()
    error = run("add", "big", tmp_path / "a.csv.gz", status=2).err
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert said in error and peak < 100_000_000


@pytest.mark.parametrize("arguments", [["features", "caf\udce9"], ["tag", "bible", "domain=caf\udce9"]])
def test_an_argument_that_is_not_utf8(run, arguments):
    assert "is not UTF-8" in run(*arguments, status=2).err


@pytest.mark.parametrize("suffix", ["md", "html", "tex", "json"])
def test_escape_codes_reach_no_report_or_terminal(run, tmp_path, no_tagger, suffix):
    table = pd.DataFrame({"text": samples.pairs(40)["casual"] + ESCAPES, "label": [ESCAPES, "plain"] * 20})
    table.to_csv(tmp_path / "a.csv", index=False)
    results = [
        run("add", "mine", tmp_path / "a.csv", "--language", "en"),
        run("show", "mine", "--json"),
        run("audit", "mine"),
        run("report", "mine", "-o", tmp_path / f"report.{suffix}"),
    ]
    report = (tmp_path / f"report.{suffix}").read_text().replace(get_plotlyjs(), "")
    assert "31mred" in report and results[1].json["rows"][0]["label"] == ESCAPES
    assert not {"\x1b", "\x9b"} & set(report + "".join(result.out + result.err for result in results))
