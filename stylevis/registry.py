"""Registries that a file joins by lying in the right folder. Entries come in the order of their `rank`."""

import importlib
import inspect
import pkgutil
from typing import Any, TypeVar

T = TypeVar("T")


def instances(package: str, kind: type[T], key: str) -> dict[str, T]:
    """Return the instances of `kind` in a package's modules, by their attribute `key`."""
    return _by_key([value for value in _contents(package) if isinstance(value, kind)], key)


def subclasses(package: str, base: type, key: str) -> dict[str, Any]:
    """Return the same for the subclasses of `base` that are not abstract."""
    classes = [value for value in _contents(package) if inspect.isclass(value) and base in value.__mro__]
    return _by_key([each for each in classes if not inspect.isabstract(each)], key)


def _contents(package: str) -> list[Any]:
    names = [found.name for found in pkgutil.iter_modules(importlib.import_module(package).__path__)]
    modules = [importlib.import_module(f"{package}.{name}") for name in names]
    return [value for module in modules for value in vars(module).values()]


def _by_key(entries: list[Any], key: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for entry in sorted(entries, key=lambda entry: entry.rank):
        name = getattr(entry, key)
        if found.setdefault(name, entry) is not entry:
            raise TypeError(f"Two entries of one registry are called {name!r}.")
    return found
