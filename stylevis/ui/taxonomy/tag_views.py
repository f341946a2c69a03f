"""Everyone's tags: agreement, history, the grid of all datasets, and the files for git."""

from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from stylevis.charts import taxonomy as charts
from stylevis.taxonomy import PROPERTIES, tags
from stylevis.taxonomy.consensus import Verdict, consensus, verdicts
from stylevis.taxonomy.starting import Tags
from stylevis.taxonomy.tags import exchange
from stylevis.taxonomy.tags.merging import ImportReport
from stylevis.ui.common import show, state, text


def answers(every: Mapping[str, Tags]) -> None:
    """Draw the answers as a tree; and as a list on a phone, where the tree would not fit."""
    found = verdicts(every)
    with st.container(key="not-on-phones"):
        key = f"tree:{[(name, verdict.value, sorted(set(verdict.votes.values()))) for name, verdict in found.items()]}"
        show.chart(show.shared(key, lambda: charts.tree(found)), "taxonomy")
        text.note(charts.KEY if every else "")
    if found:
        with st.container(key="only-on-phones"), st.expander("The answers so far"):
            text.bullets(f"{PROPERTIES[name].title}: {verdict.wording}" for name, verdict in found.items())


def _agreement_on(name: str, verdict: Verdict | None, every: Mapping[str, Tags]) -> dict[str, object]:
    notes = [f"{own[name].note} ({who})" for who, own in every.items() if name in own and own[name].note]
    votes = verdict.votes if verdict else {}
    return {
        "property": PROPERTIES[name].title,
        "consensus": verdict.wording if verdict else "unknown",
        "agreement": verdict.agreement if verdict else None,
        "answers": "; ".join(f"{value} ({who})" for who, value in votes.items()),
        "notes": "; ".join(notes),
    }


def agreement(dataset: str, every: Mapping[str, Tags]) -> None:
    found = verdicts(every)
    table = pd.DataFrame(_agreement_on(name, found.get(name), every) for name in PROPERTIES)
    table = table[(table["answers"] != "") | (table["notes"] != "")]
    if table.empty:
        return text.notice("Nobody has tagged this dataset yet.")
    text.note(
        "The consensus is the commonest answer. Agreement is the share of pairs of people who gave the same one.",
        "Answers in free text are not voted on, and stand side by side.",
    )
    show.table(
        table.astype({"agreement": float}),
        f"{dataset}-agreement",
        {"agreement": show.number("agreement", "percent")},
        cards=True,
    )


def history(dataset: str) -> None:
    if not (edits := tags.history(dataset)):
        return text.notice("No changes yet.")
    show.table(
        pd.DataFrame(map(vars, reversed(edits))).astype({"undoes": "Int64"}),
        f"{dataset}-history",
        {"author": "by"},
    )


def consensus_table(names: Sequence[str]) -> pd.DataFrame:
    rows = [
        {key: verdict.wording for key, verdict in verdicts(tags.tags(name)).items() if verdict.is_answered}
        for name in names
    ]
    return pd.DataFrame(rows, pd.Index(names, name="dataset"), list(PROPERTIES)).astype("str")


def grid() -> None:
    choices = [(name, value) for name, question in PROPERTIES.items() for value in question.values]
    wanted = st.multiselect(
        "Show only datasets with",
        choices,
        format_func=lambda c: f"{PROPERTIES[c[0]].title}: {c[1]}",
        key="with",
        bind="query-params",
    )
    names = state.taggable()
    for key in {key for key, _ in wanted}:
        names = [name for name in names if (key, consensus(tags.tags(name)).get(key)) in wanted]
    table = consensus_table(names)
    show.table(table, "tags", {"dataset": st.column_config.TextColumn(pinned=True)}, cards=True)


def sharing() -> None:
    text.note(
        "Everybody's tags for every dataset, in a sorted file that suits git.",
        "Importing adds to what is here, and of two answers that differ keeps the newer.",
    )
    with st.container(horizontal=True):
        for suffix in ("yaml", "json"):
            st.download_button(
                f"Export {suffix.upper()}",
                exchange.export(tags.taggable(), as_json=suffix == "json"),
                f"tags.{suffix}",
                on_click="ignore",
                icon=":material/download:",
            )
    upload = st.file_uploader("A tags file to import", ["yaml", "yml", "json"], max_upload_size=10)
    if not upload:
        return
    overwrite = st.checkbox(
        "Take the file's answers, even over newer ones", key=f"overwrite:{upload.file_id}"
    )
    if st.button("Import", type="primary"):
        outcome = exchange.merge(upload.getvalue(), upload.name, overwrite=overwrite)
        st.session_state["import_outcome"] = outcome
        st.rerun()
    if "import_outcome" in st.session_state:
        _imported(st.session_state.pop("import_outcome"))


def _imported(outcome: ImportReport) -> None:
    left_out = outcome.kept or outcome.conflicts or outcome.ruled_out or outcome.unknown_datasets
    text.notice(outcome.summary(), "warning" if left_out else "success")
    if details := outcome.details():
        text.bullets(details)
