"""The field's own text formats, each known by how its lines start: fastText, M2 and fairseq's log."""

import re

from stylevis.datasets.dataset import paired_columns
from stylevis.datasets.readers.decoding import lines
from stylevis.datasets.readers.formats import TextFormat
from stylevis.datasets.readers.table import Table, frame
from stylevis.errors import StyleVisError

_FASTTEXT_LABEL = r'(?<!\S)"?__label__([^\s,;|"]+)"?\s*[,;|]?\s*'
_M2_EDIT = r"A (-?\d+) (-?\d+)\|\|\|[^|]*\|\|\|(.*?)\|\|\|.*\|\|\|(\d+)\s*$"


def _fasttext(text: str, file: str) -> Table:
    rows = []
    for number, line in enumerate(lines(text), 1):
        labels = re.findall(_FASTTEXT_LABEL, line)
        if len(labels) > 1:
            raise StyleVisError(f"{file}, line {number}: this text has {len(labels)} labels. Keep one.")
        if line.strip():
            rows.append((number, [re.sub(_FASTTEXT_LABEL, "", line).strip(), "".join(labels)]))
    return Table(file, frame(rows, file, ["text", "label"]))


def _m2(text: str, file: str) -> Table:
    """Apply each annotator's edits to the sentence, which gives one reference."""
    sentences: list[tuple[int, list[str], dict[str, list[tuple[int, int, str]]]]] = []
    for number, line in enumerate(lines(text), 1):
        if line.startswith("S "):
            sentences.append((number, line.split()[1:], {}))
        elif sentences and (edit := re.match(_M2_EDIT, line)):
            correction = edit[3].partition("||")[0].replace("-NONE-", "")
            sentences[-1][2].setdefault(edit[4], []).append((int(edit[1]), int(edit[2]), correction))
        elif line.strip():
            raise StyleVisError(
                f"{file}, line {number}: this is neither a sentence nor an edit of M2. Correct it."
            )
    rows = []
    for number, tokens, by_annotator in sentences:
        texts = [" ".join(tokens)]
        for edits in by_annotator.values() or [[]]:
            corrected = list(tokens)
            for start, end, correction in sorted(edits, key=lambda edit: edit[:2])[::-1]:
                if start >= 0:  # -1 says that the sentence is right
                    corrected[start:end] = correction.split()
            texts.append(" ".join(corrected))
        rows.append((number, texts))
    return Table(file, frame(rows, file, paired_columns(max(len(texts) for _, texts in rows))))


def _fairseq(text: str, file: str) -> Table:
    """Take each first hypothesis: detokenised (D) where the log has that, or else as generated (H)."""
    by_id: dict[str, tuple[int, dict[str, str]]] = {}
    for number, line in enumerate(lines(text), 1):
        if found := re.match(r"([SHD])-(\d+)\t(?:[^\t]*\t)?(.*)", line):
            by_id.setdefault(found[2], (number, {}))[1].setdefault(found[1], found[3])
    rows = [
        (line, [id_, texts.get("S", ""), texts.get("D", texts.get("H", ""))])
        for id_, (line, texts) in by_id.items()
    ]
    return Table(file, frame(rows, file, ["id", "source", "output"]))


FASTTEXT = TextFormat(name="fastText", pattern=rf"\A\s*.{{0,10000}}?{_FASTTEXT_LABEL}", read=_fasttext)
M2 = TextFormat(name="M2", pattern=rf"(?m)^{_M2_EDIT}", read=_m2)
FAIRSEQ = TextFormat(name="fairseq's log", pattern=r"(?m)^[HD]-\d+\t", read=_fairseq)
