"""Word-for-word rules, learnt from pairs in seconds. They need no neural network, and say why they changed a word."""

import lzma
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pandas as pd

from stylevis import progress
from stylevis.datasets.dataset import SPLITS
from stylevis.errors import StyleVisError, counted
from stylevis.evaluation import scoring
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.models import ruleset, store, training_texts
from stylevis.models.base import Training, TransferModel
from stylevis.models.guard import Guard
from stylevis.models.guard.edits import NEGATION, EditStatistics
from stylevis.models.requests import Request, Rewrite
from stylevis.models.ruleset import Rule, Rules
from stylevis.models.store import Card
from stylevis.options import Options, Settings, option
from stylevis.runtime.results import adapter

FILE = "rules.json.xz"


@dataclass(frozen=True)
class RulesCard(Card):
    rules: int
    pairs: int
    split: str  # that it learnt from
    capitalises: bool
    # On the test split, if there is one that it did not learn from.
    bleu: float | None = None
    copy_bleu: float | None = None
    test_pairs: int = 0
    signature: str = ""

    def readme(self) -> str:
        lines = [
            f"{self.name}: {self.styles[0]} to {self.styles[1]}\n",
            f"{counted(self.rules, 'rule')}, learnt from {counted(self.pairs, f'{self.split} pair')} of "
            f"{self.dataset}.",
            self.data_line,
        ]
        if not self.rules:
            lines.append(
                f"No edit was seen {ruleset.MIN_COUNT} times and in most of its places, so it only copies."
            )
        if self.bleu is not None:
            lines.append(
                f"BLEU on {counted(self.test_pairs, 'test pair')}: {self.bleu:.1f}. Copying the input: "
                f"{self.copy_bleu:.1f}."
            )
            lines.append(f"Signature: {self.signature}")
        return "\n".join([*lines, ""])

    def to_dict(self) -> dict[str, Any]:
        keys = ("bleu", "copy_bleu", "rules", "pairs", "signature")
        return {"model": self.name} | {key: getattr(self, key) for key in keys}


class RulesTrainingOptions(Options):
    reverse: bool = option(False, "Reverse", "Go from the targets to the sources.")
    pairs: int | None = option(None, "Pairs", "Learn from a seeded sample of this many.", ge=1, on_page=False)
    test_pairs: int = option(
        10_000, "Test pairs", "Score it on at most this many pairs.", ge=0, on_page=False
    )


class RulesTraining(Training):
    kind = "rules"
    help = "Learn word-for-word rules from pairs, in seconds."
    takes_turns = False
    options = RulesTrainingOptions

    def default_name(self) -> str:
        return f"{self.dataset.name[:64]}-rules{'-reversed' if self.settings['reverse'] else ''}"

    def check(self) -> None:
        if not self.dataset.paired:
            raise StyleVisError(
                f"{self.dataset.name} is unpaired, and rules are learnt from pairs. Choose a paired dataset."
            )

    @property
    def split(self) -> str:
        return next(split for split in SPLITS if self.dataset.info.splits[split])

    def texts(self) -> Iterable[str]:
        return training_texts.texts_of(self.dataset, self.split)

    def train(self) -> None:
        dataset, split, reverse = self.dataset, self.split, self.settings["reverse"]
        rows: pd.DataFrame = dataset.select(split)
        rows = rows.iloc[dataset.sample_positions(len(rows), self.settings["pairs"] or len(rows))]
        sources, targets = (rows["target"], rows["source"]) if reverse else (rows["source"], rows["target"])
        rules, capitalises = ruleset.learn(sources, targets), ruleset.capitalises(targets)
        fields = self.card_fields()
        if split != "test" and dataset.info.splits["test"] and self.settings["test_pairs"]:
            progress.report("Scoring the rules")
            fields |= self._scores(Rules(rules, capitalises))
        with self.saving() as folder:
            (folder / FILE).write_bytes(lzma.compress(adapter(list[Rule]).dump_json(rules), preset=1))
            RulesCard(
                **fields, rules=len(rules), pairs=len(rows), split=split, capitalises=capitalises
            ).write(folder)

    def _scores(self, rules: Rules) -> dict[str, Any]:
        rows = Rows(self.dataset, sample=self.settings["test_pairs"], reverse=self.settings["reverse"])
        fields: dict[str, Any] = {"test_pairs": len(rows.inputs)}
        bleu = METRICS["bleu"]
        for name, outputs in (("copy_bleu", rows.inputs), ("bleu", [rules.apply(x)[0] for x in rows.inputs])):
            scored = scoring.score(rows, System(self.name, outputs), [bleu])
            fields[name] = float(bleu.aggregate(scored.statistics["bleu"].sum(axis=0, keepdims=True))[0])
        return fields | {"signature": scored.signature(rows)}


@lru_cache(maxsize=16)
def load(folder: Path, capitalises: bool, version: str) -> Rules:
    store.verify_checksums(folder)
    with store.reading(folder):
        rules = adapter(list[Rule]).validate_json(lzma.decompress((folder / FILE).read_bytes()))
    return Rules(rules, capitalises)


@dataclass(frozen=True)
class RuleModel(TransferModel):
    card: RulesCard

    kind = "rules"
    title = "Rules"
    training = RulesTraining
    card_class = RulesCard
    instant = MappingProxyType({"pairs": 50_000, "test_pairs": 0})
    needs_worker = False
    rank = 3

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        rules, rewrites = load(self.folder, self.card.capitalises, self.digest), []
        for request in requests:
            output, fired = rules.apply(request.text)
            rewrite = Rewrite(request.text, [output], reasons=[rule.reason() for rule in fired])
            rewrites.append(self.guarded(rewrite, settings))
        return rewrites

    @property
    def guard(self) -> Guard:
        """Every rule is attested, but one may drop a negation that its pairs put back elsewhere."""
        return Guard(EditStatistics(kinds=(NEGATION,)), min_entailment=0)
