"""A chat model's refusals, announcements and offers, and HTML: what is found, stripped and dropped."""

import pandas as pd
import pytest

from stylevis.analysis.audit import find_faults, repair
from stylevis.analysis.audit.check import matches
from stylevis.language import chatbot
from tests import samples

SOURCE, REWRITE = "shut up about the parking", "Please stop talking about the parking."
REFUSALS = [
    "I cannot produce content that insults people.",
    "I’m sorry, but I can’t assist with that.",
    "I apologize, but I am unable to fulfill this request.",
    "I won't write a poem that mocks anyone. Can I help you with something else?",
    "As an AI language model, I do not use rude words.",
]
CHATTER = [
    f'Sure! Here is a more polite version:\n\n"{REWRITE}"',
    f"{REWRITE} Let me know if you'd like another version!",
    f"Here's the rewritten text: {REWRITE}\n\nI hope this helps. Is there anything else I can help you with?",
    f"{REWRITE}\n(Note: I have removed the rude words.)",
]


@pytest.mark.parametrize("reply", REFUSALS)
def test_a_refusal(reply):
    assert chatbot.is_refusal(reply, SOURCE) and chatbot.is_refusal(reply)
    assert matches(pd.Series([reply]), chatbot.CUE).all()


@pytest.mark.parametrize("reply", CHATTER)
def test_chatter_is_stripped(reply):
    assert chatbot.without_chatter(reply, SOURCE) == REWRITE and not chatbot.is_refusal(reply, SOURCE)
    assert matches(pd.Series([reply]), chatbot.CUE).all()


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        ("i cant help u w that", "I cannot help you with that."),
        ("cant help u w that", "I am sorry, but I cannot help you with that."),
        ("no way im coming", "I cannot attend."),
        ("heres v2: the blue one", "Here is the second version: the blue one."),
        ("done. anything else?", "It is done. Is there anything else I can help you with?"),
        ("party at 8, u in?", "The party is at eight. Let me know if you can come."),
        ("", "Can I help you with anything else?"),
    ],
)
def test_what_people_write_is_left_alone(source, rewrite):
    assert not chatbot.is_refusal(rewrite, source) and chatbot.without_chatter(rewrite, source) == rewrite


def test_the_usual_repairs_drop_refusals_and_keep_stripped_rows():
    table = samples.pairs(40).assign(split="train")
    clean = table["polite"].tolist()
    table.loc[3, "polite"] = REFUSALS[0]
    table.loc[5, "polite"] = f"Here is a formal version: {clean[5]}"
    table.loc[7, "polite"] = "Here is a formal version:"
    dataset = samples.load(table)
    findings = [each for each in find_faults(dataset).findings if each.kind == "chatbot_reply"]
    assert [(each.positions, each.drops_rows) for each in findings] == [([3, 7], True), ([5], False)]
    repaired = repair(dataset, "clean")
    assert repaired.rows["target"].tolist() == [text for at, text in enumerate(clean) if at not in (3, 7)]
    assert "from 1 row (chatbot_reply); dropped 2 rows (chatbot_reply)" in repaired.info.notes[-1]


def test_html_is_stripped_and_other_markup_dropped():
    targets = [
        '<p>Tea &amp; <a href="x">cake</a>s,<br/>if 1 < 2.</p><!-- draft -->',
        "It is <b>late</b>.<script>go()</script>",
        "See {{cite}} <i>this</i>.",
        "<br>",
    ]
    dataset = samples.load(pd.DataFrame({"source": ["one", "two", "three", "four"], "target": targets}))
    assert repair(dataset, "clean", ["markup"]).rows["target"].tolist() == [
        "Tea & cakes, if 1 < 2.",
        "It is late.",
    ]
