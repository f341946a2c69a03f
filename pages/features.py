import streamlit as st

from stylevis.analysis import measuring
from stylevis.analysis.ablation import CHANCE
from stylevis.analysis.features import FULL, NAMED, SUMMARIES, TITLES
from stylevis.charts import ablation as charts
from stylevis.charts import tables
from stylevis.ui import features, slices
from stylevis.ui.common import measurements, rows, show, state, text, url

headline, dataset = st.empty(), state.dataset(is_filtered=True)
info = dataset.info
if per := state.pick_per(dataset):
    slices.ablation(dataset, per, headline)
    st.stop()
found = measurements.obtain(info)
if not found or not found.ablation:
    text.finding_at(
        headline, "Each feature group is being tried alone, to see how well it tells the two sides apart."
    )
    text.bullets(f"{TITLES[name]} ({name}): {summary}" for name, summary in SUMMARIES.items())
    st.stop()
ablation, published = found.ablation, measuring.published_for(info)
if not (best := ablation.best_group()):
    text.finding_at(headline, ablation.method)
    st.stop()

full, (first, second) = ablation.groups[FULL], info.styles
if full.seen_groups:
    text.finding_at(
        headline,
        f"With all features, a classifier tells {first} from {second} {full.seen_groups.accuracy:.0%} of the time for "
        f"authors that it was trained on, and {full.score.accuracy:.0%} for authors that it has not seen.",
    )
elif full.score.low <= CHANCE:
    text.finding_at(
        headline,
        f"With all features, a classifier scores {full.score.accuracy:.0%}, which is not significantly above chance.",
    )
else:
    text.finding_at(
        headline,
        f"With all features, a classifier tells {first} from {second} {full.score.accuracy:.0%} of the time. "
        f"The strongest group alone is {TITLES[best].lower()}, at {ablation.groups[best].score.accuracy:.0%}.",
    )
text.note(
    "Each bar is a classifier that sees one feature group alone.",
    ablation.method,
    "The ceiling is the best accuracy that identical pairs allow." if ablation.ceiling else "",
    "Select a bar to see its strongest features.",
)
bars, groups = st.container(), list(ablation.groups)
group = url.selectbox("Feature group", "group", groups, FULL, format_func=NAMED.__getitem__, width=320)
with bars:  # drawn afresh for each group, or Plotly would keep the last clicked bar selected
    show.chart(
        charts.bars(ablation, published.ablation if published else None, group),
        f"ablation:{found.signature}:{group}",
        lambda point: url.write("group", [point["y"]]),
    )
text.note(f"{TITLES[group]}: {SUMMARIES[group]}")
if rows.may_show(info):
    features.strongest(ablation, group, info)

text.heading("All the figures")
table = tables.ablation(ablation, published).rename(index=NAMED).rename_axis("feature group")
show.table(table, f"{info.name}-ablation", {"seen_groups": show.number("on seen authors")})
measurements.footnotes(found)
