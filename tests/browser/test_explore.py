import csv
import io
import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from stylevis.analysis.similarity import compare
from stylevis.datasets import library
from tests import samples
from tests.browser.driver import choose, click_mark, download, download_json, export, point_at, settle

MARKUP = json.loads((samples.INPUTS / "expected.json").read_bytes())["markup.csv"]["pairs"]


def have(name, table):
    if not library.exists(name):
        samples.saved(table, name)


def test_the_dataset_follows_the_user_and_an_unknown_one_is_explained(visit):
    have("small", samples.pairs(40))
    page = visit("?dataset=nothing")
    expect(page.get_by_text("There is no dataset “nothing”")).to_be_visible()
    choose(page, "Dataset", "small")
    page.get_by_role("link", name="Browse").click()
    expect(page.locator(".sv-finding")).to_have_text("40 pairs, casual → polite.")
    expect(page).to_have_url(re.compile(r"/browse\?dataset=small$"))


def test_the_first_screen_shows_the_styles_and_leads_on(visit):
    have("small", samples.pairs(40))
    page = visit("")
    expect(page.locator(".sv-finding")).to_contain_text("“unto” becomes “to”")
    expect(page.locator(".sv-rows del").get_by_text("unto").first).to_be_visible()
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(2)
    expect(page.get_by_text("60% of all 109,685")).to_be_visible()  # of all the pairs, after the sample
    page.get_by_role("button", name="small", exact=True).click()
    expect(page.locator(".sv-finding")).to_contain_text("From casual to polite")
    page.get_by_role("link", name="Upload your own files").click()
    expect(page.get_by_test_id("stFileUploader")).to_be_visible()

    page = visit("overview?dataset=small")
    page.get_by_label("Your sentence").fill("hey gimme the stapler")
    page.get_by_role("button", name="Rewrite it").click()
    expect(page.locator(".sv-output").last).to_contain_text("please send me the stapler")


def test_a_link_opens_the_same_rows_with_the_hits_marked(visit):
    page = visit("browse?dataset=bible&q=bread+wilderness")
    page.get_by_role("button", name="split test").click()
    settle(page)
    choose(page, "Sort by", "jaccard")
    expect(page.locator(".sv-finding")).to_contain_text("1 of 31,083")
    assert set(page.locator(".sv-rows ins").all_inner_texts()) == {"bread", "wilderness"}
    again = visit(page.url.partition("//")[2].partition("/")[2])
    assert again.get_by_test_id("stMain").inner_text() == page.get_by_test_id("stMain").inner_text()


