"""The taggers, and the choice of one for a language."""

import logging
import sys

from stylevis import paths, progress
from stylevis.errors import StyleVisError, listed
from stylevis.language.taggers.base import Parse, Tagger
from stylevis.language.taggers.parsivar_tagger import ParsivarTagger
from stylevis.language.taggers.spacy_tagger import SpacyTagger
from stylevis.language.taggers.stanza_tagger import StanzaTagger
from stylevis.runtime import results

__all__ = ["TAGGERS", "Parse", "Tagger", "default", "how_to_get", "installed", "obtain"]

# In order of preference.
_CLASSES: tuple[type[Tagger], ...] = (SpacyTagger, ParsivarTagger, StanzaTagger)
TAGGERS = {tagger.name: tagger for tagger in _CLASSES}
log = logging.getLogger(__name__)


def _suitable(language: str) -> list[Tagger]:
    kinds = [kind for kind in _CLASSES if kind.languages is None or language in kind.languages]
    return [kind(language, paths.taggers()) for kind in kinds]


def installed(language: str) -> list[Tagger]:
    """Return the taggers that are ready for a language, the default first."""
    return [tagger for tagger in _suitable(language) if tagger.version()]


def default(language: str) -> Tagger | None:
    return next(iter(installed(language)), None)


def obtain(language: str, name: str | None = None) -> Tagger | None:
    """Return the named tagger, downloaded if need be. With no name: the default, or None and a warning.

    Of the defaults, only spaCy's small model is downloaded unasked.
    """
    if name is None:
        if (ready := default(language)) or language == "mul" or not results.may_compute():
            return ready
        try:
            if language == "en":
                return obtain(language, "spacy")
            reason = how_to_get(language)
        except StyleVisError as error:
            reason = str(error)
        log.warning("Leaving out the feature groups that need a tagger. %s", reason)
        return None
    suitable = {tagger.name: tagger for tagger in _suitable(language)}
    if name not in suitable:
        raise StyleVisError(f"There is no tagger {name!r} for {language!r}. Choose from: {listed(suitable)}.")
    tagger = suitable[name]
    if not tagger.version():
        if paths.offline():
            raise StyleVisError(
                f"The {name} model is not installed, and STYLEVIS_OFFLINE forbids downloading it. Unset that, and "
                f"get it with `stylevis fetch --tagger {name} --language {language}`."
            )
        progress.report(f"Downloading the {name} tagger")
        tagger.install()
    return tagger


def how_to_get(language: str) -> str:
    option = "spacy" if language == "en" else f"stanza --language {language}"
    if language != "fa":
        extra = ""
    elif sys.platform == "win32":
        extra = " (the `persian` extra cannot be installed on Windows)"
    else:
        extra = ", or install the `persian` extra"
    return f"No tagger for {language!r} is installed: run `stylevis fetch --tagger {option}`{extra}."
