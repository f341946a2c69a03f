"""A dataset's measurements and tags as booktabs LaTeX."""

from dataclasses import replace

from stylevis.reports.contents import Contents, Section
from stylevis.reports.latex import document, escape, signature

_WRAPPED = {
    "tags": r"lp{.22\linewidth}p{.45\linewidth}",
    "examples": r"p{.45\linewidth}" * 2,
    "words": r"lp{.7\linewidth}",
    "faults": r"lp{.7\linewidth}",
    "edits": r"p{.5\linewidth}rr",
}
_OF_ANY_LENGTH = ("tags", "faults")  # these run over pages, where a float would lose the rows that do not fit


def _table(section: Section) -> list[str]:
    columns = _WRAPPED.get(section.key, "l" * section.words + "r" * (len(section.header) - section.words))
    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (section.header, *section.rows))
    top = [r"\toprule", header, r"\midrule"]
    caption = rf"\caption{{{escape(section.caption)}}}\label{{tab:{section.key}}}"
    if section.key in _OF_ANY_LENGTH:
        body = [*top, r"\endhead", *rows, r"\bottomrule", caption]
        return [rf"{{\small\begin{{longtable}}{{{columns}}}", *body, r"\end{longtable}}", ""]
    body = [rf"\begin{{tabular}}{{{columns}}}", *top, *rows, r"\bottomrule", r"\end{tabular}"]
    return [r"\begin{table}[!htbp]", r"\centering\small", *body, caption, r"\end{table}", ""]


def _tags(section: Section) -> list[str]:
    """The notes follow the table as paragraphs, since a single row cannot run over a page."""
    table = replace(section, header=section.header[:-1], rows=[row[:-1] for row in section.rows])
    notes = [
        rf"\noindent\textbf{{{escape(row[0])}.}} {escape(row[-1])}\par" for row in section.rows if row[-1]
    ]
    return [*_table(table), *notes, ""]


def render(contents: Contents) -> str:
    lines = [rf"\section*{{{escape(contents.measured.info.name)}}}", ""]
    for section in contents.sections():
        if section.rows:
            lines += _tags(section) if section.key == "tags" else _table(section)
        else:
            lines += [escape(section.caption), ""]
    lines += [
        r"\begin{itemize}\raggedright",
        *(rf"\item{{}} {escape(item)}" for item in contents.notes + contents.citations),
    ]
    return document(
        [*lines, rf"\item Signature: {signature(str(contents.measured.signature))}", r"\end{itemize}"]
    )
