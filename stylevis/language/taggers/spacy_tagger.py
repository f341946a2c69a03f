"""spaCy's `en_core_web_md`, the default for English."""

import asyncio
import importlib.util
import json
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from stylevis import files
from stylevis.errors import StyleVisError
from stylevis.language.taggers.base import Parse, Tagger
from stylevis.runtime.network import within_seconds

MODEL, VERSION = "en_core_web_md", "3.8.0"
_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"
# Small batches keep each layer's output in the processor's cache; the default, 256, is a fifth slower.
BATCH_SIZE = 32
DOWNLOAD_SECONDS = 180
# spaCy's English labels are ClearNLP's. `prep` heads the phrase that UD hangs on its noun as `nmod`.
_TO_UD = {
    "ROOT": "root",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "relcl": "acl:relcl",
    "poss": "nmod:poss",
    "predet": "det:predet",
    "prep": "nmod",
    "dobj": "obj",
    "dative": "iobj",
}
_ANY_WORD = "any-word"
_EXPLETIVE = "expl"  # the relation of "there" in "there is"


class SpacyTagger(Tagger):
    name = "spacy"
    languages = ("en",)

    def model_path(self) -> Path:
        """Return StyleVis's download, or else the model as `python -m spacy download` installs it."""
        downloaded = self.folder / f"{MODEL}-{VERSION}"
        if downloaded.is_dir():
            return downloaded
        package = importlib.util.find_spec(MODEL)
        if package and package.origin:
            return next(Path(package.origin).parent.glob(f"{MODEL}-*"), downloaded)
        return downloaded

    def version(self) -> str | None:
        try:
            return f"{MODEL}-{json.loads((self.model_path() / 'meta.json').read_bytes())['version']}"
        except (OSError, ValueError, KeyError):
            return None

    def install(self) -> None:
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as unpacked:
                # A notebook's own event loop forbids starting another in its thread, and this runs in another.
                within_seconds(DOWNLOAD_SECONDS, lambda: asyncio.run(_download(Path(unpacked))))
                _store(Path(unpacked, "site-packages", MODEL, f"{MODEL}-{VERSION}"), self.folder)
        except Exception as error:
            raise StyleVisError(
                f"spaCy's {MODEL} could not be downloaded from conda-forge ({error}). Try again when this machine "
                f"is online, or run `python -m spacy download {MODEL}` then."
            ) from error

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        return _model(self.model_path()).parse(texts)


class Model:
    """The loaded pipeline. Its two shortcuts can be turned off, for `benchmarks/shortcuts.py` to time them."""

    def __init__(self, path: Path, numpy_blas: bool = True, remember_tags: bool = True) -> None:
        import spacy

        with _numpy_blas() if numpy_blas else nullcontext():
            self.pipeline = spacy.load(path, exclude=["ner", "lemmatizer", "senter"])
        self.tags = None
        if remember_tags and RememberedTags.can_replace(self.pipeline.get_pipe("attribute_ruler")):
            _, ruler = self.pipeline.remove_pipe("attribute_ruler")
            self.tags = RememberedTags(ruler)

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        # spaCy makes tokens of extra white space, which would count as a part of speech.
        tidied = (" ".join(text.split()) for text in texts)
        parses = [
            Parse(
                words=[token.text for token in document],
                upos=[token.pos_ for token in document],
                xpos=[token.tag_ for token in document],
                heads=[token.head.i for token in document],
                relations=[token.dep_ for token in document],
            )
            for document in self.pipeline.pipe(tidied, batch_size=BATCH_SIZE)
        ]
        if self.tags:
            parses = self.tags.fill_in(parses)
        return [_with_ud_relations(parse) for parse in parses]


def _with_ud_relations(parse: Parse) -> Parse:
    return parse._replace(relations=[_TO_UD.get(label, label) for label in parse.relations])


def _numpy_blas() -> AbstractContextManager[None]:
    """Have Thinc multiply with NumPy's BLAS, which has kernels for newer processors, if it has that option."""
    from thinc.api import get_ops, use_ops

    try:
        get_ops("numpy", use_blis=False)
    except TypeError:
        return nullcontext()
    return use_ops("numpy", use_blis=False)


class _Context(NamedTuple):
    """The attributes from which the ruler derives a token's universal tag."""

    word: str  # `_ANY_WORD` for each that no rule names
    tag: str
    relation: str
    follows_expletive: bool


