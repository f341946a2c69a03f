from functools import partial

import streamlit as st

from stylevis.analysis.maps import SPACES, make_map, points_with_texts
from stylevis.charts import projection as charts
from stylevis.errors import counted
from stylevis.ui.common import controls, rows, show, state, text, url, work

dataset = state.dataset(is_filtered=True)
headline = st.empty()
others = state.others()
with st.container(horizontal=True, vertical_alignment="bottom"):
    space = controls.view_switch("Place by", list(SPACES), "space", format_func=SPACES.__getitem__)
    names = sorted(
        state.pick_others(
            "Together with", others, "with", placeholder="Other datasets", max_selections=7, width=300
        )
    )
    colour = "Side"
    if names:
        colour = controls.view_switch("Colour by", ["Dataset", "Side"], "colour")
    by_dataset = colour == "Dataset"
    join = st.toggle("Join each pair", disabled=not dataset.paired, key="join", bind="query-params")

datasets = [dataset, *map(state.load, names)]
projection = work.result(partial(make_map, *datasets, space=space))
what = "their style features are" if space == "features" else "their meanings are"
if projection is None:
    with headline:
        text.finding(f"A sample is being placed so that texts lie near where {what} alike.")
    st.stop()

points = points_with_texts(datasets, projection)
with headline:
    text.finding(
        f"A seeded sample of {counted(len(points), 'text')}, lying near one another where {what} alike."
    )
text.note(
    f"Placed by {projection.method}. Trust who is next to whom, not the gaps between clusters. Draw a "
    "lasso to list rows."
)
if rows.may_show(*(each.info for each in datasets)):
    key = f"map:{projection.signature}:{by_dataset}:{join}:{[(each.name, each.info.styles) for each in datasets]}"
    numbers = url.numbers("points", projection.signature)
    # After the first run Plotly draws the selection, and a new figure would reset the zoom.
    if key not in st.session_state:
        st.session_state["map_highlight"] = numbers
    highlight = st.session_state["map_highlight"]
    signature = projection.signature
    show.chart(
        show.shared(f"{key}:{highlight}", lambda: charts.scatter(points, by_dataset, join, highlight)),
        key,
        on_lasso=lambda picked: url.write_numbers(
            "points", signature, [each["customdata"] for each in picked if "customdata" in each]
        ),
    )
    if highlight and st.button("Clear the selection", type="tertiary", icon=":material/deselect:"):
        url.write("points", [])
        st.session_state["map_highlight"] = []
        st.rerun()
    chosen = points[points.index.isin(numbers)]
    for each in datasets:
        if positions := sorted(set(chosen.loc[chosen["dataset"] == each.name, "row"])):
            text.heading(f"Selected in {each.name}")
            rows.paged(each, each.rows.iloc[positions], key=f"page of {each.name}")
    show.download(points.drop(columns="paired"), "map", "All points as CSV")
text.signature(projection.signature)
