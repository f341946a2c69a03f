"""spaCy's `en_core_web_md`, the default for English."""

import asyncio
import importlib.util
import json
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path

from stylevis import files
from stylevis.errors import StyleVisError
from stylevis.language.taggers.base import Parse, Tagger

MODEL, VERSION = "en_core_web_md", "3.8.0"
_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"
# Small batches keep each layer's output in the processor's cache; the default, 256, is a fifth slower.
BATCH_SIZE = 32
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
Context = tuple[str, str, str, bool]  # a word, its tag, its relation, and whether it follows "there"


class SpacyTagger(Tagger):
    name = "spacy"
    languages = ("en",)

    def model_path(self) -> Path:
        """Our own download, or else the model as `python -m spacy download` installs it."""
        own = self.folder / f"{MODEL}-{VERSION}"
        package = None if own.is_dir() else importlib.util.find_spec(MODEL)
        return (
            next(Path(package.origin).parent.glob(f"{MODEL}-*"), own) if package and package.origin else own
        )

    def version(self) -> str | None:
        try:
            return f"{MODEL}-{json.loads((self.model_path() / 'meta.json').read_bytes())['version']}"
        except (OSError, ValueError, KeyError):
            return None

    def install(self) -> None:
        try:
            with tempfile.TemporaryDirectory() as unpacked, ThreadPoolExecutor(1) as thread:
                # A notebook's own event loop forbids starting another in its thread.
                thread.submit(asyncio.run, _download(Path(unpacked))).result()
                _keep(Path(unpacked, "site-packages", MODEL, f"{MODEL}-{VERSION}"), self.folder)
        except Exception as error:
            raise StyleVisError(
                f"spaCy's {MODEL} could not be downloaded from conda-forge ({error}). When you are online, "
                f"run `stylevis fetch --tagger spacy` or `python -m spacy download {MODEL}`."
            ) from error

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        model = _model(self.model_path())
        # spaCy makes tokens of extra white space, which would count as a part of speech.
        documents = model.pipeline.pipe((" ".join(text.split()) for text in texts), batch_size=BATCH_SIZE)
        parses, contexts = [], []
        for document in documents:
            words, tags = [token.text for token in document], [token.tag_ for token in document]
            labels, heads = [token.dep_ for token in document], [token.head.i for token in document]
            after_there = [label == "expl" for label in ("", *labels)]
            named = [word if word in model.named else _ANY_WORD for word in map(str.lower, words)]
            contexts.append(list(zip(named, tags, labels, after_there, strict=False)))
            parses.append(Parse(words, [], tags, heads, [_TO_UD.get(label, label) for label in labels]))
        model.learn_upos(context for own in contexts for context in own)
        for parse, own in zip(parses, contexts, strict=True):
            parse.upos.extend(map(model.upos.__getitem__, own))
        return parses


class _Model:
    """The pipeline, with its rule-based step taken aside.

    That step gives a token its universal tag from its `Context` alone, and takes a quarter of the time.
    Here it sees each context once, and the words that no rule names count as one.
    """

    def __init__(self, path: Path) -> None:
        import spacy
        from thinc.api import use_ops

        with use_ops("numpy", use_blis=False):  # NumPy's own BLAS has kernels for newer processors
            self.pipeline = spacy.load(path, exclude=["ner", "lemmatizer", "senter"])
        self.rules = self.pipeline.remove_pipe("attribute_ruler")[1]
        self.named = {
            word
            for rule in self.rules.patterns
            if "POS" in rule["attrs"]
            for token in chain.from_iterable(rule["patterns"])
            if (wanted := token.get("LOWER"))
            for word in ([wanted] if isinstance(wanted, str) else wanted["IN"])
        }
        self.upos: dict[Context, str] = {}

    def learn_upos(self, contexts: Iterable[Context]) -> None:
        from spacy.tokens import Doc

        if new := list(set(contexts) - self.upos.keys()):
            tokens = [t for *token, there in new for t in (("-", "", "expl" if there else "dep"), token)]
            words, tags, labels = map(list, zip(*tokens, strict=True))
            document = Doc(self.pipeline.vocab, words, tags=tags, deps=labels, heads=list(range(len(words))))
            self.upos.update(zip(new, [token.pos_ for token in self.rules(document)][1::2], strict=True))


async def _download(destination: Path) -> None:
    from rattler import Client, Gateway, package_streaming

    wanted = [f"spacy-model-{MODEL} =={VERSION}"]
    found = await Gateway().query(["conda-forge"], ["noarch"], wanted, recursive=False)
    urls = [record.url for records in found for record in records if record.sha256 == bytes.fromhex(_SHA256)]
    if not urls:
        raise LookupError("no package has the expected checksum")
    await package_streaming.download_and_extract(Client(), urls[0], destination, bytes.fromhex(_SHA256))


def _keep(model: Path, folder: Path) -> None:
    with files.new_folder(folder / model.name) as scratch:
        shutil.copytree(model, scratch, dirs_exist_ok=True)


@cache
def _model(path: Path) -> _Model:
    try:
        return _Model(path)
    except Exception as error:
        remedy = (
            f"It is part of an installed package: run `python -m spacy download {MODEL} --force-reinstall`."
            if (path.parent / "__init__.py").exists()
            else "Rename that folder, and run `stylevis fetch --tagger spacy` for a new copy."
        )
        raise StyleVisError(f"The spaCy model in {path} cannot be loaded ({error}). {remedy}") from error
