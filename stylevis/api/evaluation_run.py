"""One run of `evaluate` on one set of rows: running the models, scoring every system, and keeping the scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from stylevis import progress
from stylevis.datasets import library
from stylevis.errors import StyleVisError, listed
from stylevis.evaluation import headline, judging, kept_systems, scoring
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.metrics import METRICS, named
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.scoreboard import Scoreboard
from stylevis.evaluation.scoring import Scored
from stylevis.evaluation.systems import System
from stylevis.models import systems as model_systems
from stylevis.models.base import TransferModel
from stylevis.options import Settings


@dataclass(frozen=True)
class Run:
    models: list[tuple[TransferModel, Settings]]
    metrics: list[Metric]  # those that were asked for, if any
    ranking: Metric | None
    with_kept: bool

    def scoreboard(self, asked: Rows, given: Sequence[System]) -> Scoreboard:
        metrics = self._metrics(asked)
        rows = model_systems.unseen_rows([model for model, _ in self.models], asked)
        judge = None
        if any(Need.JUDGE in metric.needs for metric in metrics) and not judging.missing(rows):
            judge = judging.accuracy(rows)
        every = [system.narrowed(asked, rows) for system in given]
        for model, settings in self.models:
            every += [model_systems.system(model, rows, variant) for variant in model.variants(settings)]
        _check_names(every)
        rows, every = _without_failures(rows, _beside_kept(every, asked, rows) if self.with_kept else every)
        return _scoreboard(rows, every, model_systems.baselines(rows), metrics, judge)

    def _metrics(self, rows: Rows) -> list[Metric]:
        """Return the metrics that were asked for, or else the usual ones and the models'; and the verdict's."""
        of_models = named(name for model, _ in self.models for name in model.metrics)
        metrics = self.metrics or [*headline.usual_metrics(rows), *of_models]
        if ranking := self.ranking:
            metrics = [*metrics, *(named([ranking.name]) if ranking.name in METRICS else [ranking])]
        return list({metric.name: metric for metric in metrics}.values())


def _beside_kept(new: list[System], asked: Rows, rows: Rows) -> list[System]:
    """Return the systems that are kept on the rows asked for, and then the new ones, each once."""
    kept = []
    for entry in kept_systems.on(asked):
        system = kept_systems.load(asked, entry).system.narrowed(asked, rows)
        kept.append(system)
        names = (entry.name, entry.first_name)
        new = [each for each in new if each.name not in names or each.digest != system.digest]
    for system in new:
        kept.append(replace(system, name=kept_systems.free_name(system.name, [each.name for each in kept])))
    if not kept:
        raise StyleVisError(
            f"No system is kept on {asked} of {asked.dataset.name}. Name a model or a file of outputs, "
            "or choose other rows."
        )
    return kept


def _check_names(every: Sequence[System]) -> None:
    if twice := [name for name, count in Counter(system.name for system in every).items() if count > 1]:
        raise StyleVisError(
            f"Two systems are called {listed(twice)}. Rename one of the files, or run `stylevis evaluate` with "
            "`--outputs NAME=PATH`."
        )


def _without_failures(rows: Rows, every: list[System]) -> tuple[Rows, list[System]]:
    """Leave out, for all systems, the rows for which any got no output."""
    failing = listed(system.name for system in every if system.failed)
    fewer = rows.without({at for system in every for at in system.failed}, f"got no output from {failing}")
    return fewer, [system.narrowed(rows, fewer) for system in every]


def _scoreboard(
    rows: Rows,
    every: list[System],
    baselines: list[System],
    metrics: list[Metric],
    judge: judging.JudgeAccuracy | None,
) -> Scoreboard:
    missing = {}
    for metric in metrics:
        reasons = [metric.missing(rows, system) for system in every]
        if all(reasons):
            missing[metric.name] = str(reasons[0])
    if rows.rank_by in missing:
        raise StyleVisError(f"{rows.rank_by} cannot rank these systems, since {missing[str(rows.rank_by)]}.")
    is_saved = library.holds(rows.dataset)

    def scored(system: System, is_baseline: bool) -> Scored:
        with progress.within(system.name):
            found = scoring.score(rows, system, metrics)
        if is_saved:
            kept_systems.keep(rows, found, is_baseline, judge, missing)
        return found

    scored_baselines = [scored(system, True) for system in baselines]
    return Scoreboard.of(
        rows, [scored(system, False) for system in every], scored_baselines, metrics, judge, missing
    )
