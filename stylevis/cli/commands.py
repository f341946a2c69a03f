"""The list of commands. Each is made from the Python function of its name."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from typer.core import TyperGroup

from stylevis.cli.command import Command, Input
from stylevis.errors import StyleVisError

if TYPE_CHECKING:
    from stylevis.options import Options


def _reading() -> list[type["Options"]]:
    from stylevis.datasets.readers import ReadOptions

    return [ReadOptions]


def _rewriting() -> list[type["Options"]]:
    from stylevis import models

    return [kind.options for kind in models.kinds().values()]


def _metrics() -> list[type["Options"]]:
    from stylevis.evaluation.metrics import METRICS

    return [metric.options for metric in METRICS.values()]


def _scoring() -> list[type["Options"]]:
    from stylevis.evaluation.output_table import TableOptions

    return [TableOptions, *_metrics()]


def _evaluating() -> list[type["Options"]]:
    from stylevis import models

    return [*_scoring(), *_rewriting(), *(kind.evaluation_options for kind in models.kinds().values())]


class _Transfer(Command):
    """The command that rewrites one text, or else each line of standard input.

    It prints only the outputs, so that a pipe gets a line for each line that it sent.
    """

    def inputs(self) -> Iterator[Input]:
        for each in super().inputs():
            yield replace(each, annotation=str, default=None) if each.name == "texts" else each

    def call(self, given: dict[str, Any]) -> Any:
        from stylevis import models
        from stylevis.datasets.readers.decoding import text_lines

        if "texts" not in given:
            models.get(given["model"])  # refused before waiting for standard input
            given["texts"] = text_lines(sys.stdin.buffer.read(), "The input")
        result = super().call(given)
        separator = "\n" if isinstance(given["texts"], str) else "\t"
        return replace(result, _parts=[separator.join(each) for each in result.table["alternatives"]])


@dataclass(frozen=True)
class _Train(Command):
    """The command that trains one kind of model. An option may take several values, as in `--multitask a b`."""

    kind: str = ""

    def inputs(self) -> Iterator[Input]:
        yield from (each for each in super().inputs() if each.name != "kind")
        yield Input("more", list[str], None, "Further values of an option that takes several.", ())

    def call(self, given: dict[str, Any]) -> Any:
        if more := given.pop("more", None):
            lists = [value for value in given.values() if isinstance(value, list)]
            if not lists:
                raise StyleVisError(
                    f"Train on one dataset, not on {given['data']} and {' '.join(more)}. --help says how to add others."
                )
            lists[0].extend(more)
        return super().call(given | {"kind": self.kind})


_OUTPUT = {"output": "--output -o"}
COMMANDS = {
    "serve": Command(
        "cli.serve",
        "serve",
        "serve --workshop --dataset bible --dataset flickr",
        {"allow_offensive": "--allow-offensive/--hide-offensive"},
    ),
    "list": Command("api.datasets", "available", "list --json"),
    "fetch": Command("api.fetch", "fetch", "fetch shakespeare flickr --from ~/corpora", {"origin": "--from"}),
    "add": Command(
        "api.datasets", "add", "add emails emails.csv --source casual --target polite", options=_reading
    ),
    "show": Command("api.datasets", "show", "show bible --split test --limit 5"),
    "edit": Command("api.edit", "edit", 'edit emails --styles casual polite --licence "CC BY 4.0"'),
    "export": Command("api.export", "export", "export bible -o bible.csv --split test", _OUTPUT),
    "remove": Command("api.datasets", "remove", "remove flickr"),
    "audit": Command("api.audit", "audit", "audit shakespeare --save-as clean --fix misaligned,leak"),
    "score": Command("api.score", "score", "score emails --metrics meaning_kept,fluency", options=_metrics),
    "changes": Command("api.changes", "changes", "changes bible --split train --top 20"),
    "analyze": Command("api.analyze", "analyze", "analyze bible --only similarity,ablation --sample 2000"),
    "features": Command("api.analyze", "features", 'features "The dog ran."'),
    "map": Command("api.analyze", "map", "map bible shakespeare --space embeddings --json"),
    "tag": Command(
        "api.tag",
        "tag",
        'tag bible --by ada stability=stable --note stability="a century apart"',
        {"import_from": "--import"},
    ),
    "hints": Command("api.compare", "hints", "hints bible"),
    "compare": Command("api.compare", "compare", "compare shakespeare bible flickr"),
    "report": Command("api.compare", "report", "report bible -o bible.html", _OUTPUT),
    "train": _Train("api.transfer", "train", "train gpt2 bible --pairs 2000", {"save_as": "--as"}),
    "connect": Command(
        "api.transfer",
        "connect",
        'connect pirate --url http://localhost:11434/v1 --served-as llama3.2 --to "pirate talk"',
    ),
    "transfer": _Transfer(
        "api.transfer", "transfer", 'transfer archaic-to-modern "Whither goest thou?"', options=_rewriting
    ),
    "evaluate": Command(
        "api.evaluate",
        "evaluate",
        "evaluate turkcorpus --outputs outputs/ --outputs mine=best.txt -o table.tex",
        {"save": "--save -o"},
        _evaluating,
    ),
    "systems": Command("api.systems", "systems", 'systems turkcorpus --rename "mine (2)" final'),
    "correlate": Command(
        "api.correlate",
        "correlate",
        "correlate ratings.csv --human rater_1 --human rater_2",
        options=_scoring,
    ),
    "study": Command(
        "api.study",
        "study",
        "study verses --design pairs --model archaic-to-modern --system references --system copy",
        flags={"save": "--save -o"},
        options=_rewriting,
    ),
}


class _Kinds(TyperGroup):
    """`stylevis train` has a command for each kind of model, with that kind's options."""

    def list_commands(self, ctx: Any) -> list[str]:
        from stylevis import models

        return [name for name, kind in models.kinds().items() if kind.training]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        from stylevis import models

        training, train = models.training_of(cmd_name), COMMANDS["train"]
        example = f"train {cmd_name} {training.example}"
        command = _Train(
            train.module, train.function_name, example, train.flags, lambda: [training.options], cmd_name
        )
        return command.build(cmd_name, training.help)


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if not (command := COMMANDS.get(cmd_name)):
            return None
        if isinstance(command, _Train):
            return _Kinds(
                name=cmd_name,
                help=command.summary,
                epilog=command.epilog,
                no_args_is_help=True,
                rich_markup_mode=None,
            )
        return command.build(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List the commands without importing them."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.summary) for name, command in COMMANDS.items()])
