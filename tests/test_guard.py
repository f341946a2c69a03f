"""The check for lost content, and what it does about a loss."""

import pytest

from stylevis.models import guard
from stylevis.models.gpt2.engine import Drafter
from stylevis.models.guard import EditStatistics, Guard, Tokens
from tests import samples

STRICT = EditStatistics(added=frozenset({"thou", "hast"}), corrects=False, kinds=guard.KINDS)


def lost(source, output, statistics=STRICT):
    return [(each.kind, each.text) for each in guard.find_losses(Tokens(source), Tokens(output), statistics)]


@pytest.mark.parametrize(
    ("source", "output", "found"),
    [
        ("you have it 👍🏽", "thou hast it", [("emoji", "👍🏽")]),
        ("mail a@example.org now", "mail now", [("address", "a@example.org")]),
        ("it costs 3.50 today", "it costs today", [("number", "3.50")]),
        ("ask Priya about it", "ask about it", [("name", "Priya")]),
        ("free on thursday", "free on", [("name", "thursday")]),
        ("due in june", "due in June", []),
        ("it is not here", "it is here", [("negation", "not")]),
        (
            "come in and leave the wet boots outside",
            "come in",
            [("clause", "and leave the wet boots outside")],
        ),
        ("the bus stop", "the busstop", [("invention", "busstop")]),
        ("she goes at 6", "she goeth at 6pm", []),
    ],
)
def test_each_kind_of_loss(source, output, found):
    assert lost(source, output) == found


def test_what_a_speaker_took_back_is_no_loss():
    source, corrects = "ask Ada at 5, sorry, Bo at 6 about Rome", EditStatistics(kinds=guard.KINDS)
    assert lost(source, "ask Bo at 6 about Rome", corrects) == []
    assert lost(source, "ask Bo at 6 about", corrects) == [("name", "Rome")]


def test_a_check_that_the_pairs_themselves_fail_is_left_off():
    keeps = [(f"we met Ada at {n}", f"we saw Ada at {n}") for n in range(100)]
    drops = [(f"we met Ada at {n}", "we saw Ada") for n in range(100)]
    assert (
        "number" in guard.learn_statistics(keeps).kinds
        and "number" not in guard.learn_statistics(drops).kinds
    )


@pytest.fixture(scope="module")
def learnt():
    return Guard.learn(
        [(f"you have the {noun} here", f"thou hast the {noun} here") for noun in samples.NOUNS]
    )


def test_a_loss_is_undone_and_said(learnt):
    outputs, said = learnt.check("you have 12 eggs 🥚", ["thou hast eggs"])
    assert outputs == ["thou hast 12 eggs 🥚"] and "“12”" in said and "“🥚”" in said and "undone" in said


def test_no_form_of_a_word_that_the_style_removes_is_put_back():
    rude = Guard(EditStatistics(changed=frozenset({"stink"}), corrects=False, kinds=guard.KINDS), rules=[])
    outputs, said = rude.check("it stinks", ["it disappoints"])
    assert outputs == ["it disappoints"] and "made up “disappoints”. Check" in said


def test_a_lossless_alternative_goes_before_a_repair(learnt):
    assert learnt.check("you have 12", ["thou hast", "thou hast 12"]) == (["thou hast 12"], "")


def test_a_model_from_before_guards_only_warns(tmp_path):
    outputs, said = guard.load(tmp_path).check("you have 12 eggs", ["thou hast eggs"])
    assert outputs == ["thou hast eggs"] and "dropped “12”. Check" in said


def test_a_guard_reads_back(learnt, tmp_path):
    learnt.write(tmp_path)
    assert guard.load(tmp_path) == learnt and guard.load(tmp_path).by_rules("you have tea") == "thou hast tea"


def test_a_draft_comes_from_the_guess_that_the_output_follows():
    drafter = Drafter([[1, 2, 3, 4], [1, 7, 8, 9]])
    assert drafter.draft([], 2) == [1, 2] and drafter.draft([1, 7], 2) == [8, 9]
