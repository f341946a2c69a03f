"""StyleVis, the workbench for text style transfer datasets. Only what this module exports is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylevis.errors import StyleVisError
from stylevis.version import __version__

if TYPE_CHECKING:
    from stylevis.api import Analysis, Dataset, analyze, load

__all__ = ["Analysis", "Dataset", "StyleVisError", "__version__", "analyze", "load"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `--help` and each parsing worker start without the charts.
    if name in __all__:
        return getattr(import_module("stylevis.api"), name)
    raise AttributeError(f"module 'stylevis' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
