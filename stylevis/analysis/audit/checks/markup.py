"""HTML and other markup, left over from scraping."""

from collections.abc import Iterator

from stylevis.analysis.audit.check import Audited, Fault, RowCheck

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


class Markup(RowCheck):
    kind = "markup"
    title = "Markup"
    remedy = "Drop rows with markup"
    rank = 8

    def faults(self, audited: Audited) -> Iterator[Fault]:
        return audited.matching(
            PATTERN,
            "HTML or other markup",
            "A model learns to write it, and a classifier may rely on it. Strip it from your files, or drop the rows.",
        )
