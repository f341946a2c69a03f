"""What a rewrite has lost of its source, or made up, beyond what its style is meant to change."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex
from rapidfuzz.distance import Prefix

from stylevis.language.diff import differences
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import ADDRESS, is_word, normalise, spans

ALWAYS = ("emoji", "address")
KINDS = (*ALWAYS, "number", "name", "negation", "clause", "invention")
CLAUSE_WORDS, CLAUSE_CONTENT = 4, 2  # the least that an edit must lose to have dropped a clause
_WHOLE = regex.compile(
    rf"{ADDRESS}|\d+(?:[.,:/]\d+)+|(?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}])\X"
)
_NEGATION = regex.compile(
    r"no|not|never|nor|neither|none|nothing|nobody|nowhere|without|cannot|nay|nah|nope|naught|nought|idk|idc|dunno"
    r"|\w+n't|(?:do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)nt"
)
# Names in any case, as chat types them. March, May and August are also plain words.
_DAY_OR_MONTH = regex.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|june|july|(?:septem|octo|novem|decem)ber"
)
# With which a speaker takes back what went before.
CUES = frozenset(
    [
        "no",
        "not",
        "nope",
        "sorry",
        "wait",
        "mean",
        "meant",
        "rather",
        "actually",
        "oops",
        "whoops",
        "scratch",
        "correction",
        "make",
        "instead",
        "or",
        "uh",
        "um",
        "er",
        "erm",
        "oh",
    ]
)


@dataclass(frozen=True)
class EditStatistics:
    """What a model's training pairs do as a rule. By default, nothing is known of them."""

    changed: frozenset[str] = frozenset()  # words that often go
    added: frozenset[str] = frozenset()  # words that ever come
    corrects: bool = True  # whether a correction takes away what it corrects
    kinds: tuple[str, ...] = (*ALWAYS, "number")  # of loss that the pairs themselves seldom have


@dataclass(frozen=True)
class Loss:
    kind: str
    text: str
    position: int  # of its first token in the source; or for an invention, in the output

    def __str__(self) -> str:
        return f"{'made up' if self.kind == 'invention' else 'dropped'} “{self.text}”"


class Tokens:
    """A text's tokens, in which an address, a number or an emoji is one."""

    def __init__(self, text: str) -> None:
        wholes = [match.span() for match in _WHOLE.finditer(text)]
        parts = [span for span in spans(text) if not any(a < span[1] and span[0] < b for a, b in wholes)]
        self.text, self.spans = text, sorted([*wholes, *parts])
        self.typed = [text[start:end] for start, end in self.spans]
        self.folded = list(map(normalise, self.typed))

    def between(self, first: int, after: int) -> str:
        return self.text[self.spans[first][0] : self.spans[after - 1][1]] if first < after else ""

    def kind(self, at: int) -> str | None:
        """Return what of note the token is, if anything."""
        typed = self.typed[at]
        if _WHOLE.fullmatch(typed) and not typed[0].isdigit():
            return "address" if typed.isascii() or is_word(typed) else "emoji"
        if typed[0].isdigit():
            return "number"
        if _NEGATION.fullmatch(self.folded[at]):
            return "negation"
        if _DAY_OR_MONTH.fullmatch(self.folded[at]):
            return "name"
        follows_a_word = at > 0 and (is_word(self.typed[at - 1]) or self.typed[at - 1] == ",")
        is_capitalised = typed[0].isupper() and not typed.isupper() and not typed.startswith(("I'", "I’"))
        return "name" if is_capitalised and follows_a_word else None


def _is_form_of(word: str, others: Iterable[str]) -> bool:
    """Say whether it is a form of one, as `goeth` is of `goes`, `Ada's` of `Ada`, and `6pm` of `6`."""
    for other in others:
        shared = Prefix.similarity(word, other)
        if word[0].isdigit():
            if regex.sub(r"\D", "", word) == regex.sub(r"\D", "", other):
                return True
        elif shared >= max(2, min(len(word), len(other)) - 2) and shared >= max(len(word), len(other)) - 5:
            return True
    return False


