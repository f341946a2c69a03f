import pytest
from playwright.sync_api import expect

from stylevis.taxonomy import Answer, tags
from tests.browser.driver import choose, settle


def question(page, name):
    return page.locator(f".st-key-question-{name}")


def answer(page, name, value):
    question(page, name).get_by_role("radio", name=value, exact=True).click()
    settle(page)


def save(page, changes):
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text(f"Saved {changes}")).to_be_visible()


@pytest.mark.slow
def test_two_people_tag_at_once_and_the_tags_outlive_the_server(visit, server):
    ada, bo = visit("taxonomy?dataset=gyafc-em"), visit("taxonomy?dataset=gyafc-em&by=bo")
    ada.get_by_label("Your name").fill("<b>ada")
    ada.keyboard.press("Enter")
    settle(ada)
    answer(ada, "style_type", "evaluative")
    expect(question(ada, "stability")).to_have_count(0)
    answer(bo, "stability", "stable")
    question(bo, "period").get_by_role("textbox").first.fill("2007 *or so*")
    save(ada, "1 change")
    save(bo, "2 changes")
    server.stop()
    server.start()
    ada.reload()
    expect(question(ada, "style_type").get_by_role("radio", name="evaluative")).to_be_checked()
    expect(ada.locator(".sv-finding")).to_contain_text("from 3 sets of answers; 2 answers in dispute")
    assert tags.stored("gyafc-em") == {
        "<b>ada": {"style_type": Answer("evaluative")},
        "bo": {"stability": Answer("stable"), "period": Answer("2007 *or so*")},
    }
    ada.get_by_role("button", name="Undo my last save").click()
    expect(question(ada, "stability")).to_have_count(1)
    assert list(tags.stored("gyafc-em")) == ["bo"]


def test_an_unsaved_edit_survives_another_dataset_and_another_page(visit):
    page = visit("taxonomy?dataset=bible&by=cy")
    expect(question(page, "content_entanglement")).to_contain_text("Hint: Targets are")
    answer(page, "content_entanglement", "high")
    choose(page, "Dataset", "flickr")
    expect(page.get_by_text("Also unsaved: bible.")).to_be_visible()
    page.get_by_role("link", name="Browse").click()
    expect(page.locator(".sv-finding")).to_contain_text("31,083 pairs")
    page.get_by_role("link", name="Taxonomy").click()
    expect(question(page, "content_entanglement").get_by_role("radio", name="high")).to_be_checked()
    settle(page)
    page.reload()
    expect(question(page, "content_entanglement").get_by_role("radio", name="high")).to_be_checked()
    expect(page.get_by_role("button", name="Save", exact=True)).to_be_in_viewport()
    assert tags.stored("bible") == {}
    save(page, "1 change")
    assert tags.stored("bible") == {"cy": {"content_entanglement": Answer("high")}}
