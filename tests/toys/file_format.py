"""A file format with an arrow between the sides of each pair."""

from stylevis.datasets.readers.formats import TextFormat
from stylevis.datasets.readers.table import Table, frame


def read(text, file):
    rows = [(number, line.split(" => ")) for number, line in enumerate(text.splitlines(), 1)]
    return Table(file, frame(rows, file, ["source", "target"]))


ARROWS = TextFormat(name="arrows", suffixes=(".arrows",), read=read)
