from functools import partial

import streamlit as st

from stylevis.analysis.comparison import TRACK_RECORD, advice, rank_partners
from stylevis.taxonomy import PROPERTIES
from stylevis.ui import compare, taxonomy
from stylevis.ui.common import access, exporting, measurements, show, state, text, url, work
from stylevis.ui.datasets import dataset_table

dataset = state.dataset()
headline = st.empty()
url.link("experiments", "To rank systems, not datasets")
others = state.others()
names = state.pick_others("Compare with", others, "with", placeholder="All your datasets")
candidates = [state.load_two_sided(others[name]) for name in names or others]

with st.container():
    if not candidates:
        finding = f"{dataset.name} is your only dataset. Fetch or add another to find it a training partner."
    elif ranked := work.result(partial(rank_partners, dataset, *candidates)):
        finding = advice(dataset.name, ranked[0])
        text.note(TRACK_RECORD)
        for model in access.known_models().values():
            measured = compare.measured_partners(model.card)
            if measured and model.card.fingerprint == dataset.info.fingerprint:
                text.notice(measured)
        compare.ranking(dataset.name, ranked)
    else:
        finding = f"A sample of each dataset is being measured, to rank them as partners for {dataset.name}."
with headline:
    text.finding(finding)

infos = [dataset.info, *(each.info for each in candidates)]
table = dataset_table.measured(infos)
text.heading("Among the six published datasets")
compare.among_published(dataset.name, table)
measurements.offer_rest([info for info in infos if not measurements.cached(info)])

text.heading("Side by side")
show.table(table, "measurements", dataset_table.COLUMNS, cards=True)
text.note(dataset_table.KEY)
tagged = taxonomy.consensus_table([info.name for info in infos]).dropna(axis="columns", how="all")
if not tagged.empty:
    show.table(tagged.rename(columns=lambda name: PROPERTIES[name].title.lower()), "tags", cards=True)
exporting.report_button(dataset)
