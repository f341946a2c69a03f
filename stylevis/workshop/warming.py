"""Getting ready, so that nobody waits for a download, an analysis or a model. What fails is reported and left out."""

from collections.abc import Callable, Iterator
from functools import partial

from stylevis import models, progress
from stylevis.analysis import measuring
from stylevis.analysis.audit import find_faults
from stylevis.analysis.changes import find_changes
from stylevis.analysis.comparison import rank_partners
from stylevis.analysis.hints import meaning_similarity
from stylevis.analysis.maps import SPACES, make_map
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.language import taggers
from stylevis.models import instant, store
from stylevis.models.base import TransferModel
from stylevis.models.gpt2.card import Gpt2Card, surface_features
from stylevis.models.requests import Request
from stylevis.runtime import pretrained, remote
from stylevis.workshop.room import Room

ANALYSED_WHOLE = 50_000  # rows; a larger dataset gets a sample, unless the cache has the whole


def _shown_models(room: Room) -> list[TransferModel]:
    return [model for model in models.every().values() if room.allows(model.card.offensive)]


def _attempt(name: str, steps: dict[str, Callable[[], object]]) -> str:
    """Run the steps, and return lines that say which are ready and which failed."""
    ready, lines = [], []
    for what, step in steps.items():
        try:
            step()
            ready.append(what)
        except Exception as error:  # one dataset must not keep the room from opening
            lines.append(f"NOT READY  {name}: {what}. {error}")
    if ready:
        lines.insert(0, f"ready      {name}: {', '.join(ready)}")
    return "\n".join(lines)


def results(room: Room) -> Iterator[str]:
    """Compute every result that a page shows, and download every model."""
    datasets = []
    for info in (info for info in library.infos() if room.shows(info.name, info.offensive)):
        try:
            datasets.append(library.load(info.name))
        except StyleVisError as error:
            yield f"NOT READY  {info.name}: {error}"
    for dataset in datasets:
        with progress.within(dataset.name):
            line = _attempt(dataset.name, _steps(dataset, [each for each in datasets if each is not dataset]))
        yield line
    needed = dict.fromkeys(
        name for model in _shown_models(room) for name in model.downloads(model.options.settings({}))
    )
    yield _attempt("downloads", {name: partial(pretrained.locate, name) for name in needed})


def _steps(whole: Dataset, others: list[Dataset]) -> dict[str, Callable[[], object]]:
    dataset = whole.two_sided()
    cached = measuring.cached_measurements(dataset.info, taggers.default(dataset.info.language))
    is_sampled = len(dataset) > ANALYSED_WHOLE and not (cached and cached.signature.sample is None)
    sample = measuring.PREVIEW_ROWS if is_sampled else None
    analysis = "analysis of a sample" if is_sampled else "analysis"
    steps: dict[str, Callable[[], object]] = {
        analysis: partial(measuring.measure, dataset, sample=sample),
        "audit": partial(find_faults, whole),
        "changes": partial(find_changes, dataset),
        "maps": lambda: [make_map(dataset, space=space) for space in SPACES],
        "comparison": lambda: rank_partners(dataset, *(other.two_sided() for other in others)),
    }
    if dataset.paired:
        steps["similarity"] = partial(measuring.similarity, dataset)
        steps["rules"] = lambda: [instant.learn(kind, dataset) for kind in instant.kinds()]
        steps["hints"] = partial(meaning_similarity, dataset)
    return steps


def loaded_models(room: Room) -> Iterator[str]:
    """Put a sentence through each model, in the process that will serve it."""

    def load(model: TransferModel) -> None:
        text = next(iter(store.examples(model.folder)), "It is a fine day.")
        if isinstance(model.card, Gpt2Card):
            surface_features([text], model.card.language)  # which loads the page's own dictionaries
        for target in (0, 1) if model.goes_both_ways else (None,):
            start = partial(model.submit, Request(text, target), model.options.settings({}))
            remote.submit(start).answer(None).checked()

    for model in (model for model in _shown_models(room) if not model.destination()):
        yield _attempt(model.card.name, {"loaded": partial(load, model)})
