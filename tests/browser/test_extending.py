"""Each toy, as one file in a copy of the product, works in the command, in Python and on the page."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from stylevis.datasets import library
from tests import samples
from tests.browser.driver import Server, choose, settle
from tests.conftest import ROOT

PLACES = {
    "kind.py": "models",
    "metric.py": "evaluation/metrics",
    "check.py": "analysis/audit/checks",
    "file_format.py": "datasets/readers/formats",
    "group.py": "analysis/features/groups",
}


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory, spacy):
    folder = tmp_path_factory.mktemp("extended")
    for name in ("stylevis", "pages", ".streamlit"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("starters"))
    for name in ("app.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    for file, place in PLACES.items():
        shutil.copy(ROOT / "tests" / "toys" / file, folder / "stylevis" / place / "toy.py")
    with Server(folder, STYLEVIS_HOME=str(folder / "home"), PYTHONPATH=str(folder)) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def command(server, home):
    if not library.exists("small"):
        samples.saved(samples.pairs(60), "small")

    def run(*arguments):
        words = [sys.executable, "-m", "stylevis", *arguments, "--json"]
        return json.loads(
            subprocess.check_output(words, cwd=os.fspath(server.folder), env=server.environment)
        )

    return run


@pytest.fixture
def python(server, home):
    def evaluate(expression):
        code = f"import json, stylevis; print(json.dumps({expression}))"
        return json.loads(
            subprocess.check_output([sys.executable, "-c", code], cwd=server.folder, env=server.environment)
        )

    return evaluate


@pytest.mark.slow
def test_a_kind_of_model_and_a_metric(command, python, visit):
    assert command("train", "shout", "small", "--ending", "?") == {"model": "small-shout"}
    assert command("transfer", "small-shout", "hi", "--times", "2")["outputs"][0]["output"] == "HI??"
    scored = command("evaluate", "small", "--model", "small-shout", "--metrics", "loudness")
    assert scored["systems"][0]["scores"]["loudness"]["low"] == 1 and "by loudness" in scored["verdict"]
    [stricter] = command(
        "evaluate", "small", "--model", "small-shout", "--metrics", "loudness", "--marks", "1"
    )["systems"]
    assert stricter["scores"]["loudness"]["value"] == 0 and "|marks:1" in stricter["signature"]
    assert python("stylevis.transfer('small-shout', 'hi', times=3).outputs") == ["HI???"]
    table = "stylevis.evaluate('small', model='small-shout', metrics='loudness', marks=1).table"
    assert python(f"{table}['loudness'].max()") == 0

    page = visit("experiments?dataset=small&view=Shouting")
    page.get_by_label("Save as").fill("second")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator(".sv-finding")).to_have_text("You have 2 Shouting models.")

    page = visit("experiments?dataset=small")
    page.get_by_text("Add systems").click()
    choose(page, "Models", "second")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Metrics").click()
    choose(page, "Measure", "loudness")
    page.get_by_label("Marks", exact=True).fill("1")
    page.keyboard.press("Enter")
    settle(page)
    page.locator(".sv-finding").click()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.locator(".sv-finding")).to_contain_text("by loudness. The leader is second (1.000)")

    page = visit("playground?model=second&text=hello")
    expect(page.locator(".sv-output")).to_have_text("HELLO!")
    page.get_by_label("Times", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".sv-output")).to_have_text("HELLO!!!")


def test_a_check(command, python, visit):
    count = int(library.load("small").rows["source"].str.contains("barna").sum())
    [finding] = command("audit", "small", "--save-as", "clean", "--fix", "barna")["findings"]
    assert (finding["kind"], finding["count"], len(library.load("clean"))) == ("barna", count, 60 - count)
    assert python("len(stylevis.audit('small').flagged('barna'))") == count
    page = visit("audit?dataset=small")
    expect(page.locator(".sv-finding")).to_have_text("small has 1 finding: barnas.")
    expect(page.get_by_text("Drop the barnas")).to_be_visible()


@pytest.mark.slow
def test_a_feature_group(command, visit):
    assert command("features", "Very vivid.")["Let"] == {"vees": 2}
    result = command("analyze", "small")
    assert result["ablation"]["Let"]["accuracy"] == 1 and result["divergence"]["Let"]["value"] > 0.8
    expect(
        visit("features?dataset=small&group=Let").get_by_text("Letters: How often a text has a v.")
    ).to_be_visible()
    expect(visit("divergence?dataset=small").get_by_test_id("stPlotlyChart").first).to_contain_text("Let")


def test_a_file_format(command, python, visit, tmp_path):
    file = tmp_path / "mine.arrows"
    file.write_text("hi, you => Hello, madam.\nbye, you => Goodbye, madam.\n")
    assert command("add", "arrows", str(file))["choices"]["format"] == "arrows"
    assert python(f"stylevis.load({str(file)!r}).rows['target'].tolist()") == [
        "Hello, madam.",
        "Goodbye, madam.",
    ]
    page = visit("datasets")
    page.get_by_role("tab", name="Add your own").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Goodbye, madam.", exact=True)).to_be_attached()
