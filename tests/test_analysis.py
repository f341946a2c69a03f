"""The commands and the API, on ordinary datasets and on awkward ones."""

import subprocess
import sys

import pandas as pd
import pytest

import stylevis
from stylevis.analysis import extraction
from stylevis.analysis.features import NAMES
from stylevis.cli.commands import COMMANDS
from stylevis.language.taggers.spacy_tagger import SpacyTagger
from tests import samples


def test_analyze_gives_the_documented_keys(run, spacy):
    result = run("analyze", "bible", "--sample", 150, "--json").json
    assert (result["dataset"], result["sample"], sum(result["splits"].values())) == ("bible", 150, 31083)
    assert "sample:150|tagger:spacy-en_core_web_md-3.8.0|seed:0" in result["signature"]
    assert list(result["similarity"]) == ["all", "train", "dev", "test"]
    assert list(result["ablation"]) == list(result["divergence"]) == list(NAMES)
    assert all(
        0 <= group["low"] <= group["accuracy"] <= group["high"] <= 1 for group in result["ablation"].values()
    )
    assert 0.7 < result["ablation"]["FF"]["accuracy"] < result["ceiling"]
    assert "Cross-validated" in run("analyze", "bible", "--sample", 150).out


def test_the_api_gives_tables_and_figures(spacy):
    analysis = stylevis.analyze(samples.load(samples.pairs(40)))
    assert analysis.ablation.loc["BoW", "accuracy"] == 1
    assert analysis.similarity.loc["all", "jaccard"] == pytest.approx(analysis.pairs()["jaccard"].mean())
    assert sum(analysis.similarity_figure("f1").data[0].y) == pytest.approx(1)
    assert list(analysis.ablation_figure().data[0].y) == list(NAMES)
    assert len(analysis.divergence_figure().data[0].x) == len(analysis.divergence)


def test_importing_loads_nothing_heavy():
    code = "import stylevis, sys; stylevis.load; print({'torch', 'spacy', 'streamlit', 'umap'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_command_has_help_with_an_example(run):
    for name in [*COMMANDS, "train gpt2"]:
        assert f"Example: stylevis {name}" in " ".join(run(*name.split(), "--help").out.split())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["analyze", "bibel"], "Did you mean bible?"),
        (["analyze", "flickr"], "stylevis fetch flickr"),
        (["analyze", "bible", "--only", "colour"], "similarity, ablation, divergence"),
        (["analyze", "bible", "--tagger", "parsivar"], "spacy, stanza"),
        (["analyze", "bible", "--labels", "a", "b"], "is paired"),
        (["show", "bible", "--split", "valid"], "train, dev, test"),
        (["remove", "bible"], "built in"),
        (["remove", "../datasets"], "no dataset"),
        (["fetch", "nothing"], "shakespeare"),
        (["features", " "], "empty"),
        (["serve", "--new-code"], "Add --workshop"),
    ],
)
def test_bad_input_names_the_remedy(run, arguments, said):
    assert said in run(*arguments, status=2).err


@pytest.mark.parametrize("count", [1, 3, 10])
def test_a_tiny_dataset(run, spacy, count):
    samples.saved(samples.pairs(count))
    result = run("analyze", "sample", "--json").json
    assert (
        (result["ablation"]["FF"] is None)
        == (count < 10)
        == ("at least 10 pairs" in result["methods"]["ablation"])
    )
    assert result["divergence"]["SenL"]["value"] > 0
    assert "Signature" in run("analyze", "sample").out


def test_sides_that_are_all_the_same_are_at_chance(spacy):
    dots = ["." * count for count in range(1, 31)]
    analysis = stylevis.analyze(samples.load(pd.DataFrame({"source": dots, "target": dots})))
    assert analysis.ceiling == 0.5 and set(analysis.ablation["accuracy"]) == {0.5}
    assert set(analysis.divergence["value"]) == {0}


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (pd.DataFrame({"source": [], "target": []}), "is empty"),
        (pd.DataFrame({"source": ["a b", "c d"], "target": ["", " "]}), "blank target"),
        (pd.DataFrame({"text": ["a b", "c d"], "label": "formal"}), "second label"),
    ],
)
def test_an_empty_or_one_sided_dataset(table, said):
    with pytest.raises(stylevis.StyleVisError, match=said):
        samples.load(table)


