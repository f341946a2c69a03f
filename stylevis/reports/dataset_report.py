"""A dataset's measurements and tags as a document: HTML, a Hugging Face card, LaTeX or JSON."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from stylevis.analysis.measuring import published_for
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import ablation, divergence, similarity, tables, taxonomy
from stylevis.errors import StyleVisError, listed, printable, printable_json
from stylevis.reports import markdown
from stylevis.reports.contents import TOP, Contents, Section
from stylevis.reports.latex import document, escape, signature
from stylevis.taxonomy.consensus import verdicts

_LATEX_COLUMNS = {
    "tags": r"lp{.22\linewidth}p{.45\linewidth}",
    "examples": r"p{.45\linewidth}" * 2,
    "words": r"lp{.7\linewidth}",
    "faults": r"lp{.7\linewidth}",
    "edits": r"p{.5\linewidth}rr",
}
_LONG_TABLES = ("tags", "faults")  # these run over pages, where a float would lose the rows that do not fit


def _figures(contents: Contents) -> Iterator[tuple[str, go.Figure]]:
    measured = contents.measured
    name = measured.info.name
    published = published_for(measured.info)
    if measured.similarity:
        for key, counts in measured.similarity.histograms["all"].items():
            yield "similarity", similarity.histogram(MEASURES[key], {name: counts}).update_layout(height=240)
    if measured.ablation and measured.ablation.groups:
        yield "ablation", ablation.bars(measured.ablation, published.ablation if published else None)
    if measured.divergence and measured.divergence.groups:
        published_row = {name: published.divergence} if published else {}
        yield "divergence", divergence.heatmap({name: measured.divergence}, published_row)
    if found := verdicts(contents.tags):
        yield "tags", taxonomy.tree(found).update_layout(title={"text": taxonomy.KEY, "font_size": 12})


def _printable(value: object) -> object:
    return value if hasattr(value, "__html__") else printable(value)


def _html(contents: Contents) -> str:
    """Return one page with Plotly inside it, so that it opens offline."""
    charts: dict[str, list[str]] = {}
    for number, (key, figure) in enumerate(_figures(contents)):
        settings = {"displaylogo": False, "responsive": True}
        charts.setdefault(key, []).append(
            figure.to_html(settings, include_plotlyjs=False, full_html=False, div_id=f"chart-{number}")
        )
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("stylevis.reports"),
        autoescape=True,
        trim_blocks=True,
        finalize=_printable,
    )
    info = contents.measured.info
    return templates.get_template("report.html").render(
        contents=contents, info=info, styles=tables.styles(info), charts=charts, plotly=get_plotlyjs()
    )


def _latex_table(section: Section) -> list[str]:
    columns = _LATEX_COLUMNS.get(
        section.key, "l" * section.words + "r" * (len(section.header) - section.words)
    )
    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (section.header, *section.rows))
    top = [r"\toprule", header, r"\midrule"]
    caption = rf"\caption{{{escape(section.caption)}}}\label{{tab:{section.key}}}"
    if section.key in _LONG_TABLES:
        body = [*top, r"\endhead", *rows, r"\bottomrule", caption]
        return [rf"{{\small\begin{{longtable}}{{{columns}}}", *body, r"\end{longtable}}", ""]
    body = [rf"\begin{{tabular}}{{{columns}}}", *top, *rows, r"\bottomrule", r"\end{tabular}"]
    return [r"\begin{table}[!htbp]", r"\centering\small", *body, caption, r"\end{table}", ""]


def _latex_tags(section: Section) -> list[str]:
    """Return the table of tags, with the notes as paragraphs after it, since a row cannot run over a page."""
    table = replace(section, header=section.header[:-1], rows=[row[:-1] for row in section.rows])
    notes = [
        rf"\noindent\textbf{{{escape(row[0])}.}} {escape(row[-1])}\par" for row in section.rows if row[-1]
    ]
    return [*_latex_table(table), *notes, ""]


def _latex(contents: Contents) -> str:
    """Return a document of booktabs tables."""
    lines = [rf"\section*{{{escape(contents.measured.info.name)}}}", ""]
    for section in contents.sections():
        if section.rows:
            lines += _latex_tags(section) if section.key == "tags" else _latex_table(section)
        else:
            lines += [escape(section.caption), ""]
    lines += [
        r"\begin{itemize}\raggedright",
        *(rf"\item{{}} {escape(item)}" for item in contents.notes + contents.citations),
    ]
    return document(
        [*lines, rf"\item Signature: {signature(str(contents.measured.signature))}", r"\end{itemize}"]
    )


def _changes(contents: Contents) -> dict[str, object] | None:
    if not contents.changes:
        return None
    inventory, styles = contents.changes.inventory, contents.dataset.info.usual_styles
    words = [each for side in (0, 1) for each in contents.changes.markers.of(side)[:TOP]]
    return {
        "edits": tables.edits(inventory.of("words")[:TOP] if inventory else []).to_dict("records"),
        "coverage": inventory.coverage if inventory else None,
        "words": tables.markers(words, styles)[["word", "style", "z", "counts"]].to_dict("records"),
    }


def _json(contents: Contents) -> str:
    info = contents.measured.info
    document = {
        "format": 1,
        **contents.measured.to_json(),
        "kind": info.kind,
        "language": info.language,
        "licence": info.credit.licence or None,
        "description": info.description or None,
        "faults": [
            {"kind": each.kind, "count": each.count, "message": each.message}
            for each in contents.audit.findings
        ],
        "changes": _changes(contents),
        "tags": {
            who: {name: vars(answer) for name, answer in answers.items()}
            for who, answers in contents.tags.items()
        },
        "citations": contents.citations,
    }
    return printable_json(document) + "\n"


FORMATS: dict[str, tuple[str, Callable[[Contents], str]]] = {
    ".html": ("HTML page", _html),
    ".md": ("Dataset card", markdown.dataset_card),
    ".tex": ("LaTeX tables", _latex),
    ".json": ("JSON", _json),
}


def renderer(suffix: str) -> Callable[[Contents], str]:
    if suffix.lower() not in FORMATS:
        raise StyleVisError(
            f"A report cannot be written as {suffix!r}. End the file's name in: {listed(FORMATS)}."
        )
    return FORMATS[suffix.lower()][1]
