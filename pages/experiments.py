import streamlit as st

from stylevis import models
from stylevis.charts import training as charts
from stylevis.errors import counted
from stylevis.ui import show, state, text, training

known = models.every(lambda problem: text.notice(problem, "error"))
own = [model for model in known.values() if not model.is_starter]
if own:
    better = sum(model.card.scores.gain.low > 0 for model in own)
    text.finding(
        f"You have trained {counted(len(own), 'model')}, with {better} surely better than copying the input."
    )
else:
    text.finding(
        "Fine-tune GPT-2 on a dataset, alone or after training on several together, and see which does better."
    )
training.under_way()
with st.container(border=True), text.explaining():
    text.heading(f"Train on {state.name()}")
    training.form(state.name())

text.heading("Your runs, and the starter models")
text.note(
    "BLEU measures overlap with the references, out of 100; copying the input is the score to beat.",
    "BLEU-og is after fine-tuning alone, and BLEU-mt after multi-task pre-training too.",
    "Intervals are 95%, by paired bootstrap over the test pairs.",
)
every = [*own, *(model for model in known.values() if model.is_starter)]
if every:
    show.table(training.runs(every), "runs", training.COLUMNS)
left, right = st.columns(2, gap="medium")
with left:
    text.heading("Published: the paper's Table 2")
    show.table(training.published(), "published-table-2", training.COLUMNS)
    text.note("The paper fine-tunes every weight on whole datasets, and gives no copy baseline.")
with right:
    text.heading("Loss curve")
    if name := st.selectbox("Model", [model.card.name for model in every], label_visibility="collapsed"):
        show.chart(charts.losses(known[name].card.curves), "losses")
