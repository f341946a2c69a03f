import streamlit as st

from stylevis.analysis import browsing, measuring
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import similarity as charts
from stylevis.charts import tables
from stylevis.published import F1_NOTE
from stylevis.ui import slices
from stylevis.ui.common import controls, measurements, rows, show, state, text, url
from stylevis.ui.datasets import dataset_table

info = state.filtered().info
if info.kind != "paired":
    text.finding(f"{info.name} is unpaired, so no text has a counterpart to be compared with.")
    text.note("The Features and Divergence pages show how its labels differ.")
    st.stop()

result = measurements.similarity(info)
headline = st.empty()
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = controls.view_switch("Measure", list(MEASURES), "measure", format_func=lambda n: MEASURES[n].title)
    split = st.selectbox("Split", list(result.means), width=110, key="split", bind="query-params")
    others = {key: other for key, other in state.others().items() if other.kind == "paired"}
    overlaid = state.pick_others("Overlay", others, "overlay", placeholder="Other datasets", width=320)
    per = state.pick_per(state.filtered())
if per:
    slices.similarity(state.filtered(), per, MEASURES[name], split, headline)
    st.stop()
measure, means = MEASURES[name], result.means[split]
with headline:
    text.finding(
        f"From {info.styles[0]} to {info.styles[1]}, a pair shares {means.jaccard:.0%} of its "
        "distinct tokens and takes "
        f"{means.levenshtein:.1f} edits on average; {means.identical:.1%} of pairs do not change."
    )

shown = {info.name: result} | {other: measurements.similarity(others[other]) for other in overlaid}
counts = {
    key: each.histograms[split][measure.name] for key, each in shown.items() if split in each.histograms
}
mean, view = getattr(means, measure.name), f"{info.name}:{measure.name}:{split}:{overlaid}"
text.note(
    measure.summary,
    "Select a bar to read its pairs.",
    *(f"{key} has no {split} split." for key in shown if key not in counts),
)
chart = st.container()
commonest = measure.bin_label(counts[info.name].index(max(counts[info.name])))
filled = {
    measure.bin_label(bar): bar for bar in range(measure.bins) if any(bins[bar] for bins in counts.values())
}
with st.container(horizontal=True):
    bar = filled[url.selectbox("Read the pairs at", "bar", list(filled), commonest, width=200)]
    whose = (
        st.selectbox("Of", list(counts), width=240, key="of", bind="query-params") if overlaid else info.name
    )


def select(point: show.Point) -> None:
    url.write("bar", [measure.bin_label(point["point_index"])])
    st.session_state["of"] = list(counts)[point["curve_number"]]


with chart:
    figure = charts.histogram(measure, counts, (mean, f"mean {mean:.2f}"), (whose, bar))
    show.chart(figure, f"similarity:{view}:{bar}:{whose}", select)
dataset = state.filtered() if whose == info.name else state.load(whose)
text.heading(f"Pairs of {dataset.name} with {measure.title} {measure.bin_label(bar)}")
if rows.may_show(dataset.info):
    rows.paged(dataset, browsing.in_bin(dataset, split, measure, bar))

text.heading("Means by split")
text.note(dataset_table.KEY)
published = measuring.published_for(info)
show.table(tables.similarity(result, published), f"{info.name}-similarity", dataset_table.COLUMNS)
if published:
    text.note(*published.notes, F1_NOTE)
