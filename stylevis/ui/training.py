"""The form that starts training, the runs under way, and the finished ones beside the paper's Table 2."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from stylevis import jobs, models
from stylevis.charts import training as charts
from stylevis.experiments import estimate
from stylevis.experiments.task import Task
from stylevis.jobs import Job, Status
from stylevis.models import Model
from stylevis.pretrained import GPT2
from stylevis.published import PUBLISHED
from stylevis.ui import show, state, text, work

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
        if info.kind == "paired" and all(info.splits.values()) and info.name != name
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
        base = (
            st.text_input("Base model", GPT2, width=240, help="Any causal model's name or folder.").strip()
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


def under_way() -> None:
    """Every run that has started and not finished, whoever started it and however often the page was reloaded."""
    for job in jobs.started("train"):
        status, key = job.status(), job.folder.name
        if status.state == "done":
            continue

        def curve(now: Status, key: str = key) -> None:
            if now.curves:
                show.chart(charts.losses(now.curves), f"losses:{key}")

        with st.container(border=True):
            text.paragraph(f"stylevis {' '.join(job.arguments)}")
            if status.state == "running":
                work.watch(job, extra=curve)
                continue
            text.notice(
                status.error or "Stopped. It can carry on from its last checkpoint.",
                "error" if status.error else "info",
            )
            with st.container(horizontal=True):
                st.button("Resume", key=f"resume:{key}", on_click=job.start)
                st.button("Dismiss", key=f"dismiss:{key}", on_click=job.forget)


def _row(model: Model) -> dict[str, object]:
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


def runs(trained: Sequence[Model]) -> pd.DataFrame:
    return pd.DataFrame(map(_row, trained)).dropna(axis="columns", how="all")


def published() -> pd.DataFrame:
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
    cards = [
        model.card for model in models.every(lambda _: None).values() if model.card.fingerprint == fingerprint
    ]
    return [
        f"Measured: pre-training with {', '.join(card.settings.multitask)} gave {name} a %og of "
        f"{card.scores.percent_og:.3f}, on {card.settings.pairs:,} pairs ({card.name})."
        for card in cards
        if card.scores.percent_og
    ]
