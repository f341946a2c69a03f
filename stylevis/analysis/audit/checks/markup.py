"""HTML and other markup, left over from scraping."""

import html
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from stylevis.analysis.audit.check import Audited, Fault, StrippingCheck, matches

_TAGS = (
    "a|abbr|b|big|blockquote|body|br|button|center|cite|code|dd|del|div|dl|dt|em|font|form|h[1-6]|head|hr|html|i|"
    "iframe|img|input|ins|li|link|mark|meta|nowiki|ol|p|pre|q|ref|s|script|small|span|strike|strong|style|sub|sup|"
    "table|tbody|td|th|title|tr|tt|u|ul"
)
_ENTITIES = "amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip|eacute|#[0-9]{2,6}|#x[0-9a-f]{2,5}"
PATTERN = "|".join(
    [
        rf"</?(?:{_TAGS})\s?/?>|< (?:/ ?(?:{_TAGS})|br ?/?) >",
        rf"<\s?(?:{_TAGS})\s+[\w-]+\s?=",
        r"</[a-z][\w:-]*>|<!--|<!doctype",
        rf"&\s?(?:{_ENTITIES})\s?;",
        r"\[/(?:b|i|u|url|img|quote)\]",  # BBCode
        r"\]\(https?://",  # Markdown
        r"\[\[[^\]]+\]\]|\{\{[^}]+\}\}",  # wikis
    ]
)


_HARM = "A model learns to write it, and a classifier may rely on it."
_HIDDEN = re.compile(r"(?is)<!--.*?-->|<!doctype[^<>]*>|<(script|style|ref)\b[^<>]*(?<!/)>.*?</\1\s*>")
_TAG = re.compile(rf"(?i)<\s?/?\s?({_TAGS})(?:\s+[\w-]+\s?=[^<>]*)?\s?/?\s?>")
_ENTITY = re.compile(rf"(?i)&\s?({_ENTITIES})\s?;")
# These tags may stand within a word. Any other parts two words.
_INLINE = re.compile(r"(?i)a|abbr|b|big|code|em|font|i|mark|s|small|span|strong|sub|sup|u")


def without_html(text: str) -> str:
    """Return the text as a browser shows it. Whatever is not a known tag or entity stays as typed."""
    text = _TAG.sub(lambda tag: "" if _INLINE.fullmatch(tag[1]) else " ", _HIDDEN.sub(" ", text))
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    return re.sub("[ \xa0]+", " ", text).strip()


class Markup(StrippingCheck):
    kind = "markup"
    title = "Markup"
    remedy = "Strip HTML, and drop rows with other markup"
    rank = 8
    stripped_what = "HTML"
    stripped_advice = f"{_HARM} The repair strips it, and keeps the rows."

    def stripped(self, audited: Audited, column: str) -> dict[int, str]:
        texts = audited.dataset.rows[column]
        where = np.flatnonzero(matches(texts, PATTERN))
        plain = pd.Series(map(without_html, texts.iloc[where]), where, "str")
        repaired = plain[~matches(plain, PATTERN) & (plain != "")]
        return dict(zip(repaired.index.tolist(), repaired, strict=True))

    def faults(self, audited: Audited) -> Iterator[Fault]:
        advice = f"{_HARM} Strip it from your files, or drop the rows."
        for fault in audited.matching(PATTERN, "markup that cannot be stripped", advice):
            fault.rows[list(self.stripped(audited, str(fault.column)))] = False
            yield fault
