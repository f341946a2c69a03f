"""Where StyleVis keeps things. The environment is read at each call."""

import os
from functools import lru_cache
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent


def _setting(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return _resolved(Path(value).expanduser().absolute()) if value else None


@lru_cache  # a page asks dozens of times
def _resolved(folder: Path) -> Path:
    return folder.resolve()


def _checkout() -> Path | None:
    root = PACKAGE.parent
    return root if (root / "pyproject.toml").is_file() and (root / "app.py").is_file() else None


def home() -> Path:
    """Return the folder of what cannot be recomputed: added datasets, tags and trained models."""
    return _setting("STYLEVIS_HOME") or platformdirs.user_data_path("stylevis", appauthor=False)


def cache() -> Path:
    """Return the folder of what can be recomputed."""
    checkout = _checkout()
    default = checkout / "cache" if checkout else platformdirs.user_cache_path("stylevis", appauthor=False)
    return _setting("STYLEVIS_CACHE") or default


def taggers() -> Path:
    """Return the folder of downloaded taggers. It is separate, so that a new home or cache needs no download."""
    return _setting("STYLEVIS_TAGGERS") or platformdirs.user_cache_path("stylevis-taggers", appauthor=False)


def mirror() -> Path | None:
    """Return a folder of corpora to read in place of downloading."""
    return _setting("STYLEVIS_MIRROR")


def dashboard() -> Path:
    """Return the folder of `app.py`: the checkout, or its copy inside an installed wheel."""
    return _checkout() or PACKAGE / "dashboard"


def offline() -> bool:
    """Say whether the user has asked that nothing be downloaded."""
    return os.environ.get("STYLEVIS_OFFLINE", "") not in ("", "0")
