"""The clauses of a corpus that teach the most edits for their length. Most of a whole verse only teaches copying."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from stylevis.models.gpt2.data import Pair

PAUSES = tuple(",;:.?!")
QUOTED = re.compile(r"""["]|(?<!\w)'""")  # a quotation mark depends on words outside its clause
SHORTEST = 5  # words in a clause
MIN_COUNT = 3  # times that an edit occurs in the corpus
DECAY = 0.75  # what an edit is still worth after each showing


def most_informative(pairs: Sequence[Pair], seen: Sequence[Pair], most: int) -> list[Pair]:
    """Choose clauses greedily. An edit's value grows with its count, and decays each time it is `seen` or chosen."""
    in_corpus = Counter(edit for pair in pairs for edit in _edits(pair))
    shown = Counter(edit for pair in seen for edit in _edits(pair))

    def value(clause: Pair) -> float:
        edits = [edit for edit in _edits(clause) if in_corpus[edit] >= MIN_COUNT]
        return sum(in_corpus[edit] * DECAY ** shown[edit] for edit in edits) / len(clause[0].split())

    candidates = {clause for pair in pairs for clause in _clauses(pair) if not QUOTED.search(clause[1])}
    queue = sorted((-value(clause), clause) for clause in candidates)
    chosen: list[Pair] = []
    while len(queue) > 1 and len(chosen) < most:
        _, clause = heapq.heappop(queue)
        if value(clause) < -queue[0][0]:
            heapq.heappush(queue, (-value(clause), clause))
        else:
            chosen.append(clause)
            shown.update(_edits(clause))
    return chosen


def _bare(text: str) -> list[str]:
    return [word.replace("’", "'").strip(",;:.?!\"'").lower() for word in text.split()]


def _edits(pair: Pair) -> list[Pair]:
    old, new = map(_bare, pair)
    return [
        (" ".join(old[step.src_start : step.src_end]), " ".join(new[step.dest_start : step.dest_end]))
        for step in Levenshtein.opcodes(old, new)
        if step.tag == "replace"
    ]


def _clauses(pair: Pair) -> Iterator[Pair]:
    """Cut where both sides pause after the same word."""
    old, new = (text.split() for text in pair)
    old_start = new_start = 0
    for block in Levenshtein.opcodes(*map(_bare, pair)).as_matching_blocks():
        for offset in range(1, block.size + 1):
            old_end, new_end = block.a + offset, block.b + offset
            both_pause = old[old_end - 1].endswith(PAUSES) and new[new_end - 1].endswith(PAUSES)
            if both_pause and old_end - old_start >= SHORTEST and len(old) - old_end >= SHORTEST:
                yield " ".join(old[old_start:old_end]), " ".join(new[new_start:new_end])
                old_start, new_start = old_end, new_end
    yield " ".join(old[old_start:]), " ".join(new[new_start:])
