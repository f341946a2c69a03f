"""The trained models of each kind. Each function draws one kind's, and returns the page's finding."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from stylevis.charts import models as charts
from stylevis.datasets.dataset import Info
from stylevis.errors import counted
from stylevis.models.base import TransferModel
from stylevis.models.checkpoints import CheckpointModel, Seq2SeqModel
from stylevis.models.gpt2 import Gpt2Model
from stylevis.models.pgst import PgstModel, comparisons
from stylevis.models.prompted import PromptedModel
from stylevis.models.rules import RuleModel
from stylevis.published import PAPER, PGST_FIGURES, PUBLISHED
from stylevis.terms import TERMS
from stylevis.ui.common import show, text

_FORMATS = {
    "BLEU": "%.1f",
    "BLEU-og": "%.2f",
    "BLEU-mt": "%.2f",
    "copy": "%.2f",
    "%og": "%.3f",
    "pairs": "localized",
    "rows": "localized",
    "training rows": "localized",
    "trade-off": "%.1f",
    "t": "%.1f",
}


def _table(name: str, rows: Any, heading: str = "", note: str = "", key: str = "") -> None:
    if heading:
        text.heading(heading)
    text.note(note)
    frame = pd.DataFrame(rows).dropna(axis="columns", how="all")
    if not frame.empty:
        columns = {column: show.number(column, _FORMATS[column]) for column in frame if column in _FORMATS}
        show.table(frame, name, columns, key=key)


def _named(model: TransferModel) -> dict[str, object]:
    card = model.card
    return {"model": f"{card.name} (starter)" if model.is_starter else card.name, "dataset": card.dataset}


def _gpt2(models: Sequence[Gpt2Model], info: Info) -> str:
    models = sorted(models, key=lambda model: model.is_starter)
    _table(
        "runs",
        list(map(_gpt2_row, models)),
        "Your runs, and the starter models",
        "BLEU measures overlap with the references, out of 100; copying the input is the score to beat. BLEU-og is "
        "after fine-tuning alone, and BLEU-mt after multi-task pre-training too. %og is their ratio: under 1, "
        "training together did harm. Intervals are 95%, by paired bootstrap over the test pairs.",
    )
    _table(
        "published-table-2",
        [
            {
                "dataset": name,
                "pairs": row.splits["train"],
                "BLEU-og": row.bleu[0],
                "BLEU-mt": row.bleu[1],
                "%og": row.bleu[1] / row.bleu[0],
            }
            for name, row in PUBLISHED.items()
        ],
        f"Published: Table 2 of “{PAPER}”",
        "That paper fine-tunes every weight on whole datasets, and gives no copy baseline.",
    )
    return _curves_and_finding(models) or (
        "Fine-tune GPT-2 on a dataset, alone or after training on several together, and see which does better."
    )


def _seq2seq(models: Sequence[Seq2SeqModel], info: Info) -> str:
    rows = [
        _named(model)
        | {
            "base": Path(model.card.settings.base).name,
            "pairs": model.card.settings.pairs,
            "copy": model.card.scores.copy_bleu.value,
            "BLEU": model.card.scores.bleu.value,
            "gain over copy": f"{model.card.scores.gain:+.1f}",
        }
        for model in models
    ]
    _table("seq2seq-runs", rows)
    return (
        _curves_and_finding(models)
        or "Fine-tune an encoder-decoder, such as T5 or BART, on a dataset's pairs."
    )


def _curves_and_finding(models: Sequence[Gpt2Model | Seq2SeqModel]) -> str:
    """Draw a chosen model's loss curve, and return how the user's own models scored, if there are any."""
    if curves := {model.card.name: model.card.curves for model in models if model.card.curves}:
        text.heading("Loss curve")
        name = st.selectbox(
            "Model", list(curves), label_visibility="collapsed", width=320, key="curve", bind="query-params"
        )
        show.chart(charts.losses(curves[name]), "losses")
    if trained := [model.card for model in models if not model.is_starter]:
        better = sum(card.scores.gain.low > 0 for card in trained)
        return f"You have trained {counted(len(trained), 'model')}, with {better} significantly better than copying."
    return ""


def _gpt2_row(model: Gpt2Model) -> dict[str, object]:
    card, scores, ratio = model.card, model.card.scores, model.card.scores.percent_og
    return _named(model) | {
        "pairs": card.settings.pairs,
        "copy": scores.copy_bleu.value,
        "BLEU-og": (scores.bleu_og or scores.bleu).value,
        "BLEU-mt": scores.bleu.value if scores.bleu_og else None,
        "%og": ratio.value if ratio else None,
        "%og, 95%": f"{ratio.low:.3f} to {ratio.high:.3f}" if ratio else None,
        "gain over copy": f"{scores.gain:+.1f}",
        "trained with": ", ".join(card.settings.multitask) or None,
    }


def _pgst(models: Sequence[PgstModel], info: Info) -> str:
    _table(
        "pgst-models",
        list(map(_pgst_row, models)),
        note="The starters learnt a few dozen authors, and are at chance on others. For a difference that carries "
        "over, fetch switchboard-gender on the Datasets page and train on it here; its licence forbids shipping that "
        "model.",
    )
    for model in (model for model in models if not model.unsuitable(info)):
        found = comparisons.cached_tables(model, info)
        for table in found:
            _table(table.name, table.frame, table.heading, table.note, key=model.card.name)
        if len(found) < 2:
            text.note(
                f"For the PGST paper's Tables 3 to 7, evaluate {model.card.name} under Scores with the approaches "
                "and other classifiers."
            )
    _table(
        "published-pgst",
        pd.DataFrame(PGST_FIGURES, columns=["figure", "Persian", "English"]),
        "Published: the PGST paper's figures",
        "Its corpora are formal Persian prose and Yelp reviews, and it scores transfers by its own classifier.",
    )
    return f"{TERMS['pgst']} Its classifier's accuracy bounds what it can show."


def _pgst_row(model: PgstModel) -> dict[str, object]:
    classifier = model.card.classifier
    return _named(model) | {
        "rows": model.card.rows,
        "accuracy": f"{classifier.usual:.1%}",
        "on unseen authors": f"{classifier.unseen_groups:.1%}" if classifier.unseen_groups else None,
        "by whole author": f"{classifier.whole_groups:.0%}" if classifier.whole_groups else None,
    }


def _rules(models: Sequence[RuleModel], info: Info) -> str:
    _table(
        "rule-models",
        [
            _named(model) | {"rules": model.card.rules, "BLEU": model.card.bleu, "copy": model.card.copy_bleu}
            for model in models
        ],
    )
    return (
        f"You have saved {counted(len(models), 'rule model')}. Every paired dataset has one in the Playground "
        "even so, and its scores are a baseline beside every system's."
    )


def _prompted(models: Sequence[PromptedModel], info: Info) -> str:
    if not models:
        return "The owner can connect a language model from a terminal, and ask it for any style in words."
    rows = [
        {
            "model": card.name,
            "style": card.styles[1],
            "asks": card.served_as,
            "at": card.host,
            "examples from": card.dataset,
        }
        for card in (model.card for model in models)
    ]
    _table("prompted-models", rows)
    return f"You have connected {counted(len(models), 'language model')}. Each is asked for a style in words."


def _checkpoints(models: Sequence[CheckpointModel], info: Info) -> str:
    if not models:
        return (
            "The owner can connect a Hugging Face checkpoint from a terminal. It then runs on this machine."
        )
    rows = [
        {
            "model": card.name,
            "style": card.styles[1],
            "checkpoint": Path(card.checkpoint).name
            if Path(card.checkpoint).is_absolute()
            else card.checkpoint,
            "prefix": card.prefix or None,
        }
        for card in (model.card for model in models)
    ]
    _table("checkpoints", rows)
    return f"You have connected {counted(len(models), 'checkpoint')}. Each runs on this machine."


_VIEWS: dict[type[TransferModel], Callable[[Any, Info], str]] = {
    Gpt2Model: _gpt2,
    PgstModel: _pgst,
    RuleModel: _rules,
    PromptedModel: _prompted,
    Seq2SeqModel: _seq2seq,
    CheckpointModel: _checkpoints,
}


def view(kind: type[TransferModel], known: Sequence[TransferModel], info: Info) -> str:
    models = [model for model in known if model.kind == kind.kind]
    if kind in _VIEWS:
        return _VIEWS[kind](models, info)
    _table(kind.kind, list(map(_named, models)))
    return f"You have {counted(len(models), f'{kind.title} model')}."
