"""Which processor to use, and in what precision. Torch is imported late, since a cached result needs none."""

import ctypes
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from filelock import FileLock, Timeout

from stylevis import paths, progress
from stylevis.errors import StyleVisError, listed

VARIABLE = "STYLEVIS_DEVICE"
ROUNDED = "STYLEVIS_ROUNDED"  # set for a workshop's worker, where speed counts for more than a near tie
JOB = "STYLEVIS_JOB"  # set in a job's process, to the job's folder
DEVICES = ("auto", "cpu", "cuda", "mps")
TRIM_SECONDS = 3
# What torch's allocators say: those of GPUs, the CPU's on Unix, and the CPU's on Windows.
_MEMORY_WORDS = ("out of memory", "can't allocate memory", "not enough memory")
_trimmed_at = 0.0
log = logging.getLogger(__name__)


def asked() -> str:
    device = os.environ.get(VARIABLE, "").strip().lower() or "auto"
    if device not in DEVICES:
        raise StyleVisError(
            f"There is no device {device!r}. Set --device or {VARIABLE} to one of: {listed(DEVICES)}. "
            "CUDA_VISIBLE_DEVICES chooses among several cards."
        )
    return device


def best_device() -> str:
    """Return the one that the user has named, or else a GPU that works, or else the CPU."""
    import torch

    device = asked()
    if device == "auto":
        return _automatic()
    if device == "cuda" and (fault := _cuda_fault()):
        raise StyleVisError(
            f"CUDA cannot be used ({fault}). Install a build of PyTorch for your card, or set --device or "
            f"{VARIABLE} to cpu."
        )
    if device == "mps" and not torch.backends.mps.is_available():
        raise StyleVisError(f"This machine has no Apple MPS. Set --device or {VARIABLE} to cpu.")
    return device


@cache
def _automatic() -> str:
    import torch

    if not torch.cuda.is_available():
        return "mps" if torch.backends.mps.is_available() else "cpu"
    if fault := _cuda_fault():
        log.warning(
            "The GPU cannot be used (%s), so this runs on the CPU. If the card is old, install a build of "
            "PyTorch that supports it.",
            fault,
        )
        return "cpu"
    return "cuda"


def _cuda_fault() -> str:
    """A card that the build has no kernels for counts as available, and fails at its first sum."""
    import torch

    if not torch.cuda.is_available():
        return "PyTorch finds no CUDA card"
    try:
        torch.ones(2, device="cuda").sum().item()
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return ""


@contextmanager
def using(device: str | None) -> Iterator[None]:
    """Run a command on that device, or on the usual one; and put running out of memory into words."""
    before = os.environ.get(VARIABLE, "")
    os.environ[VARIABLE] = device or before
    try:
        if asked() not in ("auto", "cpu"):
            best_device()  # refuse before any work is done
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        smaller = "or use a smaller model. Training resumes from its last checkpoint"
        if isinstance(error, MemoryError) or "CPUAllocator" in str(error):
            cause = "This machine ran out of memory."
            remedy = "Close other programs"
        else:
            cause = "The GPU ran out of memory."
            remedy = f"Free some of it, pass --device cpu or set {VARIABLE}=cpu"
        raise StyleVisError(
            f"{cause} {remedy}, {smaller}, and needs far less memory without --full."
        ) from error
    finally:
        os.environ[VARIABLE] = before


@contextmanager
def turn() -> Iterator[None]:
    """In a job, wait until no other job is using every core."""
    if not os.environ.get(JOB):
        yield
        return
    lock = FileLock(paths.cache() / "jobs" / "turn.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.report("Waiting for other work to finish")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def allowed(device: str | None, can_use_gpu: bool) -> str | None:
    """Return the device for `using`. A GPU that was asked for and would go unused is refused."""
    if can_use_gpu:
        return device
    if device not in (None, "auto", "cpu"):
        raise StyleVisError(
            "Only GPT-2 models, seq2seq models, checkpoints and the BERT classifier use a GPU. Leave out --device."
        )
    return "cpu"


def return_freed_memory(is_busy: bool = False) -> None:
    """Give freed memory back to the system, since glibc keeps it after a model loads or a large batch ends.

    A busy process does so only now and then, since it soon takes most of that memory again.
    """
    global _trimmed_at
    if is_busy and time.monotonic() - _trimmed_at < TRIM_SECONDS:
        return
    _trimmed_at = time.monotonic()
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def has_bfloat16(device: str) -> bool:
    """Say whether the processor has instructions for it: emulated, it is many times slower."""
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device != "cpu" or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    with suppress(AttributeError, KeyError, TypeError):  # not an x86, or a torch that does not say
        return bool(torch.cpu.get_capabilities()["avx512_bf16"])
    return False


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return True
    return any(words in str(error).lower() for words in _MEMORY_WORDS)
