import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import stylevis
from stylevis import models
from tests import samples, tiny_gpt2
from tests.browser.driver import choose, download, settle
from tests.test_checkpoints import TRAINED
from tests.test_correlate import rated_study


def transfer(page, text):
    page.get_by_label("Your text").fill(text)
    page.get_by_role("button", name="Transfer").last.click()


@pytest.mark.slow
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
        download(page, page.get_by_role("button", name="The outputs").first)
        == b"You have my book.\n\nHe loves you.\n"
    )
    expect(page.get_by_role("button", name="The outputs")).to_have_count(2)


@pytest.mark.slow
def test_a_checkpoint_stands_beside_a_starter_and_a_failed_line_is_marked(visit, tmp_path):
    stylevis.connect("french", checkpoint=TRAINED, to="french")
    page = visit("playground?model=french&model=archaic-to-modern&guard=false")
    transfer(page, "red fox eats cat")
    expect(page.locator(".sv-output").first).to_have_text("rouge renard mange chat")
    expect(page.get_by_text("archaic-to-modern beside the pairs of bible")).to_be_visible()
    expect(page.locator(".sv-output")).to_have_count(2)
    (tmp_path / "lines.txt").write_text("red " * 40 + "\nred fox eats cat\n")
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "lines.txt")
    expect(page.get_by_text("These lines got no output, and are blank: 1.")).to_be_visible()
    assert (
        download(page, page.get_by_role("button", name="The outputs").first) == b"\nrouge renard mange chat\n"
    )
    page.get_by_role("tab", name="A text").click()
    expect(page.locator(".sv-output").first).to_have_text("rouge renard mange chat")


@pytest.mark.slow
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
    page.get_by_role("link", name="Try it in the playground").click()
    expect(page).to_have_url(re.compile(r"/playground\?.*model=toy-gpt2"))
    assert models.get("toy-gpt2").card.settings.pairs == len(samples.library.load("toy").select("train"))


@pytest.mark.slow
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
    expect(page.get_by_text("“strange” is an adjective")).to_be_visible()
    choose(page, "Use", "Lock “strange”")
    expect(page.locator(".sv-output")).to_contain_text("a strange")
    expect(page.get_by_role("radio", name="strange")).to_contain_text("lock")

    page.get_by_role("slider", name="Strength").press("ArrowRight")
    settle(page)
    page.get_by_role("radio", name="As published").click()
    expect(page.get_by_role("button", name="Reset all")).to_have_count(0)
    page.get_by_role("radio", name="Careful").click()
    expect(page.get_by_test_id("stSlider")).to_contain_text("0.70")
    page.get_by_role("button", name="Reset all").click()
    expect(page.get_by_role("radio", name="strange")).not_to_contain_text("lock")

    transfer(page, "A strange man and a strange dog.")
    page.get_by_role("radio", name="strange").nth(1).wait_for()
    for at, start in ((1, 20), (0, 2)):
        page.get_by_role("radio", name="strange").nth(at).click()
        settle(page)
        choose(page, "Use", "odd")
        expect(page).to_have_url(re.compile(f"pick=gender-en(:|%3A){start}"))


@pytest.mark.slow
def test_picks_outlast_a_restart_and_the_first_one_after_it_counts(visit, server):
    def restart():
        server.stop()
        page.wait_for_selector("[data-test-connection-state]:not([data-test-connection-state=CONNECTED])")
        server.start()
        page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        settle(page)

    output = (page := visit("playground?model=gender-en")).locator(".sv-output")
    transfer(page, "She gave a strange laugh.")
    page.get_by_role("radio", name="strange").click()
    settle(page)
    choose(page, "Use", "odd")
    page.get_by_role("radio", name="As published").click()
    expect(page.get_by_role("button", name="Reset all")).to_have_count(0)
    settle(page)
    restart()
    page.get_by_role("radio", name="Careful").click()
    expect(output).to_contain_text("an odd", timeout=60_000)
    page.get_by_role("radio", name="strange").click()
    settle(page)
    restart()
    choose(page, "Use", "Lock “strange”")
    expect(output).to_contain_text("a strange", timeout=60_000)


def test_persian_reads_right_to_left(visit):
    page = visit("playground?model=gender-fa")
    expect(page.get_by_text("Word by word")).to_be_visible()
    assert page.locator(".sv-output").evaluate("output => getComputedStyle(output).direction") == "rtl"


def upload(page, *files):
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("button", name="Evaluate")).to_be_enabled()
    settle(page)
    page.get_by_role("button", name="Evaluate").click()


