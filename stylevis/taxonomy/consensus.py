"""What several authors' tags come to."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from stylevis.taxonomy import PROPERTIES
from stylevis.taxonomy.starting import MODEL, Tags


@dataclass(frozen=True)
class Verdict:
    value: str | None  # the commonest answer; None in a tie
    votes: dict[str, str]
    dissenters: list[str]
    agreement: float | None  # the share of pairs of authors who agree; None with one author


def _same(value: str) -> str:
    return " ".join(value.casefold().split())


def verdicts(tags: Mapping[str, Tags]) -> dict[str, Verdict]:
    """For each property that has an answer. A model-labelled value stands only until someone gives another."""
    found: dict[str, Verdict] = {}
    for name, question in PROPERTIES.items():
        votes = {author: value for author, own in tags.items() if name in own and (value := own[name].value)}
        votes = {author: value for author, value in votes.items() if author != MODEL} or votes
        if not votes:
            continue
        ranked = Counter(map(_same, votes.values())).most_common()
        tied = len(ranked) > 1 and ranked[0][1] == ranked[1][1]
        winner = None if tied else next(value for value in votes.values() if _same(value) == ranked[0][0])
        dissenters = [
            author for author, value in votes.items() if winner is None or _same(value) != _same(winner)
        ]
        pairs = len(votes) * (len(votes) - 1)
        agreement = sum(count * (count - 1) for _, count in ranked) / pairs if pairs else None
        applies = question.applies({other: verdict.value for other, verdict in found.items()})
        found[name] = Verdict(winner if applies else None, votes, dissenters, agreement)
    return found


def consensus(tags: Mapping[str, Tags]) -> dict[str, str]:
    return {name: verdict.value for name, verdict in verdicts(tags).items() if verdict.value}
