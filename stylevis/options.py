"""The options of a model, a metric or a reader, stated once for the command line, the pages and Python."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from stylevis.errors import StyleVisError, listed

Settings = dict[str, Any]  # a value for each option
Schema = dict[str, dict[str, Any]]  # for each option, its JSON Schema
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


def option(
    default: Any, title: str, description: str, ge: float | None = None, le: float | None = None, **page: Any
) -> Any:
    """Return a field for `Options`. The further keywords are for its control on a page.

    Args:
        on_page: False if a page has no control for it.
        start: The control's first value, where that is not the default.
        labels: What the page calls each choice.
        only_with: Another option, and the value that it must have for this one to count.
        is_long: True if the text has several lines.
        may_be_path: True if the value may name a file, which a workshop's pages do not allow.
    """
    return Field(default, title=title, description=description, ge=ge, le=le, json_schema_extra=page)


class Options(BaseModel):
    """A subclass has an `option` for each field. Each becomes a flag, a keyword and a control."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def settings(cls, given: Mapping[str, Any]) -> Settings:
        """Return each option's checked value, or its default. Whatever else is given is left to its owner."""
        try:
            checked = cls.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            raise StyleVisError(f"{flag(name)} cannot be {given[name]!r}. {first['msg']}.") from error
        return checked.model_dump(mode="json")

    @classmethod
    def described(cls) -> Schema:
        """Return each option's schema. Where it may be None, that of its other type is merged in."""
        fields = cls.model_json_schema().get("properties", {})
        return {name: field.get("anyOf", [{}])[0] | field for name, field in fields.items()}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def applies(field: Mapping[str, Any], settings: Settings) -> bool:
    """Say whether an option counts, given the values of those before it."""
    other, value = field.get("only_with", (None, None))
    return bool(other is None or settings[other] == value)


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    names = list(dict.fromkeys(known))
    if unknown := [name for name in given if name not in names]:
        remedy = f"Choose from: {listed(names, 40)}." if names else "Check its spelling."
        raise StyleVisError(f"There is no option {unknown[0]!r}. {remedy}")


def comma_separated(given: str | Iterable[str]) -> list[str]:
    """Return the names in a text such as "a, b", or in several."""
    return [
        name.strip() for each in ([given] if isinstance(given, str) else given) for name in each.split(",")
    ]
