"""PGST's arithmetic by hand, its parts on small cases, and the starters on real sentences."""

import io
import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylevis import models
from stylevis.datasets import library
from stylevis.evaluation.classifier_accuracy import Accuracies
from stylevis.language import thesaurus
from stylevis.language.tokens import tokenize
from stylevis.models import store
from stylevis.models.pgst import beam, candidates, networks, slots
from stylevis.models.pgst import engine as engines
from stylevis.models.pgst.card import Approach
from stylevis.models.pgst.careful import Limits, soundness
from stylevis.models.pgst.context import ContextualEmbeddings, Gap
from stylevis.models.pgst.engine import PgstEngine
from stylevis.models.pgst.morphology import Affixes, English
from stylevis.models.pgst.vocabulary import WordIndex
from stylevis.models.requests import Candidate, Request, Slot
from tests import samples

WORDS = {word: at for at, word in enumerate("abcd")}


@pytest.fixture(scope="module")
def english(spacy):
    return models.get("gender-en").engine()


def both_ways(engine, texts, options):
    return engine.transfer([Request(text, target) for text in texts for target in (0, 1)], options)


def test_beam_score_by_hand():
    counts = np.expm1([4, 3, 2, 1])  # so that they enter as 4, 3, 2 and 1
    assert beam.beam_score(counts, 0.75) == pytest.approx((1 * 4 + 2 * 3 + 3 * 2 + 4 * 1) / (40 * 0.25))
    assert beam.beam_score(counts, 1.0) == beam.beam_score(counts, 0.99) == pytest.approx(20 / (40 * 0.05))


def test_ngrams_stay_within_a_sentence_and_what_occurs_once_is_dropped():
    ngrams = beam.Ngrams.count([list("abcd"), list("abcd"), list("abd"), list("xa"), list("xa")], WORDS)
    counts = {gram: ngrams.of(list(gram), WORDS) for gram in ("a", "ab", "abcd", "bd", "da", "xa")}
    assert counts == {"a": 5, "ab": 3, "abcd": 2, "bd": 0, "da": 0, "xa": 0}


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("abcd"), st.floats(0, 1)), min_size=1, max_size=3), max_size=5
    )
)
def test_a_wide_beam_finds_what_exhaustive_search_finds(lattice):
    chance = random.Random(0)
    corpus = [chance.choices("abcd", [4, 3, 2, 1], k=chance.randint(1, 6)) for _ in range(200)]
    padded = [["<", *row, ">"] for row in corpus]
    counts = Counter(
        tuple(row[at : at + n]) for row in padded for n in range(1, 5) for at in range(len(row) - n + 1)
    )

    def score(path):
        steps = [("<", 1), *(options[at] for options, at in zip(lattice, path, strict=True)), (">", 0)]
        total = 0
        for end in range(1, len(steps)):
            grams = {
                n: tuple(word for word, _ in steps[end - n + 1 : end + 1])
                for n in range(1, min(4, end + 1) + 1)
            }
            weighted = sum(n * math.log1p(counts[gram]) for n, gram in grams.items() if counts[gram] > 1)
            total += weighted / (40 * max(1 - steps[end][1], 0.05))
        return total

    ngrams = beam.Ngrams.count(corpus, WORDS)
    best = max(map(score, itertools.product(*(range(len(options)) for options in lattice))))
    path, found = beam.search(lattice, ngrams, WORDS, width=3**5)
    assert found == pytest.approx(best) == score(path)
    path, found = beam.search(lattice, ngrams, WORDS)
    assert found == pytest.approx(score(path)) and found <= best + 1e-9


def test_a_word_leans_by_its_rates_and_not_its_counts():
    counts = np.array([[100, 1000], [100, 300], [1, 0], [799, 8700]])
    words = WordIndex(["even", "first", "rare", "the"], counts, ["NOUN", "NOUN", "NOUN", "DET"])
    assert words.lean("even") == pytest.approx(0) and words.lean("first") < -1 < words.lean("rare") < 0
    assert 0 not in words.labelled() and 1 in words.labelled()


