"""A dataset's measurements and tags as booktabs LaTeX."""

from stylevis.reports.contents import Contents, Section
from stylevis.reports.latex import document, escape, signature

_WRAPPED = {
    "tags": "l" + r"p{.22\linewidth}" * 3,
    "examples": r"p{.45\linewidth}" * 2,
    "words": r"lp{.7\linewidth}",
    "edits": r"p{.5\linewidth}rr",
}


def _table(section: Section) -> list[str]:
    columns = _WRAPPED.get(section.key, "l" * section.words + "r" * (len(section.header) - section.words))
    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (section.header, *section.rows))
    body = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    caption = rf"\caption{{{escape(section.caption)}}}\label{{tab:{section.key}}}"
    return [r"\begin{table}[!htbp]", r"\centering\small", *body, caption, r"\end{table}", ""]


def render(contents: Contents) -> str:
    lines = [rf"\section*{{{escape(contents.measured.info.name)}}}", ""]
    for section in contents.sections():
        if section.rows:
            lines += _table(section)
        else:
            lines += [escape(section.caption), ""]
    lines += [
        r"\begin{itemize}\raggedright",
        *(rf"\item{{}} {escape(item)}" for item in contents.notes + contents.citations),
    ]
    return document(
        [*lines, rf"\item Signature: {signature(str(contents.measured.signature))}", r"\end{itemize}"]
    )
