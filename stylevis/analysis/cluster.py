"""Running chunks of work on an existing Dask cluster. Workers need StyleVis and its tagger, and none of our files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from stylevis.errors import StyleVisError

T = TypeVar("T")
CONNECT_SECONDS, PATIENCE_SECONDS = 10, 60
_AHEAD = 3  # chunks in flight for each worker: enough to keep it busy, and few enough to bound the memory
_NEEDS = "Every worker needs this version of StyleVis, with the same tagger."


def run(address: str, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[tuple[int, T]]:
    """Yield each job's number and result, as they finish. Dask runs again whatever a lost worker had."""
    try:
        import distributed
    except ImportError as error:
        raise StyleVisError(
            'Dask is not installed. Install the extra: `pip install "stylevis[cluster]"`.'
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StyleVisError(
            f"No Dask scheduler answers at {address} ({error}). Check the address, such as tcp://10.0.0.5:8786."
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures are reported below
    with client:
        try:
            yield from _results(client, function, enumerate(jobs))
        except StyleVisError:
            raise
        except Exception as error:
            raise StyleVisError(
                f"The cluster at {address} failed ({error!r}). {_NEEDS} Finished chunks are kept: run "
                "it again to resume."
            ) from error


def _results(
    client: Any, function: Callable[..., T], jobs: Iterator[tuple[int, tuple[Any, ...]]]
) -> Iterator[tuple[int, T]]:
    import distributed

    numbers: dict[Any, int] = {}
    while True:
        try:
            client.wait_for_workers(1, PATIENCE_SECONDS)
        except TimeoutError as error:
            raise StyleVisError(
                "The cluster has no worker. Start one with `dask worker ADDRESS --nthreads 1`, and run this "
                "again; finished chunks are kept."
            ) from error
        for number, arguments in islice(jobs, max(0, _AHEAD * max(1, len(client.nthreads())) - len(numbers))):
            numbers[client.submit(function, *arguments, pure=False)] = number
        if not numbers:
            return
        try:
            with client.as_current():
                finished = distributed.wait(list(numbers), 5, "FIRST_COMPLETED").done
            for future in finished:
                result = future.result(5)
                yield numbers.pop(future), result
        except TimeoutError:  # slow, or lost with its worker: see whether any is left
            continue
