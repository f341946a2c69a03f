"""The taxonomy of section 3 of the datasets paper. A new property is one record here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stylevis.errors import StyleVisError, listed

UNKNOWN = "unknown"
MAX_TEXT = 2000
STYLE, DATASET = "Style", "Dataset"


@dataclass(frozen=True)
class Property:
    name: str
    title: str
    branch: tuple[str, str]
    question: str
    example: str
    values: dict[str, str] = field(default_factory=dict)  # each with its meaning; none for free text
    unless: dict[str, str] = field(default_factory=dict)  # other questions' answers that rule this one out

    def applies(self, answers: Mapping[str, str | None]) -> bool:
        return all(answers.get(other) != value for other, value in self.unless.items())


@dataclass(frozen=True)
class Answer:
    value: str | None = None  # None is unknown
    note: str = ""

    def __bool__(self) -> bool:
        return bool(self.value or self.note)


_LEVELS = {"low": "hardly at all", "medium": "now and then", "high": "as a rule"}
_PROPERTIES = (
    Property(
        "content_entanglement",
        "Content entanglement",
        (STYLE, "Entanglement"),
        "Does changing the style add or remove details?",
        "High: retelling a lab report for a patient loses the figures. Low: deleting “um” loses nothing.",
        _LEVELS,
    ),
    Property(
        "meaning_entanglement",
        "Meaning entanglement",
        (STYLE, "Entanglement"),
        "Does changing the style change what is claimed, even if the details stay?",
        "High: “a superb meal” becomes “a dreadful meal”. Low: “thou art” becomes “you are”.",
        _LEVELS,
    ),
    Property(
        "style_type",
        "Style type",
        (STYLE, "Type"),
        "Is one side simply better writing, or are the two just different?",
        "Fluent against disfluent is evaluative. Formal against casual is descriptive.",
        {
            "evaluative": "one side is better by the usual rules",
            "descriptive": "each side suits its own setting",
        },
    ),
    Property(
        "stability",
        "Stability",
        (STYLE, "Type"),
        "Can one writer switch between the styles at will?",
        "Politeness is variable: it shifts with the listener. The century that one writes in is stable.",
        {"variable": "it shifts with intent or audience", "stable": "it stays with a writer or a setting"},
        unless={"style_type": "evaluative"},
    ),
    Property(
        "stable_context",
        "Stable context",
        (STYLE, "Type"),
        "What holds the style steady?",
        "A writer's age is internal. A telegram's word limit is external.",
        {"internal": "something about the author", "external": "the period or the medium"},
        unless={"style_type": "evaluative", "stability": "variable"},
    ),
    Property(
        "creation_method",
        "Creation method",
        (DATASET, "Creation"),
        "Did people make the rows for this dataset, or did a program find them?",
        "Paid rewrites are manual. Pairs pulled from an edit history are automatic.",
        {"manual": "people wrote or marked them", "automatic": "a program collected them", "mixed": "both"},
    ),
    Property(
        "annotation_type",
        "Annotation type",
        (DATASET, "Creation"),
        "How did a text get its counterpart or its label?",
        "Two people who caption one photo without seeing each other's words write independently.",
        {
            "rewrite": "someone rewrote the source",
            "judgment": "someone marked or rated a text",
            "independent": "each side was written apart",
            "mined": "existing texts were matched up",
            "filtered": "a classifier or rule picked texts",
        },
    ),
    Property(
        "annotator_background",
        "Annotator background",
        (DATASET, "Creation"),
        "Who did the work?",
        "Trained linguists are experts. Workers on a task platform are a crowd.",
        {"expert": "specialists", "crowd": "crowd workers", "other": "anyone else"},
        unless={"creation_method": "automatic"},
    ),
    Property(
        "annotator_perception",
        "Annotator perception",
        (DATASET, "Creation"),
        "What were the writers told that the style is, or what did they take it to be?",
        "“Write as you would to your manager.”",
    ),
    Property(
        "domain", "Domain", (DATASET, "Source"), "Where does the text come from?", "Restaurant reviews."
    ),
    Property("period", "Period", (DATASET, "Source"), "When was it written?", "2010 to 2015."),
    Property(
        "sociocultural_context",
        "Sociocultural context",
        (DATASET, "Source"),
        "Who wrote for whom, and under what pressures?",
        "Anonymous posters, writing for strangers.",
    ),
    Property(
        "crosses_context",
        "Crosses context",
        (DATASET, "Source"),
        "Is the period or setting itself what the transfer changes?",
        "Yes for a sonnet put into today's English. No where both sides come from one forum.",
        {"yes": "the sides come from different contexts", "no": "the sides share one context"},
    ),
)
PROPERTIES = {each.name: each for each in _PROPERTIES}


def check(name: str, answer: Answer) -> Answer:
    """Return the answer as it is stored, or raise an error that lists the allowed values."""
    if name not in PROPERTIES:
        raise StyleVisError(f"There is no property {name!r}. Choose from: {listed(PROPERTIES)}.")
    value = (answer.value or "").strip()
    allowed = PROPERTIES[name].values
    if max(len(value), len(answer.note)) > MAX_TEXT:
        raise StyleVisError(f"The text for {name} is longer than {MAX_TEXT:,} characters. Shorten it.")
    if value.casefold() in ("", UNKNOWN):
        return Answer(None, answer.note.strip())
    if allowed and value.casefold() not in allowed:
        raise StyleVisError(
            f"{value!r} is not a value of {name}. Choose from: {listed([*allowed, UNKNOWN])}."
        )
    return Answer(value.casefold() if allowed else value, answer.note.strip())
