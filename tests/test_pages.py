"""What pages do with a click, run in this process. `browser/` has what needs a real browser."""

import pytest

import stylevis
from stylevis.datasets import library
from stylevis.taxonomy import tags
from tests import samples
from tests.pages import checked, labelled, open_page, press, words_on


@pytest.fixture
def targets():
    return samples.saved(samples.pairs(100)).select("test")["target"].tolist()


def test_a_double_click_removes_one_system(targets):
    stylevis.evaluate("sample", outputs={"a": targets, "b": targets, "c": targets}, metrics="chrf")
    page = open_page("experiments", dataset="sample", look="Kept systems")
    press(press(page, "Remove this system"), "Remove this system")
    assert [each["name"] for each in stylevis.systems("sample").to_dict()["systems"]] == ["b", "c"]


def test_a_double_click_removes_one_dataset(targets):
    samples.saved(samples.pairs(20), "other")
    page = press(open_page("datasets", dataset="sample"), "Remove this dataset")
    checked(labelled(page.selectbox, "Dataset").select("other").run())
    press(page, "Remove this dataset")
    assert [info.name for info in library.infos()] == ["bible", "other"]


def test_a_double_click_undoes_one_save(targets):
    stylevis.tag("sample", by="ada", stability="stable")
    stylevis.tag("sample", by="ada", domain="requests")
    page = open_page("taxonomy", dataset="sample")
    checked(labelled(page.text_input, "Your name").set_value("ada").run())
    press(press(page, "Undo my last save"), "Undo my last save")
    assert list(tags.stored_by("sample", "ada")) == ["stability"]


def test_a_newly_scored_system_comes_on_show(targets):
    stylevis.evaluate("sample", outputs={"first": targets}, metrics="chrf", limit=3)
    stylevis.evaluate("sample", outputs={"second": targets}, metrics="chrf")
    page = open_page("experiments", dataset="sample")
    checked(labelled(page.selectbox, "Scores on").select("the first 3 test rows").run())
    stylevis.evaluate("sample", outputs={"third": targets}, metrics="chrf")
    assert "third" in words_on(checked(page.run()))


def test_keeping_and_dropping_rows_outlasts_a_reload():
    table = samples.pairs(30).assign(split="train")
    samples.saved(table.iloc[[*range(30), 0, 1]])
    stylevis.audit("sample")
    page = open_page("audit", dataset="sample")
    checked(page.checkbox[0].uncheck().run())
    assert [box.value for box in open_page("audit", **page.query_params).checkbox] == [False, True]


def test_typed_names_are_the_source_and_the_target_after_a_swap():
    page = open_page("datasets", datasets_tab="Add your own")
    checked(page.file_uploader[0].upload("mine.csv", samples.pairs(20).to_csv(index=False).encode()).run())
    labelled(page.toggle, "Swap the direction").set_value(True)
    labelled(page.text_input, "Name of the source style").set_value("kind")
    checked(labelled(page.text_input, "Name of the target style").set_value("rude").run())
    press(page, "Add the dataset")
    dataset = library.load("mine")
    assert dataset.info.styles == ("kind", "rude") and dataset.rows["source"][0].startswith("please")
