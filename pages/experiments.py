import streamlit as st

from stylevis import evaluate, models, train
from stylevis.evaluation import verdict
from stylevis.ui.common import access, state, text, work
from stylevis.ui.experiments import evaluating, score_views, scoreboard, trained, training

known, dataset = list(access.known_models().values()), state.dataset()
kinds = {kind.title: kind for kind in models.kinds().values()}
headline, gloss = st.container(), ""
view = st.segmented_control(
    "View",
    ["Scores", *kinds],
    default="Scores",
    required=True,
    key="view",
    bind="query-params",
    label_visibility="collapsed",
)
work.under_way(evaluate, train)

if view in kinds:
    if access.is_host() and (trainer := kinds[view].training):
        with st.container(border=True), text.explaining():
            text.heading(f"Train on {dataset.name}")
            training.form(trainer, dataset)
    finding = trained.view(kinds[view], known, dataset.info)
else:
    form = st.container()
    group = scoreboard.chosen_group(dataset)
    board = scoreboard.board_of(group) if group else None
    if access.is_host():
        with form, st.expander("Add systems", expanded=not board, icon=":material/add:"), text.explaining():
            evaluating.form(dataset, known)
    if group and board:
        finding, gloss = verdict.sentence(board), verdict.gloss(board)
        scoreboard.table(board)
        look = st.segmented_control(
            "Look closer",
            [*score_views.VIEWS, "Kept systems"],
            default="Plot",
            required=True,
            key="look",
            bind="query-params",
        )
        if look in score_views.VIEWS:
            score_views.VIEWS[look](board)
        else:
            scoreboard.manage(dataset.info, group.entries)
        text.signature(board.signature)
    elif access.is_host():
        finding = f"Score systems on {dataset.name}: which is best, and is the difference significant?"
    else:
        finding = f"The host has not scored a system on {dataset.name} yet."
    if group and not board:
        scoreboard.unscored(dataset.info, group)
with headline:
    text.finding(finding)
    text.note(gloss)
