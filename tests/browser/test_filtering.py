"""From generated pairs to a clean release, with no script. The pairs are made up."""

import io
import re
import zipfile

from playwright.sync_api import expect

import stylevis
from tests import samples
from tests.browser.driver import export, settle


def test_rows_are_scored_filtered_described_and_exported(visit):
    table = samples.pairs(60).assign(generator=["<b>small</b>", "large"] * 30)
    table.loc[::10, "polite"] = "The weather in Lisbon is mild."
    samples.saved(table, "generated", source="casual", target="polite")
    page = visit("browse?dataset=generated")
    page.get_by_role("button", name="generator <b>small</b>").click()
    expect(page.locator(".sv-finding")).to_contain_text("30 of 60 pairs")
    expect(page.get_by_role("button", name="generator large: 30 of 30")).to_be_visible()

    page.get_by_role("link", name="Changes").click()
    expect(page).to_have_url(re.compile(r"changes.*where=generator"))
    expect(page.locator(".sv-finding")).to_contain_text("most often")
    page.get_by_role("link", name="Browse").click()
    page.get_by_role("button", name="generator=<b>small</b>").click()
    expect(page.locator(".sv-finding")).to_contain_text(re.compile("^60 pairs"))

    bars = page.locator(".chart", has_text="jaccard").locator(".bar")
    bars.nth(4).drag_to(bars.last)
    expect(page.locator(".sv-finding")).to_contain_text("54 of 60 pairs")
    page.get_by_role("button", name=re.compile("^jaccard>=")).click()

    stylevis.score("generated", metrics="word_overlap")
    page.get_by_label("Add a condition", exact=True).fill("word_overlap>=10%")
    page.keyboard.press("Enter")
    expect(page.locator(".sv-finding")).to_contain_text("54 of 60 pairs")
    settle(page)
    archive = export(
        page, page.get_by_role("button", name="Export 54 rows"), "A folder for the Hugging Face Hub"
    )
    assert "removed 6" in zipfile.ZipFile(io.BytesIO(archive)).read("README.md").decode()
