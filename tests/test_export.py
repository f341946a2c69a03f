import json

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import stylevis
from stylevis import ratings
from stylevis.datasets import library
from stylevis.evaluation import kept_systems
from stylevis.taxonomy import tags
from tests import samples

AWKWARD = [
    "None",
    "NA",
    "=1+1",
    "'=1",
    '"',
    '"a" b',
    "a,b;c\td",
    "007",
    "true",
    "source",
    "sep=;",
    '{"a": 1}',
    "__label__x y",
]
TEXT = st.one_of(st.sampled_from(AWKWARD), st.text(st.characters(codec="utf-8"), max_size=12)).filter(
    str.strip
)
ONE_LINE = TEXT.filter(lambda text: text.isprintable())
OWN = ["id", "input", "reference", "author", "set", "line", "=sum", "a/b", "نام"]


@st.composite
def datasets(draw, text):
    count = draw(st.integers(2, 5))

    def column(values):
        return draw(st.lists(values, min_size=count, max_size=count))

    if draw(st.booleans()):
        table, options = {"s": column(text), "t": column(text)}, {"source": "s", "target": "t"}
    else:
        table = {
            "s": column(text),
            "t": ["no", "1", *column(st.sampled_from(["no", "1"]))[2:]],
            "g": column(text | st.just("")),
        }
        options = {"text": "s", "label": "t", "group": "g"}
    table |= {
        "r": column(text | st.just("")),
        "part": sorted(column(st.sampled_from(["train", "dev", "test"])), key=["train", "dev", "test"].index),
    }
    table |= {
        name: column(text | st.just(""))
        for name in draw(st.lists(st.sampled_from(OWN), max_size=3, unique=True))
    }
    return samples.load(pd.DataFrame(table), split="part", references=["r"], **options)


def content(dataset):
    return dataset.rows.drop(columns=["file", "line"]).fillna("").to_dict("list")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.jsonl", "out.parquet", "out.txt", "out"])
@settings(max_examples=25)
@given(data=st.data())
def test_every_export_reads_back_the_same(tmp_path_factory, name, data):
    dataset, folder = (
        data.draw(datasets(ONE_LINE if name == "out.txt" else TEXT)),
        tmp_path_factory.mktemp("out"),
    )
    written = stylevis.export(dataset, folder / name).to_dict()
    assert written["rows"] == len(dataset)
    assert content(stylevis.load(folder / name if (folder / name).exists() else folder)) == content(dataset)


