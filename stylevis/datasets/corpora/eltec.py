"""`eltec`: sentences of English novels, labelled with the gender that the corpus's editors record."""

import csv
from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd
from defusedxml import ElementTree

from stylevis.datasets.archives import Files
from stylevis.datasets.corpora.plain import member
from stylevis.language.sentences import sentences

_TEI = "{http://www.tei-c.org/ns/1.0}"
_LABELS = {"F": "female", "M": "male"}
_WORDS = range(5, 61)


def read(files: Files) -> pd.DataFrame:
    """Read the novels' sentences. A row's `line` is the number of its paragraph in the novel."""
    metadata = member(files, "ELTeC-eng_metadata.tsv").decode().splitlines()
    novels = {row["filename"]: row for row in csv.DictReader(metadata, delimiter="\t")}
    rows = []
    for path, content in files.items():
        file = PurePosixPath(path)
        if novel := novels.get(file.stem):
            label = _LABELS[novel["author-gender"]]
            author = _author(novel)
            rows += [(sentence, label, author, file.name, number) for number, sentence in _sentences(content)]
    return pd.DataFrame(rows, columns=["text", "label", "group", "file", "line"])


def _sentences(novel: bytes) -> Iterator[tuple[int, str]]:
    paragraphs = ElementTree.fromstring(novel).iterfind(f".//{_TEI}body//{_TEI}p")
    for number, paragraph in enumerate(paragraphs, 1):
        text = " ".join("".join(paragraph.itertext()).split())
        for sentence in sentences(text):
            if len(sentence.split()) in _WORDS:
                yield number, sentence.strip()


def _author(novel: dict[str, str]) -> str:
    """Return the author's name, or for the one novel whose metadata lacks it, the surname in its file's name."""
    return novel["author-name"].strip() or novel["filename"].partition("_")[2]
