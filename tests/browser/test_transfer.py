from playwright.sync_api import expect

from stylevis import models
from tests import samples, tiny_gpt2
from tests.browser.driver import choose, download, settle


def transfer(page, text):
    page.get_by_label("Your text").fill(text)
    page.get_by_role("button", name="Transfer").last.click()


def test_a_starter_rewrites_a_sentence_and_a_file(visit, tmp_path):
    page = visit("playground?model=archaic-to-modern&model=disfluent-to-fluent")
    transfer(page, "Thou hast my book.")
    expect(page.locator(".sv-output").first).to_have_text("You have my book.")
    expect(page.locator(".sv-output")).to_have_count(2)
    expect(page.get_by_text("archaic-to-modern beside the pairs of bible")).to_be_visible()
    transfer(page, "Das Wetter ist heute wirklich sehr schön und warm.")
    expect(page.get_by_text("This text looks like 'de'").first).to_be_visible()
    transfer(page, " ")
    expect(page.get_by_text("There is nothing to transfer yet")).to_be_visible()
    (tmp_path / "lines.txt").write_text("Thou hast my book.\n\nHe loveth thee.\n")
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "lines.txt")
    assert (
        download(page, page.get_by_role("button", name="The outputs"))
        == b"You have my book.\n\nHe loves you.\n"
    )


def test_training_from_the_form(visit, tmp_path):
    samples.saved(tiny_gpt2.toy_pairs(60), "toy")
    page = visit("experiments?dataset=toy&view=GPT-2")
    page.get_by_label("Base model", exact=True).fill(str(tiny_gpt2.save(tmp_path)))
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.locator(".sv-finding")).to_contain_text("You have trained 1 model")
    assert models.get("toy-gpt2").card.settings.pairs == len(samples.library.load("toy").select("train"))


def test_pgst_explains_each_word_and_takes_the_users_pick(visit):
    page = visit("playground?model=gender-en")
    transfer(page, "She gave a strange laugh.")
    expect(page.locator(".sv-note.sv-text")).to_have_text("She gave a strange laugh.")
    expect(page.get_by_text("no fact about you")).to_contain_text("authors that it has not seen")
    page.get_by_test_id("stButtonGroup").get_by_text("strange", exact=True).click()
    expect(page.get_by_text("“strange” is an adjective")).to_be_visible()
    expect(page.locator(".sv-rows")).to_contain_text("odd")
    expect(page.get_by_test_id("stPlotlyChart")).to_contain_text("curious")
    choose(page, "Use", "odd")
    expect(page.locator(".sv-output")).to_contain_text("an odd")
    page.reload()
    expect(page.get_by_label("Your text")).to_have_value("She gave a strange laugh.")
    expect(page.locator(".sv-output")).to_contain_text("an odd")
    settle(page)
    page.get_by_test_id("stButtonGroup").get_by_text("strange", exact=True).click()
    expect(page.get_by_text("“strange” is an adjective")).to_be_visible()
    choose(page, "Use", "Lock “strange”")
    expect(page.locator(".sv-output")).to_contain_text("a strange")


def test_persian_reads_right_to_left(visit):
    page = visit("playground?model=gender-fa")
    expect(page.get_by_text("Word by word")).to_be_visible()
    assert page.locator(".sv-output").evaluate("output => getComputedStyle(output).direction") == "rtl"


def test_a_file_of_outputs_is_scored_from_the_form(visit, tmp_path):
    targets = samples.saved(samples.pairs(60), "requests").select("test")["target"].tolist()
    page = visit("experiments?dataset=requests")
    choose(page, "System", "A file of outputs")
    for lines, said in [
        (targets[:2], "has 2 lines"),
        (targets, "“mine-6.txt” moves the style furthest (trade-off 100.0)"),
    ]:
        (file := tmp_path / f"mine-{len(lines)}.txt").write_text("\n".join(lines))
        page.locator("input[type=file]").set_input_files(file)
        page.wait_for_timeout(500)
        settle(page)
        page.get_by_role("button", name="Evaluate").click()
        expect(page.get_by_test_id("stMain")).to_contain_text(said)
    expect(page.get_by_test_id("stPlotlyChart")).to_contain_text("Meaning kept")
