import socket
import sys

import pytest

from stylevis import StyleVisError, paths
from stylevis.analysis import cluster, extraction
from stylevis.analysis.measuring import measure
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.progress import watched_by
from tests.cluster import Cluster

pytest.importorskip("distributed")


class Stop(BaseException):
    pass


@pytest.mark.slow
def test_two_workers_give_the_local_result_through_a_stop_and_a_killed_worker(spacy, tmp_path, monkeypatch):
    bible = library.load("bible").sample(500)
    dataset = Dataset.build(bible.info, bible.rows)
    monkeypatch.setattr(extraction, "CHUNK", 40)
    monkeypatch.setenv("STYLEVIS_CACHE", str(tmp_path / "local"))
    local = measure(dataset)
    monkeypatch.setenv("STYLEVIS_CACHE", str(tmp_path / "client"))
    monkeypatch.setattr(type(spacy), "parse", lambda *_: pytest.fail("parsed here, not on the cluster"))

    def stop_early(step):
        if step.stage == "Parsing texts" and step.done > 150:
            raise Stop

    def kill_midway(step):
        if step.stage == "Parsing texts" and step.done > step.total / 2:
            workers.workers[0].kill()

    with Cluster(tmp_path) as workers:
        with pytest.raises(Stop), watched_by(stop_early):
            measure(dataset, scheduler=workers.address)
        kept = {shard: shard.stat().st_mtime_ns for shard in paths.cache().glob("parses/*/*.parquet")}
        assert 3 < len(kept) < 10
        with watched_by(kill_midway):
            assert measure(dataset, scheduler=workers.address) == local
        assert workers.workers[0].poll() is not None
        assert all(shard.stat().st_mtime_ns == time for shard, time in kept.items())

        monkeypatch.setattr(extraction, "__version__", "0.0.0")
        with pytest.raises(StyleVisError, match=r"this run needs 0\.0\.0"):
            extraction.feature_table(["A new text."], "en", spacy, scheduler=workers.address)
        workers.workers[1].kill()
        monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 1)
        with pytest.raises(StyleVisError, match="no worker"):
            extraction.feature_table(["A new text."], "en", spacy, scheduler=workers.address)


def test_no_scheduler_or_no_dask_names_the_remedy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with pytest.raises(StyleVisError, match="No Dask scheduler answers"):
        list(cluster.run(address, len, [("a",)]))
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(StyleVisError, match=r"\[cluster\]"):
        list(cluster.run(address, len, [("a",)]))