def test_a_line_break_is_refused_in_a_text_file(tmp_path):
    dataset = samples.load(pd.DataFrame({"source": ["a", "b\nc"], "target": ["d", "e"]}))
    with pytest.raises(stylevis.StyleVisError, match="line 2: the source holds a line break"):
        stylevis.export(dataset, tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


def test_a_split_or_some_rows_and_nothing_overwritten_unasked(run, tmp_path):
    dataset, file = samples.saved(samples.pairs(50)), tmp_path / "a.jsonl"
    assert run("export", "sample", "-o", file, "--split", "test", "--json").json == {
        "files": [str(file)],
        "rows": 5,
    }
    assert "--overwrite" in run("export", "sample", "-o", file, status=2).err
    stylevis.export(dataset, file, rows=[3, 7], overwrite=True)
    assert [json.loads(line)["source"] for line in file.read_text().splitlines()] == list(
        dataset.rows["source"][[3, 7]]
    )
    assert ".parquet" in run("export", "sample", "-o", tmp_path / "a.xml", status=2).err


def test_the_hub_opens_a_folder_and_its_card_tells_all(run, tmp_path):
    hub = pytest.importorskip("datasets")
    table = samples.pairs(50).assign(id=range(50))
    table.loc[4, "polite"] += " <br>"
    samples.saved(table)
    run(
        "edit",
        "sample",
        "--licence",
        "Apache 2.0",
        "--citation",
        "Us (2026).",
        "--description",
        "Short requests.",
    )
    run("audit", "sample", "--save-as", "clean", "--fix", "markup")
    run("tag", "clean", "style_type=descriptive")
    run("export", "clean", "-o", tmp_path / "hub")
    opened = hub.load_dataset(str(tmp_path / "hub"), cache_dir=str(tmp_path / "cache"))
    assert list(opened.num_rows.values()) == list(library.info("clean").splits.values())
    assert opened["validation"].column_names == ["source", "target", "split", "id"]
    _, front, body = (tmp_path / "hub" / "README.md").read_text("utf-8").split("---\n", 2)
    assert yaml.safe_load(front)["license"] == "apache-2.0" and "style-type-descriptive" in front
    for said in (
        "Short requests.",
        "Us (2026).",
        "stripped HTML from 1 row (markup)",
        "hey gimme the",
        "## What changes",
    ):
        assert said in body
    run("export", "clean", "-o", tmp_path / "hub", "--split", "test", "--overwrite")
    assert [file.name for file in (tmp_path / "hub" / "data").iterdir()] == ["test.parquet"]


def kept(name):
    dataset = library.load(name)
    [group] = kept_systems.groups(dataset).values()
    return kept_systems.scoreboard(group)


def test_tags_systems_studies_and_models_follow_an_edit(run):
    dataset = samples.saved(samples.pairs(60))
    run("tag", "sample", "style_type=descriptive", "--by", "ada")
    run("train", "rules", "sample", "--as", "mine")
    run("evaluate", "sample", "--model", "mine", "--metrics", "bleu")
    run("study", "room", "--model", "mine", "--texts", "2", "--decks", "1")
    before = kept("sample").columns["bleu"].scores["mine"].value
    edited = run("edit", "sample", "--rename", "asks", "--styles", "blunt", "kind", "--swap", "--json").json
    assert (edited["name"], edited["styles"], library.exists("sample")) == ("asks", ["kind", "blunt"], False)
    assert list(library.load("asks").rows["source"]) == list(dataset.rows["target"])
    assert list(tags.stored("asks")) == ["ada"] and not tags.stored("sample")
    assert (ratings.get("room").dataset, ratings.get("room").styles) == ("asks", ("blunt", "kind"))
    assert list(kept("asks").rows.directions) == ["blunt → kind"]
    run("evaluate", "asks", "--model", "mine", "--metrics", "bleu")
    assert [each.name for each in kept("asks").systems] == ["mine"]
    assert kept("asks").columns["bleu"].scores["mine"].value == before


def test_a_swap_back_loses_no_reference():
    table = samples.pairs(20).set_axis(["source", "ref1"], axis=1).assign(ref2="another")
    dataset = samples.saved(table)
    stylevis.edit("sample", swap=True)
    assert library.load("sample").reference_columns == ["target"]
    stylevis.edit("sample", swap=True)
    assert library.info("sample").fingerprint == dataset.info.fingerprint


def test_labels_are_renamed_in_the_rows():
    samples.saved(samples.authored())
    stylevis.edit("sample", styles=("south", "north"))
    assert library.load("sample").rows.set_index("group")["label"]["author 0"].unique().tolist() == ["south"]


def test_a_renamed_corpus_keeps_its_starting_tags(corpus):
    library.save(corpus("flickr"), overwrite=True)
    before = tags.tags("flickr")
    stylevis.edit("flickr", rename="captions")
    assert tags.tags("captions") == before != {}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["bible", "--swap"], "built in"),
        (["sample"], "Nothing to change"),
        (["sample", "--rename", "bible"], "already a dataset"),
        (["sample", "--rename", "gyafc-em"], "tags of its own"),
        (["sample", "--rename", "a/b"], "cannot be a name"),
        (["sample", "--styles", "a", "A"], "two different names"),
    ],
)
def test_an_edit_that_is_refused_changes_nothing(run, arguments, said):
    dataset = samples.saved(samples.pairs(20))
    run("tag", "gyafc-em", "domain=forums")
    assert said in run("edit", *arguments, status=2).err
    assert library.info("sample") == dataset.info