def test_padding_does_not_reach_a_score():
    network, rows = networks.SentenceNetwork(20, shared_embedding=False), [[3], [4, 5, 6], [7] * 12]
    alone = [networks.logits(network, [row])[0] for row in rows]
    assert networks.logits(network, rows) == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize(
    ("candidate", "original", "upos", "xpos", "form"),
    [
        ("go", "walked", "VERB", "VBD", "went"),
        ("rode", "walking", "VERB", "VBG", "riding"),
        ("speaks", "said", "VERB", "VBN", "spoken"),
        ("child", "boys", "NOUN", "NNS", "children"),
        ("big", "larger", "ADJ", "JJR", "bigger"),
        ("go", "walks", "VERB", "", "goes"),
        ("softly", "walked", "VERB", "VBD", None),
    ],
)
def test_a_candidate_takes_the_originals_form(candidate, original, upos, xpos, form):
    assert English().inflect(candidate, original, upos, xpos) == form


def test_a_persian_candidate_takes_the_originals_affixes():
    words = ["رفتم", "گوید", "گفتم", "دل"]
    affixes = Affixes(WordIndex(words, np.ones((4, 2)), [""] * 4), ["رفت&رو", "گفت&گو", "گفت&گو", "دل"])
    assert (
        affixes.inflect("گوید", "رفتم", "VERB", "") == "گفتم"
        and affixes.inflect("دل", "رفتم", "VERB", "") is None
    )


@pytest.mark.parametrize(
    ("text", "old", "new", "written"),
    [
        ("It is a  big\tdog.", "big", "enormous", "It is an  enormous\tdog."),
        ("An odd man", "odd", "useful", "A useful man"),
        ("a “frank” man", "frank", "honest", "an “honest” man"),
        ("A BIG DOG", "BIG", "old", "AN OLD DOG"),
        ("Big dogs, Eva big", "Big", "old", "Old dogs, Eva big"),
        ("Plan A seems good", "seems", "appears", "Plan A appears good"),
        ("Eva ran", "ran", "ambled", "Eva ambled"),
    ],
)
def test_writing_keeps_case_and_spacing_and_repairs_the_article(text, old, new, written):
    slot = Slot(text.index(old), text.index(old) + len(old), old.lower(), "ADJ")
    assert slots.write(text, {slot: new}, articles=True) == written


def test_opposites_and_protected_words():
    for pair in [("good", "bad"), ("married", "unmarried"), ("hopeful", "hopeless"), ("tiny", "huge")]:
        assert thesaurus.are_opposites(*pair, "ADJ", "en") and thesaurus.are_opposites(
            *pair[::-1], "ADJ", "en"
        )
    assert thesaurus.are_opposites("شب", "روز", "NOUN", "fa") and not thesaurus.are_opposites(
        "big", "large", "ADJ", "en"
    )
    assert [candidates.protection(word, "ADV", "en") for word in ("never", "twice", "twenty-one", "softly")] == [
        "negation", "a number or a unit", "a number or a unit", "",
    ]  # fmt: skip


def test_no_synonym_comes_through_an_offensive_sense():
    assert not thesaurus.synonyms("queer", "NOUN") and "cock" not in thesaurus.synonyms("prick", "NOUN")
    assert set(thesaurus.synonyms("fairy", "NOUN")) == {"fay", "sprite", "faerie", "faery"}


def test_the_starters_are_small_and_hold_no_sentence():
    starters = [models.get(name) for name in ("gender-en", "gender-fa")]
    assert sum(file.stat().st_size for model in starters for file in model.folder.iterdir()) < 20_000_000
    for model in starters:
        loaded, scores = model.engine().model, model.card.classifier
        assert loaded.ngrams.counts.min() > 1 and not any(" " in word for word in loaded.vocabulary.words)
        assert scores.usual.low > 0.7 and scores.unseen_groups.value < 0.6


