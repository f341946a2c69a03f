"""Placing the names of a scatter plot's points, which Plotly would lay over one another."""

from collections.abc import Sequence
from typing import NamedTuple

_LETTER, _LINE = 7, 16  # in pixels, about
_PLACES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "top right": (1, 1),
    "bottom right": (1, -1),
    "top left": (-1, 1),
    "bottom left": (-1, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
}


class Place(NamedTuple):
    position: str  # as Plotly's `textposition`
    is_free: bool


class _Box(NamedTuple):
    x: float  # of its middle
    y: float
    width: float
    height: float

    def overlap(self, other: "_Box") -> float:
        across = (self.width + other.width) / 2 - abs(self.x - other.x)
        up = (self.height + other.height) / 2 - abs(self.y - other.y)
        return max(across, 0) * max(up, 0)


def places(
    names: Sequence[str], xs: Sequence[float], ys: Sequence[float], size: tuple[int, int]
) -> list[Place]:
    """Place each name in turn where it overlaps least with the points and the names before it."""
    xs, ys = _pixels(xs, size[0]), _pixels(ys, size[1])
    taken = [_Box(x, y, _LINE / 2, _LINE / 2) for x, y in zip(xs, ys, strict=True)]
    found = []
    for name, x, y in zip(names, xs, ys, strict=True):
        width = _LETTER * len(name)
        boxes = {
            place: _Box(x + right * (width + _LINE) / 2, y + above * _LINE, width, _LINE)
            for place, (right, above) in _PLACES.items()
        }
        inside = [place for place, box in boxes.items() if box.x >= width / 2] or list(boxes)
        covered, best = min(
            ((sum(map(boxes[place].overlap, taken)), place) for place in inside), key=lambda each: each[0]
        )
        found.append(Place(best, not covered))
        taken.append(boxes[best])
    return found


def _pixels(values: Sequence[float], extent: int) -> list[float]:
    least, most = min(values), max(values)
    return [extent * (value - least) / (most - least or 1) for value in values]
