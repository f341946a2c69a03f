import time
from functools import partial

import psutil

from stylevis.analysis.audit import find_faults
from stylevis.analysis.measuring import measure
from stylevis.api.datasets import add
from stylevis.api.fetch import fetch
from stylevis.datasets import library
from stylevis.jobs import Job, stage
from stylevis.runtime.results import if_cached
from tests import samples


def settle(job, until=lambda status: status.state != "running"):
    deadline = time.monotonic() + 120
    while not until(status := job.status()):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


def analysis():
    return Job.of(partial(measure, library.load("bible")))


def test_a_job_reports_its_outcome_and_leaves_its_result_in_the_cache():
    auditing = partial(find_faults, samples.saved(samples.pairs(30, seed=77)))
    good, bad = Job.of(auditing), Job.of(partial(fetch, "nothing"))
    assert good.status().state == "idle" and if_cached(auditing) is None
    good.start()
    bad.start()
    assert settle(good).state == "done" and if_cached(auditing).checks
    failed = settle(bad)
    assert failed.state == "failed" and "no corpus 'nothing'" in failed.error


def test_two_askers_share_a_job_and_cancelling_stops_its_workers(cache, spacy):
    job = analysis()
    job.start()
    process = job._process()
    analysis().start()
    assert job._process().pid == process.pid
    assert settle(job, lambda status: status.step.done > 0).step.stage == "Parsing texts"
    family = [process, *process.children(recursive=True)]
    job.cancel()
    assert job.status().state == "cancelled"
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(family, 3)[1])
    assert list(cache.glob("parses/*/*.parquet"))


def test_a_killed_job_is_not_left_running(cache):
    job = analysis()
    job.start()
    job._process().kill()
    assert "stopped unexpectedly" in settle(job).error


def test_an_upload_is_kept_only_until_its_job_is_done():
    upload = stage("../pairs.csv", samples.pairs(30).to_csv(index=False).encode())
    job = Job.of(partial(add, "uploaded", upload))
    job.start()
    assert settle(job).state == "done" and len(library.load("uploaded")) == 30
    assert upload.name == "pairs.csv" and not upload.parent.exists()
