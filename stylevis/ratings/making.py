"""Making a study of any design from systems' outputs: models', kept ones, a table's, the references or a room's."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from stylevis import ratings
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError, counted, listed
from stylevis.evaluation import kept_systems
from stylevis.evaluation.output_table import OutputTable
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import COPY
from stylevis.models import systems
from stylevis.models.base import TransferModel
from stylevis.options import Settings
from stylevis.ratings import Item, Study, designs, rewrites
from stylevis.ratings.designs.base import CHANCE
from stylevis.ratings.designs.write import ROOM

MOST_WORDS = 30
REFERENCES = "references"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What the host asked for, apart from the systems."""

    name: str
    design: str | None = None
    questions: Sequence[str] = ()
    sources: int | None = None
    texts: int | None = None
    decks: int = ratings.DECKS

    def study(self, names: Sequence[str], styles: Sequence[str], origin: str, offensive: bool) -> Study:
        """Return the study of these systems, or refuse one that cannot be made."""
        ratings.check_free(self.name)
        design = designs.named(self.design or ("pgst" if len(names) == 1 else "pairs"))
        names = (*names, *design.added_systems)
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise StyleVisError(f"Two systems are called {listed(twice)}. Give each once.")
        if (given := len(names) - len(design.added_systems)) < design.fewest_systems:
            raise StyleVisError(
                f"A {design.name} study needs at least {counted(design.fewest_systems, 'system')}, and has {given}. "
                "Add one with --model or --system."
            )
        if len(styles) != 2 or not all(style.strip() for style in styles) or styles[0] == styles[1]:
            raise StyleVisError(
                "Raters are told the styles. Name two different ones with --styles, the sources' first."
            )
        if any(count is not None and count < 1 for count in (self.sources, self.texts)):
            raise StyleVisError("--sample and --texts must each be at least 1.")
        study = Study(
            self.name,
            (styles[0], styles[1]),
            origin,
            offensive=offensive,
            design=design.name,
            systems=names,
            texts=self.texts,
            stage=design.stages[0],
        )
        if isinstance(design, designs.Comparing) or self.questions:
            return replace(study, questions=designs.comparing(design.name).questions(self.questions))
        return replace(study, decks=self.decks)

    def size(self, study: Study) -> int:
        """Return how many sources to draw."""
        if isinstance(design := designs.named(study.design), designs.Comparing):
            return self.sources or design.sources
        return (self.texts or ratings.TEXTS) * (self.decks + 1)  # a few over, for blank outputs


def _create(
    study: Study, sides: dict[str, int], outputs: dict[str, dict[str, str]], references: dict[str, list[str]]
) -> None:
    """Store a study of the sources for which every system has an output. `sides` has each one's target style."""
    shared = {
        source: side for source, side in sides.items() if all(source in each for each in outputs.values())
    }
    if not shared:
        raise StyleVisError(f"No source has an output from each of {listed(outputs)}. Choose other systems.")
    design = designs.named(study.design)
    items = [
        Item(0, texts[source], True, side, source, name)
        for source, side in shared.items()
        for name, texts in outputs.items()
    ]
    kept = [
        Item(0, text, False, side, source, kind="reference")
        for source, side in shared.items()
        for text in references.get(source, ())
        if isinstance(design, designs.Comparing)
    ]
    ratings.create(study, [*design.prompts(shared), *design.items(study, items), *kept])


def stored_systems(dataset: Dataset) -> list[str]:
    """Return the systems of a dataset that need no model: kept ones, its `write` studies, references and copying."""
    kept = [
        entry.name for entry in kept_systems.entries(dataset.info, lambda _: None) if not entry.is_baseline
    ]
    rooms = [
        name
        for name, each in ratings.studies().items()
        if ROOM in each.systems and each.dataset == dataset.name
    ]
    return list(dict.fromkeys([*kept, *rooms, *([REFERENCES] if dataset.reference_columns else []), COPY]))


def _stored_outputs(name: str, dataset: Dataset, rows: Rows) -> dict[str, str]:
    """Return a stored system's outputs, by source."""
    if name not in (known := stored_systems(dataset)):
        raise StyleVisError(f"{dataset.name} has no system {name!r}. Give --system one of: {listed(known)}.")
    outputs: dict[str, str] = {}
    for entry in kept_systems.entries(dataset.info, lambda _: None):
        if entry.name == name and not entry.is_baseline:
            table = kept_systems.read(dataset.info, entry)
            outputs |= zip(table["input"].to_pylist(), table["output"].to_pylist(), strict=True)
    if outputs:
        return outputs
    if name == COPY:
        return {source: source for source in rows.inputs}
    if name == REFERENCES:
        return {source: texts[0] for source, texts in _references(rows).items() if texts}
    items, written = ratings.items(study := ratings.get(name)), rewrites.approved(study)
    return {items[each.prompt].text: each.text for each in CHANCE.sample(written, len(written))}


