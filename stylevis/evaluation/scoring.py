"""`stylevis evaluate`: one system's outputs by every measure, beside copying the input."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from stylevis import files
from stylevis.analysis.similarity import compare
from stylevis.datasets.dataset import Dataset, Info
from stylevis.evaluation.accuracy import Labelled
from stylevis.evaluation.bootstrap import Estimate
from stylevis.evaluation.contingency import Contingency, g_and_h
from stylevis.evaluation.linear import BagOfWords, Linear
from stylevis.evaluation.metrics.bleu import resampled, tokenizer_for
from stylevis.evaluation.rows import System, Trial
from stylevis.models.pgst.recipe import ROWS
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained, results
from stylevis.runtime.results import Signature

COPY = "copy"


@dataclass(frozen=True)
class Measures:
    """None cannot be measured: BLEU with no references, a judge with no train split, perplexity outside English."""

    bleu: Estimate | None
    self_bleu: float
    word_overlap: float
    meaning: float
    perplexity: float | None
    judge: Contingency | None
    own: Contingency | None  # by the system's own classifier, which only PGST has

    def figures(self) -> dict[str, float | None]:
        accuracy = self.judge.target_share if self.judge else None
        means: tuple[float | None, ...] = (None, None)
        if self.perplexity and accuracy is not None:
            means = g_and_h(self.perplexity, self.word_overlap, accuracy, self.self_bleu)
        usual = self.own or self.judge
        return {
            "bleu": self.bleu.value if self.bleu else None,
            "self_bleu": self.self_bleu,
            "word_overlap": self.word_overlap,
            "meaning": self.meaning,
            "accuracy": accuracy,
            "perplexity": self.perplexity,
            "trade_off": usual.trade_off.value if usual else None,
            "judge_trade_off": self.judge.trade_off.value if self.judge else None,
            "g_score": means[0],
            "h_score": means[1],
        }


@dataclass(frozen=True)
class Evaluation:
    system: str
    rows: str
    signature: str
    measures: Measures
    copy: Measures
    examples: list[tuple[str, str]]  # the first few inputs and outputs

    def document(self) -> dict[str, Any]:
        own, copy = self.measures.figures(), self.copy.figures()
        tables = {"judge": self.measures.judge, "classifier": self.measures.own}
        return {
            "system": self.system,
            "rows": self.rows,
            **own,
            "copy_bleu": copy["bleu"],
            "source_perplexity": copy["perplexity"],
            "copy": copy,
            "contingency": {
                name: each and vars(each) | each.accuracies | {"trade_off": vars(each.trade_off)}
                for name, each in tables.items()
            },
            "signature": self.signature,
        }


def judge(dataset: Dataset, progress: Progress = silent) -> Linear | None:
    """A logistic regression on the train split. No system is given it."""
    rows = Labelled.of(dataset, "train", ROWS)
    if len(set(rows.sides)) < 2:
        return None

    def compute() -> Linear:
        progress("Training the judge")
        return BagOfWords(rows).logistic_regression()

    return results.cached(Linear, Signature.of(dataset.info), compute)


def contingencies(
    trial: Trial, system: System, by: Linear | None
) -> tuple[Contingency | None, Contingency | None]:
    """By the judge, and by the system's own classifier."""
    own = Contingency.of(*map(np.array, system.own)) if system.own else None
    if by is None:
        return None, own
    return Contingency.of(
        *(np.where(trial.sides, p, 1 - p) for p in (by(trial.inputs), by(system.outputs)))
    ), own


def evaluate(trial: Trial, system: System, progress: Progress = silent) -> Evaluation:
    signature, language = Signature.of(trial.dataset.info), trial.dataset.info.language
    tokenizer = tokenizer_for(language)
    rows, outputs = files.digest(repr((trial.inputs, str(trial))), 8), files.digest(repr(system), 8)

    def measured(which: System) -> Measures:
        variant = results.variant(rows, which, tokenizer)
        return results.cached(Measures, signature, lambda: _measure(trial, which, progress), variant)

    def compute() -> Evaluation:
        models = f"meaning:{pretrained.encoder_for(language)}" + f"|perplexity:{pretrained.GPT2}" * (
            language == "en"
        )
        bleu = resampled({}, trial.references or [[text] for text in trial.inputs], language=language)[1]
        described = f"{signature}|split:{trial.split}|rows:{len(trial.inputs)}-{rows}|outputs:{outputs}|{models}|{bleu}"
        examples = list(zip(trial.inputs[:20], system.outputs, strict=False))
        return Evaluation(
            system.name,
            str(trial),
            described,
            measured(system),
            measured(System(COPY, trial.inputs)),
            examples,
        )

    return results.cached(Evaluation, signature, compute, results.variant(rows, outputs, tokenizer))


def _measure(trial: Trial, system: System, progress: Progress) -> Measures:
    from stylevis.evaluation.metrics.perplexity import perplexity, surprisals
    from stylevis.language.embeddings import embed

    inputs, outputs, language = trial.inputs, system.outputs, trial.dataset.info.language
    cosines = np.ones(len(inputs))
    if changed := [at for at, output in enumerate(outputs) if output != inputs[at]]:
        texts = [each[at] for each in (inputs, outputs) for at in changed]
        before, after = np.split(embed(texts, pretrained.encoder_for(language), progress), 2)
        cosines[changed] = (before * after).sum(axis=1)

    def bleu(references: list[list[str]]) -> Estimate:
        return Estimate.of(resampled({"": outputs}, references, language=language)[0][""])

    return Measures(
        bleu(trial.references) if trial.references else None,
        bleu([[text] for text in inputs]).value,
        float(np.mean([compare(*pair)[0] for pair in zip(inputs, outputs, strict=True)])),
        float(cosines.mean()),
        perplexity(surprisals(outputs, pretrained.GPT2, progress)) if language == "en" else None,
        *contingencies(trial, system, judge(trial.dataset, progress)),
    )


def stored(info: Info) -> dict[str, list[Evaluation]]:
    """The dataset's evaluations by the rows that they used, the latest rows first. Earlier namesakes are numbered."""
    found: dict[str, dict[str, Evaluation]] = {}
    for each in reversed(results.every(Evaluation, Signature.of(info))):
        systems = found.setdefault(each.rows, {})
        name = next(n for n in (each.system + f" ({k})" * (k > 1) for k in count(1)) if n not in systems)
        systems[name] = replace(each, system=name)
    return {rows: [systems[name] for name in sorted(systems)] for rows, systems in found.items()}
