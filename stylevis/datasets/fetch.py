"""Bringing a corpus of the catalogue into the user's library, from upstream or from a folder."""

import hashlib
import tempfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

from stylevis import paths, progress
from stylevis.datasets import library, limits
from stylevis.datasets.archives import Files, is_archive, read_files
from stylevis.datasets.assembly import assemble
from stylevis.datasets.catalogue import CATALOGUE, Corpus
from stylevis.datasets.dataset import SPLITS, Info
from stylevis.errors import StyleVisError, listed

_BLOCK_BYTES = 256 * 1024


def fetch(name: str, origin: Path | None = None, overwrite: bool = False) -> Info:
    """Fetch a corpus, unless the user has it already. It is saved whole or not at all."""
    if name == library.BUILT_IN:
        return library.info(name)
    if name not in CATALOGUE:
        raise StyleVisError(f"The catalogue has no corpus {name!r}. Choose from: {listed(CATALOGUE)}.")
    corpus = CATALOGUE[name]
    if library.exists(name) and not overwrite:
        if library.corpus_called(name) != name:
            raise StyleVisError(
                f"You have a dataset of your own called {name}. Rename or remove it, or replace it with "
                "--overwrite."
            )
        return library.info(name)
    origin = origin or paths.mirror()
    progress.report(f"Reading {name}")
    found = _from_folder(corpus, origin) if origin else _from_upstream(corpus)
    if corpus.sha256 and content_checksum(found) != corpus.sha256:
        raise StyleVisError(
            f"The files of {name} from {origin or corpus.urls[0]} do not have the expected checksum: some are "
            "missing, cut short or changed. Get them again, or add them as a dataset of your own."
        )
    progress.report(f"Preparing {name}")
    try:
        rows = corpus.read(found)
    except (LookupError, ValueError) as error:
        raise StyleVisError(
            f"The files of {name} are not laid out as expected ({error}). It needs: {listed(corpus.members)}."
        ) from error
    notes = corpus.info.notes
    if "split" in rows:
        present = [split for split in SPLITS if (rows["split"] == split).any()]
        if len(present) < len(SPLITS):
            notes += (f"These files hold only: {listed(present)}.",)
    dataset = assemble(replace(corpus.info, notes=notes), rows)
    library.save(dataset, overwrite=True)
    return dataset.info


def content_checksum(found: Files) -> str:
    """Return a checksum of the files that are read, the same whichever archive or folder held them."""
    each = sorted(hashlib.sha256(content).hexdigest() for content in found.values())
    return hashlib.sha256("".join(each).encode()).hexdigest()


def _read(corpus: Corpus, path: Path) -> Files:
    return read_files(path, lambda name: corpus.needs(PurePosixPath(path.name, name)))


def _from_folder(corpus: Corpus, origin: Path) -> Files:
    names = [*corpus.mirror_files, *_upstream_archives(corpus)]
    archive = next((origin / name for name in names if (origin / name).is_file()), origin)
    if archive.name in corpus.mirror_files:
        with archive.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != corpus.mirror_files[archive.name]:
                raise StyleVisError(f"{archive} does not have the expected checksum. Copy it again.")
    if found := _read(corpus, archive):
        return found
    raise StyleVisError(
        f"{origin} holds no copy of {corpus.info.name}. Give --from a folder with "
        f"{' or '.join([*names, listed(corpus.members)])}."
    )


def _from_upstream(corpus: Corpus) -> Files:
    name = corpus.info.name
    if not corpus.urls:
        raise StyleVisError(
            f"{name} is given out on request only, at {corpus.info.credit.url}. When you have it, name its folder "
            "with --from."
        )
    found: Files = {}
    with tempfile.TemporaryDirectory() as folder:
        for url in corpus.urls:
            file = Path(folder, PurePosixPath(url).name)
            try:
                _download(url, file)
            except OSError as error:
                copy = " or ".join([*_upstream_archives(corpus), f"the files {listed(corpus.members)}"])
                raise StyleVisError(
                    f"{url} could not be downloaded ({_cause(error)}). {corpus.if_unreachable} Put {copy} in a "
                    "folder, and name that with --from."
                ) from error
            found |= _read(corpus, file)
    return found


def _upstream_archives(corpus: Corpus) -> list[str]:
    return [PurePosixPath(url).name for url in corpus.urls if is_archive(url)]


def _download(url: str, file: Path) -> None:
    import requests

    if paths.offline():
        raise OSError("STYLEVIS_OFFLINE is set")
    with requests.get(url, stream=True, timeout=30) as response, file.open("wb") as stream:
        response.raise_for_status()
        total = int(response.headers.get("Content-Length", 0))
        for block in response.iter_content(_BLOCK_BYTES):
            stream.write(block)
            limits.check_file(stream.tell(), url)
            progress.report(f"Downloading {file.name}", min(stream.tell(), total), total)


def _cause(error: OSError) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    return "the connection failed" if isinstance(error, requests.RequestException) else str(error)
