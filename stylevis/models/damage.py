"""Whether a model's weights are as they were saved. A damaged safetensors file loads without complaint."""

import hashlib
from pathlib import Path

from stylevis.errors import StyleVisError

CHECKSUMS = "SHA256SUMS"
# Only the weights: git on Windows may change a text file's line ends, and a user may edit a card.
_WEIGHTS = (".safetensors", ".xz")


def damaged(folder: Path, cause: object) -> StyleVisError:
    return StyleVisError(f"The model in {folder} is damaged ({cause}). Restore it, or train again.")


def write_checksums(folder: Path) -> None:
    """Write the checksums in the format of `sha256sum`."""
    lines = [_checksum_line(file) + "\n" for file in _weights(folder)]
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def check(folder: Path) -> None:
    """Refuse weights that do not match their checksums. A model that has none is taken as it is."""
    try:
        if not (folder / CHECKSUMS).exists():
            return
        lines = (folder / CHECKSUMS).read_text("utf-8", "replace").splitlines()
        changed = [file.name for file in _weights(folder) if _checksum_line(file) not in lines]
    except OSError as error:
        raise damaged(folder, error) from error
    if changed:
        raise damaged(folder, f"{changed[0]} does not match its checksum in {CHECKSUMS}")


def _weights(folder: Path) -> list[Path]:
    # macOS puts a `._` file beside each one that it copies to another kind of disk.
    return [file for file in sorted(folder.glob("[!.]*")) if file.suffix in _WEIGHTS]


def _checksum_line(file: Path) -> str:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return f"{digest}  {file.name}"
