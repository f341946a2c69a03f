"""StyleVis, the workbench for text style transfer datasets. Only what this module exports is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylevis.errors import StyleVisError
from stylevis.version import __version__

if TYPE_CHECKING:
    from stylevis.api.analyze import Analysis, analyze, features, map
    from stylevis.api.audit import audit
    from stylevis.api.changes import changes
    from stylevis.api.compare import compare, hints, report
    from stylevis.api.correlate import correlate
    from stylevis.api.datasets import add, available, load, remove
    from stylevis.api.edit import edit
    from stylevis.api.evaluate import evaluate
    from stylevis.api.export import export
    from stylevis.api.fetch import fetch
    from stylevis.api.score import score
    from stylevis.api.study import study
    from stylevis.api.systems import systems
    from stylevis.api.tag import tag
    from stylevis.api.transfer import connect, train, transfer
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
    "score",
    "study",
    "systems",
    "tag",
    "train",
    "transfer",
]

# Each is loaded on first use, so that `--help` and each parsing worker start quickly.
_MODULES = {
    "api.analyze": ("Analysis", "analyze", "features", "map"),
    "api.audit": ("audit",),
    "api.changes": ("changes",),
    "api.edit": ("edit",),
    "api.export": ("export",),
    "api.correlate": ("correlate",),
    "api.datasets": ("add", "available", "load", "remove"),
    "api.compare": ("compare", "hints", "report"),
    "api.evaluate": ("evaluate",),
    "api.fetch": ("fetch",),
    "api.systems": ("systems",),
    "api.score": ("score",),
    "api.study": ("study",),
    "api.tag": ("tag",),
    "api.transfer": ("connect", "train", "transfer"),
    "datasets.dataset": ("Dataset",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"stylevis.{module}"), name)
    raise AttributeError(f"module 'stylevis' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