def _references(rows: Rows) -> dict[str, list[str]]:
    return dict(zip(rows.inputs, rows.references or rows.dataset.references(rows.chosen), strict=True))


def of_dataset(
    plan: Plan, dataset: Dataset, models: Sequence[tuple[TransferModel, Settings]], stored: Sequence[str]
) -> None:
    """Make a study of systems' outputs for a fresh sample of the dataset's short test rows."""
    info, chosen = dataset.info, [model for model, _ in models]
    names = [*(model.card.name for model in chosen), *stored]
    origin = f"{listed(names)} on {info.name}" if names else info.name
    offensive = info.offensive or any(model.card.offensive for model in chosen)
    study = replace(plan.study(names, info.styles, origin, offensive), dataset=info.name)
    short = systems.unseen_rows(chosen, systems.rows_for(chosen, Rows(dataset, max_words=MOST_WORDS)))
    outputs = {name: _stored_outputs(name, dataset, short) for name in stored}
    usable = short.chosen[[all(source in each for each in outputs.values()) for source in short.inputs]]
    usable = usable.drop_duplicates(short.input_column)
    if (
        study.stage == "writing"
        and dataset.paired
        and (changes := usable["source"] != usable["target"]).any()
    ):
        usable = usable[changes]  # a source that is its own reference leaves a writer nothing to do
    if usable.empty:
        raise StyleVisError(
            f"No short test row has an output from each of {listed(stored)}. Choose other systems."
        )
    rows = Rows(Dataset.build(info, usable.sample(min(len(usable), plan.size(study)))), reverse=short.reverse)
    sides = dict(zip(rows.inputs, (1 - rows.sides).tolist(), strict=True))
    # A design that refuses so few sources should do so before a model runs.
    designs.named(study.design).items(
        study, [Item(0, source, True, side, source) for source, side in sides.items()]
    )
    for model, settings in models:
        system = systems.system(model, rows, settings)
        answered = (at for at in range(len(rows.inputs)) if at not in system.failed)
        outputs[model.card.name] = {rows.inputs[at]: system.outputs[at] for at in answered}
    _create(study, sides, outputs, _references(rows))


def of_pairs(plan: Plan, table: Dataset, styles: Sequence[str]) -> None:
    """Make a study of one system, from a paired dataset whose targets are its outputs."""
    if not table.paired:
        raise StyleVisError(
            f"{table.name} is not a table of pairs. Give two text columns: the originals, then the outputs."
        )
    study = plan.study([table.name], styles, table.name, table.info.offensive)
    outputs = dict(zip(table.rows["source"], table.rows["target"], strict=True))
    _create(study, _sample(dict.fromkeys(outputs, 1), plan.size(study)), {table.name: outputs}, {})


def of_table(plan: Plan, table: OutputTable, styles: Sequence[str] | None, offensive: bool) -> None:
    """Make a study of a table with a row for each output."""
    styles, sides = table_styles(table, styles)
    roles = table.roles.assign(side=sides, system=table.roles.get("system", "output"))
    if roles.groupby("source")["side"].nunique().max() > 1:
        raise StyleVisError(f"{table.table.file} rewrites a source into two styles. Pick one with --where.")
    outputs = (
        {
            str(name): dict(zip(own["source"], own["output"], strict=True))
            for name, own in roles.groupby("system", sort=False)
        }
        if "output" in roles
        else {}
    )
    study = plan.study(list(outputs), styles, table.table.file, offensive)
    every = dict(zip(roles["source"], roles["side"].tolist(), strict=True))
    shared = {
        source: side for source, side in every.items() if all(source in each for each in outputs.values())
    }
    if len(shared) < len(every):
        log.warning(
            "Left out, for lack of some system's output: %s.", counted(len(every) - len(shared), "source")
        )
    _create(study, _sample(shared, plan.size(study)), outputs, table_references(table))


def table_styles(table: OutputTable, styles: Sequence[str] | None) -> tuple[Sequence[str], pd.Series]:
    """Return a table's two styles, and for each line the number of the one that it is meant to be in."""
    targets = table.target_styles
    if len(targets) == 2:
        return targets, (table.roles["target_style"] == targets[1]).astype(int)
    if len(targets) > 2:
        raise StyleVisError(
            f"{table.table.file} has {len(targets)} target styles. Pick one or two with --where."
        )
    return styles or ("source", targets[0]), pd.Series(1, table.roles.index)


def table_references(table: OutputTable) -> dict[str, list[str]]:
    cells = table.references.to_numpy(object).tolist()
    return {
        source: [text for text in row if isinstance(text, str)]
        for source, row in zip(table.roles["source"], cells, strict=True)
    }


def _sample(sides: dict[str, int], size: int) -> dict[str, int]:
    return dict(CHANCE.sample(list(sides.items()), min(size, len(sides))))