@pytest.mark.slow
def test_the_english_starters_card_tells_the_truth_about_its_weights(english, corpus):
    card = models.get("gender-en").card.classifier
    measured = Accuracies.measure(english.model.classifier.probabilities, corpus("eltec"), 3000)
    assert measured.usual.value == pytest.approx(card.usual.value, abs=0.025)
    assert measured.unseen_groups.value == pytest.approx(card.unseen_groups.value, abs=0.025)


@pytest.mark.parametrize(
    ("mode", "middle"),
    [("paper", "OLD doctor, walked slowly"), ("careful", "STRANGE doctor, walked quickly")],
)
def test_only_the_chosen_words_change(english, mode, middle):
    text = f"  Mr. Brown,\tthe {middle} to Green Street (see http://old.example/walked).\n\nRose laughed! "
    for done in both_ways(english, [text], Approach(mode, 1)):
        for kept in ("  Mr. Brown,\tthe ", " Green Street (", " http://old.example/walked).\n\nRose ", "! "):
            assert kept in done.output
        assert done.output != text and done.after > done.before and done.output.split()[3].isupper()


def test_a_capital_that_opens_a_text_marks_no_name(english):
    [done] = english.transfer([Request("Strange things happen.")], Approach("paper"))
    assert [slot.protected for slot in done.slots] == ["", "", ""]
    [done] = english.transfer([Request("They saw the Strange things.")], Approach("paper"))
    assert {slot.word for slot in done.slots if not slot.protected} == {"saw", "things"}


def test_paper_mode_gives_a_similarity_to_suggested_words_only(english, monkeypatch):
    lattices, search = [], beam.search
    monkeypatch.setattr(
        beam, "search", lambda lattice, *rest: lattices.append(lattice) or search(lattice, *rest)
    )
    english.transfer([Request("The old man walked into the room.", 0)], Approach("paper"))
    similarities = dict(option for options in lattices[0] for option in options)
    assert similarities["the"] == similarities["into"] == 0 and 0.3 < max(similarities.values()) < 1


def test_careful_mode_keeps_what_paper_mode_loses(english):
    texts = [
        "It was a good day, and he was never happy.",
        "She is a married woman with twenty pounds.",
        "The young man was not rich.",
    ]
    careful, paper = (both_ways(english, texts, Approach(mode, 1)) for mode in ("careful", "paper"))

    def opposed(transfers):
        return [
            s
            for t in transfers
            for s in t.slots
            if s.chosen and thesaurus.are_opposites(s.word, s.chosen, s.upos, "en")
        ]

    assert opposed(paper) and not opposed(careful)
    assert any(
        candidate.dropped == "an antonym" for t in careful for s in t.slots for candidate in s.candidates
    )
    for done in careful:
        assert {"never", "not", "twenty", "pounds"} & set(tokenize(done.text)) <= set(tokenize(done.output))


def candidates_for(engine, text, word):
    """Those that lean either way."""
    found = [slot for done in both_ways(engine, [text], Approach(strength=1)) for slot in done.slots]
    return [(each, slot) for slot in found if slot.word == word for each in slot.candidates]


def test_the_context_decides_between_a_words_senses(english):
    def sounder(text):
        embeddings, found = ContextualEmbeddings(english.careful.encoder), {}
        for candidate, slot in candidates_for(english, text, "cried"):
            if candidate.word in ("wept", "exclaimed") and candidate.fit is not None:
                swapped = slots.write(text, {slot: candidate.word})
                embeddings.read([text, swapped])
                shift = embeddings.shift(text, slot, swapped, candidate.word)
                found[candidate.word] = soundness(candidate, slot, shift)
        assert len(found) == 2
        return max(found, key=found.get)

    assert sounder("The widow cried bitterly all night.") == "wept"
    assert sounder('"Look at that!" he cried.') == "exclaimed"


