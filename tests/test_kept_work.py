"""The pages that hold people's work, run without a server. Every rating here is made up."""

from dataclasses import replace

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from stylevis import paths, ratings
from stylevis.ratings import Study, teams
from stylevis.ratings.agreement import Results
from stylevis.ratings.designs.pgst import deal
from stylevis.taxonomy import Answer, tags
from stylevis.ui.common import access
from stylevis.workshop import limits, room
from stylevis.workshop.people import Person
from tests.test_ratings import ROWS, finish, made


def visit(name, **query):
    """A new session on a page, as after a reload or a restart."""
    file = str(paths.dashboard() / "pages" / f"{name}.py")
    page = AppTest.from_string(f"import runpy; runpy.run_path({file!r})", default_timeout=120)
    page.session_state["dataset"] = "gyafc-em"
    page.query_params.update(query)
    page.run()
    assert not page.exception
    return page


def words(page):
    assert not page.exception
    return " ".join(each.proto.body for each in page.get("html"))


def press(page, label):
    next(button for button in page.button if button.label == label).click().run()


def results():
    page = visit("rating")
    return page.button_group[0].set_value("Results").run()


@pytest.fixture
def workshop(monkeypatch):
    """Hold a workshop, and say who is looking. No model is downloaded or run."""
    monkeypatch.setenv(room.VARIABLE, "http://127.0.0.1:8501")
    monkeypatch.setattr("stylevis.ui.playground.transfers.ready", lambda chosen: chosen)
    monkeypatch.setattr("stylevis.ui.playground.transfers.side_by_side", lambda *_: st.stop())
    room.save(room.Room.new())
    return lambda name, is_host=False: monkeypatch.setattr(access, "person", lambda: Person(name, is_host))


def test_an_unsaved_edit_belongs_to_the_name_that_made_it():
    page = visit("taxonomy")
    domain = "tag:gyafc-em:domain:value"
    assert "Give your name to start" in words(page)
    page.text_input("by").set_value("Ada").run()
    page.text_input(domain).set_value("typed as Ada").run()
    page.text_input("by").set_value("bo").run()
    assert page.text_input(domain).value == "" and "Also unsaved: gyafc-em as Ada" in words(page)
    press(page, "Save")
    page.text_input("by").set_value("ADA").run()
    press(page, "Save")
    assert tags.stored("gyafc-em") == {"Ada": {"domain": Answer("typed as Ada")}}


def test_a_save_leaves_a_note_that_another_tab_changed():
    tags.save("gyafc-em", "ada", {"domain": Answer("first", "first note")})
    page = visit("taxonomy", by="ada")
    tags.save("gyafc-em", "ada", {"domain": Answer("first", "later note")})
    page.text_input("tag:gyafc-em:domain:value").set_value("second").run()
    press(page, "Save")
    assert tags.stored("gyafc-em")["ada"] == {"domain": Answer("second", "later note")}


def test_a_long_answer_or_name_stays_in_its_field_with_a_message():
    page = visit("taxonomy", by="ada")
    page.text_input("tag:gyafc-em:domain:note").set_value("x" * 2001).run()
    press(page, "Save")
    assert (
        "longer than 2,000" in words(page) and len(page.text_input("tag:gyafc-em:domain:note").value) == 2001
    )
    page.text_input("by").set_value("y" * 81).run()
    assert "1 to 80 characters" in words(page) and len(page.text_input("by").value) == 81


def test_a_second_tab_does_not_open_a_closed_study():
    made()
    one, other = results(), results()
    for is_open in (False, True, False):
        one.toggle[0].set_value(is_open).run()
        other.run()
        assert ratings.get("made-up").is_open == other.toggle[0].value == is_open


def test_a_second_tab_does_not_move_the_offensive_switch(workshop):
    workshop("host", is_host=True)
    one, other = visit("workshop"), visit("workshop")
    for allowed in (True, False):
        one.toggle[0].set_value(allowed).run()
        other.run()
        assert room.stored().allow_offensive == other.toggle[0].value == allowed


def test_an_answer_to_a_closed_study_is_refused_and_stays_in_the_form(workshop):
    workshop("ada")
    ratings.create(earlier := Study("earlier", ("old", "new"), "a test", 1), deal(ROWS, 4, 1))
    finish(earlier, "ada")
    teams.take_seat(study := made(), "ada")
    page = visit("rating")
    for question in page.button_group:
        question.set_value(True)
    ratings.set_open(study, False)
    press(page, "Save and go on")
    assert "this answer was not saved" in words(page) and "Thank you" not in words(page)
    assert teams.ratings(study) == []
    ratings.set_open(study, True)
    press(page, "Save and go on")
    assert [set(each.answers.values()) for each in teams.ratings(study)] == [{True}]


def test_a_reload_keeps_a_rater_in_their_study(workshop):
    workshop("ada")
    study = made()
    link = visit("rating").query_params
    ratings.create(replace(study, name="newer"), deal(ROWS, 4, 1))
    assert visit("rating", **link).selectbox("study").value == "made-up"
    assert visit("rating").selectbox("study").value == "newer"
    teams.take_seat(study, "Ada")
    page = visit("rating")
    assert page.selectbox("study").value == "made-up"
    assert (
        visit("rating", **page.selectbox("study").select("newer").run().query_params).selectbox[0].value
        == "newer"
    )
    assert "no study “gone”" in words(visit("rating", study="gone"))


def test_freeing_a_finished_raters_place_warns_and_can_be_undone():
    finish(study := made(), "a", "b", "<c>")
    page = results()
    page.selectbox("left:made-up").select("<c>").run()
    assert "&lt;c&gt; has finished" in words(page)
    press(page, "Free the place")
    assert Results.of(study).kappa.empty and "leaving out 4 ratings" in words(page)
    assert "The host has freed your place" in words(visit("rating", by="<C>"))
    press(page, "Undo")
    assert Results.of(study).kappa["texts"].tolist() == [4]


def test_a_long_paste_stays_with_a_message(workshop):
    workshop("ada")
    page, pasted = visit("playground"), "word " * limits.LONGEST_TEXT
    page.text_area[0].set_value(pasted).run()
    assert page.text_area[0].value == pasted and "2,500 characters, and the most at once is 500" in words(
        page
    )


def test_the_text_outlasts_its_model_and_its_session(workshop):
    workshop("ada")
    room.save(replace(room.stored(), allow_offensive=True))
    page = visit("playground", model="toxic-to-neutral")
    page.text_area[0].set_value("Mine & <yours>\n+ 100%").run()
    room.save(replace(room.stored(), allow_offensive=False))
    page.run()
    assert [each.value for each in page.text_area] == ["Mine & <yours>\n+ 100%"]
    assert "No model here is called toxic-to-neutral" in words(page)
    assert visit("playground", **page.query_params).text_area[0].value == "Mine & <yours>\n+ 100%"


def test_a_link_with_a_broken_pick_says_so(workshop):
    workshop("ada")
    assert "cannot be read: gender-en:odd" in words(visit("playground", text="Odd.", pick="gender-en:odd"))
