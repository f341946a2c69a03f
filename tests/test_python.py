"""Every verb from Python, on data that was never saved wherever that can be."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import stylevis
from stylevis.cli.commands import COMMANDS
from tests import samples, tiny_gpt2


def readable(result, words):
    """Each result is JSON, text and HTML, and a user's text stays text."""
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    assert words in repr(result) and "<b>" not in result._repr_html_()
    return result


def test_each_command_has_its_function():
    commands = set(COMMANDS) - {"serve", "show", "list"}
    assert commands | {"load", "available"} == {name for name in stylevis.__all__ if name.islower()} - {
        "__version__"
    }
    assert all(getattr(stylevis, name).__doc__ for name in commands)


def test_describing_a_dataset_that_is_saved_nowhere(spacy, home, tmp_path, capsys):
    table = pd.concat([samples.pairs(50), samples.pairs(2)])
    data = stylevis.load(table, name="<b>mine", language="en")
    audit = readable(stylevis.audit(data), "1 finding")
    assert (
        audit.findings[["kind", "count"]].to_numpy().tolist() == [["duplicate", 2]]
        and len(audit.repaired()) == 50
    )
    assert readable(stylevis.analyze(data), "Similarity").ablation.loc["BoW", "accuracy"] == 1
    assert "Parsing texts…" in capsys.readouterr().err
    assert (
        "longer than" in readable(stylevis.hints(data), "cosine").to_dict()["hints"]["content_entanglement"]
    )
    partners = readable(stylevis.compare(data, samples.load(samples.pairs(40, seed=1), "twin")), "twin")
    assert partners.table["partner"].tolist() == ["twin"] and partners.figure().data
    readable(stylevis.report(data, tmp_path / "card.md"), "Wrote")
    assert "| 42 | 5 | 5 |" in (tmp_path / "card.md").read_text("utf-8")
    assert readable(stylevis.features("The dog ran."), "SenL").to_dict()["SenL"]["words"] == 3
    assert not (home / "datasets").exists()


def test_a_map_of_a_few_rows(spacy):
    mapped = readable(stylevis.map(samples.load(samples.pairs(3))), "6 points")
    assert set(mapped.points["style"]) == {"casual", "polite"} and mapped.figure().data


def test_training_transferring_and_scoring_with_nothing_saved_but_the_model(tmp_path, home):
    data = samples.load(tiny_gpt2.toy_pairs(1500))
    trained = stylevis.train(
        "gpt2", data, save_as="mine", base=str(tiny_gpt2.save(tmp_path)), epochs=8, test_pairs=20
    )
    assert readable(trained, "Gain over copying").to_dict()["bleu"] > 90
    transfers = readable(stylevis.transfer("mine", ["red fox eats cat", ""]), "rouge")
    assert transfers.outputs == ["rouge renard mange chat", ""] == transfers.table["output"].tolist()
    targets = data.select("test")["target"]
    result = stylevis.evaluate(
        data, outputs={"<b>people": targets}, model=trained, metrics=["sari", "bleu"], limit=20
    )
    assert readable(result, "by SARI").table["bleu"].round(-1).to_dict() == {
        "<b>people": 100,
        "mine": 100,
        "copy": 0,
        "rules": 0,  # the sides share no word, so each edit is a whole sentence
    }
    assert result.figure().data and len(result.rows) == 80
    study = stylevis.study("first", model=trained, dataset=data, texts=2, decks=1)
    assert readable(study, "mine on sample").to_dict()["study"]["decks"] == 1
    readable(stylevis.remove("mine", model=True), "Removed mine")
    assert not (home / "datasets").exists() and not (home / "systems").exists()


def test_the_verbs_that_save(run, mirror):
    added = readable(stylevis.add("mine", samples.pairs(40), language="en"), "Added mine: 40 pairs")
    assert stylevis.load(added) is added.dataset and len(stylevis.load("mine")) == 40
    assert readable(stylevis.fetch("shekasteh", origin=mirror), "MIT").datasets[0].language == "fa"
    tagged = readable(stylevis.tag("mine", by="<b>ada", style_type="descriptive"), "descriptive")
    assert tagged.to_dict() == run("tag", "mine", "--json").json and tagged.to_dict()["tags"] == {
        "<b>ada": {"style_type": "descriptive"}
    }
    assert readable(stylevis.available(), "shekasteh").to_dict() == run("list", "--json").json
    assert readable(stylevis.systems("mine"), "0 kept systems").to_dict()["systems"] == []
    rated = pd.DataFrame({"source": ["a b c"] * 3, "output": ["a", "a b", "a b c"], "stars": [1, 2, 3]})
    correlated = stylevis.correlate(rated, human="stars", metrics="word_overlap", language="en")
    assert readable(correlated, "word_overlap follows").table["spearman"].tolist() == [1]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: stylevis.train("gpt3", "bible"), "Choose from: gpt2, pgst"),
        (lambda: stylevis.train("gpt2", "bible", pair=3), "no option 'pair'"),
        (lambda: stylevis.train("gpt2", "bible", epochs="many"), "--epochs cannot be 'many'"),
        (lambda: stylevis.transfer("archaic-to-modern", ["a", None]), "Text 2 is None"),
        (lambda: stylevis.evaluate("bible", outputs={"mine": ["a"]}), "mine has 1 line"),
        (
            lambda: stylevis.evaluate("bible", outputs={"mine": [float("nan")]}, limit=1),
            "Output 1 of mine is nan",
        ),
        (lambda: stylevis.evaluate("bible", outputs={"mine": ["a"]}, metric="bleu"), "no option 'metric'"),
        (lambda: stylevis.evaluate("bible", outputs=iter([])), "--model.*--outputs"),
        (lambda: stylevis.audit(3), "cannot read a dataset from int"),
    ],
)
def test_bad_calls_name_the_remedy(call, said):
    with pytest.raises(stylevis.StyleVisError, match=said):
        call()


def test_importing_every_verb_loads_nothing_heavy():
    code = "import sys; from stylevis import *; print({'torch', 'spacy', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
