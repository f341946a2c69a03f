"""A row has columns, and any column can filter or slice. The data is made up."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import stylevis
from stylevis import StyleVisError
from stylevis.analysis import explorer, extraction
from stylevis.analysis.columns import columns_of
from stylevis.datasets.dataset import Dataset
from stylevis.evaluation import row_scores
from stylevis.evaluation.metrics import METRICS
from tests import samples
from tests.pages import open_page, press, words_on

DOMAINS = ["news", "chat", "a|b", "Eliot, G."]


def table(count=120):
    pairs = samples.pairs(count)
    is_chat = np.arange(count) % 4 == 1
    pairs["polite"] = pairs["polite"].mask(is_chat, pairs["casual"] + " please")
    return pairs.assign(
        domain=DOMAINS * (count // 4),
        year=2000 + np.arange(count) % 30,
        split=["train", "train", "test"] * (count // 3),
    )


def loaded(rows):
    return samples.load(rows, source="casual", target="polite", language="de")


def saved(rows):
    return stylevis.add("sample", loaded(rows)).dataset


def in_two_languages():
    pairs = [(f"das ist der {noun} da", f"das ist unser {noun} dort", "de") for noun in samples.NOUNS[:20]]
    pairs += [(f"这个方案第{n}版烂透了", f"这个方案第{n}版还需要改进", "zh") for n in range(20)]
    rows = pd.DataFrame(pairs, columns=["source", "target", "lang"]).assign(
        split="test", file="f", line=range(40)
    )
    info = replace(loaded(table()).info, language="mul", language_column="lang", kept={"lang": "lang"})
    return Dataset.build(info, rows.sample(frac=1, random_state=0))


CONDITIONS = {
    "domain=news": lambda rows: rows["domain"] == "news",
    "Domain != CHAT": lambda rows: rows["domain"] != "chat",
    r"domain=a\|b|Eliot, G.": lambda rows: rows["domain"].isin(DOMAINS[2:]),
    "year>=2010": lambda rows: rows["year"] >= 2010,
    "year<75%": lambda rows: rows["year"] < rows["year"].quantile(0.75),
    "source_words>6": lambda rows: rows["casual"].str.split().str.len() > 6,
    "text!~BARN": lambda rows: ~rows["casual"].str.contains("barn"),
}
VERBS = {
    "analyze": lambda data, outputs, **where: stylevis.analyze(data, **where),
    "audit": lambda data, outputs, **where: stylevis.audit(data, **where),
    "changes": lambda data, outputs, **where: stylevis.changes(data, **where),
    "evaluate": lambda data, outputs, **where: stylevis.evaluate(
        data, outputs={"mine": outputs}, metrics="sari,chrf,accuracy", **where
    ),
    "compare": lambda data, outputs, **where: stylevis.compare(
        data, loaded(table(24)).renamed("other"), **where
    ),
    "train": lambda data, outputs, **where: stylevis.train("rules", data, overwrite=True, **where),
    "add": lambda data, outputs, **where: stylevis.add("copy", data, dry_run=True, **where),
}


def figures(document):
    """Leave out the words that name the filter, and the lines that the rows came from."""
    if isinstance(document, dict):
        naming = {"signature", "verdict", "caption", "line", "lines", "message", "seconds"}
        return {
            key: figures(value)
            for key, value in document.items()
            if key not in naming and not (key == "rows" and isinstance(value, str))
        }
    return list(map(figures, document)) if isinstance(document, list) else document


@pytest.mark.parametrize("verb", VERBS)
@settings(max_examples=3)
@given(where=st.lists(st.sampled_from(list(CONDITIONS)), min_size=1, max_size=2, unique=True))
def test_a_verb_with_a_filter_equals_that_verb_on_just_those_rows(verb, where, tmp_path_factory, monkeypatch):
    whole = table()
    rows = whole[np.logical_and.reduce([CONDITIONS[condition](whole) for condition in where])]
    assume(len(rows) > 15)
    results = []
    for data, options in ((whole, {"where": where}), (rows, {})):
        monkeypatch.setenv("STYLEVIS_CACHE", str(tmp_path_factory.mktemp("cache")))
        outputs = data.query("split == 'test'")["polite"].str.removesuffix(" convenient")
        results.append(figures(VERBS[verb](loaded(data), outputs, **options).to_dict()))
    assert results[0] == results[1]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_each_condition_keeps_the_rows_that_pandas_does(condition, run, tmp_path):
    whole = table()
    saved(whole)
    expected = whole["casual"][CONDITIONS[condition](whole)].tolist()
    assert [
        row["source"] for row in run("show", "sample", "--where", condition, "--json").json["rows"]
    ] == expected
    run("export", "sample", "--where", condition, "-o", tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv")["source"].tolist() == expected


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("genre=news", "no column 'genre'. It has: domain, year, split, jaccard"),
        ("domain=sport", "holds: news, chat"),
        ("year>3000", "holds: 2000 to 2029"),
        ("domain>1", "not a column of numbers"),
        ("year>__import__('os')", "is none"),
        ("year<120%", "percentile"),
        ("news", "is no condition"),
    ],
)
def test_a_bad_condition_lists_what_there_is(condition, cause):
    with pytest.raises(StyleVisError, match=cause):
        stylevis.changes(loaded(table()), where=condition)


def test_the_signature_and_the_card_record_the_filter(tmp_path):
    saved(table())
    assert "|where:domain=news|" in stylevis.changes("sample", where="domain=news").signature
    copy = stylevis.add("recent", "sample", where=["domain!=chat", "year>=2015"]).dataset
    stylevis.export("recent", tmp_path / "release")
    assert len(copy) == 44 and not stylevis.load("recent").info.where
    assert "domain!=chat removed 30; year>=2015 removed 46" in (
        tmp_path / "release/README.md"
    ).read_text().replace("\\", "")


def test_outputs_may_be_for_the_whole_split_or_for_the_filtered_rows():
    test = table().query("split == 'test'")
    first, second = (
        stylevis.evaluate(
            loaded(table()), outputs={"mine": rows["polite"]}, metrics="bleu", where="domain=chat"
        )
        for rows in (test, test.query("domain == 'chat'"))
    )
    assert first.to_dict() == second.to_dict() and first.table.loc["mine", "bleu"] == pytest.approx(100)


def test_a_slice_equals_its_filter_and_no_text_is_measured_twice(cache, monkeypatch, tmp_path):
    dataset, measured, measure = loaded(table()), [], extraction._measure
    monkeypatch.setattr(
        extraction, "_measure", lambda chunk, cached: measured.extend(chunk.texts) or measure(chunk, cached)
    )
    sliced = stylevis.analyze(dataset, per="domain").to_dict()
    assert len(measured) == len(set(measured)) and set(sliced["slices"]) == set(DOMAINS)
    assert "most clearly chat" in sliced["differences"][0]
    monkeypatch.setenv("STYLEVIS_CACHE", str(tmp_path))
    assert sliced["slices"]["news"] == stylevis.analyze(dataset, where="domain=news").to_dict()
    quarters = stylevis.analyze(dataset, per="year", only="similarity").slices
    assert len(quarters) == 4 and sum(len(each.pairs()) for each in quarters.values()) == 120


def test_each_row_is_scored_in_its_own_language():
    dataset = in_two_languages()
    outputs = {"mine": dataset.rows["target"].str[:-2]}
    whole = stylevis.evaluate(dataset, outputs=outputs, metrics="bleu")
    sliced = stylevis.evaluate(dataset, outputs=outputs, metrics="bleu,fkgl", per="lang")
    documents = sliced.to_dict()["slices"]
    assert "tok:zh" in documents["zh"]["signature"] and "tok:13a" in documents["de"]["signature"]
    assert samples.scores(sliced.to_dict()) == pytest.approx(samples.scores(whole.to_dict()))
    by_language = [each.loc["mine", "bleu"] for each in sliced.slices.values()]
    assert min(by_language) > 50 and sliced.table.loc["mine", "bleu"] == pytest.approx(np.mean(by_language))
    assert set(stylevis.analyze(dataset, per="lang").slices) == {"de", "zh"}


def test_textdetox_gives_one_table_by_language_and_system(mirror, run, tmp_path):
    file = mirror / "ratings-textdetox.csv.xz"
    found = run(
        "evaluate", file, "--per", "language", "--metrics", "overall", "-o", tmp_path / "t.tex", "--json"
    ).json
    rated = pd.read_csv(file)
    means = rated.pivot_table("overall", "system", "language").dropna()
    macro = {each["name"]: each["scores"]["overall"]["value"] for each in found["macro"]["systems"]}
    assert macro == pytest.approx(means.mean(axis="columns").to_dict(), abs=0.003)
    assert len(found["slices"]["en"]["systems"]) == 20 and "system-03" in found["macro"]["warnings"][-1]
    assert "system & am & de & en & zh & macro average" in (tmp_path / "t.tex").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, capture_output=True)


def test_scores_become_columns_and_a_stopped_run_resumes(cache, monkeypatch, run):
    rows = table().assign(copy_rate="mine")
    rows.loc[7, "polite"] = rows["casual"][7] + " now"
    saved(rows)
    monkeypatch.setattr(row_scores, "ROWS_AT_ONCE", 20)
    overlap, chunks = type(METRICS["word_overlap"]), []
    values = overlap.values

    def stopping(self, rows, system):
        chunks.append(rows.digest)
        if len(chunks) == 3:
            raise KeyboardInterrupt
        return values(self, rows, system)

    monkeypatch.setattr(overlap, "values", stopping)
    with pytest.raises(KeyboardInterrupt):
        stylevis.score("sample", metrics="word_overlap,accuracy,copy_rate")
    found = run("score", "sample", "--metrics", "word_overlap,accuracy,copy_rate", "--json").json
    assert (
        found["columns"] == ["word_overlap", "accuracy", "copy_rate_score"]
        and len(chunks) == len(set(chunks)) + 1
    )
    scored = stylevis.load("sample")
    assert scored.rows["word_overlap"].tolist() == pytest.approx(
        stylevis.analyze(scored, only="similarity").pairs()["jaccard"].tolist(), abs=1e-4
    )
    assert scored.rows["accuracy"].idxmin() == 7 and set(scored.rows["copy_rate"]) == {"mine"}
    assert 7 not in stylevis.load("sample", where="accuracy>=10%").rows["line"].sub(1).tolist()
    stylevis.edit("sample", swap=True)
    assert "accuracy" not in stylevis.load("sample").rows


def test_no_row_is_scored_by_a_judge_that_learnt_it():
    texts = pd.DataFrame(
        {"text": samples.pairs(400)["casual"], "label": ["a", "b"] * 200}
    )  # arbitrary labels
    scored = stylevis.score(samples.load(texts), metrics="accuracy").dataset
    assert scored.rows["accuracy"].mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("name", ["year", "jaccard", "source_words", "domain"])
def test_picking_a_bar_keeps_the_rows_that_it_counts(name):
    columns = columns_of(loaded(table()))
    before = [columns.parse("split=train")]
    for at, bar in enumerate(explorer.chart(columns, name, before).bars):
        after = explorer.picked(columns, before, name, at, at)
        assert columns.mask(columns.parse(str(each)) for each in after).sum() == bar.count
        assert explorer.picked(columns, after, name, at, at) == before


def test_browse_sorts_and_saves_the_filtered_rows():
    saved(table())
    page = open_page(
        "browse", dataset="sample", where=["domain=chat", "year>2020"], sort="year", descending="true"
    )
    assert "10 of 120 pairs" in words_on(page) and words_on(page).index("2029") < words_on(page).index("2021")
    press(page, "Save 10 rows")
    assert "removed 90" in stylevis.load("sample-filtered").info.notes[-1]


def test_the_similarity_page_takes_the_filter_and_the_slices():
    saved(table())
    assert "a pair shares 8" in words_on(open_page("similarity", dataset="sample", where="domain=chat"))
    page = open_page("similarity", dataset="sample", per="domain")
    assert "most clearly chat" in words_on(page) and len(page.get("plotly_chart")) == 4


def test_kept_scores_are_sliced_on_the_page():
    test = saved(table()).select("test")
    stylevis.evaluate("sample", outputs={"mine": test["target"]}, metrics="chrf")
    assert "averaged over 4 values of domain" in words_on(
        open_page("experiments", dataset="sample", per="domain")
    )
