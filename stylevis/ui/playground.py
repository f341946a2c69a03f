"""Trying models: outputs that stream in side by side, how they compare with people's, and whole files."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import PurePath

import pandas as pd
import streamlit as st

from stylevis import models, pretrained, serving
from stylevis.charts import similarity, training
from stylevis.datasets.readers.decoding import decode, lines
from stylevis.errors import StyleVisError, counted
from stylevis.experiments.changes import moved
from stylevis.jobs import Job
from stylevis.language.diff import word_diff
from stylevis.measures.similarity import MEASURES, compare
from stylevis.models import Model
from stylevis.transfer.gpt2.requests import Rewrite
from stylevis.ui import rows, show, text, work

ALTERNATIVES = 3
MAX_CHARACTERS, MAX_LINES = 5_000, 2_000
FEATURES_SHOWN = 6


def examples(model: Model) -> list[str]:
    return list(json.loads((models.STARTERS / "examples.json").read_bytes()).get(model.card.name, []))


def have_bases(chosen: Sequence[Model]) -> bool:
    """Download the pretrained model under the adapters, the first time that one is used."""
    absent = next((model.base for model in chosen if not pretrained.on_disk(model.base)), None)
    if absent:
        text.notice(f"{absent} is downloaded once, on first use.")
        work.need(Job(("fetch", f"--base={absent}")))
    return not absent


def _output(html: str) -> str:
    return f'<p class="sv-output sv-text" dir="auto">{html}</p>'


def side_by_side(chosen: Sequence[Model], source: str, method: str, again: bool) -> list[Rewrite]:
    """Each model's output. One that is under way or done is kept, so that other controls do not redo it."""
    held = {} if again else st.session_state.get("rewrites", {})
    keys = [(model.card.name, model.card.scores.bleu.value, source, method) for model in chosen]
    started = [
        held.get(key) or serving.submit(model, source, method, ALTERNATIVES)
        for key, model in zip(keys, chosen, strict=True)
    ]
    st.session_state["rewrites"] = dict(zip(keys, started, strict=True))
    slots = []
    for model, place in zip(chosen, st.columns(len(chosen), border=True), strict=True):
        with place:
            text.note(f"{model.card.name}: {' → '.join(model.card.styles)}")
            slots.append(st.empty())
    while not all(rewrite.wait(0.04) for rewrite, _ in started):
        for slot, (rewrite, server) in zip(slots, started, strict=True):
            so_far = rewrite.output().strip()
            slot.html(
                _output(f"{escape(so_far)} ▍")
                if so_far
                else f'<p class="sv-note">{escape(server.description)}</p>'
            )
    for slot, model, (rewrite, server) in zip(slots, chosen, started, strict=True):
        with slot.container():
            _result(model, rewrite)
            text.note(server.description)
    return [rewrite for rewrite, _ in started]


def _result(model: Model, rewrite: Rewrite) -> None:
    outputs = rewrite.outputs()
    before = rows.marked(word_diff(rewrite.text, outputs[0])[0], "del")
    st.html(f'<p class="sv-note sv-text" dir="auto">{before}</p>')
    for output in outputs:
        st.html(_output(rows.marked(word_diff(rewrite.text, output)[1], "ins")))
    warnings = serving.warnings(model, rewrite)
    for warning in warnings:
        text.notice(warning, "warning")
    if not warnings and outputs == [rewrite.text]:
        text.note("The model found nothing to change.")


def beside_people(model: Model, rewrite: Rewrite) -> None:
    card, jaccard = model.card, compare(rewrite.text, rewrite.output())[0]
    counts, measure = card.humans.histograms["jaccard"], MEASURES["jaccard"]
    more = sum(counts[: int(measure.bin_of(jaccard))]) / sum(counts)
    text.heading(f"{card.name} beside the pairs of {card.dataset}")
    text.note(
        f"This output has a Jaccard similarity of {jaccard:.2f} with your text. About {more:.0%} of "
        "the dataset's pairs change more."
    )
    left, right = st.columns(2)
    with left:
        show.chart(
            similarity.histogram(measure, {card.dataset: counts}, (jaccard, "this output")),
            f"among-pairs:{card.name}",
        )
    with right:
        features = moved(card, rewrite.text, rewrite.output()).head(FEATURES_SHOWN)
        if features.empty:
            text.note("No feature moved.")
        else:
            show.chart(training.moved(features), f"features-moved:{card.name}")
    text.note(*card.readme().splitlines()[2:-1])


def whole_file(model: Model) -> None:
    upload = st.file_uploader("A text file, with a text on each line", max_upload_size=5)
    if not upload:
        return
    texts = [line[:-1] for line in lines(decode(upload.getvalue(), upload.name, None)[0])]
    if not any(map(str.strip, texts)) or len(texts) > MAX_LINES:
        raise StyleVisError(
            f"{upload.name} has {counted(sum(bool(each.strip()) for each in texts), 'line')} of text. "
            "This page takes 1 to "
            f"{MAX_LINES:,} lines; for more, run `stylevis transfer {model.card.name} < FILE`."
        )
    key = (upload.file_id, model.card.name)
    if st.session_state.get("file_rewrites", [None])[0] != key:
        st.session_state["file_rewrites"] = key, []
    rewrites, bar = st.session_state["file_rewrites"][1], st.empty()
    while len(rewrites) < len(
        texts
    ):  # a few lines at a time, so that other people's sentences get their turn
        bar.progress(len(rewrites) / len(texts), f"Line {len(rewrites) + 1:,} of {len(texts):,}")
        batch = [serving.submit(model, each)[0] for each in texts[len(rewrites) : len(rewrites) + 16]]
        rewrites += [rewrite for rewrite in batch if rewrite.wait()]
    bar.empty()
    outputs = [rewrite.output() for rewrite in rewrites]
    name = f"{PurePath(upload.name).stem}.{model.card.name}.txt"
    st.download_button(
        "The outputs, line for line",
        "\n".join([*outputs, ""]),
        name,
        on_click="ignore",
        icon=":material/download:",
    )
    warnings = [" ".join(serving.warnings(model, each)) for each in rewrites]
    show.table(pd.DataFrame({"input": texts, "output": outputs, "warnings": warnings}), "transfers")
