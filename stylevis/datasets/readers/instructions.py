"""The instruction that a dataset for fine-tuning repeats around every source. It is no part of the source's style."""

import re
from dataclasses import replace
from os.path import commonprefix

import pandas as pd

from stylevis.datasets.readers import names
from stylevis.datasets.readers.table import Reading
from stylevis.language.tokens import words

_FEWEST_SOURCES = 3  # different ones, to show that an opening is shared
_FEWEST_WORDS = 3  # in an opening that names no task, so that "Re:" and "Dear Sir:" stay
_TASK = re.compile(
    r"(?i)\b(?:re(?:write|phrase|word|formulate|state)|paraphrase|simplify|detox(?:ify)?|(?:in)?formali[sz]e"
    r"|neutrali[sz]e|translate|(?:make|turn|convert|transform|change"
    r"|edit|correct|fix) (?:this|the following|the (?:text|sentence)))\b"
)
_UP_TO_A_BREAK = re.compile(r"(?s).*(?::\s|：|\n)\s*")
_UP_TO_A_FULL_STOP = re.compile(r"(?s).*[.?]\s+")
_CLOSING = re.compile(r"(?s)(?:\n.*| (?:->|=>|#{3,}))\Z")
_QUOTES = ('""', "''", "“”", "«»")


def taken_off(reading: Reading) -> Reading:
    """Return the pairs without the instruction that all their sources share, and list it among the choices."""
    rows = reading.rows
    sources = rows["source"].astype("str").str.strip()
    filled = sources[sources.fillna("") != ""]
    if len(filled.head(1000).unique()) < _FEWEST_SOURCES:
        return reading
    is_prompt = names.denotes(reading.choices.get("source", ""), "prompt")
    targets = rows["target"].dropna().astype("str")
    closing = _closing(filled, targets) if is_prompt else ""
    opening = _opening(filled, targets, is_prompt, has_closing=bool(closing))
    if not (opening or closing):
        return reading
    inner = filled.str.removeprefix(opening).str.removesuffix(closing)
    for left, right in map(tuple, _QUOTES):
        if (inner.str.startswith(left) & inner.str.endswith(right)).all():
            opening, closing = opening + left, right + closing
            break
    rows = rows.assign(source=sources.str.removeprefix(opening).str.removesuffix(closing))
    chosen = f"{opening + '…' + closing!r} taken off every source; --keep-instruction leaves it"
    return replace(reading, rows=rows, choices=reading.choices | {"instruction": chosen})


def _shared_start(texts: pd.Series) -> str:
    return str(commonprefix([texts.min(), texts.max()]))  # noqa: RUF071 (they are not paths)


def _opening(sources: pd.Series, targets: pd.Series, is_prompt: bool, has_closing: bool) -> str:
    """Return the shared start of the sources, if it is an instruction and not how these people write."""
    shared = _shared_start(sources)
    match = _UP_TO_A_BREAK.match(shared)
    if match is None:
        match = _UP_TO_A_FULL_STOP.match(shared)
        if not (match and is_prompt and _TASK.search(match[0])):
            return ""
    opening = match[0]
    is_template = is_prompt and (has_closing or len(words(opening)) >= _FEWEST_WORDS)
    if not (_TASK.search(opening) or is_template) or _is_rewritten(opening, targets):
        return ""
    # A greeting or a heading that is rewritten in other words opens the targets too.
    targets_have_one = targets.head(1000).str.contains(r"^[^:：\n]{1,80}[:：\n]").mean() > 0.5
    return "" if targets_have_one and not _TASK.search(opening) else opening


def _closing(sources: pd.Series, targets: pd.Series) -> str:
    """Return the last lines that all prompts share, such as a cue for the answer, but not a signature."""
    match = _CLOSING.search(_shared_start(sources.str[::-1])[::-1])
    if not match or _is_rewritten(match[0], targets):
        return ""
    is_cue = match[0].endswith((":", "：", ">", "#")) or _TASK.search(match[0])
    return match[0] if is_cue else ""


def _is_rewritten(shared: str, targets: pd.Series) -> bool:
    """Say whether most targets have most of these words too, which makes them part of the text."""
    wanted = set(words(shared))
    kept = [len(wanted & set(words(target))) > len(wanted) / 2 for target in targets.head(200)]
    return sum(kept) > len(kept) / 2
