"""Figures from *Contextualizing Variation in Text Style Transfer Datasets* and the PGST paper, as printed there.

Everything in this module is the papers' own, and is labelled "published" wherever it is shown.
"""

from dataclasses import dataclass

PAPER = "Contextualizing Variation in Text Style Transfer Datasets"
DIVERGENCE_MARK = 0.075

_GROUPS = ("FF", "LexC", "Read", "LexD", "UPOS", "XPOS", "SenL", "Phr", "Sub", "BoW")
_MEASURES = ("jaccard", "levenshtein", "levenshtein_norm", "f1")


@dataclass(frozen=True)
class Published:
    styles: tuple[str, str]
    domain: str
    annotation: str
    splits: dict[str, int]  # Table 1, which rounds them
    bleu: tuple[float, float]  # Table 2: BLEU-og and BLEU-mt
    similarity: dict[str, float]  # Table 3, on the train split
    ablation: dict[str, float]  # Table 5, as shares
    divergence: dict[str, float]  # Table 6
    notes: tuple[str, ...] = ()


def _row(
    table1: tuple[str, str, str, str, int, int, int],
    table2: tuple[float, float],
    table3: tuple[float, ...],
    table5: tuple[float, ...],
    table6: tuple[float, ...],
    note: str = "",
) -> Published:
    source, target, domain, annotation, train, dev, test = table1
    return Published(
        styles=(source, target),
        domain=domain,
        annotation=annotation,
        splits={"train": train, "dev": dev, "test": test},
        bleu=table2,
        similarity=dict(zip(_MEASURES, table3, strict=True)),
        ablation={group: round(percent / 100, 3) for group, percent in zip(_GROUPS, table5, strict=True)},
        divergence=dict(zip(_GROUPS, table6, strict=True)),
        notes=(note,) if note else (),
    )


PUBLISHED = {
    "flickr": _row(
        table1=("romantic", "humorous", "image captions", "manual", 6000, 500, 500),
        table2=(8.14, 7.18),
        table3=(0.2257, 11.92, 0.7728, 0.3623),
        table5=(75.6, 51.7, 55.7, 52.4, 59.4, 62.3, 51.8, 54.2, 60.5, 74.2),
        table6=(0.022, 0.086, 0.081, 0.067, 0.088, 0.063, 0.137, 0.105, 0.107, 0.018),
        note="On Flickr, copying the input scores a BLEU near the published GPT-2's 8.14.",
    ),
    "shakespeare": _row(
        table1=("Shakespeare", "modern", "literature", "automatic", 18400, 1200, 1500),
        table2=(24.47, 11.33),
        table3=(0.0845, 14.79, 0.9029, 0.0583),
        table5=(76.1, 62.2, 52.1, 49.6, 59.3, 59.7, 56.7, 58.2, 60.4, 72.4),
        table6=(0.019, 0.039, 0.040, 0.049, 0.052, 0.042, 0.090, 0.056, 0.075, 0.015),
        note="Table 3's Shakespeare row is close to what the files give when one side is shifted by a line.",
    ),
    "gyafc-fr": _row(
        table1=("informal", "formal", "Yahoo Answers", "manual", 52000, 2800, 1300),
        table2=(75.16, 74.72),
        table3=(0.4565, 7.723, 0.5375, 0.4500),
        table5=(80.7, 65.6, 62.1, 51.2, 62.3, 65.1, 56.2, 53.6, 51.7, 71.5),
        table6=(0.019, 0.132, 0.079, 0.041, 0.066, 0.052, 0.070, 0.064, 0.054, 0.013),
    ),
    "gyafc-em": _row(
        table1=("informal", "formal", "Yahoo Answers", "manual", 52600, 2900, 1400),
        table2=(69.96, 65.16),
        table3=(0.4471, 7.924, 0.5616, 0.4207),
        table5=(80.9, 64.4, 63.3, 52.0, 60.8, 66.1, 51.7, 53.4, 52.9, 71.7),
        table6=(0.027, 0.054, 0.056, 0.050, 0.075, 0.056, 0.062, 0.065, 0.057, 0.011),
    ),
    "bias": _row(
        table1=("subjective", "neutral", "Wikipedia", "automatic", 53800, 700, 1000),
        table2=(93.73, 93.41),
        table3=(0.9137, 2.529, 0.0763, 0.9689),
        table5=(63.5, 52.6, 52.0, 50.4, 54.4, 55.0, 50.3, 52.9, 57.0, 62.2),
        table6=(0.003, 0.047, 0.050, 0.031, 0.034, 0.026, 0.013, 0.030, 0.064, 0.002),
        note="On Bias, copying the input scores a BLEU near the published GPT-2's 93.73.",
    ),
    "fluency": _row(
        table1=("disfluent", "fluent", "telephone conversations", "manual", 173700, 10100, 7900),
        table2=(96.59, 96.69),
        table3=(0.9941, 0.366, 0.0271, 0.9751),
        table5=(55.3, 50.7, 51.0, 54.4, 51.6, 51.7, 51.0, 51.8, 50.4, 50.3),
        table6=(0.004, 0.004, 0.013, 0.108, 0.011, 0.008, 0.017, 0.024, 0.016, 0.002),
        note="Most Fluency pairs are identical, which caps accuracy near 58% and explains most of Table 5's 55.3.",
    ),
}

# What the text of the PGST paper states, for Persian and for English.
PGST_FIGURES = (
    ("CNN+LSTM accuracy", "90%", "81%"),
    ("trade-off, word: Adj", "5.70", None),
    ("trade-off, word: Adj, Adv", "7.77", None),
    ("trade-off, word: Adj, Adv, V, N", "34.33", None),
    ("trade-off, character: Adj, Adv, V, N", "36", "24.56"),
    ("outputs rated fluent", "77%", "75%"),
)

F1_NOTE = (
    "A pair's set F1 is 2J/(1+J), where J is its Jaccard similarity, so mean F1 lies between mean J and "
    "2J/(1+J) of mean J. Five of the six published F1 values lie outside that range."
)
