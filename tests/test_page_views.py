"""What pages draw: their charts agree with their sentences and with their links."""

import json
import re

import pandas as pd
import pytest

import stylevis
from stylevis.analysis.comparison import ACCURACY_WEIGHT, nearest_published
from stylevis.analysis.features import FULL, NAMES
from stylevis.analysis.maps import make_map, points_with_texts
from stylevis.charts import projection
from stylevis.charts.theme import ACCENT, PUBLISHED, TARGET
from stylevis.datasets import library
from stylevis.published import PUBLISHED as SIX
from stylevis.ui.common import url
from tests import samples
from tests.pages import checked, labelled, open_page, words_on


def figures(page):
    return [json.loads(chart.proto.spec) for chart in page.get("plotly_chart")]


def outlined(bars):
    return [place for place, width in enumerate(bars["marker"]["line"]["width"]) if width]


def cards(page):
    """Return the fields of each card that a phone shows, by the card's title."""
    markup = "".join(each.proto.body for each in page.get("html"))
    found = {}
    for title, fields in re.findall(r'"sv-card"><b><bdi>(.*?)</bdi></b><dl>(.*?)</dl>', markup):
        found.setdefault(title, {}).update(re.findall(r"<dt>(.*?)</dt><dd><bdi>(.*?)</bdi>", fields))
    return found


@pytest.fixture(autouse=True)
def no_links(monkeypatch):
    """A page that runs alone has no navigation for its links to point into."""
    monkeypatch.setattr(url, "link", lambda *_, **__: None)


@pytest.fixture
def sample():
    return samples.saved(samples.pairs(60))


@pytest.fixture
def analysis(cache, sample, spacy):
    """Its cache is its own, since the heatmap shows every dataset that has been analysed."""
    return stylevis.analyze("sample")


@pytest.fixture
def tie(sample):
    stylevis.tag("sample", by="ada", style_type="evaluative", domain="<i>requests")
    stylevis.tag("sample", by="bo", style_type="descriptive")


def test_divergence_opens_on_the_heatmap_and_its_headline_counts_the_significant_cells(analysis):
    page = open_page("divergence", dataset="sample")
    [cells] = figures(page)[0]["data"]
    assert {dataset for dataset, _ in cells["customdata"]} == {"sample", *SIX}
    significant = len(analysis.divergence.drop(FULL).query("value > noise_floor"))
    assert f"{significant} of {len(NAMES) - 1}" in words_on(page)

    bars = figures(open_page("divergence", dataset="sample", view="Strongest features"))[0]["data"][0]
    assert set(bars["customdata"]) == set(NAMES) - {FULL}


def test_the_ablation_lists_its_groups_down_the_page(analysis):
    bars = figures(open_page("features", dataset="sample", group="SenL"))[0]["data"][0]
    assert (bars["orientation"], bars["y"]) == ("h", list(NAMES))
    assert outlined(bars) == [NAMES.index("SenL")]


def test_a_card_holds_its_row_as_the_table_formats_it(sample):
    card = cards(open_page("datasets", dataset="sample"))["bible"]
    assert (card["train"], card["in common"], card["Levenshtein"]) == ("27,280", "0.759", "5.30")


def test_a_tie_counts_as_answered_and_disputed(tie):
    page = open_page("taxonomy", dataset="sample", taxonomy_tab="Agreement")
    assert "2 of 13" in words_on(page)
    assert cards(page)["Style type"]["agreement"] == "0%"
    assert cards(page)["Domain"]["consensus"] == "&lt;i&gt;requests"

    stylevis.changes("sample")
    stylevis.audit("sample")
    assert re.search(
        r"2 of the taxonomy's 13 .*, 1 of them", words_on(open_page("overview", dataset="sample"))
    )


def test_the_grid_filters_by_the_consensus_even_where_it_is_disputed(tie):
    def shown():
        query = {"taxonomy_tab": "All datasets", "with": "Style type: evaluative"}
        return open_page("taxonomy", dataset="sample", **query).dataframe[0].value.set_index("dataset")

    assert "sample" not in shown().index
    stylevis.tag("sample", by="cy", style_type="evaluative")
    assert shown().loc["sample", "style_type"] == "evaluative (disputed)"


def test_the_report_draws_both_answers_of_a_tie(tie, analysis, run, tmp_path):
    run("report", "sample", "-o", tmp_path / "report.html")
    labels = re.findall(
        r'\{"bgcolor":"(#\w+)"[^{]*\{[^}]*\}[^}]*"text":"(\w+)"',
        (tmp_path / "report.html").read_text("utf-8"),
    )
    assert [text for colour, text in labels if colour == TARGET] == ["evaluative", "descriptive"]


def test_compare_marks_untrainable_partners_and_ties_and_draws_the_quoted_distance(tie, analysis):
    samples.saved(samples.pairs(60, seed=1), "paired")
    samples.saved(samples.pairs(60).melt(var_name="label", value_name="text"), "unpaired")
    stylevis.compare("sample", "paired", "unpaired")
    page = open_page("compare", dataset="sample", partner="unpaired", **{"with": ["paired", "unpaired"]})
    ranking, scatter = figures(page)
    assert ranking["data"][0]["marker"]["color"] == [ACCENT, PUBLISHED]
    assert outlined(ranking["data"][0]) == [1]
    assert cards(page)["sample"]["style type"] == "descriptive or evaluative (disputed)"

    line = scatter["layout"]["shapes"][0]
    nearest = SIX[nearest_published(line["x0"], line["y0"])]
    assert line["y0"] == analysis.ablation.loc[FULL, "accuracy"]
    assert (line["x1"], line["y1"]) == (nearest.similarity["jaccard"], nearest.ablation[FULL])
    assert scatter["layout"]["yaxis"]["scaleratio"] == ACCURACY_WEIGHT


def test_similarity_marks_its_bar_and_its_link_opens_the_same_rows_after_a_change_of_measure():
    page = open_page("similarity", dataset="bible", bar="0.50 to 0.55")
    assert outlined(figures(page)[0]["data"][0]) == [10]
    checked(labelled(page.selectbox, "Read the pairs at").select("0.60 to 0.65").run())
    assert outlined(figures(page)[0]["data"][0]) == [12]
    checked(page.button_group(key="measure").set_value("levenshtein").run())
    linked = open_page("similarity", **{**page.query_params, "measure": "Levenshtein"})
    assert words_on(linked) == words_on(page)


def test_the_map_highlights_the_chosen_points(sample, spacy, compiled_umap):
    dataset = library.load("sample").two_sided()
    traces = projection.scatter(points_with_texts([dataset], make_map(dataset)), chosen=[3, 70]).data
    assert {trace.customdata[place] for trace in traces for place in trace.selectedpoints} == {3, 70}


def test_each_finding_of_an_audit_has_its_own_title():
    table = samples.pairs(60).assign(split=["train"] * 40 + ["dev"] * 10 + ["test"] * 10)
    table = pd.concat([table, table.iloc[[41, 51]].assign(split="train")], ignore_index=True)
    table.loc[5, "casual"] = table.loc[6, "polite"] = "#VALUE!"
    samples.saved(table)
    stylevis.audit("sample")
    titles = [section.label for section in open_page("audit", dataset="sample").expander]
    assert len(set(titles)) == len(titles) == 4
