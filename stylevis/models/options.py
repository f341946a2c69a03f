"""An option of one kind of model, stated once for the command line, the dashboard and Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from stylevis.errors import StyleVisError, listed
from stylevis.runtime.results import adapter

Settings = dict[str, Any]  # a value for each option


@dataclass(frozen=True)
class Option:
    name: str
    title: str  # over its control on a page
    help: str
    default: Any = None
    holds: type = str  # or bool, int, float, Path, or list for several names
    choices: tuple[str, ...] = ()
    called: tuple[str, ...] = ()  # the choices as a page names them
    least: float | None = None
    most: float | None = None
    on_page: bool = True  # whether a page has a control for it
    page_default: Any = None  # where a page starts from another value
    only_with: tuple[str, str] | None = None  # another option, and the value that it must have
    may_be_path: bool = False  # then a workshop's pages leave it out

    @property
    def flag(self) -> str:
        return flag(self.name)

    def checked(self, value: Any) -> Any:
        if self.holds is list and isinstance(value, str):
            value = [value]
        try:
            value = adapter(self.holds).validate_python(value)
        except ValidationError as error:
            raise StyleVisError(f"{self.flag} cannot be {value!r}. {error.errors()[0]['msg']}.") from error
        if self.choices and value not in self.choices:
            raise StyleVisError(f"There is no {self.name} {value!r}. Choose from: {listed(self.choices)}.")
        if self.least is not None and not self.least <= value <= (value if self.most is None else self.most):
            allowed = (
                f"at least {self.least:g}" if self.most is None else f"from {self.least:g} to {self.most:g}"
            )
            raise StyleVisError(f"{self.flag} {value} is out of range. Give one {allowed}.")
        return str(value) if isinstance(value, Path) else value

    def applies(self, settings: Mapping[str, Any]) -> bool:
        return self.only_with is None or settings[self.only_with[0]] == self.only_with[1]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def settle(options: Sequence[Option], given: Mapping[str, Any]) -> Settings:
    """Each option's checked value, or its default where none is given."""
    return {
        option.name: option.default if given.get(option.name) is None else option.checked(given[option.name])
        for option in options
    }