def test_a_shift_is_measured_at_the_word_when_its_article_changes(english):
    text, embeddings = "It was a strange day.", ContextualEmbeddings(english.careful.encoder)
    slot = Slot(text.index("strange"), text.index(" day"), "strange", "ADJ")
    swapped = {word: slots.write(text, {slot: word}, articles=True) for word in ("strange", "odd", "oily")}
    embeddings.read(swapped.values())
    same, near, far = (embeddings.shift(text, slot, new, word) for word, new in swapped.items())
    assert same == pytest.approx(0, abs=1e-5) and 0.01 < near < 0.3 < far


def test_a_word_that_the_masked_model_splits_needs_the_lists_support(english):
    [scores] = english.careful.masked.log_probabilities([Gap("I ", " her face.", ("remember", "recollect"))])
    assert list(scores) == ["remember"]
    slot = Slot(2, 10, "remember", "VERB", log_probability=scores["remember"])
    listed, unlisted = (
        Candidate("recollect", 0.8, 0, closeness=0.5, is_listed=each) for each in (True, False)
    )
    assert soundness(unlisted, slot, 0.15) < Limits.at(0.8).soundness
    assert soundness(listed, slot, 0.15) > Limits.at(0.6).soundness


def test_a_comparative_is_no_synonym(english):
    found = candidates_for(english, "He is a dentist in a small town.", "small")
    assert {each.dropped for each, _ in found if each.word == "smaller"} == {"derived from the word"}


def test_strength_locks_and_picks(english):
    texts = store.examples(models.get("gender-en").folder)
    swaps = [
        sum(bool(s.chosen) for t in both_ways(english, texts, Approach(strength=x)) for s in t.slots)
        for x in (0, 0.3, 1)
    ]
    assert 0 == swaps[0] < swaps[1] < swaps[2]
    text = "He sighed. She gave a strange laugh."
    for mode in ("paper", "careful"):
        picks = {text.index("strange"): "odd", text.index("laugh"): "laugh"}
        assert english.transfer([Request(text, 1, picks)], Approach(mode))[0].output.endswith(" odd laugh.")


def test_a_batch_gives_the_same_as_one_at_a_time(english):
    texts = store.examples(models.get("gender-en").folder)
    alone = [english.transfer([Request(text)], Approach())[0].output for text in texts]
    assert [
        each.output
        for each in PgstEngine(english.model, english.tagger).transfer(list(map(Request, texts)), Approach())
    ] == alone


def test_nothing_to_replace_comes_back_unchanged_and_says_so(run, spacy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"It is 42!\n\n[MASK] <b>\n")))
    result = run("transfer", "gender-en", "--json")
    assert [each["output"] for each in result.json["outputs"]] == ["It is 42!", "", "[MASK] <b>"]
    assert "Line 1: The text is unchanged" in result.err


@pytest.mark.parametrize("mode", ["paper", "careful"])
def test_persian_with_and_without_its_tagger(mode):
    model = models.get("gender-fa")
    engine = model.engine()
    assert (
        engine.transfer([Request("حافظ و لیلی در شیراز", 0)], Approach(mode, 1))[0].output
        == "حافظ و لیلی در شیراز"
    )
    for each in (engine, PgstEngine(engine.model, None))[: 2 if mode == "paper" else 1]:
        changed = [
            t for t in both_ways(each, store.examples(model.folder), Approach(mode, 1)) if t.output != t.text
        ]
        assert changed and all(len(t.output.split()) == len(t.text.split()) for t in changed)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["transfer", "gender-en", "Hi", "--to", "neutral"], "--to female or --to male"),
        (["transfer", "gender-en", "Hi", "--strength", "2"], "--strength cannot be 2"),
        (["transfer", "gender-en", "Hi", "--mode", "bold"], "'careful' or 'paper'"),
        (["transfer", "archaic-to-modern", "Hi", "--mode", "paper"], "PGST models only"),
        (["train", "pgst", "bible", "--vectors", "absent.vec"], "no file absent.vec"),
        (["train", "pgst", "bible", "--as", "gender-en"], "starter"),
    ],
)
def test_bad_input_names_the_remedy(run, arguments, said):
    assert said in run(*arguments, status=2).err


