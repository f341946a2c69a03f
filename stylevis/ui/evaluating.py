"""Scoring a model or a file of outputs, and the scores that a dataset has so far."""

from collections.abc import Sequence

import streamlit as st

from stylevis import files, paths
from stylevis.charts import evaluation_tables as tables
from stylevis.charts import pgst as charts
from stylevis.datasets.dataset import Dataset, Info
from stylevis.evaluation import scoring as evaluation
from stylevis.evaluation.rows import from_file
from stylevis.evaluation.scoring import Evaluation
from stylevis.language.diff import word_diff
from stylevis.models import Model, PgstModel
from stylevis.runtime.jobs import Job
from stylevis.ui import rows, show, state, text

_COLUMNS = {
    "trade-off, judge": show.number(
        "trade-off, judge",
        "%.1f",
        "Texts that the judge now gets wrong, less those that it now gets right, in 100.",
    ),
    "trade-off, own": show.number(
        "trade-off, own", "%.1f", "The same by PGST's own classifier, as in the paper."
    ),
    "ACC": show.number("ACC", "%.3f", "The share of outputs that the judge puts in the target style."),
    "BLEU": show.number("BLEU", "%.1f", "Against the references."),
    "self-BLEU": show.number("self-BLEU", "%.1f", "Against the source."),
    "meaning": show.number("meaning", "%.3f", "The cosine of the output's embedding and the source's."),
    "perplexity": show.number("perplexity", "%.0f", "By GPT-2. Lower is more fluent."),
}


def suitable(known: Sequence[Model], info: Info) -> list[str]:
    """The models that can be tried on a dataset, those with its styles first."""
    alike = [model for model in known if model.card.language == info.language]
    same = [model.card.name for model in alike if set(model.card.styles) == set(info.styles)]
    return list(
        dict.fromkeys(
            [*same, *(m.card.name for m in alike if m.card.kind == "gpt2" and info.kind == "paired")]
        )
    )


def form(dataset: Dataset, known: dict[str, Model]) -> None:
    info, splits = dataset.info, [name for name in ("test", "dev", "train") if dataset.info.splits[name]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [*suitable(list(known.values()), info), None]
        name = st.selectbox("System", names, format_func=lambda each: each or "A file of outputs", width=260)
        split = st.selectbox(
            "Split",
            splits,
            width=110,
            help="Where a dataset has authors, dev has seen ones and test unseen ones.",
        )
        limit = st.number_input("Rows", 1, value=300, step=100, width=140)
        words = st.number_input("Words at most", 1, value=None, placeholder="Any", width=150)
    arguments = ["evaluate", info.name, f"--split={split}", f"--limit={limit}", *state.label_arguments(info)]
    arguments += [f"--max-words={words}"] if words else []
    identity = known[name].digest if name else ""
    if name:
        arguments.append(f"--model={name}")
    if name and isinstance(known[name], PgstModel):
        more = {
            "--sweep": "Paper mode and every strength",
            "--approaches": "The four approaches",
            "--classifiers": "Other classifiers (slow)",
        }
        arguments += st.pills(
            "Also", list(more), selection_mode="multi", default="--sweep", format_func=more.__getitem__
        )
    upload = (
        None
        if name
        else st.file_uploader(
            "A file with an output on each line, alone or beside its source, for each row of the split",
            max_upload_size=50,
        )
    )
    if st.button("Evaluate", type="primary", icon=":material/play_arrow:", disabled=not (name or upload)):
        if upload:
            kept = paths.cache() / "outputs" / files.digest(upload.file_id) / files.bare_name(upload.name)
            with files.new_file(kept) as scratch:
                scratch.write_bytes(upload.getvalue())
            from_file(kept, dataset, split, limit, words)
            arguments.append(f"--outputs={kept}")
        Job(tuple(arguments), identity + info.fingerprint).start()
        st.rerun()


def finding(info: Info, found: Sequence[Evaluation]) -> str:
    judged = [(each.measures.judge.trade_off.value, each) for each in found if each.measures.judge]
    if not judged:
        return f"Score a model, or any system's outputs, on {info.name}: how far the style moves, and what it costs."
    strength, best = max(judged, key=lambda pair: pair[0])
    return (
        f"On {best.rows} of {info.name}, “{best.system}” moves the style furthest (trade-off {strength:.1f}), "
        f"and keeps a meaning of {best.measures.meaning:.2f}."
    )


def chosen_scores(info: Info) -> list[Evaluation]:
    """Only systems that were tried on the same rows are set side by side."""
    stored = evaluation.stored(info)
    if len(stored) > 1:
        return stored[st.selectbox("Scores on", list(stored), width=420)]
    return next(iter(stored.values()), [])


def scores(info: Info, found: Sequence[Evaluation]) -> None:
    if found[0].copy.judge:
        show.chart(charts.strength_and_meaning(found), "strength-and-meaning")
    text.note(
        "The judge is a logistic regression on the train split, which no system consults.",
        "G and H are the geometric and harmonic means of 1/perplexity, word overlap, ACC and self-BLEU.",
        "GPT-2 gives no perplexity outside English, so there is no G or H." * (info.language != "en"),
    )
    show.table(tables.systems(found), f"{info.name}-evaluation", _COLUMNS)
    by_name = {each.system: each for each in found}
    shown = by_name[st.selectbox("The first outputs of", list(by_name), width=320)]
    if rows.may_show(info):
        pairs = (word_diff(*pair) for pair in shown.examples[:8])
        rows.html_table(
            [("input", "side-0"), ("output", "side-1")],
            ([rows.marked(a, "del"), rows.marked(b, "ins")] for a, b in pairs),
        )
    text.note(f"Signature: {shown.signature}")
