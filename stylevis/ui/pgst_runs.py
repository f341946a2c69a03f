"""Training PGST from a page, and a model's tables beside the paper's figures."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from stylevis import models
from stylevis.charts import evaluation_tables as tables
from stylevis.datasets.dataset import Dataset, Info
from stylevis.models import PgstModel
from stylevis.models.pgst import tables as pgst_tables
from stylevis.models.pgst import training as pgst
from stylevis.models.pgst.recipe import ROWS, Recipe
from stylevis.published import PGST_FIGURES
from stylevis.runtime.jobs import Job
from stylevis.ui import access, show, state, text

_COLUMNS = {"trade-off": show.number("trade-off", "%.1f"), "t": show.number("t", "%.1f")}


def form(dataset: Dataset) -> None:
    info, available = dataset.info, max(1, dataset.info.splits["train"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows = st.number_input("Rows", 1, available, min(ROWS, available), 10_000, width=160)
        epochs = st.number_input("Epochs", 1, 20, Recipe().epochs, width=130)
        name = st.text_input("Save as", f"{info.name[:70]}-pgst", width=260).strip()
        vectors = (
            access.may_name_paths()
            and st.text_input("A fastText file", placeholder="None: train vectors", width=260).strip()
        )
    overwrite = models.exists(name) and st.checkbox("Replace the model of that name")
    if st.button("Train", type="primary", icon=":material/play_arrow:"):
        models.check_free(name, overwrite)
        pgst.check(dataset)
        arguments = [f"--as={name}", f"--rows={rows}", f"--epochs={epochs}", *state.label_arguments(info)]
        arguments += ["--overwrite"] * overwrite + [f"--vectors={vectors}"] * bool(vectors)
        Job(("train", "pgst", info.name, *arguments)).start()
        st.rerun()


def cards(trained: Sequence[PgstModel]) -> None:
    table = pd.DataFrame(
        {"model": model.card.name + " (starter)" * model.is_starter, "dataset": model.card.dataset}
        | {"rows": model.card.rows, "accuracy": f"{scores.usual:.1%}"}
        | {"on unseen authors": scores.unseen_groups and f"{scores.unseen_groups:.1%}"}
        for model in trained
        for scores in [model.card.classifier]
    )
    show.table(table, "pgst-models", {"rows": show.number("rows", "localized")})


def comparisons(model: PgstModel, info: Info) -> None:
    classified, approaches = pgst_tables.stored(model, info)
    name = model.card.name
    if classified:
        text.heading(f"Classifiers on {info.name} (the paper's Table 3)")
        show.table(
            tables.classifiers(classified),
            f"{name}-classifiers",
            {"training rows": show.number("training rows", "localized")},
        )
    if approaches:
        text.heading(f"The four approaches of {name} (Tables 4 to 7)")
        text.note(
            f"On {approaches.rows}. D_a is the classifier's accuracy before the transfer and T_a "
            "after it; T_r is on the",
            "texts that it had right, and T_w on those that it had wrong. The trade-off is (f − h) / n × 100.",
            "The paired t-test compares its probabilities before and after.",
        )
        show.table(tables.approaches(approaches), f"{name}-approaches", _COLUMNS)
    if not (classified and approaches):
        text.note(
            f"For the paper's Tables 3 to 7, evaluate {name} under Scores with the approaches and other classifiers."
        )


def published() -> None:
    text.heading("Published: the PGST paper's figures")
    show.table(pd.DataFrame(PGST_FIGURES, columns=["figure", "Persian", "English"]), "published-pgst")
    text.note(
        "Its corpora are formal Persian prose and Yelp reviews, and it scores transfers by its own classifier."
    )
