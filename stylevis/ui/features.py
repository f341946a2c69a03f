"""The features and words with the largest weights in a classifier, with example sentences."""

from collections.abc import Sequence
from html import escape

import pandas as pd
import streamlit as st

from stylevis.analysis.ablation import Ablation, Cue
from stylevis.analysis.features import FULL, TITLES
from stylevis.analysis.features.table import WORDS
from stylevis.charts import ablation as charts
from stylevis.datasets.dataset import Info
from stylevis.language.diff import Piece, phrase_in
from stylevis.ui.common import rows, show, text

ILLUSTRATED = 4


def strongest(ablation: Ablation, group: str, info: Info) -> None:
    features = [cue for cue in ablation.groups[FULL if group == WORDS else group].cues if cue.group != WORDS]
    words = ablation.groups[WORDS].cues
    titles = ["Strongest features", "Strongest words"]
    if group not in (FULL, WORDS):
        titles[0] += f": {TITLES[group].lower()}"
    for place, title, cues in zip(st.columns(2), titles, (features, words), strict=True):
        with place:
            text.heading(title)
            if cues:
                show.chart(charts.cues(cues, info.styles), f"cues:{title}")
            else:
                text.note("The classifier gave none of these any weight.")
    shown = (
        words if group == WORDS else sorted(ablation.groups[group].cues, key=lambda cue: -abs(cue.strength))
    )
    text.heading("Sentences that show them")
    for side, place in enumerate(st.columns(2)):
        with place:
            _examples(
                [cue for cue in shown if (cue.strength > 0) == side and cue.examples], info.styles[side], side
            )
    table = pd.DataFrame(
        [(cue.group, cue.name, cue.strength) for cue in (*features, *words)],
        columns=["group", "feature", "weight"],
    )
    show.download(table, f"{info.name}-{group}-features")


def _examples(cues: Sequence[Cue], style: str, side: int) -> None:
    body = [
        [
            escape(cue.label),
            "\n".join(
                rows.marked(_with_word(example, cue), ("del", "ins")[side]) for example in cue.examples[:2]
            ),
        ]
        for cue in cues[:ILLUSTRATED]
    ]
    rows.html_table([("more of", "aside"), (style, f"side-{side}")], body)


def _with_word(example: str, cue: Cue) -> list[Piece]:
    return phrase_in(example, cue.name) if cue.group == WORDS else [Piece(example, False)]
