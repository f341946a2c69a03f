import streamlit as st

from stylevis.datasets import library
from stylevis.errors import counted
from stylevis.published import F1_NOTE, PAPER, PUBLISHED
from stylevis.ui.common import access, exporting, show, state, text
from stylevis.ui.datasets import catalogue, dataset_table, details, upload

infos = state.infos(lambda problem: text.notice(problem, "error") if access.is_host() else None)
table = dataset_table.measured(infos)
paired = table.reindex(columns=["dataset", "jaccard"]).dropna().set_index("dataset")["jaccard"]
if len(paired) > 1 and paired.max() - paired.min() < dataset_table.ALIKE:
    text.finding(
        f"Your paired datasets rewrite about as much as one another: the sides of a pair have about "
        f"{paired.mean():.0%} of their words in common."
    )
elif len(paired) > 1:
    text.finding(
        f"Of your {len(infos)} datasets, {paired.idxmin()} rewrites the most: the sides of a pair have "
        f"{paired.min():.0%} of their words in common. {paired.idxmax()} rewrites the least, with {paired.max():.0%}."
    )
elif not access.is_host():
    text.finding(
        f"This workshop has {counted(len(infos), 'dataset')}. The other pages show what sets its styles apart."
    )
else:
    text.finding(
        f"You have {counted(len(infos), 'dataset')}. Explore the built-in bible, or bring in more below."
    )
show.table(table, "datasets", dataset_table.COLUMNS, cards=True)
text.note(dataset_table.KEY)

with st.container(border=True):
    info = library.info(state.name())
    text.heading(f"{info.name}: {counted(info.size, info.unit)}")
    credit = info.credit
    text.note(
        info.description,
        credit.citation,
        f"Licence: {credit.licence}." if credit.licence else "",
        credit.url,
        *info.notes,
    )
    with st.container(horizontal=True):
        with text.explaining():
            exporting.report_button(state.load_two_sided(info))
            exporting.button(state.load(info.name))
        details.editing(info)
        catalogue.removing(info.name)

titles = ["Fetch a corpus", "Add your own"] if access.is_host() else []
*hosts, published = st.tabs([*titles, "Published figures"], key="datasets_tab", bind="query-params")
with published:
    text.note(f"As printed in “{PAPER}”, Tables 1, 3 and 5. Similarity is of the train split.")
    show.table(dataset_table.published(), "published", dataset_table.COLUMNS, cards=True)
    with st.expander("Observations on these figures"):
        text.bullets([F1_NOTE, *(note for row in PUBLISHED.values() for note in row.notes)])
if hosts:
    with hosts[0]:
        catalogue.fetching()
    with hosts[1], text.explaining():
        upload.form()
