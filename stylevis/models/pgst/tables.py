"""The PGST paper's comparisons, on the user's data: of classifiers (Table 3) and of approaches (Tables 4 to 7)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError
from stylevis.evaluation import scoring as evaluation
from stylevis.evaluation.accuracy import SCORED_ROWS, Accuracies, Labelled, Predictor
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.linear import BagOfWords
from stylevis.evaluation.rows import Trial, from_model
from stylevis.models import PgstModel
from stylevis.models.pgst import baselines
from stylevis.models.pgst import training as pgst
from stylevis.models.pgst.steps import Options
from stylevis.progress import Progress, silent, within
from stylevis.runtime import pretrained, results
from stylevis.runtime.results import Signature

BERT, BERT_SCORED_ROWS = "multilingual BERT", 1000
STRENGTHS = (0.2, 0.4, 0.6, 0.8, 1.0)
APPROACHES = {
    "word: Adj": Options("paper", tags=("ADJ",), word_classifier="word"),
    "word: Adj, Adv": Options("paper", tags=("ADJ", "ADV"), word_classifier="word"),
    "word: Adj, Adv, V, N": Options("paper", word_classifier="word"),
    "character: Adj, Adv, V, N": Options("paper"),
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


def classifiers(
    model: PgstModel, dataset: Dataset, bert_rows: int, progress: Progress = silent
) -> list[Classified]:
    """Each on the rows that the model's own was trained on; BERT on a sample, beside a regression on that sample."""
    from stylevis.models.pgst import classifier

    card = model.card
    if card.fingerprint != dataset.info.fingerprint:
        raise StyleVisError(
            f"{card.name} was not trained on the rows of {dataset.name}, so other classifiers cannot be set "
            f"beside its own. Run `stylevis train pgst {dataset.name}` and use that model."
        )
    rows, sample = Labelled.of(dataset, "train", card.recipe.rows), Labelled.of(dataset, "train", bert_rows)
    bag = cache(lambda: BagOfWords(rows))

    def cnn() -> Predictor:
        parts, dev = pgst.engine(model).model, Labelled.of(dataset, "dev", SCORED_ROWS)
        trained = classifier.train(
            rows, dev, card.language, parts.vocabulary, parts.vectors, card.recipe, False, progress
        )
        return trained.probabilities

    entries: list[tuple[str, Labelled, Callable[[], Predictor]]] = [
        ("naive Bayes", rows, lambda: bag().naive_bayes()),
        ("logistic regression", rows, lambda: bag().logistic_regression()),
        ("SVM", rows, lambda: bag().svm()),
        ("CNN", rows, cnn),
        ("CNN+LSTM", rows, lambda: pgst.engine(model).model.classifier.probabilities),
    ]
    if bert_rows:
        entries += [
            (BERT, sample, lambda: baselines.bert(sample, pretrained.BERT, progress)),
            (
                "logistic regression, on BERT's sample",
                sample,
                lambda: BagOfWords(sample).logistic_regression(),
            ),
        ]

    def measured(name: str, own: Labelled, train: Callable[[], Predictor]) -> Classified:
        precision = baselines.bert_precision() if name == BERT else None

        def compute() -> Classified:
            progress(f"Training and scoring {name}")
            scored = BERT_SCORED_ROWS if own is sample else SCORED_ROWS
            return Classified(
                model.digest, name, len(own.texts), Accuracies.measure(train(), dataset, scored), precision
            )

        variant = results.variant(model.digest, name, len(own.texts), precision)
        return results.cached(Classified, Signature.of(dataset.info), compute, variant)

    return [measured(*entry) for entry in entries]


def approaches(model: PgstModel, trial: Trial, progress: Progress = silent) -> Approaches:
    def compute() -> Approaches:
        found, judge = Approaches(model.digest, str(trial), {}, {}), evaluation.judge(trial.dataset, progress)
        for name, options in APPROACHES.items():
            system = from_model(model, trial, options, within(name, progress))
            for table, each in zip(
                (found.judge, found.own), evaluation.contingencies(trial, system, judge), strict=True
            ):
                table |= {name: each} if each else {}
        return found

    variant = results.variant(model.digest, str(trial))
    return results.cached(Approaches, Signature.of(trial.dataset.info), compute, variant)


def sweep() -> list[Options]:
    """Paper mode, and careful mode at each strength."""
    return [Options("paper"), *(replace(Options(), strength=each) for each in STRENGTHS)]


def stored(model: PgstModel, info: Info) -> tuple[list[Classified], Approaches | None]:
    """The latest of each that the cache holds."""
    signature = Signature.of(info)
    rows = {
        each.classifier: each for each in results.every(Classified, signature) if each.model == model.digest
    }
    tables = [each for each in results.every(Approaches, signature) if each.model == model.digest]
    return list(rows.values()), tables[-1] if tables else None
