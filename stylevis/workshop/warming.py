"""Getting ready, so that nobody waits for a download, an analysis or a model. What fails is reported and left out."""

from collections.abc import Callable, Iterator
from functools import partial

from stylevis import models
from stylevis.analysis import audits, hints, measuring
from stylevis.analysis.comparison import Subject
from stylevis.analysis.maps import SPACES, Map
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError
from stylevis.language import taggers
from stylevis.models.human_changes import moved
from stylevis.progress import Progress, within
from stylevis.runtime import pretrained, remote
from stylevis.runtime.tickets import Order
from stylevis.workshop.room import Room

ANALYSED_WHOLE = 50_000  # rows; a larger dataset gets the preview's sample, unless the cache has the whole


def _shown_models(room: Room) -> list[models.Model]:
    return [model for model in models.every().values() if room.allows(model.card.offensive)]


def _attempt(name: str, steps: dict[str, Callable[[], object]]) -> str:
    """A line that says what is ready."""
    ready, problems = [], []
    for what, step in steps.items():
        try:
            step()
            ready.append(what)
        except Exception as error:  # one dataset must not keep the room from opening
            problems.append(f"\nNOT READY  {name}: {what}. {error}")
    return (f"ready      {name}: {', '.join(ready)}" * bool(ready) + "".join(problems)).strip()


def results(room: Room, progress: Progress) -> Iterator[str]:
    """Compute every result that a page shows, and download every model."""
    for info in (info for info in library.infos() if room.shows(info.name, info.offensive)):
        try:
            yield _attempt(info.name, _steps(library.load(info.name), within(info.name, progress)))
        except StyleVisError as error:
            yield f"NOT READY  {info.name}: {error}"
    needed = dict.fromkeys(name for model in _shown_models(room) for name in model.needs("careful"))
    yield _attempt("downloads", {name: partial(pretrained.locate, name, progress) for name in needed})


def _steps(whole: Dataset, progress: Progress) -> dict[str, Callable[[], object]]:
    dataset = whole.two_sided()
    cached = measuring.cached_measurements(dataset.info, taggers.default(dataset.info.language))
    is_sampled = len(dataset) > ANALYSED_WHOLE and not (cached and cached.signature.sample is None)
    sample = measuring.PREVIEW_ROWS if is_sampled else None
    steps: dict[str, Callable[[], object]] = {
        f"analysis{' of a sample' * is_sampled}": lambda: measuring.measure(
            dataset, sample=sample, progress=progress
        ),
        "audit": lambda: audits.audit(whole, progress),
        "maps": lambda: [Map([dataset], space).compute(progress) for space in SPACES],
        "comparison": lambda: Subject(dataset).profile(progress),
    }
    if dataset.paired:
        steps |= {
            "similarity": lambda: measuring.similarity(dataset),
            "hints": lambda: hints.meaning(dataset, progress),
        }
    return steps


def loaded_models(room: Room) -> Iterator[str]:
    """Put a sentence through each model, in the process that will serve it."""

    def load(model: models.Model) -> None:
        if isinstance(model, models.Gpt2Model):
            moved(model.card, "It is a fine day.", "A fine day.")  # the page's own dictionaries
        for target in (0, 1) if model.card.kind == "pgst" else (None,):
            remote.submit(
                Order(model, next(iter(model.examples), "It is a fine day."), target=target)
            ).answer(None).checked()

    for model in _shown_models(room):
        yield _attempt(model.card.name, {"loaded": partial(load, model)})
