"""An error has one message. A terminal shows its flags, and a page shows their controls."""

import pandas as pd
import pytest

import stylevis
from stylevis.datasets.readers import read_pairs
from stylevis.errors import for_page
from tests import samples
from tests.pages import checked, labelled, open_page, words_on


@pytest.mark.parametrize(
    ("message", "on_a_page"),
    [
        ("Use --resplit or --output-column.", "Use “Draw new splits” or “Output column”."),
        ("Turn --header off (`--no-header`).", "Turn “Header” off."),
        ("Fetch it on a page, or run `stylevis fetch a.b`. Then retry.", "Fetch it on a page. Then retry."),
        ("Run `stylevis serve --new-code`.", "Run `stylevis serve --new-code`."),
        ("No row has '--wait' or well--known.", "No row has '--wait' or well--known."),
    ],
)
def test_a_page_names_controls(message, on_a_page):
    assert for_page(message) == on_a_page


def test_the_control_that_an_error_names_is_on_the_page():
    page = open_page("datasets", datasets_tab="Add your own")
    checked(
        page.file_uploader[0].upload("mine.csv", "old,new\nThou art naïve.,You are naïve.\n".encode()).run()
    )
    checked(labelled(page.selectbox, "Source").select("old").run())
    checked(labelled(page.checkbox, "Each file holds one label").check().run())
    assert "“Each file holds one label” does not apply with “Source”" in words_on(page)


@pytest.mark.parametrize(
    "read", [read_pairs, lambda file: stylevis.evaluate(samples.load(samples.pairs(20)), outputs=file)]
)
def test_a_remedy_names_no_option_that_is_not_on_offer(tmp_path, read):
    with pd.ExcelWriter(file := tmp_path / "two.xlsx") as book:
        for sheet in ("Mine", "Yours"):
            samples.pairs(4).to_excel(book, sheet_name=sheet, index=False)
    with pytest.raises(stylevis.StyleVisError, match=r"several sheets with data\. Save") as raised:
        read(file)
    assert "--" not in str(raised.value)
