"""The form that starts training, and the finished runs beside the paper's Table 2."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from stylevis import models
from stylevis.charts import training as charts
from stylevis.datasets.trainable import obstacles_together
from stylevis.models import Gpt2Model
from stylevis.models.gpt2 import estimate
from stylevis.models.gpt2.task import Task
from stylevis.published import PUBLISHED
from stylevis.runtime.jobs import Job
from stylevis.runtime.pretrained import GPT2
from stylevis.ui import access, show, state, text

TEST_PAIRS = 500
COLUMNS = {name: show.number(name, "%.2f") for name in ("BLEU-og", "BLEU-mt", "copy")} | {
    "%og": show.number("%og", "%.3f", "BLEU-mt over BLEU-og. Under 1, training together did harm."),
    "pairs": show.number("pairs", "localized"),
}


def form(name: str) -> None:
    dataset = state.load(name)
    usable = [
        info.name
        for info in state.infos()
        if info.name != name and not obstacles_together(dataset.info, info)
    ]
    source, target = Task(dataset).styles
    available = dataset.info.splits["train"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        directions = {False: f"{source} → {target}", True: f"{target} → {source}"}
        reverse = st.selectbox("Direction", list(directions), format_func=directions.__getitem__, width=240)
        pairs = st.number_input(
            "Pairs", 1, available, min(2000, available), 500, width=150, help="The budget for each dataset."
        )
        epochs = st.number_input("Epochs", 1, 20, width=130)
        partners = st.multiselect(
            "Pre-train together with", usable, placeholder="Nothing: single-task", width=300
        )
    task, others = Task(dataset, reverse, pairs), [Task(state.load(other), pairs=pairs) for other in partners]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        base = GPT2
        if access.may_name_paths():
            base = (
                st.text_input(
                    "Base model", GPT2, width=240, help="Any causal model's name or folder."
                ).strip()
                or GPT2
            )
        model = st.text_input("Save as", task.model_name(bool(others)), width=295).strip()
        full = st.toggle("All weights", help="Full fine-tuning, as in the paper. Otherwise LoRA.")
        level = st.toggle(
            "Level case and spacing", help="For a dataset whose two sides were prepared differently."
        )
    overwrite = models.exists(model) and st.checkbox("Replace the model of that name")
    text.note(estimate.describe(task, others, base, epochs, full, TEST_PAIRS))
    if st.button("Train", type="primary", icon=":material/play_arrow:"):
        models.check_free(model, overwrite)
        flags = {"--reverse": reverse, "--full": full, "--level": level, "--overwrite": overwrite}
        arguments = [f"--as={model}", f"--pairs={pairs}", f"--epochs={epochs}", f"--base={base}"]
        arguments += [
            *(f"--multitask={other}" for other in partners),
            *(flag for flag, on in flags.items() if on),
        ]
        Job(("train", "gpt2", name, *arguments)).start()
        st.rerun()


def finished(tuned: Sequence[Gpt2Model]) -> None:
    text.heading("Your runs, and the starter models")
    text.note(
        "BLEU measures overlap with the references, out of 100; copying the input is the score to beat.",
        "BLEU-og is after fine-tuning alone, and BLEU-mt after multi-task pre-training too.",
        "Intervals are 95%, by paired bootstrap over the test pairs.",
    )
    show.table(pd.DataFrame(map(_row, tuned)).dropna(axis="columns", how="all"), "runs", COLUMNS)
    left, right = st.columns(2, gap="medium")
    with left:
        text.heading("Published: the paper's Table 2")
        show.table(_published(), "published-table-2", COLUMNS)
        text.note("The paper fine-tunes every weight on whole datasets, and gives no copy baseline.")
    with right:
        text.heading("Loss curve")
        curves = {model.card.name: model.card.curves for model in tuned}
        if name := st.selectbox("Model", list(curves), label_visibility="collapsed"):
            show.chart(charts.losses(curves[name]), "losses")


def _row(model: Gpt2Model) -> dict[str, object]:
    card, scores = model.card, model.card.scores
    joint = scores.bleu_og is not None
    return {
        "model": card.name + " (starter)" * model.is_starter,
        "dataset": card.dataset,
        "pairs": card.settings.pairs,
        "copy": scores.copy_bleu.value,
        "BLEU-og": (scores.bleu_og or scores.bleu).value,
        "BLEU-mt": scores.bleu.value if joint else None,
        "%og": scores.percent_og and scores.percent_og.value,
        "%og, 95%": scores.percent_og and f"{scores.percent_og.low:.3f} to {scores.percent_og.high:.3f}",
        "gain over copy": f"{scores.gain:+.1f}",
        "trained with": ", ".join(card.settings.multitask) or None,
    }


def _published() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "dataset": name,
            "pairs": row.splits["train"],
            "BLEU-og": row.bleu[0],
            "BLEU-mt": row.bleu[1],
            "%og": row.bleu[1] / row.bleu[0],
        }
        for name, row in PUBLISHED.items()
    )


def measured_against(name: str, fingerprint: str) -> list[str]:
    """What joint training really did to a dataset, for setting beside the heuristic's advice."""
    tuned = (model for model in models.every(lambda _: None).values() if isinstance(model, Gpt2Model))
    cards = [model.card for model in tuned if model.card.fingerprint == fingerprint]
    return [
        f"Measured: pre-training with {', '.join(card.settings.multitask)} gave {name} a %og of "
        f"{card.scores.percent_og:.3f}, on {card.settings.pairs:,} pairs ({card.name})."
        for card in cards
        if card.scores.percent_og
    ]
