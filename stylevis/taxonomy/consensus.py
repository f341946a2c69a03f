"""The consensus of several authors' tags."""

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
        """Say whether it has an answer. A tie counts, and an answer that another one rules out does not."""
        return bool(self.value or self.dissenters)

    @property
    def wording(self) -> str:
        if not self.dissenters:
            return self.value or "ruled out by another answer"
        return f"{self.value or ' or '.join(sorted(set(self.votes.values())))} (disputed)"


def _folded(value: str) -> str:
    return " ".join(value.casefold().split()).rstrip(".!")


def _free_text_verdict(votes: dict[str, str]) -> Verdict:
    """Join the distinct answers. Free text is not voted on, since people who agree seldom use the same words."""
    wordings: dict[str, str] = {}
    for value in votes.values():
        wordings.setdefault(_folded(value), value)
    return Verdict(" | ".join(wordings.values()), votes, [], None)


def _majority_vote(votes: dict[str, str]) -> Verdict:
    counts = Counter(votes.values())
    winner, most = counts.most_common(1)[0]
    pairs = len(votes) * (len(votes) - 1)
    agreement = sum(count * (count - 1) for count in counts.values()) / pairs if pairs else None
    if list(counts.values()).count(most) > 1:
        return Verdict(None, votes, list(votes), agreement)
    dissenters = [author for author, value in votes.items() if value != winner]
    return Verdict(winner, votes, dissenters, agreement)


def verdicts(tags: Mapping[str, Tags]) -> dict[str, Verdict]:
    """Return a verdict for each property that has an answer.

    A model-labelled value stands only until someone gives another.
    """
    found: dict[str, Verdict] = {}
    for name, question in PROPERTIES.items():
        votes = {
            author: value
            for author, answers in tags.items()
            if name in answers and (value := answers[name].value)
        }
        if not votes:
            continue
        if len(votes) > 1:
            votes.pop(MODEL, None)
        verdict = _majority_vote(votes) if question.values else _free_text_verdict(votes)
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


def notes(tags: Mapping[str, Tags], name: str) -> str:
    """Return every note on a property, each with its author."""
    given = {author: answers[name].note for author, answers in tags.items() if name in answers}
    return "; ".join(f"{note} ({author})" for author, note in given.items() if note)