class RememberedTags:
    """A cache of universal tags, so that spaCy's attribute ruler sees each `_Context` once and not every token."""

    def __init__(self, ruler: Any) -> None:
        self.ruler = ruler
        self.known: dict[_Context, str] = {}
        self.named_words: set[str] = set()
        for _, pattern in self._tagging_patterns(ruler):
            word = pattern[-1].get("LOWER", _ANY_WORD)
            self.named_words.update([word] if isinstance(word, str) else word["IN"])

    @staticmethod
    def _tagging_patterns(ruler: Any) -> list[tuple[int, list[dict[str, Any]]]]:
        """Return the patterns that set a part of a `Parse`, each with the index of the token that it sets."""
        rules = [rule for rule in ruler.patterns if rule["attrs"].keys() & {"POS", "TAG", "DEP"}]
        patterns = [(rule["index"], pattern) for rule in rules for pattern in rule["patterns"]]
        # No token is white space, since the texts are tidied.
        return [(index, pattern) for index, pattern in patterns if not pattern[index].get("IS_SPACE")]

    @classmethod
    def can_replace(cls, ruler: Any) -> bool:
        """Say whether the rules read no more than a `_Context`, and change no tag or relation."""
        for rule in ruler.patterns:
            only_spaces = all(pattern[rule["index"]].get("IS_SPACE") for pattern in rule["patterns"])
            if rule["attrs"].keys() & {"TAG", "DEP"} and not only_spaces:
                return False
        for index, pattern in cls._tagging_patterns(ruler):
            *before, token = pattern
            if index != len(before) or before not in ([], [{"DEP": _EXPLETIVE}]):
                return False
            if not token.keys() <= {"LOWER", "TAG", "DEP", "IS_SPACE"}:
                return False
            word = token.get("LOWER")
            if isinstance(word, dict) and word.keys() != {"IN"}:
                return False
        return True

    def fill_in(self, parses: list[Parse]) -> list[Parse]:
        contexts = [self._contexts(parse) for parse in parses]
        self._learn({context for of_text in contexts for context in of_text} - self.known.keys())
        return [
            parse._replace(upos=[self.known[context] for context in of_text])
            for parse, of_text in zip(parses, contexts, strict=True)
        ]

    def _contexts(self, parse: Parse) -> list[_Context]:
        contexts = []
        follows_expletive = False
        for word, tag, relation in zip(parse.words, parse.xpos, parse.relations, strict=True):
            named = word.lower() if word.lower() in self.named_words else _ANY_WORD
            contexts.append(_Context(named, tag, relation, follows_expletive))
            follows_expletive = relation == _EXPLETIVE
        return contexts

    def _learn(self, contexts: set[_Context]) -> None:
        """Run the ruler over one made-up document, in which a filler token stands before each context."""
        from spacy.tokens import Doc

        if not contexts:
            return
        words, tags, relations = [], [], []
        for context in contexts:
            words += ["-", context.word]
            tags += ["", context.tag]
            relations += [_EXPLETIVE if context.follows_expletive else "dep", context.relation]
        document = Doc(self.ruler.vocab, words, tags=tags, deps=relations, heads=list(range(len(words))))
        found = [token.pos_ for token in self.ruler(document)]
        self.known.update(zip(contexts, found[1::2], strict=True))


async def _download(destination: Path) -> None:
    from rattler import Client, Gateway, package_streaming

    wanted = [f"spacy-model-{MODEL} =={VERSION}"]
    found = await Gateway().query(["conda-forge"], ["noarch"], wanted, recursive=False)
    urls = [record.url for records in found for record in records if record.sha256 == bytes.fromhex(_SHA256)]
    if not urls:
        raise LookupError("no package has the expected checksum")
    await package_streaming.download_and_extract(Client(), urls[0], destination, bytes.fromhex(_SHA256))


def _store(model: Path, folder: Path) -> None:
    with files.new_folder(folder / model.name) as scratch:
        shutil.copytree(model, scratch, dirs_exist_ok=True)


@cache
def _model(path: Path) -> Model:
    try:
        return Model(path)
    except Exception as error:
        if (path.parent / "__init__.py").exists():
            remedy = f"It is part of an installed package: run `python -m spacy download {MODEL} --force-reinstall`."
        else:
            remedy = "Rename that folder, and run `stylevis fetch --tagger spacy` for a new copy."
        raise StyleVisError(f"The spaCy model in {path} cannot be loaded ({error}). {remedy}") from error
