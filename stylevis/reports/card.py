"""A Hugging Face dataset card."""

import re
from collections.abc import Iterable

import yaml

from stylevis.errors import printable
from stylevis.reports.contents import Contents
from stylevis.taxonomy import PROPERTIES
from stylevis.taxonomy.consensus import consensus

_LICENCES = {"CC BY 4.0": "cc-by-4.0", "CC BY-SA 4.0": "cc-by-sa-4.0", "CC BY-NC-SA 3.0": "cc-by-nc-sa-3.0"}
_LICENCES |= {"CC0": "cc0-1.0", "MIT": "mit", "": "unknown", "None stated": "unknown"}
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M")


def escape(text: str) -> str:
    """Text that Markdown, with tables, maths and emoji, shows as typed."""
    line = printable(" ".join(text.split()))
    return re.sub(r"[\\`*_{}\[\]<>&|~$#!]|:(?=\w+:)|^[-+]|(?<=^\d)\.", r"\\\g<0>", line)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def render(contents: Contents) -> str:
    info, agreed = contents.measured.info, consensus(contents.tags)
    front = {
        "pretty_name": info.name,
        "language": [info.language],
        "license": _LICENCES.get(info.credit.licence, "other"),
        "task_categories": ["text-generation" if info.kind == "paired" else "text-classification"],
        "size_categories": [_SIZES[min(max(len(str(info.size)) - 3, 0), len(_SIZES) - 1)]],
        "tags": ["text-style-transfer", *["not-for-all-audiences"] * info.offensive]
        + [f"{name}-{value}".replace("_", "-") for name, value in agreed.items() if PROPERTIES[name].values],
    }
    lines = [
        "---",
        yaml.safe_dump(front, allow_unicode=True, sort_keys=False).strip(),
        "---",
        "",
        f"# {escape(info.name)}",
    ]
    for section in contents.sections():
        lines += ["", f"## {section.title}", "", escape(section.caption)]
        if section.rows:
            rule = ["---" if column < section.words else "---:" for column in range(len(section.header))]
            lines += ["", _row(section.header), _row(rule), *(_row(map(escape, row)) for row in section.rows)]
    licence = [f"Licence: {info.credit.licence or 'not stated'}."]
    for title, items in (("Notes", contents.notes), ("Licence and citations", licence + contents.citations)):
        lines += ["", f"## {title}", "", *(f"- {escape(item)}" for item in items)] if items else []
    return "\n".join([*lines, "", f"Signature: `{contents.measured.signature}`", ""])
