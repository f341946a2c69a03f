"""The PGST paper's comparisons, on the user's data: of classifiers (Table 3) and of approaches (Tables 4 to 7)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from stylevis import progress
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError
from stylevis.evaluation import judging
from stylevis.evaluation.classifier_accuracy import SCORED_ROWS, Accuracies, Labelled, Predictor
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.rows import Rows
from stylevis.models.pgst import baselines
from stylevis.models.pgst.linear import BagOfWords
from stylevis.models.pgst.steps import Approach
from stylevis.models.requests import Request
from stylevis.runtime import pretrained, results

if TYPE_CHECKING:
    from stylevis.models.pgst import PgstModel

BERT = "multilingual BERT"
BERT_SCORED_ROWS = 1000
APPROACHES = {
    "word: Adj": Approach("paper", tags=("ADJ",), word_classifier="word"),
    "word: Adj, Adv": Approach("paper", tags=("ADJ", "ADV"), word_classifier="word"),
    "word: Adj, Adv, V, N": Approach("paper", word_classifier="word"),
    "character: Adj, Adv, V, N": Approach("paper"),
}


@dataclass(frozen=True)
class Classified:
    model: str
    classifier: str
    rows: int
    accuracies: Accuracies
    precision: str | None = None  # of BERT, where it depends on the processor


@dataclass(frozen=True)
class Approaches:
    model: str
    rows: str
    own: dict[str, Contingency]
    judge: dict[str, Contingency]


def classifiers(model: "PgstModel", dataset: Dataset, bert_rows: int) -> list[Classified]:
    """Train each on the rows that the model's own was trained on; BERT on a sample, beside a regression on that
    sample.
    """
    from stylevis.models.pgst import classifier

    card = model.card
    if card.fingerprint != dataset.info.fingerprint:
        raise StyleVisError(
            f"{card.name} was not trained on the rows of {dataset.name}, so other classifiers cannot be set beside "
            "its own. Train a PGST model on it, and use that."
        )
    rows, sample = Labelled.of(dataset, "train", card.recipe.rows), Labelled.of(dataset, "train", bert_rows)
    bag = cache(lambda: BagOfWords(rows))

    def cnn() -> Predictor:
        parts, dev = model.engine().model, Labelled.of(dataset, "dev", SCORED_ROWS)
        trained = classifier.train(
            rows,
            dev,
            language=card.language,
            vocabulary=parts.vocabulary,
            vectors=parts.vectors,
            recipe=card.recipe,
            lstm=False,
        )
        return trained.probabilities

    entries: list[tuple[str, Labelled, Callable[[], Predictor]]] = [
        ("naive Bayes", rows, lambda: bag().naive_bayes()),
        ("logistic regression", rows, lambda: bag().logistic_regression()),
        ("SVM", rows, lambda: bag().svm()),
        ("CNN", rows, cnn),
        ("CNN+LSTM", rows, lambda: model.engine().model.classifier.probabilities),
    ]
    if bert_rows:
        entries += [
            (BERT, sample, lambda: baselines.bert(sample, pretrained.BERT)),
            (
                "logistic regression, on BERT's sample",
                sample,
                lambda: BagOfWords(sample).logistic_regression(),
            ),
        ]

    def measured(name: str, own: Labelled, train: Callable[[], Predictor]) -> Classified:
        precision = baselines.bert_precision() if name == BERT else None

        def compute() -> Classified:
            progress.report(f"Training and scoring {name}")
            scored = BERT_SCORED_ROWS if own is sample else SCORED_ROWS
            return Classified(
                model.digest, name, len(own.texts), Accuracies.measure(train(), dataset, scored), precision
            )

        key = results.key(dataset.info.fingerprint, model.digest, name, len(own.texts), precision)
        return results.cached(Classified, key, compute)

    return [measured(*entry) for entry in entries]


def approaches(model: "PgstModel", rows: Rows) -> Approaches:
    def compute() -> Approaches:
        found = Approaches(model.digest, str(rows), {}, {})
        targets = [model.card.styles.index(rows.dataset.info.styles[1 - side]) for side in rows.sides]
        requests = list(map(Request, rows.inputs, targets))
        for name, approach in APPROACHES.items():
            with progress.within(name):
                rewrites = model.engine().transfer(requests, approach)
            before, after = 1 - np.array([(rewrite.before, rewrite.after) for rewrite in rewrites]).T
            found.own[name] = Contingency.of(before, after)
            if not judging.missing(rows):
                found.judge[name] = judging.contingency(rows, [rewrite.output for rewrite in rewrites])
        return found

    key = results.key(rows.dataset.info.fingerprint, model.identity(), rows.digest, rows.judge)
    return results.cached(Approaches, key, compute)


def stored(model: "PgstModel", info: Info) -> tuple[list[Classified], Approaches | None]:
    """Return the latest of each that the cache holds."""
    rows = {
        each.classifier: each
        for each in results.every(Classified, info.fingerprint)
        if each.model == model.digest
    }
    tables = [each for each in results.every(Approaches, info.fingerprint) if each.model == model.digest]
    return list(rows.values()), tables[-1] if tables else None
