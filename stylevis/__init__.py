"""StyleVis, the workbench for text style transfer datasets. Only what this module exports is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylevis.errors import StyleVisError
from stylevis.version import __version__

if TYPE_CHECKING:
    from stylevis.api.analysing import Analysis, analyze, features, map
    from stylevis.api.auditing import audit
    from stylevis.api.changing import changes
    from stylevis.api.correlating import correlate
    from stylevis.api.datasets import add, available, load, remove
    from stylevis.api.describing import compare, hints, report
    from stylevis.api.editing import edit
    from stylevis.api.evaluating import evaluate
    from stylevis.api.exporting import export
    from stylevis.api.fetching import fetch
    from stylevis.api.keeping import systems
    from stylevis.api.studies import study
    from stylevis.api.tagging import tag
    from stylevis.api.transferring import connect, train, transfer
    from stylevis.datasets.dataset import Dataset

__all__ = [
    "Analysis",
    "Dataset",
    "StyleVisError",
    "__version__",
    "add",
    "analyze",
    "audit",
    "available",
    "changes",
    "compare",
    "connect",
    "correlate",
    "edit",
    "evaluate",
    "export",
    "features",
    "fetch",
    "hints",
    "load",
    "map",
    "remove",
    "report",
    "study",
    "systems",
    "tag",
    "train",
    "transfer",
]

# Each is loaded on first use, so that `--help` and each parsing worker start quickly.
_MODULES = {
    "api.analysing": ("Analysis", "analyze", "features", "map"),
    "api.auditing": ("audit",),
    "api.changing": ("changes",),
    "api.editing": ("edit",),
    "api.exporting": ("export",),
    "api.correlating": ("correlate",),
    "api.datasets": ("add", "available", "load", "remove"),
    "api.describing": ("compare", "hints", "report"),
    "api.evaluating": ("evaluate",),
    "api.fetching": ("fetch",),
    "api.keeping": ("systems",),
    "api.studies": ("study",),
    "api.tagging": ("tag",),
    "api.transferring": ("connect", "train", "transfer"),
    "datasets.dataset": ("Dataset",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"stylevis.{module}"), name)
    raise AttributeError(f"module 'stylevis' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
