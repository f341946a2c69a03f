"""A tour of the commands, and the record of what a release's flags and JSON keys are.

To record a release, run this file with that release on the path: it prints the record.
"""

import io
import json
import os
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from pathlib import Path

import typer.main

from stylevis import cli
from tests import samples, tiny_gpt2

TOUR = [
    "add pairs {folder}/pairs.csv",
    "add other {folder}/other.csv",
    "add texts {folder}/texts.csv",
    "list",
    "show pairs",
    "show texts",
    "analyze pairs --preview",
    "features Hello.",
    "audit pairs",
    "map other",
    "tag pairs style_type=descriptive --by ada --history",
    "hints pairs",
    "compare pairs other",
    "report pairs -o {folder}/report.json",
    "train gpt2 pairs --base {folder}/base --test-pairs 2 --as tuned --multitask pairs pairs-2",
    "train pgst texts --as swapper --epochs 1",
    "transfer tuned Hello.",
    "transfer gender-en Strange! --mode paper",
    "evaluate pairs --outputs {folder}/outputs.txt --limit 2",
    "evaluate texts --model swapper --limit 2 --mode paper --approaches",
    "study rated --file {folder}/pairs.csv --styles a b --texts 2 --decks 1",
    "remove other",
]


def flags(command=None, name=""):
    command = command or typer.main.get_command(cli.app)
    found = {
        name: sorted(
            flag for each in command.params for flag in [*each.opts, *each.secondary_opts] if flag[0] == "-"
        )
    }
    for inner in command.list_commands(None) if hasattr(command, "commands") else ():
        found |= flags(command.get_command(None, inner), f"{name} {inner}".strip())
    return found


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, f"{path}[]")}
    if isinstance(value, dict):
        return {
            found for key, item in value.items() for found in {f"{path}.{key}"} | keys(item, f"{path}.{key}")
        }
    return set()


def tour(folder):
    """Each command's JSON keys."""
    table = samples.pairs(40)
    table.iloc[[*range(40), 0]].to_csv(folder / "pairs.csv", index=False)
    samples.pairs(4, seed=1).to_csv(folder / "other.csv", index=False)
    samples.two_styles().to_csv(folder / "texts.csv", index=False)
    samples.saved(samples.pairs(20, seed=2), "pairs-2")
    (folder / "outputs.txt").write_text("please send it\nplease do\n")
    tiny_gpt2.save(folder / "base")
    found = {}
    for line in TOUR:
        with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
            cli.main([*(word.format(folder=folder) for word in line.split()), "--json"])
        found[line] = sorted(keys(json.loads(printed.getvalue())))
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"STYLEVIS_HOME": f"{scratch}/home", "STYLEVIS_CACHE": f"{scratch}/cache"}
        json.dump({"flags": flags(), "keys": tour(Path(scratch))}, sys.stdout, indent=0)
