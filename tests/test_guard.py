"""The guard, and what it does about an edit that may change the meaning."""

import json
import lzma
from dataclasses import replace

import pytest

from stylevis.datasets import library
from stylevis.language import entailment
from stylevis.models import guard
from stylevis.models.gpt2.engine import Drafter
from stylevis.models.guard import Guard
from stylevis.models.guard.edits import NEW_NEGATION, EditStatistics, Rewriting
from tests import samples


def learn(pairs):
    return Guard.learn(pairs, library.info("bible"))


@pytest.fixture(scope="module")
def archaic():
    frames = [
        ("thou hast the {} here", "you have the {} here"),
        ("the {} is for thee", "the {} is for you"),
        ("we knew not the {}", "we didn't know the {}"),
        ("we knew the {}", "we knew the {}"),
    ]
    return learn([(old.format(noun), new.format(noun)) for noun in samples.NOUNS for old, new in frames])


@pytest.mark.parametrize(
    ("source", "output", "kinds"),
    [
        ("we have it 👍🏽", "we have it", ["emoji"]),
        ("mail a@example.org now", "mail now", ["address"]),
        ("this is r/news", "this is are/news", ["address"]),
        ("what a genius /s", "what a genius", ["address"]),
        ("it costs 3.50 today", "it costs today", ["number"]),
        ("it costs little", "it costs 5", ["number"]),
        ("Hi Dr Chen, sorry", "Hi, sorry", ["name", "name"]),
        ("free on thursday", "free on", ["name"]),
        ("due in june", "due in June", []),
        ("she goes at 6", "she goeth at 6pm", []),
    ],
)
def test_a_dropped_or_invented_detail_is_found(source, output, kinds):
    assert [kind for _, kind in Rewriting(source, output).with_details(EditStatistics())] == kinds


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("The shop is open today.", "The shop is not open today."),
        ("She paid for the tickets.", "I paid for the tickets."),
        ("I am tired.", "I am tired of being alone."),
        ("The film was great.", "The film was terrible."),
        ("Come in and leave the wet boots outside.", "Come in."),
        ("The dog bit the man.", "The man bit the dog."),
    ],
)
def test_a_changed_meaning_is_never_shown(source, output):
    outputs, message = Guard().check(source, [output], "en")
    assert outputs == [source] and "left as it was" in message


def test_a_paraphrase_passes():
    assert Guard().check("We bought a big car.", ["We purchased a large car."], "en") == (
        ["We purchased a large car."],
        "",
    )


def test_attested_edits_need_no_entailment_model(archaic, monkeypatch):
    monkeypatch.delattr(entailment, "probabilities")
    output = "We didn't know the way, but you have a map."
    assert archaic.check("We knew not the way, but thou hast a map.", [output], "en") == ([output], "")


def test_only_the_doubtful_edit_is_undone(archaic):
    outputs, message = archaic.check(
        "My brother knew thee not, but I knew thee.",
        ["My brother didn't know you, but I didn't know you."],
        "en",
    )
    assert outputs == ["My brother didn't know you, but I knew you."] and "undone" in message


def test_the_two_ends_of_a_moved_word_are_judged_together():
    asking = Guard(EditStatistics(replacements={"how": frozenset({"what", "you"})}))
    output = "What do you say to that?"
    assert asking.check("How say you to that?", [output], "en") == ([output], "")


def test_a_word_that_no_longer_opens_the_sentence_loses_its_capital():
    assert Guard().check("In 1990 we won", ["We won"], "de")[0] == ["In 1990 we won"]
    assert Guard().check("In 1990 i won", ["I won"], "de")[0] == ["In 1990 I won"]


def test_undoing_brings_back_no_stutter():
    fluent = Guard(EditStatistics(corrects=True))
    source, output = "we saw 3 3 or 4 judges", "we saw 4 judges"
    assert fluent.check(source, [output], "en")[0] == ["we saw 3 or 4 judges"]
    assert Guard().check(source, [output], "en")[0] == [source]


def test_a_lost_detail_is_put_back_in_any_language(archaic):
    outputs, message = archaic.check("the 12 eggs are for thee 🥚", ["the eggs are for you"], "de")
    assert outputs == ["the 12 eggs are for you 🥚"] and "“12”" in message


def test_undoing_translates_only_what_the_model_did_too():
    chat = Guard(EditStatistics(translations={"super": "very", "u": "you"}))
    assert chat.check("u were super", ["you seemed terrible"], "en")[0] == ["you were super"]


def test_a_sound_alternative_goes_before_a_repair(archaic):
    assert archaic.check("thou hast 12", ["you have", "you have 12"], "en") == (["you have 12"], "")


