import io
import zipfile

import pandas as pd
from playwright.sync_api import expect

from stylevis.datasets import library
from tests import samples
from tests.browser.driver import choose, click_mark, export, settle


def test_an_edit_leads_to_its_rows_and_a_word_to_its_context(visit):
    page = visit("changes?dataset=bible")
    click_mark(page, 0, 1)
    expect(page.get_by_text("“unto” becomes “to” 5,")).to_be_visible()
    assert {text.lower() for text in page.locator(".sv-rows del").all_inner_texts()} == {"unto"}
    assert {text.lower() for text in page.locator(".sv-rows ins").all_inner_texts()} == {"to"}
    page.get_by_role("radio", name="Typical words").click()
    settle(page)
    choose(page, "In context", "upon")
    assert {text.lower() for text in page.locator(".sv-rows del").all_inner_texts()} == {"upon"}


def test_a_finding_leads_to_an_export_without_the_rows_that_were_ticked(visit):
    table = samples.pairs(60).assign(id=range(60))
    table.loc[[5, 6, 7], "polite"] += " {{cite}}"
    samples.saved(table, "scraped")
    page = visit("audit?dataset=scraped")
    page.get_by_role("button", name="Strip HTML, and drop rows with other markup").click()
    expect(page.get_by_text("3 rows to drop")).to_be_visible()
    page.get_by_text("Drop", exact=True).nth(1).click()
    expect(page.get_by_text("2 rows to drop")).to_be_visible()
    page.get_by_role("button", name="Save a repaired copy").click()
    expect(page.get_by_text("dropped 2 rows (markup); kept 1 flagged row by choice")).to_be_visible()
    button = page.get_by_role("button", name="Export scraped-clean")
    assert set(range(60)) - set(pd.read_csv(io.BytesIO(export(page, button)))["id"]) == {5, 7}
    folder = zipfile.ZipFile(io.BytesIO(export(page, button, "A folder for the Hugging Face Hub")))
    assert "data/validation.parquet" in folder.namelist() and b"(markup)" in folder.read("README.md")


def test_rows_that_realigning_will_repair_are_not_offered_for_dropping_without_a_warning(visit):
    table = samples.pairs(200)
    table.loc[100:149, "polite"] = table["polite"][101:151].to_numpy()
    table.loc[[20, 120], "polite"] += " {{cite}}"
    samples.saved(table, "slipped")
    page = visit("audit?dataset=slipped")
    expect(page.get_by_text("Realigning comes first")).to_be_visible()
    markup = page.get_by_test_id("stExpander").filter(has_text="Markup: 2 rows")
    expect(markup).to_contain_text("The sides are misaligned at 1 of these rows.")


def test_details_are_edited_and_the_datasets_rules_are_in_the_playground(visit):
    samples.saved(samples.pairs(60), "asks")
    page = visit("datasets?dataset=asks")
    page.get_by_role("button", name="Edit details").click()
    page.get_by_label("Dataset name").fill("requests")
    page.get_by_label("Name for the polite texts").fill("kind")
    page.get_by_role("button", name="Save the details").click()
    expect(page.get_by_text("Saved the details of requests.")).to_be_visible()
    assert library.info("requests").styles == ("casual", "kind")
    page = visit("playground?model=requests-rules&text=Hey gimme the Zebra")
    expect(page.locator(".sv-output")).to_contain_text("Please send me the Zebra")
    expect(page.locator(".sv-rows")).to_contain_text("hey gimme → please send me")


def test_a_closed_finding_shows_its_rows_once_it_is_opened(visit):
    table = samples.pairs(60)
    table.loc[5, "polite"] += " {{cite}}"
    samples.saved(table, "tagged")
    page = visit("audit?dataset=tagged&finding1=false")
    finding = page.get_by_test_id("stMain").get_by_test_id("stExpander").filter(has_text="First at").first
    expect(finding).to_be_visible()
    assert not finding.locator(".sv-rows").count()
    finding.locator("summary").click()
    expect(finding.locator(".sv-rows")).to_contain_text("{{cite}}")
