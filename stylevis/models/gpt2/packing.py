"""Weights laid out in advance for an x86 CPU, in half precision, since a pass spends its time reading them.

This takes operators outside torch's stable interface. Where they fail a trial, nothing is packed.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from torch.nn import functional

from stylevis.runtime.hardware import has_bfloat16

_MAGNIFIED = 2048  # a remainder is this much smaller than its weight, and would fall below float16's range
_USUAL_ROWS = 8  # in a pass; oneDNN lays the weights out for this many
_SMALL_STEP = 4
_LARGE_STEP = 16
_MANY_ROWS = 32
log = logging.getLogger(__name__)


class Float16Matrix:
    """The weights rounded, and the remainder. With both, a product is as precise as in float32. By FBGEMM."""

    def __init__(self, weight: torch.Tensor, rounded: bool = False) -> None:
        leading = weight.half().contiguous().float()
        parts = [leading] if rounded else [leading, (leading - weight).mul_(-_MAGNIFIED)]
        with ThreadPoolExecutor() as threads:  # packing takes most of the time that a model needs to load
            self.parts = list(threads.map(torch.ops.quantized.linear_prepack_fp16, parts))

    def multiply(self, rows: torch.Tensor, rough: bool = False) -> torch.Tensor:
        """A rough product leaves out the remainder, and takes half as long."""
        product = torch.ops.quantized.linear_dynamic_fp16(rows, self.parts[0])
        if rough or len(self.parts) == 1:
            return product
        return product.add_(
            torch.ops.quantized.linear_dynamic_fp16(rows, self.parts[1]), alpha=1 / _MAGNIFIED
        )


class Bfloat16Matrix:
    """Always rough, and faster at many rows on a processor that has instructions for it. By oneDNN."""

    def __init__(self, weight: torch.Tensor, dtype: torch.dtype = torch.bfloat16) -> None:
        self.dtype = dtype
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype).contiguous(), _USUAL_ROWS)

    def multiply(self, rows: torch.Tensor, rough: bool = True) -> torch.Tensor:
        padded = functional.pad(rows.to(self.dtype), (0, 0, 0, _spare_rows(len(rows))))
        # The last three arguments would name an activation to fuse, its scalars and its algorithm.
        product = torch.ops.mkldnn._linear_pointwise(padded, self.packed, None, "none", [], "")
        return product[: len(rows)].float()


PackedMatrix = Float16Matrix | Bfloat16Matrix


def packed(weight: torch.Tensor, rounded: bool) -> PackedMatrix:
    """A `rounded` one needs half the memory."""
    return Bfloat16Matrix(weight) if rounded and has_bfloat16("cpu") else Float16Matrix(weight, rounded)


def _spare_rows(count: int) -> int:
    """Return how many rows of padding bring a count up to one of a few sizes.

    oneDNN keeps a kernel for each number of rows that it has seen, and hundreds of megabytes with them.
    """
    if count <= _SMALL_STEP:
        return 0
    step = _LARGE_STEP if count > _MANY_ROWS else _SMALL_STEP
    return -count % step


def can_pack(device: str) -> bool:
    return device == "cpu" and "fbgemm" in torch.backends.quantized.supported_engines and _packing_works()


@cache
def _packing_works() -> bool:
    """Say whether the operators are there, take our arguments, and give what the public one gives.

    The trial is on small whole numbers, whose sums are exact even in bfloat16.
    """
    generator = torch.Generator().manual_seed(0)
    rows = torch.randint(-2, 3, (_USUAL_ROWS, 16), generator=generator).float()
    weight = torch.randint(-2, 3, (24, 16), generator=generator).float()
    expected = functional.linear(rows, weight)
    try:
        works = all(
            torch.equal(packed(weight, rounded).multiply(rows), expected) for rounded in (False, True)
        )
    except (AttributeError, RuntimeError, TypeError):
        works = False
    if not works:
        log.warning(
            "PyTorch %s cannot pack weights as StyleVis expects, so decoding is slower.", torch.__version__
        )
    return works
