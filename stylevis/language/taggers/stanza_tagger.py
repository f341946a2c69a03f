"""Stanza: the datasets paper's tagger, and the one for most other languages."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from stylevis import files
from stylevis.errors import StyleVisError
from stylevis.language.taggers.base import Parse, Tagger
from stylevis.runtime.network import within_seconds

# Stanza adds `mwt` itself for the languages that have multi-word tokens.
_PROCESSORS = ("tokenize", "pos", "lemma", "depparse")
LISTING_SECONDS = 30
_STANZA_CODES = {"zh": "zh-hans", "no": "nb"}


class StanzaTagger(Tagger):
    name = "stanza"

    @property
    def _code(self) -> str:
        """Return the code under which Stanza keeps this language's models, which may have aliases."""
        code = _STANZA_CODES.get(self.language, self.language)
        return str(self._resources(code).get("alias", code))

    @property
    def _with_models(self) -> list[str]:
        """Return the processors that have a model. Some languages, such as Thai, need none for lemmas."""
        default = self._resources(self._code).get("packages", {}).get("default", {})
        return [processor for processor in _PROCESSORS if default.get(processor) != "identity"]

    def _resources(self, code: str) -> dict[str, Any]:
        file = self.folder / "stanza" / "resources.json"
        with suppress(OSError, ValueError, TypeError, KeyError):
            return dict(_read_resources(file, file.stat().st_mtime_ns)[code])
        return {}

    def _needed(self) -> Iterator[Path]:
        """Yield the default models, and the word vectors and character models that Stanza lists for those."""
        resources = self._resources(self._code)
        default = resources.get("packages", {}).get("default", {})
        for processor in (each for each in (*self._with_models, "mwt") if each in default):
            model = {"model": processor, "package": default[processor]}
            for each in (model, *resources[processor][default[processor]].get("dependencies", ())):
                yield self.folder / "stanza" / self._code / each["model"] / f"{each['package']}.pt"

    def version(self) -> str | None:
        root = self.folder / "stanza"
        models = [sorted((root / self._code / processor).glob("*.pt")) for processor in self._with_models]
        if (
            not all(models)
            or not (root / "resources.json").is_file()
            or not all(map(Path.exists, self._needed()))
        ):
            return None
        listing = json.dumps([(file.name, file.stat().st_size) for found in models for file in found])
        return f"{version('stanza')}-{self.language}-{files.digest(listing, 8)}"

    def install(self) -> None:
        import stanza
        from stanza.resources.common import download_resources_json

        folder = self.folder / "stanza"
        try:
            # Stanza's own request for this has no time-out. Its models come through `huggingface_hub`, which has.
            within_seconds(LISTING_SECONDS, lambda: download_resources_json(str(folder)))
            processors = ",".join(self._with_models)
            stanza.download(
                self._code, str(folder), processors=processors, logging_level="ERROR", download_json=False
            )
        except Exception as error:
            raise StyleVisError(
                f"Stanza's model for {self.language!r} could not be downloaded ({error}). Try again when this "
                f"machine is online, or copy a Stanza resources folder to {folder}."
            ) from error

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        from stanza import Document

        if not texts:
            return []
        # One document for each text, or Stanza joins neighbouring rows into one sentence.
        documents = [Document([], text=" ".join(text.split())) for text in texts]
        return [_columns(document) for document in _pipeline(self._code, self.folder / "stanza")(documents)]


@lru_cache(maxsize=1)
def _read_resources(file: Path, modified: int) -> Any:
    """Read Stanza's list of models. `modified` is part of the cache's key, so that a newer file is read again."""
    return json.loads(file.read_bytes())


def _columns(document: Any) -> Parse:
    parse = Parse([], [], [], [], [])
    for sentence in document.sentences:
        start = len(parse.words)
        for word in sentence.words:
            parse.words.append(word.text)
            parse.upos.append(word.upos or "X")
            parse.xpos.append(word.xpos or "")
            parse.heads.append(start + (word.head or word.id) - 1)
            parse.relations.append(word.deprel or "dep")
    return parse


@cache
def _pipeline(code: str, folder: Path) -> Any:
    import stanza

    try:
        return stanza.Pipeline(
            code,
            str(folder),
            processors=",".join(_PROCESSORS),
            download_method=None,
            logging_level="ERROR",
            use_gpu=False,  # a worker runs on each core, and each would put its own copy on the GPU
        )
    except Exception as error:
        raise StyleVisError(
            f"The Stanza model in {folder / code} cannot be loaded ({error}). Restore it; or rename it, and run "
            f"`stylevis fetch --tagger stanza --language {code}` for a new copy."
        ) from error
