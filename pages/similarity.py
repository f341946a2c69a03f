import streamlit as st

from stylevis.analysis import browsing, measuring
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import similarity as charts
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.published import F1_NOTE
from stylevis.ui import measurements, overview, rows, show, state, text

info = library.info(state.name())
if info.kind != "paired":
    text.finding(f"{info.name} is unpaired, so no text has a counterpart to be compared with.")
    text.note("The Features and Divergence pages show how its labels differ.")
    st.stop()

result = measurements.similarity(info)
headline = st.empty()
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.segmented_control(
        "Measure",
        list(MEASURES),
        default="jaccard",
        required=True,
        format_func=lambda n: MEASURES[n].title,
        key="measure",
        bind="query-params",
    )
    split = st.selectbox("Split", list(result.means), width=110)
    others = {
        other.name: other for other in state.infos() if other.kind == "paired" and other.name != info.name
    }
    overlaid = (
        st.multiselect("Overlay", list(others), placeholder="Other datasets", width=320) if others else []
    )
measure, means = MEASURES[str(name)], result.means[split]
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
figure = charts.histogram(measure, counts, (mean, f"mean {mean:.2f}"))
show.chart(
    figure,
    f"similarity:{view}",
    lambda point: st.session_state.update({f"bar:{view}": (point["curve_number"], point["point_index"])}),
)

commonest = counts[info.name].index(max(counts[info.name]))
series, bar = st.session_state.get(f"bar:{view}", (0, commonest))
dataset = state.load(list(counts)[series])
text.heading(f"Pairs of {dataset.name} with {measure.title} {measure.bin_label(bar)}")
if rows.may_show(dataset.info):
    rows.paged(dataset, browsing.in_bin(dataset, split, measure, bar))

text.heading("Means by split")
published = measuring.published_for(info)
show.table(tables.similarity(result, published), f"{info.name}-similarity", overview.COLUMNS)
if published:
    text.note(*published.notes, F1_NOTE)
