"""PGST, which moves a text between two labels by swapping single words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from stylevis.evaluation.rows import Rows
from stylevis.language import taggers
from stylevis.models.base import TitledTable, TransferModel
from stylevis.models.pgst import comparisons, tables
from stylevis.models.pgst.card import PgstCard
from stylevis.models.pgst.steps import STRENGTH, Approach
from stylevis.models.pgst.training import PgstTraining
from stylevis.models.requests import Request, Rewrite
from stylevis.options import Options, Settings, option
from stylevis.runtime import pretrained
from stylevis.terms import TERMS

if TYPE_CHECKING:
    from stylevis.models.pgst.engine import PgstEngine

SWEPT_STRENGTHS = (0.2, 0.4, 0.6, 0.8, 1.0)


class PgstOptions(Options):
    mode: Literal["careful", "paper"] = option(
        "careful", "Mode", TERMS["mode"], labels=("Careful", "As published")
    )
    strength: float = option(
        STRENGTH, "Strength", "Higher swaps more, and looser, words.", 0, 1, only_with=("mode", "careful")
    )


class PgstEvaluationOptions(Options):
    sweep: bool = option(
        False, "Both modes, and every strength", "Score paper mode and five strengths too.", start=True
    )
    approaches: bool = option(False, "The four approaches", "Add the PGST paper's Tables 4 to 7.")
    classifiers: bool = option(False, "Other classifiers (slow)", "Add the PGST paper's Table 3.")
    bert_rows: int = option(
        2000, "BERT's rows", "The sample that BERT is trained on. 0 leaves it out.", ge=0, on_page=False
    )


@dataclass(frozen=True)
class PgstModel(TransferModel):
    card: PgstCard

    kind = "pgst"
    title = "PGST"
    training = PgstTraining
    card_class = PgstCard
    goes_both_ways = True
    metrics = (
        "judge_trade_off",
        "trade_off",
        "self_bleu",
        "word_overlap",
        "meaning",
        "perplexity",
        "g_score",
        "h_score",
    )
    rank = 2
    options = PgstOptions
    evaluation_options = PgstEvaluationOptions

    def engine(self) -> "PgstEngine":
        from stylevis.models.pgst import engine

        language = self.card.language
        return engine.load(self.folder, self.digest, language, self.card.styles, taggers.default(language))

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        return self.engine().transfer(requests, Approach(settings["mode"], settings["strength"]))

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        return pretrained.careful_for(self.card.language) if settings["mode"] == "careful" else ()

    def prepare(self, settings: Settings) -> None:
        super().prepare(settings)
        taggers.obtain(self.card.language)

    def uses_gpu(self, settings: Settings) -> bool:
        return bool(settings.get("classifiers") and settings["bert_rows"])

    def identity(self) -> str:
        tagger = taggers.default(self.card.language)
        return f"{self.digest} {tagger.signature if tagger else ''}"

    def system_name(self, settings: Settings) -> str:
        if settings["mode"] == "careful":
            return f"{self.card.name}, careful {settings['strength']:g}"
        return f"{self.card.name}, paper"

    def variants(self, settings: Settings) -> list[Settings]:
        if not settings["sweep"]:
            return [settings]
        swept = [settings | {"mode": "paper", "strength": STRENGTH}]
        swept += [settings | {"mode": "careful", "strength": strength} for strength in SWEPT_STRENGTHS]
        return [settings, *(each for each in swept if each != settings)]

    def further_tables(self, rows: Rows, settings: Settings) -> list[TitledTable]:
        found = []
        if settings["approaches"]:
            found.append(tables.approaches(self.card.name, comparisons.approaches(self, rows)))
        if settings["classifiers"]:
            classified = comparisons.classifiers(self, rows.dataset, settings["bert_rows"])
            found.append(tables.classifiers(rows.dataset.name, classified))
        return found
