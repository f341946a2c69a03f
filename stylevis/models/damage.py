"""Whether a model's weights are as they were saved. A damaged safetensors file loads without complaint."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from stylevis.errors import StyleVisError

CHECKSUMS = "SHA256SUMS"
# Only the weights: git on Windows may change a text file's line ends, and a user may edit a card.
_WEIGHTS = (".safetensors", ".xz")
_LARGEST_IN_ADAPTER, _LARGEST_IN_MODEL = 100, 1e6
_BLOCK = 1024  # values; any 4 KB of an adapter holds a whole block


def damaged(folder: Path, cause: object) -> StyleVisError:
    return StyleVisError(f"The model in {folder} is damaged ({cause}). Restore it, or train again.")


def write_checksums(folder: Path) -> None:
    """In the format of `sha256sum`."""
    lines = (f"{_sha256(file)}  {file.name}\n" for file in _weights(folder))
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def check(folder: Path) -> None:
    """By its checksums; or, for a model that has none, by whether training could have given its values."""
    try:
        faults = _changed(folder) if (folder / CHECKSUMS).exists() else _absurd(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise damaged(folder, error) from error
    if faults:
        raise damaged(folder, faults[0])


def _weights(folder: Path) -> list[Path]:
    # macOS puts a `._` file beside each one that it copies to another kind of disk.
    return [file for file in sorted(folder.glob("[!.]*")) if file.suffix in _WEIGHTS]


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _changed(folder: Path) -> list[str]:
    lines = (folder / CHECKSUMS).read_text("utf-8", "replace").splitlines()
    return [
        f"{file.name} does not match its checksum in {CHECKSUMS}"
        for file in _weights(folder)
        if f"{_sha256(file)}  {file.name}" not in lines
    ]


def _absurd(folder: Path) -> list[str]:
    faults = []
    for file in (file for file in _weights(folder) if file.suffix == ".safetensors"):
        is_adapter = file.name.startswith("adapter")
        with safe_open(file, "pt") as tensors:
            names = tensors.keys()
            if not all(_is_sound(tensors.get_tensor(name).float().numpy(), is_adapter) for name in names):
                faults.append(f"{file.name} holds values that no training gives")
    return faults


def _is_sound(values: np.ndarray, is_adapter: bool) -> bool:
    largest = _LARGEST_IN_ADAPTER if is_adapter else _LARGEST_IN_MODEL
    if not -largest < values.min(initial=0) <= values.max(initial=0) < largest:  # NaN fails too
        return False
    if not is_adapter or not values.any():  # a factor that never had a gradient is all zeros
        return True
    blocks = values.ravel()[: values.size - values.size % _BLOCK].reshape(-1, _BLOCK)
    return bool((blocks != blocks[:, :1]).any(axis=1).all())
