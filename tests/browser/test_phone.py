"""A newcomer's walk through the pages on a narrow screen, in the dark theme."""

from playwright.sync_api import expect

import stylevis
from stylevis.analysis.features import NAMES
from tests import samples
from tests.browser.driver import settle

WIDTH, HEIGHT = 390, 664  # what a phone's browser leaves of the screen


def go_to(page, title):
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.get_by_test_id("stSidebarNav")).not_to_be_in_viewport(timeout=10_000)
    expect(page.locator("h1")).to_contain_text(title)
    settle(page)


def right_edges(elements):
    return elements.evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")


def test_each_page_fits_a_phone(visit, spacy):
    targets = samples.saved(samples.pairs(60), "small").select("test")["target"]
    stylevis.analyze("small")
    stylevis.evaluate("small", outputs={"mine": targets}, metrics="chrf")
    page = visit("experiments?dataset=small&look=Worst rows")
    page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_test_id("stSidebarNav")).not_to_be_in_viewport()
    assert page.locator("td.side-1").first.bounding_box()["width"] > 0.8 * WIDTH
    expect(page.get_by_role("radio", name="Worst first")).to_have_css("color", "rgb(255, 255, 255)")

    go_to(page, "Features")
    bars = page.get_by_test_id("stPlotlyChart").first.locator(".bars .point")
    expect(bars).to_have_count(len(NAMES))
    assert max(right_edges(bars)) <= WIDTH

    go_to(page, "Datasets")
    figures = page.locator(".sv-card:visible", has_text="small").locator("dd")
    expect(figures.last).to_have_text("1.000")
    assert max(right_edges(figures)) <= WIDTH

    go_to(page, "Playground")
    expect(page.locator(".sv-output ins").first).to_be_in_viewport(ratio=1, timeout=60_000)
