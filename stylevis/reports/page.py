"""One HTML page, with Plotly inside it, so that it opens offline."""

from collections.abc import Iterator

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from stylevis.analysis.measuring import published_for
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import ablation, divergence, similarity, tables, taxonomy
from stylevis.errors import printable
from stylevis.reports.contents import Contents
from stylevis.taxonomy.consensus import verdicts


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
        printed = {name: published.divergence} if published else {}
        yield "divergence", divergence.heatmap({name: measured.divergence}, printed)
    if found := verdicts(contents.tags):
        yield "tags", taxonomy.tree(found).update_layout(title={"text": taxonomy.KEY, "font_size": 12})


def _printable(value: object) -> object:
    return value if hasattr(value, "__html__") else printable(value)


def render(contents: Contents) -> str:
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
