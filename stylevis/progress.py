"""How long work tells whoever is watching how far it has come."""

from typing import Protocol

Curves = dict[str, list[tuple[int, float]]]


class Progress(Protocol):
    def __call__(self, stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        """Report `done` out of `total`, which is 0 if it is not known. Training adds its losses so far."""


def silent(stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
    """The progress report for when nobody watches."""


def within(subject: str, progress: Progress) -> Progress:
    """The same report, with each stage named as a part of something larger."""

    def report(stage: str, done: float = 0, total: float = 0, curves: Curves | None = None) -> None:
        progress(f"{subject}: {stage[0].lower()}{stage[1:]}", done, total, curves)

    return report
