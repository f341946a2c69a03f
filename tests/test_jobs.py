import time

import psutil

from stylevis.runtime.jobs import Job


def settle(job, until=lambda status: status.state != "running"):
    deadline = time.monotonic() + 120
    while not until(status := job.status()):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


def test_a_job_reports_its_outcome():
    assert Job(("list",)).status().state == "idle"
    Job(("list",)).start()
    Job(("show", "nothing")).start()
    assert settle(Job(("list",))).state == "done"
    failed = settle(Job(("show", "nothing")))
    assert failed.state == "failed" and "There is no dataset 'nothing'" in failed.error


def test_two_askers_share_a_job_and_cancelling_stops_its_workers(cache, spacy):
    job = Job(("analyze", "bible"))
    job.start()
    process = job._process()
    Job(("analyze", "bible")).start()
    assert job._process().pid == process.pid
    assert settle(job, lambda status: status.done > 0).stage == "Parsing texts"
    family = [process, *process.children(recursive=True)]
    job.cancel()
    assert job.status().state == "cancelled"
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(family, 3)[1])
    assert list(cache.glob("parses/*/*.parquet"))


def test_a_killed_job_is_not_left_running(cache):
    job = Job(("analyze", "bible"))
    job.start()
    job._process().kill()
    assert "stopped unexpectedly" in settle(job).error
