import time

import psutil

from stylevis.analysis.audit import Auditing
from stylevis.analysis.measuring import Measuring
from stylevis.api.fetch import Fetching
from stylevis.datasets import library
from stylevis.runtime.jobs import Job
from tests import samples


def settle(job, until=lambda status: status.state != "running"):
    deadline = time.monotonic() + 120
    while not until(status := job.status()):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


def analysis():
    return Job.of(Measuring(library.load("bible")))


def test_a_job_reports_its_outcome_and_leaves_its_result_under_the_computations_key():
    auditing = Auditing(samples.saved(samples.pairs(30, seed=77)))
    good, bad = Job.of(auditing), Job.of(Fetching("nothing"))
    assert (good.status().state, good.title, auditing.cached()) == ("idle", "Auditing sample", None)
    good.start()
    bad.start()
    assert settle(good).state == "done" and auditing.cached().checks
    failed = settle(bad)
    assert failed.state == "failed" and "no corpus 'nothing'" in failed.error


def test_two_askers_share_a_job_and_cancelling_stops_its_workers(cache, spacy):
    job = analysis()
    job.start()
    process = job._process()
    analysis().start()
    assert job._process().pid == process.pid
    assert settle(job, lambda status: status.done > 0).stage == "Parsing texts"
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
