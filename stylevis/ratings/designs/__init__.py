"""The designs of a study. Each file of this package defines one."""

from stylevis.errors import StyleVisError, listed
from stylevis.ratings.designs.base import Comparing, Design
from stylevis.ratings.designs.pairs import Pairs
from stylevis.ratings.designs.pgst import Pgst
from stylevis.ratings.designs.scale import Scale
from stylevis.ratings.designs.write import Write

DESIGNS: dict[str, Design] = {design.name: design for design in (Pairs(), Scale(), Write(), Pgst())}


def named(name: str) -> Design:
    if name not in DESIGNS:
        raise StyleVisError(f"There is no design {name!r}. Give --design one of: {listed(DESIGNS)}.")
    return DESIGNS[name]


def comparing(name: str) -> Comparing:
    """Return a design that compares systems, or refuse one that does not."""
    if not isinstance(design := named(name), Comparing):
        others = [key for key, each in DESIGNS.items() if isinstance(each, Comparing)]
        raise StyleVisError(f"That is not for a {name} study. It needs one of the designs {listed(others)}.")
    return design
