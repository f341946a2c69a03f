"""PGST, which moves a text between two labels by swapping single words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from stylevis.datasets.dataset import Info
from stylevis.evaluation.rows import Rows
from stylevis.language import taggers
from stylevis.models.base import TransferModel
from stylevis.models.options import Option, Settings
from stylevis.models.overview import Overview, Table
from stylevis.models.pgst import comparisons, tables
from stylevis.models.pgst.card import PgstCard
from stylevis.models.pgst.steps import MODES, STRENGTH, Approach
from stylevis.models.pgst.training import PgstTraining
from stylevis.models.requests import Request, Rewrite
from stylevis.progress import Progress, silent
from stylevis.runtime import pretrained
from stylevis.terms import TERMS

if TYPE_CHECKING:
    from stylevis.models.pgst.engine import Engine

SWEPT_STRENGTHS = (0.2, 0.4, 0.6, 0.8, 1.0)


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
    options = (
        Option(
            "mode",
            "Mode",
            TERMS["mode"],
            default=MODES[0],
            choices=MODES,
            called=("Careful", "As published"),
        ),
        Option(
            "strength",
            "Strength",
            "Higher swaps more, and looser, words.",
            default=STRENGTH,
            holds=float,
            least=0,
            most=1,
            only_with=("mode", "careful"),
        ),
    )
    evaluation_options = (
        Option(
            "sweep",
            "Both modes, and every strength",
            "Also paper mode and five strengths.",
            default=False,
            holds=bool,
            page_default=True,
        ),
        Option(
            "approaches", "The four approaches", "The PGST paper's Tables 4 to 7.", default=False, holds=bool
        ),
        Option(
            "classifiers", "Other classifiers (slow)", "The PGST paper's Table 3.", default=False, holds=bool
        ),
        Option(
            "bert_rows",
            "BERT's rows",
            "The sample that BERT is trained on.",
            default=2000,
            holds=int,
            least=0,
            on_page=False,
        ),
    )

    def engine(self) -> "Engine":
        from stylevis.models.pgst import engine

        language = self.card.language
        return engine.load(self.folder, self.digest, language, self.card.styles, taggers.default(language))

    def rewrite(
        self, requests: Sequence[Request], settings: Settings, progress: Progress = silent
    ) -> list[Rewrite]:
        return self.engine().transfer(requests, Approach(settings["mode"], settings["strength"]), progress)

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        return pretrained.careful_for(self.card.language) if settings["mode"] == "careful" else ()

    def prepare(self, settings: Settings, progress: Progress = silent) -> None:
        super().prepare(settings, progress)
        taggers.obtain(self.card.language, progress=progress)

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

    def further_tables(self, rows: Rows, settings: Settings, progress: Progress) -> list[Table]:
        found = []
        if settings["approaches"]:
            found.append(tables.approaches(self.card.name, comparisons.approaches(self, rows, progress)))
        if settings["classifiers"]:
            classified = comparisons.classifiers(self, rows.dataset, settings["bert_rows"], progress)
            found.append(tables.classifiers(rows.dataset.name, classified))
        return found

    def caution(self) -> str:
        said = [*self.card.cautions(), self.card.accuracy()]
        if self.card.language != "en":
            said.append(
                "It opens with the published method, since careful mode has synonyms only for English."
            )
        return " ".join(said)

    def page_options(self) -> Sequence[Option]:
        mode, strength = self.options
        return (mode if self.card.language == "en" else replace(mode, page_default="paper")), strength

    @classmethod
    def overview(cls, models: Sequence[Self], info: Info) -> Overview:
        found = [tables.cards(models)]
        for model in models:
            if not model.unsuitable(info):
                found += tables.stored(model, info)
        finding = f"{TERMS['pgst']} Its classifier's accuracy bounds what it can show."
        return Overview(finding, [*found, tables.published()])
