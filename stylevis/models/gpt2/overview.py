"""The finished runs, beside the datasets paper's Table 2."""

from collections.abc import Sequence

import pandas as pd

from stylevis.errors import counted
from stylevis.models.gpt2.card import Gpt2Card
from stylevis.models.overview import Overview, Table
from stylevis.published import PAPER, PUBLISHED

_FORMATS = {"BLEU-og": "%.2f", "BLEU-mt": "%.2f", "copy": "%.2f", "%og": "%.3f", "pairs": "localized"}


def overview(own: Sequence[Gpt2Card], starters: Sequence[Gpt2Card]) -> Overview:
    finding = "Fine-tune GPT-2 on a dataset, alone or after training on several together, and see which does better."
    if own:
        better = sum(card.scores.gain.low > 0 for card in own)
        finding = f"You have trained {counted(len(own), 'model')}, with {better} surely better than copying the input."
    rows = [_row(card.name, card) for card in own] + [
        _row(f"{card.name} (starter)", card) for card in starters
    ]
    runs = Table(
        "runs",
        "Your runs, and the starter models",
        pd.DataFrame(rows).dropna(axis="columns", how="all"),
        "BLEU measures overlap with the references, out of 100; copying the input is the score to beat. BLEU-og is "
        "after fine-tuning alone, and BLEU-mt after multi-task pre-training too. %og is their ratio: under 1, "
        "training together did harm. Intervals are 95%, by paired bootstrap over the test pairs.",
        _FORMATS,
    )
    published = Table(
        "published-table-2",
        f"Published: Table 2 of “{PAPER}”",
        _published(),
        "That paper fine-tunes every weight on whole datasets, and gives no copy baseline.",
        _FORMATS,
    )
    return Overview(finding, [runs, published])


def _row(name: str, card: Gpt2Card) -> dict[str, object]:
    scores, ratio = card.scores, card.scores.percent_og
    return {
        "model": name,
        "dataset": card.dataset,
        "pairs": card.settings.pairs,
        "copy": scores.copy_bleu.value,
        "BLEU-og": (scores.bleu_og or scores.bleu).value,
        "BLEU-mt": scores.bleu.value if scores.bleu_og else None,
        "%og": ratio.value if ratio else None,
        "%og, 95%": f"{ratio.low:.3f} to {ratio.high:.3f}" if ratio else None,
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
