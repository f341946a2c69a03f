"""A Dask scheduler and two workers on loopback, each a process of its own. The benchmarks use it too."""

import os
import socket
import subprocess
import sys

import psutil


class Cluster:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder, self.address = folder, f"tcp://127.0.0.1:{self.port}"

    def _start(self, *arguments):
        # The workers have a cache of their own, as on other machines.
        own = {
            "STYLEVIS_CACHE": str(self.folder / "workers-cache"),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / "cluster.log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *local]
            return subprocess.Popen(command, cwd=self.folder, env=os.environ | own, stdout=log, stderr=log)

    def __enter__(self):
        from distributed import Client

        self.scheduler = self._start("scheduler", "--port", str(self.port))
        self.workers = [
            self._start("worker", self.address, "--nthreads", "1", "--no-nanny") for _ in range(2)
        ]
        with Client(self.address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
        return self

    def largest_worker(self):
        return max(psutil.Process(worker.pid).memory_info().rss for worker in self.workers)

    def __exit__(self, *_):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
