"""Making a command of a function: its signature gives the options, and its docstring their help."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

import typer

from stylevis import paths
from stylevis.cli import console
from stylevis.errors import PartlyDone, StyleVisError
from stylevis.terms import TERMS

if TYPE_CHECKING:
    from stylevis.options import Options

# These parameters mean the same in every function, unless its docstring says otherwise.
_COMMON_HELP = {
    "data": "A dataset, as `stylevis list` shows it.",
    "device": TERMS["device"],
    "labels": "The two labels to compare, where there are more.",
    "overwrite": "Replace what has that name now.",
    "sample": "Use a seeded sample of this many rows.",
    "split": "One of train, dev and test.",
    "tagger": "One of spacy, stanza and parsivar.",
}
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
        return (
            "several"
            if any(inspect.isclass(each) and issubclass(each, Iterable) for each in origins)
            else "one"
        )

    def parameter(self) -> inspect.Parameter:
        """An option with one value is parsed as a list too, so that a repeat can be refused."""
        first = self._types[0] if self.shape == "one" else next(iter(get_args(self._types[0])), str)
        item: Any = first if first in (int, float) else str
        holds = {"switch": bool, "pair": tuple[str, str]}.get(self.shape, list[item])
        is_required = self.default is inspect.Parameter.empty
        shown = self.help
        if isinstance(self.default, str | int | float) and self.shape != "switch":
            shown += f" By default {self.default}."
        if self.flags:
            shown += " Repeat it for more." * (self.shape in ("several", "mapping"))
            metavar = {"switch": None, "pair": "A B", "mapping": "NAME=VALUE"}.get(
                self.shape, "TEXT" if item is str else "N"
            )
            declared = typer.Option(*self.flags, help=shown, metavar=metavar, show_default=False)
        else:
            declared = typer.Argument(help=shown, metavar=self.name.upper(), show_default=False)
            holds = item if self.shape == "one" else holds
        return inspect.Parameter(
            self.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=self.default if is_required else None,
            annotation=Annotated[holds | None, declared],
        )

    def value(self, given: Any) -> Any:
        if self.shape == "mapping":
            if odd := [each for each in given if "=" not in each]:
                raise StyleVisError(f"{odd[0]!r} has no equals sign. Write it as NAME=VALUE.")
            return {name.strip(): value for name, _, value in (each.partition("=") for each in given)}
        if self.shape == "one" and self.flags:
            if len(set(given)) > 1:
                raise StyleVisError(
                    f"{self.flags[0]} takes one value, and was given {len(given)}. Give it once."
                )
            return given[0]
        return given


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for each in get_args(annotation):
            yield from _alternatives(each)
    else:
        yield annotation


@dataclass(frozen=True)
class Command:
    """The function is imported only when its command is asked for, so that the others start quickly."""

    module: str
    function_name: str
    example: str
    flags: Mapping[str, str] = field(default_factory=dict)  # for parameters that are not named after theirs
    options: Callable[[], Iterable[type["Options"]]] = tuple  # those that the function's `**options` takes

    @property
    def summary(self) -> str:
        source = Path(paths.PACKAGE, *self.module.split(".")).with_suffix(".py").read_bytes()
        [definition] = (
            each
            for each in ast.parse(source).body
            if isinstance(each, ast.FunctionDef) and each.name == self.function_name
        )
        return str(ast.get_docstring(definition)).partition("\n")[0]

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
        for name, own in fields.items():
            choices = [
                choice
                for each in _alternatives(own.annotation)
                if get_origin(each) is Literal
                for choice in get_args(each)
            ]
            listing = f" One of: {', '.join(choices)}." if choices else ""
            yield self._option(name, own.annotation, own.default, f"{own.description}{listing}")

    def _option(self, name: str, annotation: Any, default: Any, help: str) -> Input:
        flag = f"--{name.replace('_', '-')}"
        if bool in _alternatives(annotation) and default is not False:
            flag += f"/--no-{flag[2:]}"
        return Input(name, annotation, default, help, tuple(self.flags.get(name, flag).split()))

    def call(self, given: dict[str, Any], extra: list[str]) -> Any:
        """Call the function with what the user gave, so that its own defaults hold for the rest."""
        positional: list[Any] = []
        for name, each in inspect.signature(self.function).parameters.items():
            if each.kind is each.VAR_POSITIONAL:
                positional += given.pop(name, ())
            elif each.kind is each.POSITIONAL_OR_KEYWORD and name in given:
                positional.append(given.pop(name))
        return self.function(*positional, **given)

    def build(self, name: str, help: str | None = None, allows_extra: bool = False) -> Any:
        inputs = {each.name: each for each in self.inputs()}

        def run(context: typer.Context, as_json: bool = False, **parsed: Any) -> None:
            given = {
                key: inputs[key].value(value) for key, value in parsed.items() if value not in (None, [])
            }
            try:
                if (result := self.call(given, context.args)) is not None:
                    console.show(result, as_json)
            except PartlyDone as error:
                console.show(error.result, as_json)
                raise

        parameters = [inspect.signature(run).parameters["context"], *map(Input.parameter, inputs.values())]
        if inspect.signature(self.function).return_annotation is not None:
            parameters.append(
                Input("as_json", bool, False, "Print one JSON document.", ("--json",)).parameter()
            )
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(
            name,
            help=help or self.summary,
            epilog=f"Example: stylevis {self.example}",
            context_settings={"allow_extra_args": allows_extra},
        )(run)
        return typer.main.get_command(single)
