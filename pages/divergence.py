import pandas as pd
import streamlit as st

from stylevis.analysis import measuring
from stylevis.analysis.features import SUMMARIES, TITLES
from stylevis.charts import divergence as charts
from stylevis.charts import tables
from stylevis.published import DIVERGENCE_MARK, PUBLISHED
from stylevis.ui import measurements, rows, show, state, text

FEATURES_SHOWN = 14

info = state.dataset().info
found = measurements.obtain(info)
others = [state.two_sided(other) for other in state.infos() if other.name != info.name]
every = {info.name: found} | {other.name: measurements.cached(other) for other in others}
labels = {f"{name} (sample)" if each.signature.sample else name: each for name, each in every.items() if each}
measured = {
    label: each.divergence for label, each in labels.items() if each.divergence and each.divergence.groups
}

groups = found.divergence.groups if found and found.divergence else {}
clear = {name: group.value for name, group in groups.items() if group.above_noise}
if clear:
    top = max(clear, key=clear.__getitem__)
    text.finding(
        f"The two sides of {info.name} differ most in {TITLES[top].lower()} ({clear[top]:.3f}); "
        f"{len(clear)} of {len(groups)} groups differ by more than chance would."
    )
elif groups:
    text.finding(f"In no feature group do the two sides of {info.name} differ by more than chance would.")
else:
    text.finding(found.divergence.method if found and found.divergence else f"{info.name} is being measured.")
text.note(
    "Jensen-Shannon distance is 0 where the two sides' distributions are equal, and 0.83 where they never meet.",
    f"● marks {DIVERGENCE_MARK} and above, as the paper does. A hatched cell is under its noise "
    "floor, which one random",
    "shuffle of the sides in twenty would pass. Select a cell to see its features.",
)
for other in others:
    if other.left_out and every[other.name]:
        text.note(f"{other.name} is shown for its two commonest labels: {tables.styles(other)}.")
published = {
    label: row.divergence for label, each in labels.items() if (row := measuring.published_for(each.info))
}
if st.toggle("All six published datasets", value=not measured, key=f"six:{not measured}"):
    published |= {
        name: row.divergence for name, row in PUBLISHED.items() if row.divergence not in published.values()
    }
cell = f"cell:{info.name}"
with show.wide("heatmap"):
    show.chart(
        charts.heatmap(measured, published),
        f"divergence:{list(labels)}",
        lambda point: st.session_state.update({cell: point["customdata"]}),
    )
measurements.offer_rest([other for other in others if not every[other.name]])
if not measured:
    st.stop()

label, group = st.session_state.get(cell, ("", ""))
if label not in measured or group not in measured[label].groups:
    label = next(iter(measured))
    group = max(measured[label].groups.items(), key=lambda item: item[1].value - item[1].noise_floor)[0]
text.heading(f"{TITLES[group]} in {label}")
text.note(SUMMARIES[group], measured[label].method, "Select a feature to see its two distributions.")
features, key = (
    measured[label].groups[group].features[:FEATURES_SHOWN],
    f"feature:{labels[label].signature}:{group}",
)
if all(feature.group != "BoW" for feature in features) or rows.may_show(labels[label].info):
    left, right = st.columns(2)
    with left:
        show.chart(
            charts.features(features),
            f"features:{key}",
            lambda point: st.session_state.update({key: point["point_index"]}),
        )
    with right:
        index = st.selectbox(
            "Feature", range(len(features)), format_func=lambda i: features[i].label, key=key
        )
        show.chart(charts.distributions(features[index], labels[label].info.styles), "distributions")

whole = {
    label: tables.divergence(each, measuring.published_for(labels[label].info))
    for label, each in measured.items()
}
show.download(pd.concat(whole, names=["dataset"]).reset_index(), "divergence", "The heatmap as CSV")
measurements.small_print(labels[label])