@pytest.mark.slow
def test_training_on_any_two_labels_then_every_table(run, spacy, tmp_path):
    samples.saved(samples.two_styles(), "toy")
    lines = [
        f"{word} " + " ".join(str(int(axis == 4 * part + at) + side / 10) for axis in range(12))
        for side, parts in enumerate(samples.STYLES.values())
        for part, words in enumerate(parts)
        for at, word in enumerate(words.split())
    ]
    (vectors := tmp_path / "toy.vec").write_text("\n".join(["24 12", *lines, ""]))
    trained = run("train", "pgst", "toy", "--vectors", vectors, "--json").json
    assert trained["model"] == "toy-pgst" and trained["classifier"] == {
        "accuracy": 1,
        "accuracy_unseen_groups": None,
        "accuracy_by_group": None,
    }
    output = run("transfer", "toy-pgst", "They liked the big road.", "--mode", "paper").out
    assert output == "They admired the enormous avenue.\n"
    tables = ("--approaches", "--classifiers", "--bert-rows", 0)
    scored = run("evaluate", "toy", "--model", "toy-pgst", "--mode", "paper", *tables, "--json").json
    own = samples.scores(scored)
    assert own["trade_off"] == own["judge_trade_off"] == 100 and "bleu" not in own
    assert {table["trade_off"]["value"] for table in scored["systems"][0]["contingency"].values()} == {100}
    judged = [row["trade-off"] for row in scored["approaches"] if row["scored by"] == "judge"]
    assert judged[0] == judged[1] < judged[2] == judged[3]
    assert [row["accuracies"]["usual"]["value"] for row in scored["classifiers"]] == [1] * 5

    swept = run(
        "evaluate",
        "toy",
        "--model",
        "toy-pgst",
        "--sweep",
        "--sample",
        6,
        "--metrics",
        "judge_trade_off",
        "--json",
    ).json
    names = ["careful 0.6", "paper", "careful 0.2", "careful 0.4", "careful 0.8", "careful 1"]
    assert [each["name"] for each in swept["systems"]] == [f"toy-pgst, {name}" for name in names]
    assert samples.scores(swept, 1)["judge_trade_off"] == 100 > samples.scores(swept, 2)["judge_trade_off"]

    vectors.write_text("not vectors")
    assert (
        "cannot be read as word vectors"
        in run("train", "pgst", "toy", "--as", "other", "--vectors", vectors, status=2).err
    )
    (models.get("toy-pgst").folder / "weights.safetensors.xz").write_bytes(b"")
    engines.load.cache_clear()
    assert "damaged" in run("transfer", "toy-pgst", "Hi", status=2).err


@pytest.mark.parametrize("subwords", [False, True])
def test_vectors_trained_on_the_corpus_and_a_fasttext_binary(tmp_path, subwords):
    from gensim.models import FastText
    from gensim.models.fasttext import save_facebook_model

    from stylevis.models.pgst import vocabulary
    from stylevis.models.pgst.card import PgstRecipe

    tokens = [tokenize(text) for text in library.load("bible").rows["target"][:3000]]
    common = [word for word, _ in Counter(itertools.chain(*tokens)).most_common(300)]
    words = WordIndex(common, np.ones((300, 2), int), [""] * 300)
    table = vocabulary.train_vectors(tokens, words, PgstRecipe(dimensions=20, subwords=subwords))
    assert "seven" in [common[at] for at, _ in next(vocabulary.nearest(table, [words.index["three"]], 10))]
    model = FastText(tokens[:300], vector_size=8, bucket=100, epochs=1, min_count=1)
    save_facebook_model(model, str(tmp_path / "bible.bin"))
    more, table = vocabulary.read_vectors(tmp_path / "bible.bin", words)
    assert "serpent" in more.index and table[more.index["god"]] == pytest.approx(
        model.wv.get_vector("god", True), abs=1e-5
    )
