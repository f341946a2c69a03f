import math
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stylevis
from stylevis.analysis import browsing
from stylevis.analysis.changes import find_changes, markers
from stylevis.evaluation import breakdown
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language import coded, diff
from stylevis.language.tokens import normalise, spans
from tests import samples

PAIRS = [
    ("And thou hast it.", "You have it."),
    ("And thy dog, and thy cat", "Your dog and your cat!"),
    ("I see thy dog", "I see thy Dog"),
]


def small():
    return samples.load(pd.DataFrame(PAIRS, columns=["old", "new"]))


@given(st.lists(st.text("ab A,.'-\n\u00a0می‌中😀", max_size=12), min_size=1, max_size=7))
def test_coded_texts_hold_each_texts_tokens_across_blocks(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coded, "BLOCK", 3)
        [side] = coded.encode(pd.Series(texts, dtype="str"))
        expected = [[normalise(text[start:end]) for start, end in spans(text)] for text in texts]
        assert [[side.vocabulary.tokens[token] for token in text] for text in side] == expected
        runs = Counter(run for text in side for run in zip((0, *text), (*text, 0), strict=True))
        assert side.occurrences(list(runs)) == list(runs.values())


def test_an_inventory_worked_by_hand():
    found = stylevis.changes(small())
    assert found.edits[["source", "target", "count", "rate", "kind"]].to_numpy().tolist() == [
        ["and thou hast", "you have", 1, 1.0, "words"],
        ["and thy", "your", 1, 0.5, "words"],
        ["thy", "your", 1, pytest.approx(1 / 3), "words"],
        [",", "", 1, 1.0, "punctuation"],
        ["", "!", 1, pytest.approx(1 / 19), "punctuation"],
    ]
    assert found.case[["source", "target", "rate"]].to_numpy().tolist() == [["dog", "Dog", 0.5]]


def test_the_inventory_of_bible_is_the_reference(run):
    found = run("changes", "bible", "--split", "train", "--top", "6", "--json").json
    assert [(edit["source"], edit["target"], edit["count"]) for edit in found["edits"]] == [
        ("and", "", 9968),
        ("unto", "to", 4933),
        ("", '"', 3506),
        ("thy", "your", 3371),
        ("jehovah", "yahweh", 3268),
        ("ye", "you", 2181),
    ]
    assert (found["total_edits"], round(found["coverage"], 2)) == (95_011, 0.60)
    assert "a leading “and” is dropped; “unto” becomes “to”" in run("changes", "bible").out


@pytest.mark.parametrize(
    ("name", "edits", "coverage"), [("shakespeare", 48_563, 0.11), ("disfl-qa", 8923, 0.09)]
)
def test_other_inventories_are_their_references(corpus, name, edits, coverage):
    found = stylevis.changes(corpus(name), split="train").to_dict()
    assert (found["total_edits"], found["coverage"]) == (
        pytest.approx(edits, rel=0.002),
        pytest.approx(coverage, abs=0.01),
    )


def test_an_edits_rows_have_it_and_it_alone_is_marked():
    bible = stylevis.load("bible")
    [edit] = [each for each in find_changes(bible, "test").inventory.edits if each.label == "unto → to"]
    for row in bible.rows.iloc[edit.rows[:50]].itertuples():
        before, after = diff.word_diff(row.source, row.target, only=("unto", "to"))
        assert row.split == "test"
        assert {piece.text.lower() for piece in (*before, *after) if piece.changed} == {"unto", "to"}


def test_z_is_monroes():
    table = pd.DataFrame(
        {"text": ["tea tea cake"] * 300 + ["tea beer"] * 200, "label": ["a"] * 300 + ["b"] * 200}
    )
    words = stylevis.changes(samples.load(table)).words.set_index("word")
    prior = markers.PRIOR * 800 / 1300
    odds = [math.log((y + prior) / (n + markers.PRIOR - y - prior)) for y, n in ((600, 900), (200, 400))]
    assert words.loc["tea", "z"] == pytest.approx(
        (odds[0] - odds[1]) / math.sqrt(1 / (600 + prior) + 1 / (200 + prior))
    )
    assert words.loc[["tea", "tea beer"], ["style", "counts"]].to_numpy().tolist() == [
        ["a", [600, 200]],
        ["b", [0, 200]],
    ]


def test_one_authors_word_marks_no_style():
    table = samples.authored()
    table["text"] += pd.Series(["", " wee"] * (len(table) // 2)).where(table["label"] == "north", "")
    table["text"] = table["text"].str.replace("pet0", "pet0 " * 20)
    found = stylevis.changes(samples.load(table))
    sure = found.words[found.words["z"] > 4]
    assert sure[["word", "style", "groups"]].to_numpy().tolist() == [["wee", "north", 6]]
    assert found.words_of_one_group.iloc[0][["word", "heaviest", "share"]].tolist() == ["pet0", "author 0", 1]
    assert (
        stylevis.changes(samples.load(table.drop(columns="author"))).words["word"].iloc[0].startswith("pet0")
    )


def test_a_word_in_context_is_the_whole_word():
    assert list(browsing.with_phrase(small(), "thy dog", 0, None, 9).index) == [1, 2]
    assert browsing.with_phrase(small(), "do", 0, None, 9).empty


def test_nothing_changes_and_nothing_is_there(run):
    samples.saved(pd.DataFrame({"source": ["Same here."], "target": ["Same here."], "split": ["test"]}))
    assert run("changes", "sample", "--json").json["coverage"] is None
    assert "No word or punctuation mark changes" in run("changes", "sample").out
    assert "no dev rows" in run("changes", "sample", "--split", "dev", status=2).err


def test_learnt_missed_and_invented():
    rows = Rows(
        samples.load(
            pd.DataFrame(
                [("thy dog saw thy cat", "your dog saw your cat", "test")], columns=["a", "b", "split"]
            ),
            source="a",
            target="b",
        )
    )
    counts = breakdown.by_edit(breakdown.edits_by_row(rows, System("mine", ["your dog ate thy cat"])))
    assert counts.to_numpy().tolist() == [["saw", "ate", 0, 0, 1], ["thy", "your", 1, 1, 0]]


def test_the_card_says_what_changes(tmp_path):
    stylevis.export("bible", tmp_path)
    assert "| unto → to | 5," in (tmp_path / "README.md").read_text("utf-8")


@pytest.mark.slow
def test_divergence_puts_first_what_features_does(spacy):
    found = stylevis.analyze("bible", sample=2000)
    groups = found.divergence.join(found.strongest).drop("FF")
    assert groups["value"].idxmin() == "BoW"  # the paper's mean
    assert (
        (groups["strongest"] - groups["strongest_floor"]).idxmax()
        == found.ablation.drop("FF")["accuracy"].idxmax()
        == "BoW"
    )


def test_a_word_that_is_held_back_as_one_authors_is_not_in_the_headline():
    table = samples.authored(12, 60)
    is_north = table["label"] == "north"
    table.loc[is_north & (table.index % 3 == 0), "text"] += " aye"
    table.loc[table["author"] == "author 0", "text"] += " aye aye aye"
    result = stylevis.changes(samples.load(table, group="author"))
    assert "aye" in set(result.words_of_one_group["word"]) - set(result.words["word"])
    assert "“aye”" not in repr(result).partition("\n")[0]
