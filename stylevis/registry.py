"""Registries that a file joins by lying in the right folder."""

import importlib
import inspect
import pkgutil
from typing import Any, TypeVar

T = TypeVar("T")


def _contents(package: str) -> list[Any]:
    """All that the package's modules define or import."""
    names = [found.name for found in pkgutil.iter_modules(importlib.import_module(package).__path__)]
    modules = [importlib.import_module(f"{package}.{name}") for name in names]
    return [value for module in modules for value in vars(module).values()]


def _by_name(entries: list[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for entry in sorted(entries, key=lambda entry: (entry.rank, entry.name)):
        if found.setdefault(entry.name, entry) is not entry:
            raise TypeError(f"Two entries of one registry are called {entry.name!r}.")
    return found


def instances(package: str, kind: type[T]) -> dict[str, T]:
    """The instances of `kind` in a package, by `name`, in the order of their `rank`."""
    return _by_name([value for value in _contents(package) if isinstance(value, kind)])


def subclasses(package: str, base: type[T]) -> dict[str, type[T]]:
    """The same for the subclasses of `base` that are not abstract."""
    classes = [
        value for value in _contents(package) if inspect.isclass(value) and base in inspect.getmro(value)
    ]
    return _by_name([each for each in classes if not inspect.isabstract(each)])
