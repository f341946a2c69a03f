import streamlit as st

from stylevis import evaluate, models, train
from stylevis.evaluation import slices, verdict
from stylevis.ui.common import access, controls, state, text, work
from stylevis.ui.experiments import evaluating, own_table, score_views, scoreboard, trained, training

OWN_TABLE = "A table of outputs"

known, dataset = list(access.known_models().values()), state.dataset()
kinds = {kind.title: kind for kind in models.kinds().values()}
headline, board = st.container(), None
views = ["Scores", *[OWN_TABLE] * access.is_host(), *kinds]
view = controls.view_switch("View", views, "view", label_visibility="collapsed")
work.under_way(evaluate, train)

if view in kinds:
    if access.is_host() and (trainer := kinds[view].training):
        with st.container(border=True), text.explaining():
            text.heading(f"Train on {dataset.name}")
            training.form(trainer, dataset)
    finding = trained.view(kinds[view], known, dataset.info)
elif view == OWN_TABLE:
    finding = "Score a table of systems' outputs. It needs no dataset and no references."
    with st.container(border=True), text.explaining():
        own_table.form()
    if board := own_table.board():
        scoreboard.table(board)
        score_views.look_closer(board.pooled, {})
else:
    form = st.container()
    group = scoreboard.chosen_group(dataset)
    board = scoreboard.board_of(group) if group else None
    finding = f"The host has not scored a system on {dataset.name} yet."
    if access.is_host():
        finding = f"Score systems on {dataset.name}: which is best, and is the difference significant?"
        with form, st.expander("Add systems", expanded=not board, icon=":material/add:"), text.explaining():
            evaluating.form(dataset, known)
    if group and board:
        entries, whole = group.entries, board
        if per := state.pick_per(dataset):
            with text.explaining():
                board = slices.sliced(whole, per)
        scoreboard.table(board)
        score_views.look_closer(whole, {"Kept systems": lambda _: scoreboard.manage(dataset.info, entries)})
    elif group:
        scoreboard.unscored(dataset.info, group)
with headline:
    text.finding(verdict.sentence(board) if board else finding)
    text.note(verdict.gloss(board) if board else "")