def find(source: Tokens, output: Tokens, statistics: EditStatistics) -> list[Loss]:
    edits = list(differences(source.folded, output.folded))
    gone = [at for start, end, _, _ in edits for at in range(start, end)]
    cues = [at for at in gone if source.folded[at] in CUES] if statistics.corrects else []
    corrected = max(cues, default=-1)  # all up to here may have been taken back
    found = [loss for at in gone if (loss := _lost(source, output, at, statistics))]
    for start, end, output_start, output_end in edits:
        words = list(filter(is_word, source.folded[start:end]))
        content = set(words) - stop_words("en") - statistics.changed - set(output.folded)
        shortfall = len(words) - sum(map(is_word, output.folded[output_start:output_end]))
        if shortfall >= CLAUSE_WORDS and len(content) >= CLAUSE_CONTENT:
            found.append(Loss("clause", source.between(start, end), start))
    found = [
        loss
        for loss in found
        if loss.kind == "emoji" or not 0 <= loss.position <= corrected + (loss.kind == "negation")
    ]
    come = [at for _, _, start, end in edits for at in range(start, end)]
    found += [
        Loss("invention", output.typed[at], at) for at in come if _is_invented(source, output, at, statistics)
    ]
    return [loss for loss in found if loss.kind in statistics.kinds]


def _lost(source: Tokens, output: Tokens, at: int, statistics: EditStatistics) -> Loss | None:
    kind, token = source.kind(at), source.folded[at]
    if kind == "negation":
        is_kept = any(map(_NEGATION.fullmatch, output.folded))
    elif kind in ("name", "number"):
        is_kept = token in statistics.changed or token in output.folded
        is_kept = is_kept or _is_form_of(token, set(output.folded) - set(source.folded))
    else:
        is_kept = kind is None or token in output.folded
    return None if is_kept else Loss(str(kind), source.typed[at], at)


def _is_invented(source: Tokens, output: Tokens, at: int, statistics: EditStatistics) -> bool:
    token, kind = output.folded[at], output.kind(at)
    if token in source.folded:
        return False
    if kind in ALWAYS or token == "\N{REPLACEMENT CHARACTER}":
        return True
    if not is_word(token) or (token in statistics.added and kind != "number"):
        return False
    is_run_together = token in (
        first + second for first, second in pairwise(source.folded) if is_word(second)
    )
    return is_run_together or not _is_form_of(token, source.folded)


# Learning a style's edit statistics.
OFTEN = 0.4  # the share of its uses in which a word goes
MOST_USUAL = 0.2  # the share of a dataset's own chances in which a loss that is to be reported may occur
MOST_PAIRS, TRIED_PAIRS = 30_000, 2000


def learn(pairs: Sequence[tuple[str, str]]) -> EditStatistics:
    """A check that many of the pairs themselves would fail is left off: a style that rewrites freely has few."""
    tokenised = [
        (Tokens(source), Tokens(target)) for source, target in pairs[:: len(pairs) // MOST_PAIRS + 1]
    ]
    step = max(5, len(tokenised) // TRIED_PAIRS)
    trial = _words([pair for number, pair in enumerate(tokenised) if number % step], KINDS)
    chances: Counter[str | None] = Counter()
    failures: Counter[str] = Counter()
    for source, target in tokenised[::step]:
        chances.update({"clause", "invention", *map(source.kind, range(len(source.typed)))})
        failures.update({loss.kind for loss in find(source, target, trial)})
    kinds = [kind for kind in KINDS if kind in ALWAYS or failures[kind] <= MOST_USUAL * chances[kind]]
    return _words(tokenised, tuple(kinds))


def _words(pairs: Sequence[tuple[Tokens, Tokens]], kinds: tuple[str, ...]) -> EditStatistics:
    uses = Counter(token for source, _ in pairs for token in set(source.folded))
    losses = Counter(token for source, target in pairs for token in set(source.folded) - set(target.folded))
    changed = {
        token for token, count in losses.items() if count >= max(2, OFTEN * uses[token]) and is_word(token)
    }
    added = {token for source, target in pairs for token in set(target.folded) - set(source.folded)}
    corrects = "sorry" in changed or "mean" in changed
    if corrects:  # then a name or a number goes because it was taken back, and not because of what it is
        changed &= CUES
    return EditStatistics(frozenset(changed), frozenset(added), corrects, kinds)
