import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from stylevis import cli, paths
from stylevis.analysis.maps import project
from stylevis.datasets import fetch, library
from stylevis.language import taggers

ROOT = Path(__file__).parent.parent
MIRROR = paths.mirror() or ROOT.parent / "shared" / "corpora"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


if "PYTEST_XDIST_WORKER" in os.environ:  # each has a core, and more threads than cores cost many times over
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _places(tmp_path_factory):
    """The cache is keyed by content, so the tests share one. Each has its own home."""
    os.environ["STYLEVIS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["STYLEVIS_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / "cache" / "numba"))
    os.environ.pop("STYLEVIS_MIRROR", None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("STYLEVIS_HOME", str(folder))
    return folder


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("STYLEVIS_CACHE", str(folder))
    return folder


@pytest.fixture
def no_tagger(tmp_path, monkeypatch):
    monkeypatch.setenv("STYLEVIS_TAGGERS", str(tmp_path / "no-taggers"))
    monkeypatch.setenv("STYLEVIS_OFFLINE", "1")
    if taggers.default("en"):
        pytest.skip("en_core_web_md is installed as a package, so it cannot be taken away")


@pytest.fixture(scope="session")
def spacy():
    return taggers.obtain("en") or pytest.skip("spaCy's model could not be downloaded")


@pytest.fixture(scope="session")
def compiled_umap(_places):
    """Compiling takes over a minute, so one process does it for all, and not in a job of low priority."""
    with FileLock(Path(os.environ["NUMBA_CACHE_DIR"]) / "compiling.lock"):
        project(np.random.default_rng(0).normal(size=(40, 8)), "euclidean")


@pytest.fixture(scope="session")
def mirror():
    if not (MIRROR / "shakespeare.tar.xz").exists():
        pytest.skip("the corpora are not here; set STYLEVIS_MIRROR to a folder of them")
    return MIRROR


@pytest.fixture(scope="session")
def corpus(mirror):
    """A corpus of the catalogue by name, fetched once."""
    fetched = {}

    def get(name):
        if name not in fetched:
            fetch.fetch(name, mirror)
            fetched[name] = library.load(name)
        return fetched[name]

    return get


@pytest.fixture(scope="session")
def published_outputs(mirror, tmp_path_factory):
    """For each of two corpora, the folder of its published systems."""
    folder = tmp_path_factory.mktemp("published")
    for name in ("turkcorpus", "yelp-sentiment"):
        shutil.unpack_archive(mirror / f"{name}.tar.xz", folder, filter="data")
    return {
        "turkcorpus": folder / "easse/resources/data/system_outputs/turkcorpus/test",
        "yelp-sentiment": folder / "outputs/yelp",
        "root": folder,
    }


@pytest.fixture
def run(capsys):
    """Run a `stylevis` command in this process."""

    def command(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as leaving:
            cli.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert (leaving.value.code or 0) == status, err
        return SimpleNamespace(
            out=out, err=err, json=json.loads(out) if "--json" in arguments and out else None
        )

    return command
