"""`stylevis train`, which has a command for each kind of model, made from that kind's options."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

import stylevis
from stylevis.cli.console import Json, Labels, Name, Overwrite, show
from stylevis.errors import StyleVisError

if TYPE_CHECKING:
    from stylevis.models.options import Option
    from stylevis.models.training import Training


class _Kinds(TyperGroup):
    """The kinds are loaded only when asked for, so that other commands start quickly."""

    def list_commands(self, ctx: Any) -> list[str]:
        from stylevis import models

        return [name for name, kind in models.kinds().items() if kind.training]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        from stylevis import models

        return _command(models.training_of(cmd_name))


app = typer.Typer()
app.add_typer(
    typer.Typer(cls=_Kinds),
    name="train",
    help="Train a transfer model.",
    epilog="Example: stylevis train gpt2 bible --pairs 2000",
    no_args_is_help=True,
)


def _command(training: type["Training"]) -> Any:
    def train(
        name: Name,
        more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
        save_as: Annotated[
            str | None, typer.Option("--as", metavar="MODEL", help="By default, named after the dataset.")
        ] = None,
        labels: Labels = None,
        into: Annotated[
            Path | None, typer.Option(help="Save in this folder, and not among your models.")
        ] = None,
        overwrite: Overwrite = False,
        as_json: Json = False,
        **options: Any,
    ) -> None:
        if more:  # as in `--multitask a b c`
            several = next(
                (each.name for each in training.options if each.holds is list and options[each.name]), None
            )
            if several is None:
                raise StyleVisError(
                    f"Train on one dataset, not on {name} and {' '.join(more)}. --help says how to add others."
                )
            options[several] = [*options[several], *more]
        show(
            stylevis.train(
                training.kind, name, save_as=save_as, labels=labels, into=into, overwrite=overwrite, **options
            ),
            as_json,
        )

    *common, _ = inspect.signature(train).parameters.values()
    parameters = [*common, *map(_parameter, training.options)]
    train.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    train.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(
        training.kind,
        help=training.help,
        epilog=f"Example: stylevis train {training.kind} {training.example}",
    )(train)
    return typer.main.get_command(single)


def _parameter(option: "Option") -> inspect.Parameter:
    holds: Any = list[str] if option.holds is list else option.holds
    annotation = Annotated[holds | None, typer.Option(option.flag, help=option.help)]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation
    )