def test_one_uploaded_table_of_outputs_becomes_a_latex_table(visit, tmp_path):
    samples.saved(samples.pairs(100, seed=3), "lender", styles=("blunt", "courteous"))
    pairs = samples.pairs(30)
    made = {"kind & true": pairs["polite"], "<b>lazy</b>": pairs["casual"] + " now"}
    table = pd.concat(
        pd.DataFrame(
            {
                "source": pairs["casual"],
                "system": name,
                "output": texts,
                "target_style": "courteous",
                "comet": 0.9 - place / 2,
            }
        )
        for place, (name, texts) in enumerate(made.items())
    )
    table.to_csv(tmp_path / "shared task.csv", index=False)
    page = visit("experiments?view=A table of outputs")
    page.locator("input[type=file]").set_input_files(tmp_path / "shared task.csv")
    page.get_by_role("button", name="Metrics").click()
    choose(page, "Rank by", "the column comet")
    choose(page, "Measure", "accuracy")
    page.locator(".sv-finding").click()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.locator(".sv-finding")).to_contain_text("kind & true is best by comet (0.900)")
    settle(page)
    assert page.locator(".sv-scores tr + tr th").all_inner_texts() == ["copy", *made]
    latex = download(page, page.get_by_role("button", name="LaTeX")).decode()
    assert (
        re.search(r"kind \\& true & \\textbf\{1\.000\}.* & \\textbf\{0\.900\}", latex) and "lender" in latex
    )


def test_three_systems_from_upload_to_verdict_to_worst_rows_to_table(visit, tmp_path):
    table = samples.pairs(200)
    table["polite"] = table["casual"].str.replace("hey gimme", "please send") + " soon"
    test = samples.saved(table, "requests").select("test")
    targets = test["target"].tolist()
    made = {
        "good.txt": [*targets[:-1], "<b>nonsense</b>"],
        "fair.txt": [text.removesuffix(" soon") for text in targets],
        "one sentence.txt": targets[:1] * 20,
        "short.txt": targets[:2],
    }
    for name, lines in made.items():
        (tmp_path / name).write_text("\n".join(lines))
    page = visit("experiments?dataset=requests")
    expect(page.get_by_text("A file needs 20 lines")).to_be_visible()
    assert (
        download(page, page.get_by_role("button", name="The inputs")).decode().splitlines()
        == test["source"].tolist()
    )
    upload(page, tmp_path / "short.txt")
    expect(page.get_by_role("alert")).to_contain_text("has 2 lines")

    page.reload()
    upload(page, *(tmp_path / name for name in list(made)[:3]))
    expect(page.locator(".sv-finding")).to_contain_text(re.compile(r"good \(96\.1\).* fair \(93\.3"))
    settle(page)
    assert page.locator(".sv-scores tr + tr th").all_inner_texts() == [
        "copy",
        "rules",
        "good",
        "fair",
        "one sentence",
    ]
    assert rb"good & \textbf{" in download(page, page.get_by_role("button", name="LaTeX"))
    page.get_by_text("Worst rows").click()
    expect(page.locator(".sv-rows tr").nth(1)).to_contain_text("<b>nonsense</b>")
    page.get_by_text("Side by side", exact=True).click()
    expect(page.get_by_text("They differ in 20 of 20 rows")).to_be_visible()
    page.get_by_text("By kind of row").click()
    expect(page.get_by_test_id("stPlotlyChart")).to_contain_text("Words in the source")

    page.get_by_text("Kept systems").click()
    page.get_by_label("New name").fill("final")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator(".sv-finding")).to_contain_text("final (96.1)")
    settle(page)
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Remove this system").click()
    expect(page.locator(".sv-finding")).to_contain_text("fair is best")


def test_style_against_meaning_has_labelled_points(visit):
    targets = samples.saved(samples.pairs(60), "plotted").select("test")["target"]
    stylevis.evaluate("plotted", outputs={"mine": targets}, metrics="accuracy,meaning")
    chart = visit("experiments?dataset=plotted").get_by_test_id("stPlotlyChart")
    expect(chart).to_contain_text("meaning ↑")
    expect(chart.locator(".textpoint")).to_have_text(["copy", "rules", "mine"])


@pytest.mark.slow
def test_a_finished_study_says_which_metric_agrees_with_the_room(visit):
    sources = samples.pairs(12)["polite"]
    rated_study(
        pd.DataFrame(
            {
                "Source": sources,
                "rewrite": [" ".join(text.split()[: 2 + at]) for at, text in enumerate(sources)],
            }
        )
    )
    page = visit("rating?study=room")
    page.get_by_text("Results", exact=True).click()
    page.get_by_role("button", name="Measure it").click()
    expect(page.get_by_text("follows the ratings best")).to_contain_text("agree with one another at 1.00")
