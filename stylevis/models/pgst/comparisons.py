"""The PGST paper's comparisons, on the user's data: of classifiers (Table 3) and of approaches (Tables 4 to 7)."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stylevis import progress
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError
from stylevis.evaluation import judging
from stylevis.evaluation.classifier_accuracy import SCORED_ROWS, Accuracies, Labelled, Predictor
from stylevis.evaluation.contingency import Contingency
from stylevis.evaluation.rows import Rows
from stylevis.language.tokens import tokenize
from stylevis.models.base import TitledTable
from stylevis.models.pgst.card import Approach
from stylevis.models.requests import Request
from stylevis.runtime import hardware, pretrained, results
from stylevis.version import SEED

if TYPE_CHECKING:
    from stylevis.models.pgst import PgstModel

BERT = "multilingual BERT"
BERT_SCORED_ROWS = 1000
LINEAR = ("naive Bayes", "logistic regression", "SVM")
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
    contingencies: dict[str, dict[str, Contingency]]  # by classifier, and then by approach


def classifiers(model: "PgstModel", dataset: Dataset, bert_rows: int) -> list[Classified]:
    """Train each classifier on the model's training rows. BERT gets a sample, and so does a regression beside it."""
    from stylevis.models.pgst import networks

    card = model.card
    if card.fingerprint != dataset.info.fingerprint:
        raise StyleVisError(
            f"{card.name} was not trained on the rows of {dataset.name}, so its classifier cannot be compared with "
            "others there. Train a PGST model on it, and use that."
        )
    rows, sample = Labelled.of(dataset, "train", card.recipe.rows), Labelled.of(dataset, "train", bert_rows)

    def cnn(rows: Labelled) -> Predictor:
        parts, dev = model.engine().model, Labelled.of(dataset, "dev", SCORED_ROWS)
        return networks.train_sentence_classifier(
            rows, dev, card.language, parts.vocabulary, parts.vectors, card.recipe, lstm=False
        ).probabilities

    def measure(name: str, train: Callable[[Labelled], Predictor], data: Labelled) -> Classified:
        precision = None
        if name == BERT:
            precision = "bfloat16" if hardware.has_bfloat16(hardware.best_device()) else "float32"

        def compute() -> Classified:
            progress.report(f"Training and scoring {name}")
            accuracies = Accuracies.measure(
                train(data), dataset, BERT_SCORED_ROWS if data is sample else SCORED_ROWS
            )
            return Classified(model.digest, name, len(data.texts), accuracies, precision)

        key = results.key(dataset.info.fingerprint, model.digest, name, len(data.texts), precision)
        return results.cached(Classified, key, compute)

    found = [measure(name, partial(_linear, name), rows) for name in LINEAR]
    found.append(measure("CNN", cnn, rows))
    found.append(measure("CNN+LSTM", lambda _: model.engine().model.classifier.probabilities, rows))
    if bert_rows:
        found.append(measure(BERT, partial(networks.train_bert, name=pretrained.BERT), sample))
        regression = partial(_linear, "logistic regression")
        found.append(measure("logistic regression, on BERT's sample", regression, sample))
    return found


def _linear(name: str, rows: Labelled) -> Predictor:
    """Train a linear classifier on the tf-idf of every token, with the two labels weighted equally."""
    from scipy.special import expit
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC
    from sklearn.utils.class_weight import compute_sample_weight

    tfidf = TfidfVectorizer(analyzer=tokenize, min_df=2 if len(rows.texts) > 1000 else 1)
    matrix = tfidf.fit_transform(rows.texts)
    if name == "naive Bayes":
        bayes = MultinomialNB().fit(matrix, rows.sides, compute_sample_weight("balanced", rows.sides))
        return lambda texts: bayes.predict_proba(tfidf.transform(texts))[:, 1]
    kind = LinearSVC if name == "SVM" else partial(LogisticRegression, solver="liblinear")
    linear = kind(class_weight="balanced", random_state=SEED).fit(matrix, rows.sides)
    return lambda texts: expit(linear.decision_function(tfidf.transform(texts)))


def approaches(model: "PgstModel", rows: Rows) -> Approaches:
    def compute() -> Approaches:
        targets = [model.card.styles.index(rows.dataset.info.styles[1 - side]) for side in rows.sides]
        by_model, by_judge = {}, {}
        for name, approach in APPROACHES.items():
            with progress.within(name):
                rewrites = model.engine().transfer(list(map(Request, rows.inputs, targets)), approach)
            before, after = 1 - np.array([(rewrite.before, rewrite.after) for rewrite in rewrites]).T
            by_model[name] = Contingency.of(before, after)
            if not judging.missing(rows):
                by_judge[name] = judging.contingency(rows, [rewrite.output for rewrite in rewrites])
        return Approaches(model.digest, str(rows), {"CNN+LSTM": by_model, "judge": by_judge})

    key = results.key(rows.dataset.info.fingerprint, model.identity(), rows.digest, rows.judge)
    return results.cached(Approaches, key, compute)


def cached_tables(model: "PgstModel", info: Info) -> list[TitledTable]:
    """Return the latest table of classifiers and of approaches, if the cache has them."""
    classified = [each for each in results.every(Classified, info.fingerprint) if each.model == model.digest]
    compared = [each for each in results.every(Approaches, info.fingerprint) if each.model == model.digest]
    latest = list({each.classifier: each for each in classified}.values())
    tables = [classifiers_table(info.name, latest)] if latest else []
    return tables + [approaches_table(model.card.name, each) for each in compared[-1:]]


def approaches_table(model: str, found: Approaches) -> TitledTable:
    rows = [
        {
            "approach": name,
            "scored by": classifier,
            **counts.accuracies,
            "stays right": counts.right_right,
            "fooled (f)": counts.right_wrong,
            "helped (h)": counts.wrong_right,
            "stays wrong": counts.wrong_wrong,
            "trade-off": counts.trade_off.value,
            "95%": f"{counts.trade_off.low:.1f} to {counts.trade_off.high:.1f}",
            "t": counts.t,
            "p": None if counts.p is None else f"{counts.p:.1e}",
        }
        for classifier, by_approach in found.contingencies.items()
        for name, counts in by_approach.items()
    ]
    note = (
        f"On {found.rows}. D_a is the classifier's accuracy before the transfer and T_a after it; T_r is on the "
        "texts that it had right, and T_w on those that it had wrong. The trade-off is (f − h) / n × 100. The "
        "paired t-test compares its probabilities before and after."
    )
    heading = f"The four approaches of {model} (as in the PGST paper's Tables 4 to 7)"
    return TitledTable("approaches", heading, pd.DataFrame(rows), note, rows)


def classifiers_table(dataset: str, found: Sequence[Classified]) -> TitledTable:
    rows = []
    for each in found:
        row: dict[str, object] = {"classifier": each.classifier, "training rows": each.rows}
        if unseen := each.accuracies.unseen_groups:
            row |= {"seen authors": f"{each.accuracies.usual:.1%}", "unseen authors": f"{unseen:.1%}"}
            if whole := each.accuracies.whole_groups:
                row["by whole author"] = f"{whole:.0%}"
        else:
            row["held-out rows"] = f"{each.accuracies.usual:.1%}"
        rows.append(row)
    precisions = [f"{each.classifier} ran in {each.precision}." for each in found if each.precision]
    return TitledTable(
        "classifiers",
        f"Classifiers on {dataset} (as in the PGST paper's Table 3)",
        pd.DataFrame(rows),
        " ".join(["By balanced accuracy.", *precisions]),
        list(map(asdict, found)),
    )
