"""PGST, which moves a text between two labels by swapping single words: its training and its model."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from stylevis import progress
from stylevis.datasets.dataset import SPLITS
from stylevis.errors import StyleVisError
from stylevis.evaluation.classifier_accuracy import SCORED_ROWS, Accuracies, Labelled
from stylevis.evaluation.rows import Rows
from stylevis.language import taggers
from stylevis.models.base import TitledTable, Training, TransferModel, guard_option
from stylevis.models.pgst import comparisons
from stylevis.models.pgst.card import PAPER, ROWS, STRENGTH, Approach, PgstCard, PgstRecipe
from stylevis.models.requests import Request, Rewrite
from stylevis.options import Options, Settings, option
from stylevis.runtime import pretrained
from stylevis.terms import TERMS

if TYPE_CHECKING:
    from stylevis.models.pgst.engine import PgstEngine


class PgstTrainingOptions(Options):
    rows: int | None = option(None, "Rows", f"At most this many training rows. By default {ROWS:,}.", ge=1)
    epochs: int | None = option(
        None,
        "Epochs",
        f"The classifier's epochs. By default {PgstRecipe.epochs}.",
        ge=1,
        start=PgstRecipe.epochs,
    )
    vectors: Path | None = option(
        None,
        "A fastText file",
        "A fastText .bin or .vec. By default, trained on the corpus.",
        may_be_path=True,
    )
    subwords: bool = option(False, "Subwords", "Train the vectors with character n-grams.", on_page=False)
    paper_settings: bool = option(
        False,
        "As published",
        "Use every row, 10 epochs, and the paper's vectors and embeddings.",
        on_page=False,
    )
    citation: str | None = option(None, "Citation", "The data's source, for the card.", on_page=False)
    licence: str | None = option(None, "Licence", "The data's licence, for the card.", on_page=False)


class PgstTraining(Training):
    kind = "pgst"
    help = "Train PGST on a dataset with two styles."
    example = "eltec --as novels --rows 100000"
    options = PgstTrainingOptions

    @property
    def recipe(self) -> PgstRecipe:
        settings = self.settings
        usual = PAPER if settings["paper_settings"] else PgstRecipe()
        return replace(
            usual,
            rows=settings["rows"] or usual.rows,
            epochs=settings["epochs"] or usual.epochs,
            subwords=settings["subwords"] or usual.subwords,
            vectors_file=settings["vectors"] or "",
        )

    def check(self) -> None:
        vectors = self.settings["vectors"]
        if vectors and not Path(vectors).is_file():
            raise StyleVisError(f"There is no file {vectors}. Give --vectors a fastText .bin or .vec file.")
        for split in SPLITS:
            if len(set(Labelled.of(self.dataset, split).sides)) < 2:
                raise StyleVisError(
                    f"The {split} split of {self.dataset.name} lacks one of the two styles, and all three splits "
                    "need both. Add its files again with --resplit, and with more rows if there are few."
                )

    def train(self) -> None:
        from stylevis.models.pgst import parts

        began = time.monotonic()
        dataset, recipe, fields = self.dataset, self.recipe, self.card_fields()
        language, credit = dataset.info.language, dataset.info.credit
        if not (tagger := taggers.obtain(language)):
            raise StyleVisError(f"PGST needs parts of speech. {taggers.how_to_get(language)}")
        rows = Labelled.of(dataset, "train", recipe.rows)
        dev = Labelled.of(dataset, "dev", SCORED_ROWS)
        trained = parts.train(rows, dev, fields["styles"], tagger, recipe)

        progress.report("Saving and scoring")
        fields["credit"] = replace(
            credit,
            citation=self.settings["citation"] or credit.citation,
            licence=self.settings["licence"] or credit.licence,
        )
        with self.saving() as folder:
            parts.save(trained, folder)
            saved = parts.load(folder, language, fields["styles"])  # to score the weights as quantised
            card = PgstCard(
                **fields,
                recipe=replace(recipe, vectors_file=Path(recipe.vectors_file).name),
                rows=len(rows.texts),
                groups=dataset.select("train")["group"].nunique() if dataset.has_groups else 0,
                classifier=Accuracies.measure(saved.classifier.probabilities, dataset),
                seconds=round(time.monotonic() - began),
            )
            card.write(folder)


SWEPT_STRENGTHS = (0.2, 0.4, 0.6, 0.8, 1.0)


class PgstOptions(Options):
    mode: Literal["careful", "paper"] = option(
        "careful", "Mode", TERMS["mode"], labels=("Careful", "As published")
    )
    strength: float = option(
        STRENGTH, "Strength", "Higher swaps more, and looser, words.", 0, 1, only_with=("mode", "careful")
    )
    guard: bool = guard_option(only_with=("mode", "careful"))


class NoThesaurusOptions(PgstOptions):
    """The options outside English, where careful mode has no synonyms and so changes almost nothing."""

    mode: Literal["careful", "paper"] = option(
        "paper", "Mode", TERMS["mode"], labels=("Careful", "As published")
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

    def __post_init__(self) -> None:
        if self.card.language != "en":
            object.__setattr__(self, "options", NoThesaurusOptions)

    def engine(self) -> "PgstEngine":
        from stylevis.models.pgst import engine

        language = self.card.language
        return engine.load(self.folder, self.digest, language, self.card.styles, taggers.default(language))

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        return self.engine().transfer(
            requests, Approach(settings["mode"], settings["strength"]), settings["guard"]
        )

    def downloads(self, settings: Settings) -> tuple[str, ...]:
        if settings["mode"] == "paper":
            return ()
        return (*pretrained.careful_for(self.card.language), *super().downloads(settings))

    def signature(self, settings: Settings) -> str:
        return "" if settings["mode"] == "paper" else super().signature(settings)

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
            found.append(comparisons.approaches_table(self.card.name, comparisons.approaches(self, rows)))
        if settings["classifiers"]:
            classified = comparisons.classifiers(self, rows.dataset, settings["bert_rows"])
            found.append(comparisons.classifiers_table(rows.dataset.name, classified))
        return found
