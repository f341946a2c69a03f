"""Markdown: escaping a user's text, and a Hugging Face dataset card."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from stylevis.datasets import writing
from stylevis.errors import printable
from stylevis.language import codes
from stylevis.taxonomy import PROPERTIES
from stylevis.taxonomy.consensus import consensus

if TYPE_CHECKING:
    from stylevis.reports.contents import Contents

# The Hub's licence identifiers. It rejects a card with any other, and has only some versions of each licence.
_LICENCES = re.compile(
    r"cc-by-(2\.[05]|[34]\.0)|cc-by-(nc|nc-sa)-[234]\.0|cc-by-(sa|nc-nd)-[34]\.0|cc-by-nd-4\.0|cc0-1\.0"
    r"|mit|apache-2\.0|[al]?gpl-3\.0|gpl-2\.0|bsd-[23]-clause|odbl|odc-by"
)
_LICENCES_BY_NAME = {"cc0": "cc0-1.0", "": "unknown", "none-stated": "unknown"}
_SIZES_BELOW = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 1_000_000: "100K<n<1M"}


def escape(text: str) -> str:
    """Return text that Markdown, with tables, maths and emoji, shows as typed."""
    line = printable(" ".join(text.split()))
    return re.sub(r"[\\`*_{}\[\]<>&|~$#!]|:(?=\w+:)|^[-+]|(?<=^\d)\.(?= )", r"\\\g<0>", line)


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _size_category(rows: int) -> str:
    for limit, category in _SIZES_BELOW.items():
        if rows < limit:
            return category
    return "1M<n<10M"


def _licence(licence: str) -> str:
    identifier = "-".join(licence.lower().split())
    return identifier if _LICENCES.fullmatch(identifier) else _LICENCES_BY_NAME.get(identifier, "other")


def _languages(contents: "Contents") -> list[str]:
    """Return the rows' languages. The Hub's word for several that are not named is `multilingual`."""
    info = contents.dataset.info
    if info.language_column:
        return sorted(set(contents.dataset.rows[info.language_column].unique()) - {codes.UNDETERMINED})
    return ["multilingual" if info.language == codes.MULTIPLE else info.language]


def _front_matter(contents: "Contents", with_files: bool) -> str:
    import yaml

    info = contents.measured.info
    tags = ["text-style-transfer"]
    if info.offensive:
        tags.append("not-for-all-audiences")
    for name, value in consensus(contents.tags).items():
        if PROPERTIES[name].values:  # free text makes no tag
            tags.append(f"{name}-{value}".replace("_", "-"))
    front: dict[str, object] = {
        "pretty_name": info.name,
        "language": _languages(contents),
        "license": _licence(info.credit.licence),
        "task_categories": ["text-generation" if info.kind == "paired" else "text-classification"],
        "size_categories": [_size_category(info.size)],
        "tags": tags,
    }
    if with_files:
        splits = [split for split, size in info.splits.items() if size]
        files = [{"split": writing.HUB_SPLITS[split], "path": writing.hub_path(split)} for split in splits]
        front["configs"] = [{"config_name": "default", "data_files": files}]
    return yaml.safe_dump(front, allow_unicode=True, sort_keys=False).strip()


def dataset_card(contents: "Contents", with_files: bool = False) -> str:
    info = contents.measured.info
    lines = ["---", _front_matter(contents, with_files), "---", "", f"# {escape(info.name)}"]
    for section in contents.sections():
        lines += ["", f"## {section.title}", "", escape(section.caption)]
        if section.rows:
            rule = ["---" if column < section.words else "---:" for column in range(len(section.header))]
            lines += [
                "",
                row(map(escape, section.header)),
                row(rule),
                *(row(map(escape, cells)) for cells in section.rows),
            ]
    licence = [f"Licence: {info.credit.licence or 'not stated'}."]
    for title, items in (("Notes", contents.notes), ("Licence and citations", licence + contents.citations)):
        if items:
            lines += ["", f"## {title}", "", *(f"- {escape(item)}" for item in items)]
    return "\n".join([*lines, "", f"Signature: `{contents.measured.signature}`", ""])
