"""What several authors' tags come to."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from stylevis.taxonomy import PROPERTIES
from stylevis.taxonomy.starting import MODEL, Tags


@dataclass(frozen=True)
class Verdict:
    value: str | None  # the commonest answer, or None in a tie; of free text, every answer
    votes: dict[str, str]
    dissenters: list[str]
    agreement: float | None  # the share of pairs of authors who agree; None with one author, or with no vote

    @property
    def is_answered(self) -> bool:
        """A tie counts as answered, and an answer that another one rules out does not."""
        return bool(self.value or self.dissenters)

    @property
    def wording(self) -> str:
        if not self.dissenters:
            return self.value or "ruled out by another answer"
        return f"{self.value or ' or '.join(sorted(set(self.votes.values())))} (disputed)"


def _folded(value: str) -> str:
    return " ".join(value.casefold().split()).rstrip(".!")


def _side_by_side(votes: dict[str, str]) -> Verdict:
    """Free text is not voted on, since people who agree seldom use the same words."""
    wordings: dict[str, str] = {}
    for value in votes.values():
        wordings.setdefault(_folded(value), value)
    return Verdict(" | ".join(wordings.values()), votes, [], None)


def _verdict(votes: dict[str, str]) -> Verdict:
    counts = Counter(map(_folded, votes.values()))
    most = max(counts.values())
    leaders = [value for value, count in counts.items() if count == most]
    pairs = len(votes) * (len(votes) - 1)
    agreement = sum(count * (count - 1) for count in counts.values()) / pairs if pairs else None
    if len(leaders) > 1:
        return Verdict(None, votes, list(votes), agreement)
    winner = next(value for value in votes.values() if _folded(value) == leaders[0])
    dissenters = [author for author, value in votes.items() if _folded(value) != leaders[0]]
    return Verdict(winner, votes, dissenters, agreement)


def verdicts(tags: Mapping[str, Tags]) -> dict[str, Verdict]:
    """Return a verdict for each property that has an answer.

    A model-labelled value stands only until someone gives another.
    """
    found: dict[str, Verdict] = {}
    for name, question in PROPERTIES.items():
        votes = {author: value for author, own in tags.items() if name in own and (value := own[name].value)}
        if not votes:
            continue
        if len(votes) > 1:
            votes.pop(MODEL, None)
        verdict = _verdict(votes) if question.values else _side_by_side(votes)
        if not question.applies({other: earlier.value for other, earlier in found.items()}):
            verdict = Verdict(None, votes, [], None)
        found[name] = verdict
    return found


def progress(tags: Mapping[str, Tags]) -> tuple[int, int]:
    """Return how many properties are answered, and how many of those are disputed."""
    found = verdicts(tags).values()
    return sum(each.is_answered for each in found), sum(bool(each.dissenters) for each in found)


def consensus(tags: Mapping[str, Tags]) -> dict[str, str]:
    return {name: verdict.value for name, verdict in verdicts(tags).items() if verdict.value}
