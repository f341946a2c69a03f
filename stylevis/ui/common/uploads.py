"""Uploads as files on disk, which is what the readers take."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stylevis import files


@contextmanager
def as_files(uploads: Sequence[Any]) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [
            Path(folder, str(number), files.bare_name(upload.name)) for number, upload in enumerate(uploads)
        ]
        for path, upload in zip(paths, uploads, strict=True):
            files.write_bytes(path, upload.getvalue())
        yield paths
