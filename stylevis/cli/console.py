"""How a result is printed."""

import sys
from typing import TYPE_CHECKING

from stylevis.errors import printable, printable_json

if TYPE_CHECKING:
    import pandas as pd

    from stylevis.api.result import Result


def show(result: "Result", as_json: bool) -> None:
    if as_json:
        print(printable_json(result.to_dict()))
        return
    for part in result._parts:
        if isinstance(part, str):
            print(printable(part))
        else:
            _print_table(part)


def _print_table(frame: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    frame = frame.reset_index() if frame.index.name else frame
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in frame:
        numeric = frame[column].dtype.kind in "if"
        table.add_column(Text(printable(column)), justify="right" if numeric else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cell(value: object) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else printable(value)
