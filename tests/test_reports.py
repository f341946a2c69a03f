import json
import re
import shutil
import subprocess

import pytest
from huggingface_hub import DatasetCard
from lxml import html
from markdown_it import MarkdownIt

import stylevis
from tests import samples
from tests.test_results_table import compiled

NAME = "a_b 5% <b>|x"
NOTE = r"*not* _it_ <b>bold</b> a|b & 100% $x$ \input{y} [z](w) #1 ~ ^ سلام"


@pytest.fixture
def report(run, tmp_path, no_tagger):
    samples.saved(samples.pairs(30), NAME, styles=("<i>in", "out_|"))
    run(
        "tag",
        NAME,
        "--by",
        "</script><b>",
        "style_type=descriptive",
        "domain=</script><i>x",
        "--note",
        f"domain={NOTE}",
    )

    def write(suffix):
        run("report", NAME, "-o", tmp_path / f"report{suffix}")
        text = (tmp_path / f"report{suffix}").read_text("utf-8")
        assert "seed:0" in text and "Contextualizing Variation" in text
        return text

    return write


def assert_as_typed(page):
    assert page.findtext(".//h1") == NAME
    assert f"{NOTE} (</script><b>)" in [cell.text_content() for cell in page.iter("td")]
    assert not page.xpath("//b | //i | //em | //a")


def test_html(report):
    text = report(".html")
    assert_as_typed(page := html.fromstring(text))
    assert len(page.find_class("plotly-graph-div")) == 7 and not page.xpath("//*[@src]")
    assert len(text.encode()) < 8_000_000


def test_the_card(report):
    card = DatasetCard(report(".md"))
    assert (card.data.pretty_name, card.data.language, card.data.size_categories) == (NAME, ["en"], ["n<1K"])
    assert "style-type-descriptive" in card.data.tags
    assert_as_typed(html.fromstring(MarkdownIt().enable("table").render(card.text)))


def test_json(report, run):
    document = json.loads(report(".json"))
    assert document["tags"]["</script><b>"]["domain"]["note"] == NOTE
    assert document["ablation"] == run("analyze", NAME, "--json").json["ablation"]


def test_latex_escapes(report):
    text = report(".tex")
    assert r"a\_b 5\% \textless{}b\textgreater{}\textbar{}x" in text and r"\textbackslash{}input\{y\}" in text
    assert text.count(r"\toprule") == 8 and not re.search(r"(?<!\\)[%_#]", text)


def test_latex_compiles(report, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    report(".tex")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex"],
        cwd=tmp_path,
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout[-1500:]


def test_an_unknown_format_is_refused_before_any_work(run, tmp_path):
    assert ".html, .md, .tex, .json" in run("report", "bible", "-o", tmp_path / "a.pdf", status=2).err


def card_of(table, tmp_path, licence=""):
    samples.saved(table)
    stylevis.edit("sample", licence=licence)
    stylevis.report("sample", tmp_path / "card.md")
    return (tmp_path / "card.md").read_text("utf-8")


def test_a_card_quotes_no_personal_data_and_lists_the_faults_that_remain(no_tagger, tmp_path):
    table = samples.pairs(30)
    table.loc[3:, "casual"] += " call 212-555-0199"
    card = card_of(table, tmp_path)
    assert "0199" not in card and "| Personal data | 27 rows with" in card


@pytest.mark.parametrize(
    ("licence", "identifier"),
    [("CC BY-SA 2.0", "other"), ("CC BY-ND 3.0", "other"), ("CC BY-NC-SA 2.0", "cc-by-nc-sa-2.0")],
)
def test_a_card_has_a_licence_that_the_hub_knows(no_tagger, tmp_path, licence, identifier):
    assert DatasetCard(card_of(samples.pairs(30), tmp_path, licence)).data.license == identifier


def overflows(file):
    """Whether TeX says that something does not fit on its page."""
    compiled(file)
    return bool(re.search(r"Float too large|Overfull \\vbox", file.with_suffix(".log").read_text("latin-1")))


def test_long_latex_tables_stay_on_their_pages(no_tagger, tmp_path):
    targets = samples.saved(samples.pairs(30)).select("test")["target"]
    for number in range(30):
        stylevis.tag(
            "sample", by=f"rater {number}", stability="stable", note={"stability": "A long note. " * 30}
        )
    stylevis.report("sample", tmp_path / "report.tex")
    outputs = {f"system {number}": targets for number in range(70)}
    stylevis.evaluate("sample", outputs=outputs, metrics="chrf").save(tmp_path / "scores.tex")
    assert not overflows(tmp_path / "report.tex") and not overflows(tmp_path / "scores.tex")
