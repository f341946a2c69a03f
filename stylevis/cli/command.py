"""A command made from a function: its signature gives the options, its docstring the help, its result the output."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

import typer

from stylevis import paths
from stylevis.errors import PartlyDone, StyleVisError, printable, printable_json
from stylevis.terms import TERMS

if TYPE_CHECKING:
    import pandas as pd

    from stylevis.api.result import Result
    from stylevis.options import Options

# These parameters mean the same in every function, unless its docstring says otherwise.
_COMMON_HELP = {
    "data": "A dataset, as `stylevis list` shows it.",
    "device": TERMS["device"],
    "labels": "The two labels to compare, where there are more.",
    "lower_is_better": "A column or a function in --metrics by which the lower score wins.",
    "overwrite": "Replace what has that name now.",
    "per": "Also give the result for each value of this column.",
    "sample": "Use a seeded sample of this many rows.",
    "split": "One of train, dev and test.",
    "where": "Keep the rows that meet this, as in lang=de, domain!=news or 'meaning_kept>=0.5'.",
    "tagger": "One of spacy, stanza and parsivar.",
}
_METAVARS = {"switch": None, "pair": "A B", "mapping": "NAME=VALUE"}
Shape = Literal["switch", "one", "pair", "several", "mapping"]


@dataclass(frozen=True)
class Input:
    """An argument or an option of a command."""

    name: str
    annotation: Any
    default: Any
    help: str
    flags: tuple[str, ...]  # none for an argument

    @cached_property
    def _types(self) -> list[Any]:
        return list(_alternatives(self.annotation))

    @property
    def shape(self) -> Shape:
        origins = [get_origin(each) for each in self._types]
        if bool in self._types:
            return "switch"
        if tuple in origins:
            return "pair"
        if origins[0] is Mapping:
            return "mapping"
        if any(inspect.isclass(each) and issubclass(each, Iterable) for each in origins):
            return "several"
        return "one"

    @property
    def _item_type(self) -> type:
        """Return the type of one value. All but numbers are passed on as text."""
        item = self._types[0]
        if self.shape != "one" and get_args(item):
            item = get_args(item)[0]
        return item if item in (int, float) else str

    @property
    def _parsed_type(self) -> Any:
        item: Any = self._item_type
        if self.shape == "switch":
            return bool
        if self.shape == "pair":
            return tuple[str, str]
        if self.shape == "one" and not self.flags:
            return item
        return list[item]  # also for an option with one value, so that a repeat can be refused

    def _declaration(self) -> Any:
        help = self.help
        if isinstance(self.default, str | int | float) and self.shape != "switch":
            help += f" By default {self.default}."
        if not self.flags:
            return typer.Argument(help=help, metavar=self.name.upper(), show_default=False)
        if self.shape in ("several", "mapping"):
            help += " Repeat it for more."
        metavar = _METAVARS.get(self.shape, "TEXT" if self._item_type is str else "N")
        return typer.Option(*self.flags, help=help, metavar=metavar, show_default=False)

    def parameter(self) -> inspect.Parameter:
        """Return the parameter that Typer reads. An optional one defaults to None, which means not given."""
        default = self.default if self.default is inspect.Parameter.empty else None
        return inspect.Parameter(
            self.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=default,
            annotation=Annotated[self._parsed_type | None, self._declaration()],
        )

    def value(self, given: Any) -> Any:
        """Return what Typer parsed, in the form that the function takes."""
        if self.shape == "mapping":
            if malformed := [each for each in given if "=" not in each]:
                raise StyleVisError(f"{malformed[0]!r} has no equals sign. Write it as NAME=VALUE.")
            return {name.strip(): value for name, _, value in (each.partition("=") for each in given)}
        if self.shape == "one" and self.flags:
            if len(set(given)) > 1:
                raise StyleVisError(
                    f"{self.flags[0]} takes one value, and was given {len(given)}. Give it once."
                )
            return given[0]
        return given


def _alternatives(annotation: Any) -> Iterator[Any]:
    """Yield the members of a union type, or else the type itself."""
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for each in get_args(annotation):
            yield from _alternatives(each)
    else:
        yield annotation


@dataclass(frozen=True)
class Command:
    """A subcommand. Its function is imported only when it is needed, so that the others start quickly."""

    module: str
    function_name: str
    example: str
    flags: Mapping[str, str] = field(default_factory=dict)  # for parameters whose flag is not their name
    options: Callable[[], Iterable[type["Options"]]] = tuple  # those that the function's `**options` takes

    @property
    def summary(self) -> str:
        """Return the first line of the function's docstring, without importing its module."""
        source = Path(paths.PACKAGE, *self.module.split(".")).with_suffix(".py").read_bytes()
        [definition] = (
            each
            for each in ast.parse(source).body
            if isinstance(each, ast.FunctionDef) and each.name == self.function_name
        )
        return str(ast.get_docstring(definition)).partition("\n")[0]

    @property
    def epilog(self) -> str:
        return f"Example: stylevis {self.example}"

    @cached_property
    def function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"stylevis.{self.module}"), self.function_name)
        return function

    def inputs(self) -> Iterator[Input]:
        described = re.findall(
            r"^    (\w+): (.*(?:\n {8}.*)*)", inspect.getdoc(self.function) or "", re.MULTILINE
        )
        helps = _COMMON_HELP | {name: " ".join(text.split()) for name, text in described}
        for name, each in inspect.signature(self.function).parameters.items():
            if each.kind is each.VAR_POSITIONAL:
                yield Input(name, list[str], None, helps[name], ())
            elif each.kind is each.POSITIONAL_OR_KEYWORD and name not in self.flags:
                yield Input(name, each.annotation, each.default, helps[name], ())
            elif each.kind is not each.VAR_KEYWORD:
                yield self._option(name, each.annotation, each.default, helps[name])
        fields = {name: each for options in self.options() for name, each in options.model_fields.items()}
        for name, option in fields.items():
            literals = [each for each in _alternatives(option.annotation) if get_origin(each) is Literal]
            choices = [choice for literal in literals for choice in get_args(literal)]
            listing = f" One of: {', '.join(choices)}." if choices else ""
            yield self._option(name, option.annotation, option.default, f"{option.description}{listing}")

    def _option(self, name: str, annotation: Any, default: Any, help: str) -> Input:
        from stylevis.options import flag  # which imports pydantic

        flags = flag(name)
        if bool in _alternatives(annotation) and default is not False:
            flags += "/" + flag(f"no_{name}")
        return Input(name, annotation, default, help, tuple(self.flags.get(name, flags).split()))

    def call(self, given: dict[str, Any]) -> Any:
        """Call the function with what the user gave, leaving the rest to its defaults."""
        positional: list[Any] = []
        keywords = dict(given)
        for name, each in inspect.signature(self.function).parameters.items():
            if each.kind is each.VAR_POSITIONAL:
                positional += keywords.pop(name, ())
            elif each.kind is each.POSITIONAL_OR_KEYWORD and name in given:
                positional.append(keywords.pop(name))
        return self.function(*positional, **keywords)

    def build(self, name: str, help: str | None = None) -> Any:
        inputs = {each.name: each for each in self.inputs()}

        def run(as_json: bool = False, **parsed: Any) -> None:
            given = {
                key: inputs[key].value(value) for key, value in parsed.items() if value not in (None, [])
            }
            try:
                if (result := self.call(given)) is not None:
                    _print_result(result, as_json)
            except PartlyDone as error:
                _print_result(error.result, as_json)
                raise

        parameters = [each.parameter() for each in inputs.values()]
        if inspect.signature(self.function).return_annotation is not None:
            parameters.append(
                Input("as_json", bool, False, "Print one JSON document.", ("--json",)).parameter()
            )
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(name, help=help or self.summary, epilog=self.epilog)(run)
        return typer.main.get_command(single)


def _print_result(result: "Result", as_json: bool) -> None:
    if as_json:
        print(printable_json(result.to_dict()))
        return
    for part in result._parts:
        if isinstance(part, str):
            print(printable(part))
        else:
            _print_table(part)


def _print_table(frame: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    frame = frame.reset_index() if frame.index.name else frame
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in frame:
        numeric = frame[column].dtype.kind in "if"
        table.add_column(Text(printable(column)), justify="right" if numeric else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cell(value: object) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else printable(value)
