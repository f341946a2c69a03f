"""Files of references for labelled texts: each rewrites, line for line, one file of texts."""

from pathlib import PurePosixPath

from stylevis.datasets.readers import names
from stylevis.datasets.readers.file_roles import File
from stylevis.datasets.readers.options import ReadOptions
from stylevis.datasets.readers.table import Reading, Table
from stylevis.errors import StyleVisError, counted, listed


def among(tables: list[Table], options: ReadOptions) -> list[Table]:
    """Return those that the user named, or else those that are called references."""
    if not options.reference:
        return [table for table in tables if names.mentions(table.file, names.REFERENCE)]
    found = []
    for given in options.reference:
        path = PurePosixPath(given.replace("\\", "/"))
        own = [
            table for table in tables if path.match(table.file) or PurePosixPath(table.file).match(str(path))
        ]
        if not own:
            raise StyleVisError(
                f"No file is called {given!r}. Give --reference some of: {listed(table.file for table in tables)}."
            )
        found += own
    return found


def attach(reading: Reading, references: list[Table]) -> Reading:
    rows = reading.rows.reset_index(drop=True)
    rewrites: dict[str, list[str]] = {}
    for table in references:
        file = _rewritten(table, reading)
        rewrites.setdefault(file, []).append(table.file)
        own = rows.index[rows["file"] == file]
        rows.loc[own, f"reference_{len(rewrites[file])}"] = table.cells.iloc[: len(own), 0].to_numpy()
    reading.rows = rows
    reading.choices["references"] = "; ".join(f"{listed(own)} for {file}" for file, own in rewrites.items())
    return reading


def _rewritten(table: Table, reading: Reading) -> str:
    """Return the file of texts whose label ends the reference's name, and whose split and length fit."""
    files = reading.rows.groupby("file").agg(
        label=("label", "first"), split=("split", "first"), lines=("text", "size")
    )
    said = reversed(names.words(PurePosixPath(table.file).name))
    label = next((word for word in said if word in set(files["label"])), None)
    if label is None:
        raise StyleVisError(
            f"It is not clear whose texts {table.file} rewrites. End its name with the label of those texts: "
            f"{listed(files['label'].unique())}."
        )
    files = files[files["label"] == label]
    if table.split:
        files = files[files["split"] == table.split]
    length = len(File(table, "", "").texts)
    fitting = files.index[files["lines"].between(length, len(table.cells))]
    if len(fitting) != 1:
        others = listed(f"{file} has {lines:,}" for file, lines in files["lines"].items())
        raise StyleVisError(
            f"{table.file} has {counted(length, 'line')}, and must rewrite one file line for line: {others}. Put "
            "back any missing lines, or put the split in its name."
        )
    return str(fitting[0])
