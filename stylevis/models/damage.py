"""Whether a model's weights are as they were saved. A damaged safetensors file loads without complaint."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from stylevis.errors import StyleVisError

CHECKSUMS = "SHA256SUMS"
# Only the weights: git on Windows may change a text file's line ends, and a user may edit a card.
_WEIGHTS = (".safetensors", ".xz")
_LARGEST_IN_ADAPTER = 100
_LARGEST_IN_MODEL = 1e6
_BLOCK = 1024  # values; any 4 KB of an adapter holds a whole block


def damaged(folder: Path, cause: object) -> StyleVisError:
    return StyleVisError(f"The model in {folder} is damaged ({cause}). Restore it, or train again.")


def write_checksums(folder: Path) -> None:
    """In the format of `sha256sum`."""
    lines = [_checksum_line(file) + "\n" for file in _weights(folder)]
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def check(folder: Path) -> None:
    """By its checksums; or, for a model that has none, by whether training could have given its values."""
    try:
        fault = _find_fault(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise damaged(folder, error) from error
    if fault:
        raise damaged(folder, fault)


def _weights(folder: Path) -> list[Path]:
    # macOS puts a `._` file beside each one that it copies to another kind of disk.
    return [file for file in sorted(folder.glob("[!.]*")) if file.suffix in _WEIGHTS]


def _checksum_line(file: Path) -> str:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return f"{digest}  {file.name}"


def _find_fault(folder: Path) -> str:
    """What is wrong with the first damaged file, or nothing."""
    if (folder / CHECKSUMS).exists():
        lines = (folder / CHECKSUMS).read_text("utf-8", "replace").splitlines()
        for file in _weights(folder):
            if _checksum_line(file) not in lines:
                return f"{file.name} does not match its checksum in {CHECKSUMS}"
    else:
        for file in _weights(folder):
            if file.suffix == ".safetensors" and not _is_plausible(file):
                return f"{file.name} holds values that no training gives"
    return ""


def _is_plausible(file: Path) -> bool:
    is_adapter = file.name.startswith("adapter")
    largest = _LARGEST_IN_ADAPTER if is_adapter else _LARGEST_IN_MODEL
    with safe_open(file, "pt") as tensors:
        names = tensors.keys()
        for name in names:
            values = tensors.get_tensor(name).float().numpy()
            if not _is_within(values, largest):
                return False
            # A factor that never had a gradient is all zeros.
            if is_adapter and values.any() and _has_constant_block(values):
                return False
    return True


def _is_within(values: np.ndarray, largest: float) -> bool:
    """False for NaN too."""
    return bool(values.min(initial=0) > -largest and values.max(initial=0) < largest)


def _has_constant_block(values: np.ndarray) -> bool:
    """As a stretch of the file that was overwritten with zeros has."""
    whole_blocks = values.size // _BLOCK
    blocks = values.ravel()[: whole_blocks * _BLOCK].reshape(whole_blocks, _BLOCK)
    is_constant = (blocks == blocks[:, :1]).all(axis=1)
    return bool(is_constant.any())