def test_a_bar_leads_to_its_rows_and_a_chart_downloads(visit):
    page = visit("similarity?dataset=bible")
    click_mark(page, 0, 19)
    expect(page.get_by_text("Pairs of bible with Jaccard 0.95 to 1.00")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Pairs of bible with Jaccard 0.95 to 1.00")).to_be_visible()
    expect(page.locator(".sv-rows")).to_contain_text(
        "In the beginning God created the heavens and the earth."
    )
    rows = list(
        csv.DictReader(
            io.StringIO(export(page, page.get_by_role("button", name="Export")).decode("utf-8-sig"))
        )
    )
    assert len(rows) > 1982 and min(compare(row["source"], row["target"])[0] for row in rows) >= 0.95
    for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        page.get_by_text(kind, exact=True).click()
        settle(page)
        page.get_by_test_id("stPlotlyChart").hover()
        assert download(page, page.locator(".modebar-btn[data-title^=Download]")).startswith(start)


@pytest.mark.slow
def test_a_sample_comes_first_and_the_work_survives_a_reload_and_can_be_cancelled(visit, spacy):
    page = visit("features?dataset=bible")
    expect(page.get_by_text("This is a seeded sample of 2,000 of the 31,083 pairs")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The work was cancelled")).to_be_visible()
    settle(page)
    click_mark(page, 0, 9)
    expect(page.get_by_text("Bag of words: How often")).to_be_visible()
    expect(page).to_have_url(re.compile("group=BoW"))
    expect(page.locator(".sv-rows").first).to_contain_text("“unto”")
    page.get_by_role("link", name="Divergence").click()
    expect(page.locator(".sv-finding")).to_contain_text("features are in bag of words")
    expect(page.get_by_text("bible (sample)").first).to_be_visible()
    settle(page)
    click_mark(page, 0, 6)
    expect(page.get_by_text("Sentence length in bible")).to_be_visible()
    click_mark(page, 1, 1)
    second = page.get_by_test_id("stPlotlyChart").nth(1).locator(".ytick").nth(1).text_content()
    expect(page.get_by_test_id("stPlotlyChart").nth(2).locator(".xtitle")).to_have_text(second)


@pytest.mark.slow
def test_fetching_uploading_repairing_and_removing(visit, mirror):
    page = visit("datasets")
    page.get_by_role("tab", name="Fetch a corpus").click()
    page.get_by_label("Read from a folder").fill(str(mirror))
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Fetch paradetox").click()
    expect(page.get_by_role("link", name="You have paradetox")).to_have_attribute(
        "href", "overview?dataset=paradetox"
    )
    browse = visit("browse?dataset=paradetox")
    assert not browse.locator(".sv-rows").count()
    browse.get_by_role("button", name="Show it anyway").click()
    expect(browse.locator(".sv-rows")).to_be_visible()

    page.get_by_role("tab", name="Add your own").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(samples.INPUTS / "which-columns.csv")
    expect(page.get_by_role("alert")).to_contain_text("alpha, beta, gamma. Choose with “Source”")
    choose(page, "Source", "gamma")
    choose(page, "Target", "beta")
    expect(page.locator(".sv-rows")).to_contain_text("would you send it over?")
    page.get_by_label("Name of the source style").fill("polite")
    page.get_by_text("Swap the direction").last.click()
    expect(page.get_by_text("4 pairs, polite → gamma")).to_be_visible()
    page.get_by_role("button", name="Add the dataset").click()
    expect(page.get_by_text("which-columns: 4 pairs")).to_be_visible()
    assert library.info("which-columns").styles == ("polite", "gamma")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Remove this dataset").click()
    expect(page.get_by_text("Removed which-columns.")).to_be_visible()

    audit = visit("audit?dataset=paradetox")
    audit.get_by_role("button", name="Save a repaired copy").click()
    expect(audit.get_by_text("Saved paradetox-clean.")).to_be_visible()
    assert len(library.load("paradetox-clean")) == len(library.load("paradetox")) - 1


@pytest.mark.slow
def test_markup_shows_as_typed_everywhere(visit, spacy, compiled_umap):
    more = [[f"{source} {number}", f"{target} {number}"] for number in range(4) for source, target in MARKUP]
    rows = [*MARKUP, *more, [MARKUP[0][0]] * 2]
    samples.saved(
        pd.DataFrame(rows, columns=["source", "target"]), "<b>x", styles=("<i>a</i>", "**b** :smile:")
    )

    def opened(name, words):
        page = visit(f"{name}?dataset=<b>x")
        expect(page.get_by_test_id("stMain")).to_contain_text(words)
        settle(page)
        assert not page.locator(".sv-rows :is(b, i, a, strong), .sv-finding *, .katex").count()
        return page

    page = opened("browse", "<i>a</i> → **b** :smile:")
    cells = page.locator(".sv-rows td:not(.aside)").all_inner_texts()
    assert cells[:6] == [text for pair in MARKUP for text in pair]
    exported = export(page, page.get_by_role("button", name="Export")).decode("utf-8-sig")
    assert "'=1+1 lol" in exported and not re.search(r'(^|[,\n])"?[=@+]', exported.replace("+1, I", ""))
    opened("similarity", MARKUP[0][0])
    opened("audit", MARKUP[0][0])
    page = opened("features", "it was $5 or $6 :smile:")
    expect(page.locator(".legendtext", has_text="<i>a</i>").first).to_be_visible()
    opened("changes", "From <i>a</i> to **b** :smile:")
    opened("divergence", "The two sides of <b>x")
    page = opened("datasets", "<b>x: 16 pairs")
    page.get_by_role("button", name="Report").click()
    assert download_json(page, page.get_by_role("button", name="JSON"))["styles"] == [
        "<i>a</i>",
        "**b** :smile:",
    ]

    page = opened("map", "A seeded sample of 32 texts")
    expect(page.locator(".scatterlayer .point")).to_have_count(32)
    for index, (source, _) in enumerate(MARKUP):
        point_at(page, page.locator(".scatterlayer .point").nth(index))
        expect(page.locator(".hoverlayer")).to_contain_text(source, timeout=10_000)
    box = page.locator(".nsewdrag").bounding_box()
    corners = [
        (box["x"] + 2 + x * (box["width"] - 4), box["y"] + 2 + y * (box["height"] - 4))
        for x, y in ((0, 0), (0, 1), (1, 1), (1, 0), (0.05, 0))
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner, steps=5)
    page.mouse.up()
    expect(page.locator(".sv-rows tr")).to_have_count(17)
    page.reload()
    expect(page.locator(".sv-rows tr")).to_have_count(17)
    page.wait_for_function(
        "document.querySelector('.js-plotly-plot')?.data?.[0].selectedpoints?.length == 16"
    )
    page.get_by_role("button", name="Clear the selection").click()
    expect(page.locator(".sv-rows tr")).to_have_count(0)


def test_persian_reads_right_to_left(visit, run):
    run("add", "persian", samples.INPUTS / "persian-keyboards.tsv")
    cell = visit("browse?dataset=persian").locator("td.side-0")
    assert cell.evaluate("cell => getComputedStyle(cell).direction") == "rtl"


def test_the_html_report_draws_its_charts_offline(visit, run, tmp_path, spacy):
    have("small", samples.pairs(40))
    run("report", "small", "-o", tmp_path / "report.html")
    expect(visit((tmp_path / "report.html").as_uri()).locator(".barlayer")).to_have_count(6)
