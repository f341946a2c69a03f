"""Long work, stated once. Its cache key, its job and the title over its progress all follow from the statement."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

from stylevis.progress import Progress, silent
from stylevis.runtime import results
from stylevis.runtime.results import Signature

T = TypeVar("T")


class Computation(ABC, Generic[T]):
    """Subclass it as a dataclass. The fields are its parameters, and reach a job's process as JSON."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def run(self, progress: Progress = silent) -> T: ...

    @property
    def identity(self) -> str:
        """Return what, beside the parameters, makes it another job."""
        return ""


class CachedComputation(Computation[T]):
    """One whose result is kept in the cache, under its signature."""

    result: ClassVar[type]

    @property
    @abstractmethod
    def signature(self) -> Signature: ...

    @property
    def variant(self) -> str:
        """Return what the result depends on that the signature does not name."""
        return ""

    @abstractmethod
    def compute(self, progress: Progress) -> T: ...

    def run(self, progress: Progress = silent) -> T:
        return results.cached(self.result, self.signature, lambda: self.compute(progress), self.variant)

    def cached(self) -> T | None:
        return results.read(self.result, self.signature, self.variant)

    @property
    def identity(self) -> str:
        return f"{self.signature}{self.variant}"
