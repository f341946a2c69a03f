import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylevis.analysis import browsing, measuring
from stylevis.analysis.columns import columns_of
from stylevis.analysis.similarity import MEASURES, compare
from stylevis.language import direction
from stylevis.language.diff import word_diff
from stylevis.language.tokens import tokenize
from tests import samples

texts = st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip) | st.lists(
    st.sampled_from("abcd,."), min_size=1
).map(" ".join)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don’t stop, well-known DOG!", ["don't", "stop", ",", "well-known", "dog", "!"]),
        ("'tis a - b_c", ["'", "tis", "a", "-", "b", "_", "c"]),
        ("cafe\N{COMBINING ACUTE ACCENT} Straße", ["café", "strasse"]),
        ("كتاب مي\N{ZWNJ}خوانم", ["کتاب", "می\N{ZWNJ}خوانم"]),
        ("我爱NLP。", ["我", "爱", "nlp", "。"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


@given(st.text(st.characters(codec="ascii")))
def test_the_ascii_shortcut_gives_the_same_tokens(text):
    assert [*tokenize(text), "é"] == tokenize(text + " é")


def test_a_pair_worked_by_hand():
    # {the, cat, sat, on, mat} and {the, cat, lay, on, a, mat, .} share 4 of 8. Two replacements and an insertion.
    assert compare("The cat sat on the mat", "the cat lay on a mat.") == pytest.approx(
        (4 / 8, 3, 3 / 7, 8 / 12)
    )


@given(texts, texts)
def test_symmetry_and_bounds(source, target):
    jaccard, distance, normalised, f1 = compare(source, target)
    assert compare(target, source) == (jaccard, distance, normalised, f1)
    assert 0 <= jaccard <= f1 <= 1 and 0 <= normalised <= 1
    assert f1 == pytest.approx(2 * jaccard / (1 + jaccard))
    assert (distance == 0) == (tokenize(source) == tokenize(target))


@given(texts, texts)
def test_a_diff_keeps_every_character(source, target):
    assert ["".join(piece.text for piece in side) for side in word_diff(source, target)] == [source, target]


def test_a_diff_marks_only_changed_words():
    before, after = word_diff("Thou art  KIND.", "You are kind.")
    assert [[piece.text for piece in side if piece.changed] for side in (before, after)] == [
        ["Thou art"],
        ["You are"],
    ]


def test_a_value_on_an_edge_falls_in_the_upper_bin():
    assert MEASURES["jaccard"].bin_of([0, 3 / 20, 0.349, 7 / 20, 1]).tolist() == [0, 3, 6, 7, 19]
    assert MEASURES["levenshtein"].bin_of([0, 40, 300]).tolist() == [0, 40, 40]


def test_each_bar_lists_the_pairs_that_it_counts():
    dataset = samples.load(samples.pairs(200))
    for name, counts in measuring.similarity(dataset).histograms["train"].items():
        assert [
            len(browsing.in_bin(dataset, "train", MEASURES[name], i)) for i in range(len(counts))
        ] == counts


@pytest.mark.parametrize(
    ("query", "found"), [("a.c", [0]), ("(", [1]), ("IT'S", [2]), ("کتاب", [3]), ("\\", []), ("abc (", [1])]
)
def test_a_search_is_plain_text(query, found):
    dataset = samples.load(pd.DataFrame({"source": ["a.c", "abc (x", "it’s", "كتاب"], "target": "one two"}))
    columns = columns_of(dataset)
    assert (
        np.flatnonzero(columns.mask(columns.parse(f"text~{word}") for word in query.split())).tolist()
        == found
    )


def test_right_to_left_names_are_set_apart_from_what_stands_between_them():
    assert direction.isolated("زن → مرد جوان: 90%", "[", "]") == "[زن] → [مرد جوان]: 90%"
