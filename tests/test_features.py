import math

import pytest

from stylevis.analysis import features
from stylevis.language.taggers import Parse


def untagged(text, language="en"):
    return features.features_of(text, language, features.NO_PARSE, features.missing_resources(language, None))


def test_readability_checks(run, spacy):
    values = run("features", "The dog ran.", "--json").json
    assert values["Read"] == pytest.approx(
        {"flesch_reading_ease": 119.19, "flesch_kincaid_grade": -2.62, "complex_words": 0}
    )
    assert values["UPOS"] == dict.fromkeys(["DET", "NOUN", "VERB", "PUNCT"], 0.25)
    assert values["XPOS"] == dict.fromkeys(["DT", "NN", "VBD", "."], 0.25)
    assert list(values) == ["LexC", "Read", "LexD", "UPOS", "XPOS", "SenL", "Phr", "Sub", "BoW"]
    assert untagged("idea")["LexC"]["syllables"] == 3


def test_a_text_worked_by_hand():
    values = untagged("You know you know my wonderful idea!")
    assert values["SenL"] == {"words": 7, "tokens": 8}
    assert values["LexD"] == pytest.approx({"unique_unigrams": 5 / 7, "unique_bigrams": 5 / 7})
    assert values["LexC"] == pytest.approx(
        {
            "word_length": 29 / 7,
            "word_length_no_stopwords": 21 / 4,
            "syllables": 11 / 7,
            "syllables_no_stopwords": 8 / 4,
        }
    )
    assert values["Read"]["complex_words"] == pytest.approx(2 / 7)
    assert values["BoW"] == {"you": 2, "know": 2, "my": 1, "wonderful": 1, "idea": 1, "!": 1}
    assert [values["Sub"][f"{person}_person"] for person in ("first", "second", "third")] == pytest.approx(
        [1 / 7, 2 / 7, 0]
    )


@pytest.mark.parametrize(
    "text", ["What a dreadful, stupid film!", "It's not very good :)", "The table is here."]
)
def test_sentiment_is_textblobs(text):
    from textblob import TextBlob

    values = untagged(text)["Sub"]
    assert (values["polarity"], values["subjectivity"]) == tuple(TextBlob(text).sentiment)


def test_both_label_sets_give_the_same_phrases(spacy):
    text = "The old man in the garden said that she is a doctor."
    universal = Parse(
        text.replace(".", " .").split(),
        ["DET", "ADJ", "NOUN", "ADP", "DET", "NOUN", "VERB", "SCONJ", "PRON", "AUX", "DET", "NOUN", "PUNCT"],
        [],
        [2, 2, 6, 5, 5, 2, 6, 11, 11, 11, 11, 6, 6],
        [
            "det",
            "amod",
            "nsubj",
            "case",
            "det",
            "nmod",
            "root",
            "mark",
            "nsubj",
            "cop",
            "det",
            "ccomp",
            "punct",
        ],
    )
    # 12 words. Noun phrases of 6, 2, 1 and 2; a verb phrase of 6; one clause of 5.
    expected = {
        "noun_phrases": 4,
        "noun_phrase_length": 11 / 4,
        "verb_phrases": 1,
        "verb_phrase_length": 6,
        "clauses": 1,
        "clause_length": 5,
    }
    for parse in (universal, spacy.parse([text])[0]):
        assert features.features_of(text, "en", parse, {})["Phr"] == pytest.approx(
            {k: v / 12 for k, v in expected.items()}
        )


def test_what_cannot_be_computed_is_missing_and_says_why(run):
    result = run("features", "من این کتاب را دوست دارم", "--json")
    assert set(result.json["Read"].values()) == {None} and result.json["Sub"]["polarity"] is None
    assert result.json["Sub"]["first_person"] == pytest.approx(1 / 6)
    assert "English only" in result.err and "TextBlob" in result.err


def test_a_text_without_words_has_no_readability():
    values = untagged("?!")
    assert all(map(math.isnan, [*values["Read"].values(), *values["LexC"].values()]))
    assert values["SenL"] == {"words": 0, "tokens": 2}


@pytest.mark.parametrize(
    ("text", "words", "tokens"),
    [
        ("He paused—then left.", 4, 6),
        ("He paused--then left.", 4, 7),
        ("It costs 3.50 dollars.", 4, 5),
        ("At 3:30 p.m. we paid 1,000.25", 6, 7),
        ("The U.S.-led talks, e.g. these", 5, 7),
        ("A well-known end.Then more", 5, 6),
        ("قیمت ۳٫۵۰ دلار است", 4, 4),
    ],
)
def test_dashes_decimals_and_abbreviations(text, words, tokens):
    assert untagged(text)["SenL"] == {"words": words, "tokens": tokens}


@pytest.mark.parametrize(
    ("text", "words", "sentences", "syllables"),
    [
        ("He paused—then left.", 4, 1, 4),
        ("The small hat costs 3.50 at the shop.", 8, 1, 8),
        ("We met with Mr. Smith in the U.S. last year.", 10, 1, 12),
        ("the dog ran . the cat sat .", 6, 2, 6),
    ],
)
def test_flesch_counts_the_same_words(text, words, sentences, syllables):
    expected = 206.835 - 1.015 * words / sentences - 84.6 * syllables / words
    assert untagged(text)["Read"]["flesch_reading_ease"] == pytest.approx(expected)


def test_a_verb_after_a_preposition_heads_a_clause(spacy):
    def clauses(text):
        values = features.features_of(text, "en", spacy.parse([text])[0], {})["Phr"]
        return values["clauses"], values["clause_length"]

    assert clauses("She won by running very fast.") == pytest.approx((1 / 6, 4 / 6))
    assert clauses("She won because of the rain.")[0] == 0