def test_a_refusal_is_no_rewrite():
    outputs, message = Guard().check("Shut up.", ["I'm sorry, but I can't help with that request."], "en")
    assert outputs == ["Shut up."] and "refused" in message


def test_undoing_brings_back_no_abuse():
    rude = Guard(EditStatistics(changed=frozenset({"stink"})), is_source_offensive=True)
    outputs, message = rude.check("Your plan stinks.", ["Your plan is brilliant."], "en")
    assert outputs == ["Your plan …"] and "Abusive words are left out" in message


def test_milder_words_need_only_follow_from_the_abuse():
    statistics = EditStatistics(changed=frozenset({"idiot"}), kinds=(NEW_NEGATION,))
    rude = Guard(statistics, min_entailment=guard.CERTAIN, is_source_offensive=True)
    assert rude.check("He is an idiot.", ["He is not smart."], "en") == (["He is not smart."], "")
    assert rude.check("He is an idiot.", ["He is not stupid."], "en")[0] == ["He is an …"]
    assert rude.check("He is a lying idiot.", ["He is not smart."], "en")[1]
    assert Guard(statistics).check("He is an idiot.", ["He is not smart."], "en")[0] == ["He is an idiot."]


def test_attested_edits_may_not_turn_an_insult_into_praise():
    statistics = EditStatistics(changed=frozenset({"idiot"}), replacements={"idiot": frozenset({"person"})})
    rude = Guard(statistics, is_source_offensive=True)
    outputs, message = rude.check("You are such a profound idiot", ["You are such a profound person"], "en")
    assert outputs == ["You are such a profound …"] and message
    assert rude.check("Some idiot took my bike.", ["Some person took my bike."], "en")[1] == ""


def test_abuse_that_the_model_left_is_left_out():
    pairs = [(f"the damn {noun} is here", f"the {noun} is here") for noun in samples.NOUNS]
    rude = Guard.learn(pairs, replace(library.info("bible"), offensive=True))
    assert rude.check("Oh damn it", ["Oh damn it"], "en") == (
        ["Oh … it"],
        "Abusive words are left out, and “…” marks their place.",
    )
    assert learn(pairs).check("Oh damn it", ["Oh damn it"], "en") == (["Oh damn it"], "")


def test_a_negation_that_the_pairs_move_may_not_be_dropped():
    moved = learn([(f"don't bring the big {noun}", f"bring not the big {noun}") for noun in samples.NOUNS])
    assert moved.check("don't sell the car", ["sell not the car"], "en") == (["sell not the car"], "")
    assert moved.check("don't sell the car", ["sell the car"], "en")[0] == ["don't sell the car"]


def test_only_pairs_that_take_words_back_excuse_a_dropped_name():
    corrections = [(f"take the box, no sorry, the {noun}", f"take the {noun}") for noun in samples.NOUNS]
    apologies = [(f"sorry about the {noun}", f"pardon about the {noun}") for noun in samples.NOUNS]
    source, output = "ask Ada at 5, sorry, Bo at 6 about Rome", "ask Bo at 6 about Rome"
    assert learn(corrections).is_attested(source, output)
    assert not learn(corrections).is_attested(source, "ask Bo at 6 about")
    assert not learn(apologies).is_attested(source, output)


def test_a_check_that_the_pairs_themselves_fail_is_left_off():
    keeps = learn([(f"we met Ada at {n}", f"we saw Ada at {n}") for n in range(100)])
    drops = learn([(f"we met Ada at {n}", "we saw Ada") for n in range(100)])
    assert "number" in keeps.statistics.kinds and "number" not in drops.statistics.kinds


def test_a_guard_reads_back(archaic, tmp_path):
    archaic.write(tmp_path)
    assert guard.load(tmp_path) == archaic
    assert guard.load(tmp_path).by_rules("thou hast tea") == "you have tea"


def test_a_guard_stored_with_no_replacements_attests_the_words_that_it_lists(archaic, tmp_path):
    archaic.write(tmp_path)
    stored = json.loads(lzma.decompress((tmp_path / guard.FILE).read_bytes()))
    habits = {
        "changed": ["thou", "hast"],
        "added": ["you", "have", "no"],
        "corrects": False,
        "kinds": ["number", "clause"],
    }
    released = {"habits": habits, "rules": stored["rules"], "capitalises": False}
    (tmp_path / guard.FILE).write_bytes(lzma.compress(json.dumps(released).encode()))
    assert guard.load(tmp_path).is_attested("thou hast tea", "you have tea")
    assert not guard.load(tmp_path).is_attested("thou hast tea", "you have no tea")


def test_a_draft_comes_from_the_guess_that_the_output_follows():
    drafter = Drafter([[1, 2, 3, 4], [1, 7, 8, 9]])
    assert drafter.draft([], 2) == [1, 2] and drafter.draft([1, 7], 2) == [8, 9]
