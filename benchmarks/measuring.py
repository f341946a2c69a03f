"""What the benchmarks share: a scratch home, timing a command with all its workers, and the verdicts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

STYLEVIS = (sys.executable, "-m", "stylevis")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float  # the peak of the resident memory of the process and its children together
    output: str


def measure(*command: object) -> Cost:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=output, stderr=errors)
        while True:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
                )
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.1)
                break
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if status:
            raise subprocess.SubprocessError(f"{command} failed:\n{errors.read()}")
        return Cost(seconds, peak / 1e9, output.read())


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty home and cache, for this process and the commands that it starts."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STYLEVIS_HOME"] = str(Path(folder, "home"))
        empty_cache(Path(folder))
        yield Path(folder)


def empty_cache(folder: Path) -> None:
    os.environ["STYLEVIS_CACHE"] = tempfile.mkdtemp(dir=folder)


def other_python(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment of its own, for a rival that cannot share ours."""
    folder = Path(__file__).parent / f".venv-{name}"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *requirements], check=True)
        (folder / "ready").touch()
    return folder / "bin" / "python"


class Verdicts:
    def __init__(self) -> None:
        self.missed = 0
        print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}", flush=True)

    def figure(self, what: str, value: float, unit: str) -> None:
        print(f"{what:<64}{value:>9.2f} {unit}", flush=True)

    def target(self, what: str, value: float, unit: str, least: float = -1e99, most: float = 1e99) -> None:
        holds = least <= value <= most
        self.missed += not holds
        bound = f"at most {most:g}" if most < 1e99 else f"at least {least:g}"
        self.figure(what, value, f"{unit:<4}{bound}: {'holds' if holds else 'MISSED'}")
