"""A scoreboard as a paper's table: LaTeX, Markdown, CSV or JSON, each with its signature."""

from collections.abc import Callable

import pandas as pd

from stylevis.charts import score_tables
from stylevis.charts.score_tables import Cell
from stylevis.datasets.formulas import to_csv
from stylevis.errors import printable_json
from stylevis.evaluation import verdict
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.reports import latex, markdown
from stylevis.reports.json_values import as_json

_ROWS_ON_A_PAGE = 35  # a float does not run over a page, and loses the rows that do not fit


def tables(board: Scoreboard, best_mark: str = "Bold") -> list[tuple[pd.DataFrame, str]]:
    """Return each table with its caption."""
    found = [(score_tables.cells(board), verdict.caption(board, best_mark))]
    for direction, table in score_tables.by_direction(board).items():
        found.append((table, f"The same scores for one direction of {board.rows.dataset.name}: {direction}."))
    if board.slices:
        found.insert(0, (score_tables.by_slice(board), score_tables.by_slice_caption(board)))
    for value, part in board.slices.items():
        found.append(
            (
                score_tables.cells(part),
                f"The scores for {board.per} {value}. {verdict.sentence(part)} {part.judge or ''}".strip(),
            )
        )
    return found


def _notes(board: Scoreboard) -> list[str]:
    notes = [
        verdict.sentence(board),
        verdict.gloss(board),
        *board.warnings,
        *verdict.missing_notes(board.missing),
    ]
    return list(filter(None, notes))


def _latex_cell(cell: Cell) -> str:
    value = rf"\textbf{{{cell.value}}}" if cell.is_best else cell.value
    if cell.is_near_best:
        value += r"$^\dagger$"
    return rf"{value}\,{{\scriptsize {cell.margin}}}" if cell.margin else value


def _latex(board: Scoreboard) -> bytes:
    lines = []
    pages = [
        (
            table.iloc[start : start + _ROWS_ON_A_PAGE],
            "The table above, continued." if start else caption,
            start,
        )
        for table, caption in tables(board)
        for start in range(0, len(table), _ROWS_ON_A_PAGE)
    ]
    for number, (table, caption, start) in enumerate(pages, 1):
        header = " & ".join(map(latex.escape, ["system", *table]))
        rows = [
            " & ".join([latex.escape(name), *map(_latex_cell, cells)]) + r" \\"
            for name, *cells in table.itertuples()
        ]
        if not start:
            rows.insert(table.index.isin(board.baseline_names).sum(), r"\midrule")
        lines += [
            r"\begin{table}[!htbp]",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
            r"\toprule",
            rf"{header} \\",
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{latex.escape(caption)}}}\label{{tab:scores-{number}}}",
            r"\end{table}",
            "",
        ]
    lines += [r"\begin{itemize}\raggedright", *(rf"\item{{}} {latex.escape(note)}" for note in _notes(board))]
    return latex.document(
        [*lines, rf"\item Signature: {latex.signature(board.signature)}", r"\end{itemize}"]
    ).encode()


def _markdown_cell(cell: Cell) -> str:
    return f"**{cell.value}** {cell.margin}" if cell.is_best else str(cell)


def _markdown(board: Scoreboard) -> bytes:
    lines = []
    for table, caption in tables(board):
        rows = [
            list(map(markdown.escape, ["system", *table])),
            ["---", *["---:"] * len(table.columns)],
            *([markdown.escape(name), *map(_markdown_cell, cells)] for name, *cells in table.itertuples()),
        ]
        lines += [*map(markdown.row, rows), "", markdown.escape(caption), ""]
    lines += [f"- {markdown.escape(note)}" for note in [*_notes(board), f"Signature: {board.signature}"]]
    return "\n".join([*lines, ""]).encode()


def document(board: Scoreboard) -> dict[str, object]:
    """Return the JSON. With slices, its own keys are of all the rows pooled."""
    if not board.slices:
        return _keys(board)
    slices = {value: _keys(part) for value, part in board.slices.items()}
    return _keys(board.pooled) | {"per": board.per, "slices": slices, "macro": _keys(board)}


def _keys(board: Scoreboard) -> dict[str, object]:
    return {"verdict": verdict.sentence(board), "caption": verdict.caption(board), **board.to_dict()}


FORMATS: dict[str, tuple[str, Callable[[Scoreboard], bytes]]] = {
    ".tex": ("LaTeX", _latex),
    ".md": ("Markdown", _markdown),
    ".csv": ("CSV", lambda board: to_csv(score_tables.details(board))),
    ".json": (
        "JSON",
        lambda board: f"{printable_json(as_json({'format': 1, **document(board)}))}\n".encode(),
    ),
}