def test_without_a_tagger_the_other_groups_still_run(run, no_tagger):
    samples.saved(samples.pairs(20))
    result = run("analyze", "sample", "--json")
    assert [name for name, group in result.json["ablation"].items() if group is None] == [
        "UPOS",
        "XPOS",
        "Phr",
    ]
    assert "stylevis fetch --tagger spacy" in result.err and "tagger:none" in result.json["signature"]
    assert "not installed" in run("analyze", "sample", "--tagger", "stanza", status=2).err


def test_a_damaged_tagger_says_what_to_do(run, no_tagger, tmp_path):
    (folder := tmp_path / "no-taggers" / "en_core_web_md-3.8.0").mkdir(parents=True)
    (folder / "meta.json").write_text('{"version": "3.8.0"}')
    assert "Rename that folder" in run("features", "Hello there", status=2).err


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b.replace(b"1", b"2")]
)
def test_a_damaged_cache_is_computed_again(run, cache, spacy, damage):
    command = ("analyze", "bible", "--sample", 12, "--json")
    before = run(*command).json
    for file in filter(lambda path: path.is_file() and path.name != "dataset.json", cache.rglob("*")):
        file.write_bytes(damage(file.read_bytes()))
    assert run(*command).json == before


def test_each_text_is_parsed_once(cache, spacy, monkeypatch):
    parsed, parse = [], SpacyTagger.parse
    monkeypatch.setattr(SpacyTagger, "parse", lambda self, texts: parsed.extend(texts) or parse(self, texts))
    extraction.feature_table(["one dog", "two dogs ran", "one dog"], "en", spacy)
    table = extraction.feature_table(["three", "two dogs ran"], "en", spacy)
    assert sorted(parsed) == ["one dog", "three", "two dogs ran"]
    assert table["SenL"].values.tolist() == [[1, 1], [3, 3]]


def test_workers_give_the_same_table_as_one_process(cache, monkeypatch):
    texts = samples.pairs(900).to_numpy().ravel().tolist()
    shared = extraction.feature_table(texts, "en", None)
    monkeypatch.setattr(extraction, "MIN_FOR_WORKERS", 10**9)
    monkeypatch.setattr(extraction, "CHUNK", 77)
    for name, block in extraction.feature_table(texts, "en", None).items():
        assert block.names == shared[name].names and (block.values != shared[name].values).sum() == 0


def test_groups_get_both_accuracies(run, no_tagger):
    dataset = samples.saved(samples.authored(each=120))
    by_split = dataset.rows.groupby("split")["group"].agg(set)
    assert not by_split["test"] & by_split["train"] and by_split["dev"] <= by_split["train"]
    assert set(dataset.select("test")["label"]) == {"north", "south"}
    result = run("analyze", "sample", "--json").json
    assert result["similarity"] is None and result["ceiling"] is None
    assert (
        result["ablation"]["BoW"]["seen_groups"]["accuracy"]
        > 0.95
        > 0.65
        > result["ablation"]["BoW"]["accuracy"]
    )


def test_groups_that_train_has_seen_are_not_called_unseen(run, no_tagger):
    samples.saved(samples.authored().assign(split=["train", "train", "dev", "test"] * 180))
    result = run("analyze", "sample", "--json").json
    assert "seen_groups" not in result["ablation"]["BoW"] and "unseen" not in result["methods"]["ablation"]


def test_with_three_labels_the_user_picks_two(run, no_tagger):
    table = samples.authored(marker=True).drop(columns="author")
    table.loc[:59, "label"] = "east"
    samples.saved(table)
    assert "--labels" in run("analyze", "sample", status=2).err
    result = run("analyze", "sample", "--labels", "south", "east", "--json").json
    assert result["styles"] == ["south", "east"] and sum(result["splits"].values()) == 420
