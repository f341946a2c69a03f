"""Each page opens by its link, and the link holds whatever was chosen on it."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import stylevis
from stylevis.datasets import library
from stylevis.ui.shell import PAGES
from tests import samples
from tests.browser.driver import Server, settle

COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z{]|`stylevis ")
SHOWS = {
    "overview": "From casual to polite, most often",
    "datasets": "small: 40 pairs",
    "browse": "hey gimme the",
    "changes": "“hey gimme” becomes “please send me”",
    "similarity": "Pairs of small with Jaccard",
    "features": "tells casual from polite 100% of the time",
    "divergence": "The two sides of small differ significantly in",
    "map": "A seeded sample of 80 texts",
    "audit": "small has 1 finding",
    "taxonomy": "small has no tags yet",
    "compare": "The likeliest partner for training together with small is",
    "playground": "Running on the",
    "experiments": "Score systems on small",
    "rating": "There is no study yet",
}
OTHER_VIEWS = [
    "browse?dataset=labelled",
    "changes?dataset=labelled",
    "divergence?dataset=small&view=Strongest features",
    "taxonomy?dataset=small&taxonomy_tab=All datasets",
    "playground?model=gender-en",
    *(f"experiments?dataset=other&look={look}" for look in ("Worst rows", "Side by side", "By kind of row")),
]
KINDS = (
    "stSelectbox",
    "stMultiSelect",
    "stButtonGroup",
    "stCheckbox",
    "stTextInput",
    "stSlider",
    "stNumberInput",
)
CONTROLS = f"[data-testid=stMain] :is({', '.join(f'[data-testid={kind}]' for kind in KINDS)}):visible"
# The links above set these, or they fill in a form and change nothing until it is sent.
LEFT_ALONE = {
    "Dataset",
    "View",
    "Look closer",
    "Models, side by side",
    "Your sentence",
    "Name of the copy",
    "Drop",
}
LEFT_ALONE |= {"Read from a folder in place of downloading"}
AT_RANDOM = "at random"  # a way of decoding, whose outputs no link could repeat
ONLY_A_FORM = ("experiments?dataset=small", "rating?dataset=small")
DESCRIBE = """controls => controls.map(control => ({
    kind: control.dataset.testid,
    label: control.querySelector('label')?.textContent,
    values: [...control.querySelectorAll('input, button')].map(
        each => [each.value, each.checked, each.ariaChecked, each.ariaPressed]),
}))"""


@pytest.fixture(autouse=True)
def datasets(home, spacy):
    if library.exists("small"):
        return
    samples.saved(pd.concat([samples.pairs(12)] * 4).head(40), "small")
    other = samples.saved(samples.pairs(60), "other").select("test")
    outputs = {"mine": other["target"], "yours": other["source"] + " please"}
    stylevis.evaluate("other", outputs=outputs, metrics="bleu,chrf")
    texts = samples.pairs(30).melt(var_name="label", value_name="text")
    samples.saved(texts.assign(author=[f"writer {at % 6}" for at in texts.index]), "labelled")


def finish(page):
    settle(page)
    while (cancel := page.get_by_role("button", name="Cancel")).count():
        expect(cancel).to_have_count(0)
        settle(page)


def change(page, control, kind):
    if kind in ("stSelectbox", "stMultiSelect"):
        control.get_by_role("combobox").click()
        page.get_by_role("option").first.wait_for()
        quick = page.get_by_role("option", name="other", exact=True)
        (quick if quick.count() else page.get_by_role("option").last).click()
        if kind == "stMultiSelect":
            page.keyboard.press("Escape")
    elif kind == "stButtonGroup":
        control.locator("button:not([aria-label^=Help])", has_not_text=AT_RANDOM).last.click()
    elif kind == "stCheckbox":
        control.locator("label").first.click()
    elif kind == "stSlider":
        control.get_by_role("slider").first.press("ArrowRight")
    else:
        control.locator("input").fill("2" if kind == "stNumberInput" else "please")
        page.keyboard.press("Enter")
    finish(page)


def set_every_control(page):
    """Down the page, so that those that a choice brings out are set too."""
    done = set(LEFT_ALONE)
    while True:
        controls = page.locator(CONTROLS)
        left = [
            (at, each) for at, each in enumerate(controls.evaluate_all(DESCRIBE)) if each["label"] not in done
        ]
        if not left or page.get_by_role("button", name="Undo my last save").count():
            return done - LEFT_ALONE
        at, found = left[0]
        done.add(found["label"])
        change(page, controls.nth(at), found["kind"])


def view(page):
    finish(page)
    words = page.locator("[data-testid=stMain] [data-testid=stHtml]:visible").all_inner_texts()
    assert not COMMAND_LINE.search(page.get_by_test_id("stMain").inner_text())
    assert not page.locator(".sv-notice.error").count()
    controls = page.locator(CONTROLS).evaluate_all(DESCRIBE)
    return {"words": words} | {each["label"]: each["values"] for each in controls}


def is_the_same_elsewhere(page, visit):
    before = view(page)
    was_changed = set_every_control(page)
    after = view(page)
    assert (after != before) == bool(was_changed)
    if was_changed:
        assert view(visit(page.url.split("/", 3)[3])) == after


def opens(page, url):
    expect(page.get_by_test_id("stMain")).to_contain_text(SHOWS[url])
    expect(page.get_by_test_id("stSidebarNav")).to_contain_text("Explore")
    assert view(page) and f"/{url}?" in page.url


@pytest.mark.parametrize("entry", PAGES, ids=lambda entry: entry.url)
def test_each_page_opens_by_its_link_which_keeps_every_choice(visit, entry, request):
    if entry.url == "map":
        request.getfixturevalue("compiled_umap")
    page = visit(link := f"{entry.url}?dataset=small")
    opens(page, entry.url)
    if link not in ONLY_A_FORM:
        is_the_same_elsewhere(page, visit)


@pytest.mark.slow
@pytest.mark.parametrize("link", OTHER_VIEWS)
def test_so_does_each_further_view(visit, link):
    is_the_same_elsewhere(visit(link), visit)


def test_a_direct_link_is_a_cold_servers_first_request(visit, tmp_path):
    """Streamlit would then serve the file in `pages/` without `app.py`, whichever page it is."""
    with Server(tmp_path) as cold:
        opens(visit("browse?dataset=small", cold), "browse")
    assert "Traceback" not in cold.log
