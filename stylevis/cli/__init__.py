"""The `stylevis` command. Each command hands its options to the Python function of its name, and prints the result."""

import atexit
import gc
import io
import logging
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from stylevis.cli.commands import Commands
from stylevis.errors import StyleVisError, explained
from stylevis.progress import tell
from stylevis.version import __version__

app = typer.Typer(
    cls=Commands,
    help="The workbench for text style transfer datasets. Start with: stylevis serve",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(asked: bool) -> None:
    if asked:
        print(f"stylevis {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    pass


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


_WARNINGS = _Warnings()


def _check_encoding(arguments: list[str]) -> None:
    """Refuse an argument with undecodable bytes, which Python keeps as lone surrogates, unless it names a file."""
    for argument in arguments:
        if re.search("[\ud800-\udfff]", argument) and not Path(argument).exists():
            raise StyleVisError(
                f"The argument {argument!a} is not UTF-8. Set the terminal, or the script's file, to UTF-8."
            )


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Searching the libraries' objects for garbage, as they load and at exit, would take a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logging.getLogger().addHandler(_WARNINGS)
    try:
        _check_encoding(sys.argv[1:] if arguments is None else arguments)
        app(arguments, prog_name="stylevis")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader, such as `head`, has left
    except (StyleVisError, OSError) as error:
        tell(f"Error: {explained(error)}")
        sys.exit(2)
