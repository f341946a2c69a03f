"""A job's own process: it runs the computation, and writes its progress and outcome where the dashboard looks."""

import json
import os
import pkgutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from stylevis import files
from stylevis.errors import StyleVisError, explained, for_page
from stylevis.progress import Curves
from stylevis.runtime import jobs
from stylevis.runtime.results import adapter

REPORT_SECONDS = 0.3


class Reporter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stage = ""
        self.reported_at = 0.0

    def __call__(self, stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        if stage != self.stage or time.monotonic() - self.reported_at > REPORT_SECONDS:
            self.stage = stage
            self.reported_at = time.monotonic()
            self.write("progress.json", stage=stage, done=done, total=total, curves=curves or {})

    def write(self, name: str, **content: object) -> None:
        with suppress(OSError):
            files.write_text(self.folder / name, json.dumps(content))


def main(kind: str) -> None:
    reporter = Reporter(Path(os.environ[jobs.VARIABLE]))
    try:
        parameters = (reporter.folder / "parameters.json").read_bytes()
        adapter(pkgutil.resolve_name(kind)).validate_json(parameters).run(reporter)
    except (StyleVisError, OSError) as error:
        reporter.write("outcome.json", state="failed", error=for_page(explained(error)))
    except KeyboardInterrupt:
        reporter.write("outcome.json", state="idle")
    else:
        reporter.write("outcome.json", state="done")


if __name__ == "__main__":
    main(sys.argv[1])
