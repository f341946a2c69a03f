"""What a chat model wrote in place of a rewrite, or around one."""

from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, StrippingCheck, column_phrase, matches
from stylevis.language import chatbot


def _chatbot_replies(audited: Audited, column: str) -> dict[int, str]:
    """Return what is left of each text that a chat model's words are found in. Of a refusal, nothing is."""
    dataset = audited.dataset
    where = np.flatnonzero(matches(dataset.rows[column], chatbot.CUE))
    rows = dataset.rows.iloc[where]
    first, *others = dataset.all_text_columns
    # Either side of a pair may have been generated from the other.
    other_side = first if column != first else next(iter(others), None)
    sources = rows[other_side].fillna("") if other_side else [""] * len(rows)
    found = {}
    for position, text, source in zip(where.tolist(), rows[column], sources, strict=True):
        left = chatbot.without_chatter(text, source)
        if chatbot.is_refusal(text, source) or chatbot.is_refusal(left, source):
            found[position] = ""
        elif left != text:
            found[position] = left
    return found


class ChatbotReply(StrippingCheck):
    kind = "chatbot_reply"
    title = "Chatbot replies"
    remedy = "Drop refusals, and strip announcements and offers"
    is_usual = True
    rank = 2
    stripped_what = "a chatbot's announcement or offer of help"
    stripped_advice = "A model learns to write it. The repair strips it, and keeps the rows."

    def stripped(self, audited: Audited, column: str) -> dict[int, str]:
        return {position: text for position, text in _chatbot_replies(audited, column).items() if text}

    def faults(self, audited: Audited) -> Iterator[Fault]:
        for column in audited.dataset.all_text_columns:
            refused = np.zeros(len(audited.dataset), bool)
            refused[
                [position for position, text in _chatbot_replies(audited, column).items() if not text]
            ] = True
            yield Fault(
                refused,
                f"with a chatbot's refusal, or another reply with no rewrite, in {column_phrase(column)}.",
                "A model learns to refuse. Generate these rows again, or drop them.",
                column,
            )
