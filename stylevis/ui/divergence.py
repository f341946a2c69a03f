"""The parts of the Divergence page."""

import pandas as pd
import streamlit as st

from stylevis.analysis import measuring
from stylevis.analysis.divergence import Divergence
from stylevis.analysis.features import FULL, NAMED, SUMMARIES, TITLES
from stylevis.analysis.features.table import WORDS
from stylevis.analysis.measuring import Measurements
from stylevis.charts import divergence as charts
from stylevis.charts import tables
from stylevis.datasets.dataset import Info
from stylevis.published import DIVERGENCE_MARK, PUBLISHED
from stylevis.ui.common import measurements, rows, show, state, text

FEATURES_SHOWN = 14


def headline(info: Info, found: Measurements | None, of_averages: bool) -> None:
    """Say in how many groups the sides differ, by the statistic that the chart below draws."""
    divergence = found.divergence if found else None
    if not (divergence and divergence.groups):
        return text.finding(divergence.method if divergence else f"{info.name} is being measured.")
    groups = [each for name, each in divergence.groups.items() if name != FULL]
    leading = divergence.leading()
    significant = sum(each.above_noise for each in groups) if of_averages else len(leading)
    strongest = f" The strongest single features are in {TITLES[leading[0]].lower()}." if leading else ""
    text.finding(
        f"The two sides of {info.name} differ significantly in {significant or 'none'} of "
        f"{len(groups)} feature groups.{strongest}"
    )
    best = found.ablation.best_group() if found and found.ablation else None
    if leading and not of_averages and best and best != leading[0]:
        text.note(
            f"The Features page puts {TITLES[best].lower()} first: its classifier adds up many small differences, "
            "where this page takes each feature alone."
        )


def _pick_group(found: Divergence) -> str:
    """Draw the choice of a feature group, which starts at the one that the headline names."""
    groups = list(dict.fromkeys([*found.leading()[:1], *found.groups]))
    return st.selectbox(
        "Feature group", groups, format_func=NAMED.__getitem__, width=320, key="group", bind="query-params"
    )


def strongest(found: Measurements | None) -> None:
    if not (found and found.divergence and found.divergence.groups):
        return
    text.note(
        "Each bar is the mean distance of a group's three strongest features, so that a group of three and one of "
        "thousands can be compared. Select a bar to see its features."
    )
    bars = st.container()
    group = _pick_group(found.divergence)
    with bars:
        show.chart(
            charts.strongest(found.divergence, group),
            f"strongest:{found.signature}:{group}",
            lambda point: st.session_state.update(group=point["customdata"]),
        )
    _features(found, found.divergence, group)


def averages(info: Info, found: Measurements | None) -> None:
    others = [state.two_sided(other) for other in state.others().values()]
    every = {info.name: found} | {other.name: measurements.cached(other) for other in others}
    shown = {
        f"{name} (sample)" if each.signature.sample else name: each for name, each in every.items() if each
    }
    measured = {
        label: each.divergence for label, each in shown.items() if each.divergence and each.divergence.groups
    }
    text.note(
        "Each cell is the mean Jensen-Shannon distance of a group's features. Compare down a column, since a mean "
        "over thousands of words hides the few that matter.",
        f"● marks {DIVERGENCE_MARK} and above, as in the datasets paper. A hatched cell is not significant.",
        *(
            f"{each.name} is shown for its two commonest labels: {tables.styles(each)}."
            for each in others
            if each.left_out and every[each.name]
        ),
    )
    published = {
        label: row.divergence for label, each in shown.items() if (row := measuring.published_for(each.info))
    }
    heatmap, chosen = show.wide("heatmap"), None
    if st.toggle("All six published datasets", True, key="published", bind="query-params") or not measured:
        published |= {
            name: row.divergence
            for name, row in PUBLISHED.items()
            if row.divergence not in published.values()
        }
    measurements.offer_rest([other for other in others if not every[other.name]])
    if measured:
        with st.container(horizontal=True):
            label = st.selectbox("Features of", list(measured), width=260, key="of", bind="query-params")
            chosen = label, _pick_group(measured[label])

    def select(point: show.Point) -> None:
        label, group = point["customdata"]
        if label in measured and group in measured[label].groups:
            st.session_state.update(of=label, group=group)
        else:
            st.toast("That cell has no features to show: it was not measured here.")

    with heatmap:
        show.chart(charts.heatmap(measured, published, chosen), f"divergence:{list(shown)}:{chosen}", select)
    if chosen:
        _features(shown[chosen[0]], measured[chosen[0]], chosen[1])
        whole = {
            label: tables.divergence(each, measuring.published_for(shown[label].info))
            for label, each in measured.items()
        }
        show.download(pd.concat(whole, names=["dataset"]).reset_index(), "divergence", "The heatmap as CSV")


def _features(found: Measurements, divergence: Divergence, group: str) -> None:
    text.heading(f"{TITLES[group]} in {found.info.name}")
    text.note(SUMMARIES[group], divergence.method, "Select a feature to see how it is spread on each side.")
    features = {each.label: each for each in divergence.groups[group].features[:FEATURES_SHOWN]}
    if all(each.group != WORDS for each in features.values()) or rows.may_show(found.info):
        left, right = st.columns(2)
        with right:
            label = st.selectbox("Feature", list(features), key="feature", bind="query-params")
            show.chart(charts.distributions(features[label], found.info.styles), "distributions")
        with left:
            show.chart(
                charts.features(list(features.values()), list(features).index(label)),
                f"features:{found.signature}:{group}:{label}",
                lambda point: st.session_state.update(feature=list(features)[point["point_index"]]),
            )
    measurements.footnotes(found)
