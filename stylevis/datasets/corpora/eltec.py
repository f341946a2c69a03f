"""`eltec`: sentences of English novels, labelled with the gender that the corpus's editors record."""

import csv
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
    """A row's `line` is the number of its paragraph in the novel."""
    metadata = member(files, "ELTeC-eng_metadata.tsv").decode().splitlines()
    novels = {row["filename"]: row for row in csv.DictReader(metadata, delimiter="\t")}
    rows = []
    for path, content in files.items():
        if novel := novels.get(PurePosixPath(path).stem):
            label, author, name = (
                _LABELS[novel["author-gender"]],
                _author(novel),
                PurePosixPath(path).name,
            )
            paragraphs = ElementTree.fromstring(content).iterfind(f".//{_TEI}body//{_TEI}p")
            for number, paragraph in enumerate(paragraphs, 1):
                for sentence in map(str.strip, sentences(" ".join("".join(paragraph.itertext()).split()))):
                    if sentence.count(" ") + 1 in _WORDS:
                        rows.append((sentence, label, author, name, number))
    return pd.DataFrame(rows, columns=["text", "label", "group", "file", "line"])


def _author(novel: dict[str, str]) -> str:
    """One novel has no author's name in the metadata. Its file's name has the surname."""
    return novel["author-name"].strip() or novel["filename"].partition("_")[2]
