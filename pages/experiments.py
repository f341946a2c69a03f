import streamlit as st

from stylevis.errors import counted
from stylevis.models import Gpt2Model, PgstModel
from stylevis.ui import access, evaluating, pgst_runs, running, state, text, training

VIEWS = ("Scores", "GPT-2", "PGST")

known, dataset = access.known_models(), state.dataset()
headline = st.empty()
view = st.segmented_control(
    "View",
    VIEWS,
    default="Scores",
    required=True,
    key="view",
    bind="query-params",
    label_visibility="collapsed",
)
running.under_way("train", "evaluate")
if access.is_host():
    with st.container(border=True), text.explaining():
        text.heading(f"{'Evaluate' if view == 'Scores' else 'Train'} on {dataset.name}")
        if view == "Scores":
            evaluating.form(dataset, known)
        elif view == "GPT-2":
            training.form(dataset.name)
        else:
            pgst_runs.form(dataset)

if view == "Scores":
    found = evaluating.chosen_scores(dataset.info)
    finding = evaluating.finding(dataset.info, found)
    if found:
        evaluating.scores(dataset.info, found)
    elif not access.is_host():
        finding = f"The host has not scored a model on {dataset.name} yet."
elif view == "GPT-2":
    tuned = sorted(
        (each for each in known.values() if isinstance(each, Gpt2Model)), key=lambda each: each.is_starter
    )
    own = [each.card.scores for each in tuned if not each.is_starter]
    finding = "Fine-tune GPT-2 on a dataset, alone or after training on several together, and see which does better."
    if own:
        better = sum(scores.gain.low > 0 for scores in own)
        finding = f"You have trained {counted(len(own), 'model')}, with {better} surely better than copying the input."
    training.finished(tuned)
else:
    trained = [each for each in known.values() if isinstance(each, PgstModel)]
    finding = "PGST swaps single words between two labels. Its classifier's accuracy bounds what a transfer can show."
    pgst_runs.cards(trained)
    for model in (
        each
        for each in trained
        if set(each.card.styles) == set(dataset.info.styles) and each.card.language == dataset.info.language
    ):
        pgst_runs.comparisons(model, dataset.info)
    pgst_runs.published()
with headline:
    text.finding(finding)
