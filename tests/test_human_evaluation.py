"""Studies that compare systems. Every rating is made up or simulated, apart from the public Simplicity-DA table's."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import stylevis
from stylevis import StyleVisError, database, ratings
from stylevis.datasets import library
from stylevis.ratings import dealing, designs, exchange, rewrites
from stylevis.ratings.comparison import Comparison
from stylevis.ratings.statistics import alpha
from stylevis.taxonomy import tags
from stylevis.workshop import people, room

QUALITY = {"secret-a": "good", "secret-b": "fair", "secret-c": "poor"}


def made(folder, design, name="mine", sources=6, **options):
    rows = [
        (f"<i>source</i> n{number}", f"={word} n{number}", system)
        for number in range(sources)
        for system, word in QUALITY.items()
    ]
    pd.DataFrame(rows, columns=["source", "output", "system"]).to_csv(
        file := folder / "outputs.csv", index=False
    )
    return stylevis.study(name, design=design, file=file, styles=("old", "new"), **options).study


def worth(source, text):
    if source.split()[-1] != text.split()[-1]:
        return 1
    return {"=good": 4, "=fair": 3, "=poor": 2}.get(text.split()[0], 5)


def take_part(study, rater, most=1000, is_careless=False):
    """Answer as one who prefers people's rewrites, then good, fair and poor ones. Return the tasks."""
    seen = []
    while len(seen) < most and (task := dealing.progress(study, rater).next):
        values = [worth(task.source, text) for text in task.texts]
        values = [6 - value for value in values] if is_careless else values
        if len(values) == 2:
            value = float(values[0] > values[1])
        else:
            value = values[0] if values else f"{rater}'s {task.source.split()[-1]}"
        dealing.answer(study, rater, task.code, {question.key: value for question in task.questions})
        seen.append(task)
    return seen


def test_the_public_simplicity_ratings_give_the_reference_figures(run, mirror):
    file = mirror / "ratings-simplicity-raters.csv.xz"
    found = run("study", "da", "--ratings", file, "--question", "simplicity", "--json").json["questions"][
        "simplicity"
    ]
    assert found["alpha"] == pytest.approx(0.2933, abs=5e-5)
    assert {each["name"]: round(each["value"], 2) for each in found["systems"]} == {
        "ACCESS": 60.25,
        "DMASS-DCSS": 45.57,
        "Dress-Ls": 62.85,
        "Hybrid": 35.70,
        "PBMT-R": 51.36,
        "SBMT-SARI": 50.09,
    }


def test_alpha_equals_the_librarys():
    chance = np.random.default_rng(0)
    matrix = chance.integers(1, 4, (4, 30)) + chance.integers(3, size=30).astype(float)
    matrix[chance.random(matrix.shape) < 0.4] = np.nan
    long = pd.DataFrame(matrix).melt().dropna()
    assert alpha(long["variable"], long["value"]) == pytest.approx(krippendorff.alpha(matrix))


def test_bradley_terry_equals_a_logistic_regression(run, tmp_path):
    votes = {"ab": "aaaaaabbt", "ac": "aaaaaaab", "bc": "aaabbt"}
    rows = [
        (f"r{at}", f"s{at % 4}", "one", pair[0], "two", pair[1], "tie" if vote == "t" else vote)
        for pair, cast in votes.items()
        for at, vote in enumerate(cast)
    ]
    columns = ["rater", "source", "output_a", "system_a", "output_b", "system_b", "best"]
    (table := pd.DataFrame(rows, columns=columns)).to_csv(file := tmp_path / "votes.csv", index=False)
    found = run("study", "votes", "--ratings", file, "--question", "best", "--json").json["questions"]["best"]
    signs = np.array([(table["system_a"] == name) * 1 - (table["system_b"] == name) for name in "ab"]).T
    won = table["best"].map({"a": 1, "tie": 0.5, "b": 0}).to_numpy()
    model = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10)
    scores = np.append(model.fit([*signs, *signs], np.repeat([1, 0], len(won)), [*won, *(1 - won)]).coef_, 0)
    assert [each["value"] for each in found["systems"]] == pytest.approx(scores - scores.mean(), abs=1e-5)
    assert found["wins"][0] == {"system": "a", "over a": None, "over b": 6.5, "over c": 7}


def simulated(design, chance, raters=20, sources=20, each=24, systems=3):
    """Return the answers on equal systems, from raters who differ in strictness and taste, on uneven sources."""
    rater, source = np.repeat(np.arange(raters), each), chance.integers(sources, size=raters * each)
    quality, taste = chance.normal(0, 0.5, (sources, systems)), chance.normal(0, 0.2, (raters, systems))
    if design == "scale":
        first = second = chance.integers(systems, size=len(rater))
        level = chance.normal(0, 0.7, raters)[rater] + chance.normal(0, 0.4, sources)[source]
        level += quality[source, first] + taste[rater, first] + chance.normal(0, 0.7, len(rater))
        value = np.clip(np.round(3 + level), 1, 5)
    else:
        first, second = chance.choice(list(combinations(range(systems), 2)), len(rater)).T
        lead = quality[source, first] - quality[source, second] + taste[rater, first] - taste[rater, second]
        lead += chance.logistic(size=len(rater))
        value = np.where(abs(lead) < chance.uniform(0, 1, raters)[rater], 0.5, lead > 0)
    item = (source * systems + first) * systems + second
    return pd.DataFrame(
        {
            "rater": rater,
            "source": source,
            "item": item,
            "system": first,
            "other_system": second,
            "value": value,
        }
    )


def coverage_and_winners(design, runs, **sizes):
    chance, covered, winners = np.random.default_rng(0), [], []
    for _ in range(runs):
        fit = designs.comparing(design).fit(simulated(design, chance, **sizes))
        truth, (best, *others) = 3 if design == "scale" else 0, fit.ranking
        covered += [each.low <= truth <= each.high for each in map(fit.estimate, fit.names)]
        winners.append(all(fit.p_value(best, other) < 0.05 for other in others))
    return np.mean(covered), np.mean(winners)


@pytest.mark.parametrize("systems", [2, pytest.param(3, marks=pytest.mark.slow)])
@pytest.mark.parametrize("design", ["scale", "pairs"])
def test_intervals_cover_the_truth_and_equal_systems_seldom_get_a_winner(design, systems):
    coverage, winners = coverage_and_winners(design, 1000, systems=systems)
    assert 0.93 <= coverage <= 0.97 and winners <= 0.065


@pytest.mark.parametrize("design", ["scale", "pairs"])
@pytest.mark.parametrize(("at_once", "spread"), [(1, 1), (6, 2)])
def test_people_who_come_and_go_cover_the_items_evenly_and_blind(tmp_path, design, at_once, spread):
    """Of several at once, the last to finish may have rated the least rated item already."""
    study = made(tmp_path, design)
    with ThreadPoolExecutor(at_once) as pool:
        seen = list(pool.map(lambda most: take_part(study, f"p{most}", most), range(1, 10)))
    assert "secret" not in repr(seen)
    found = Comparison.of(study)
    counts = Counter(found.counted.drop_duplicates(["rater", "item"])["item"])
    assert len(counts) == 18 and max(counts.values()) - min(counts.values()) <= spread
    assert [ranking.fit.ranking for ranking in found.rankings.values()] == [list(QUALITY)] * len(
        study.questions
    )
    assert dealing.progress(study, "new") == dealing.progress(study, "NEW")


@pytest.mark.parametrize(("share", "left"), [({}, 16), ({"texts": 6}, 3)])
def test_a_rater_is_told_how_many_items_are_left(tmp_path, share, left):
    study = made(tmp_path, "pairs", **share)
    take_part(study, "Ada", 3)  # the third is a planted check
    assert dealing.progress(study, "Ada").left == left
    take_part(study, "Ada")
    assert dealing.progress(study, "Ada").left == 0


@pytest.mark.parametrize("design", ["scale", "pairs"])
def test_a_careless_rater_is_shown_left_out_and_restored(run, tmp_path, design):
    take_part(study := made(tmp_path, design), "careful")
    before = run("study", "mine", "--json").json["questions"]
    take_part(study, "careless", is_careless=True)
    both = run("study", "mine", "--json").json
    assert [(each["rater"], each["failed"]) for each in both["raters"]] == [("careless", 2), ("careful", 0)]
    assert "care" not in repr(both["answers"]) + repr(both["scoreboard"])
    assert run("study", "mine", "--leave-out", "careless", "--json").json["questions"] == before
    assert run("study", "mine", "--restore", "careless", "--json").json["questions"] == both["questions"]
    assert "no rater 'who'" in run("study", "mine", "--leave-out", "who", status=2).err


def test_results_get_the_table_the_verdict_and_the_exports_of_scores(run, tmp_path):
    study = made(tmp_path, "scale", sources=8, question=["meaning", "nice=Is it 100% *nice*?"])
    for rater in "ab":
        take_part(study, rater)
    saving = [
        part for suffix in ("tex", "md", "csv", "json") for part in ("-o", tmp_path / f"table.{suffix}")
    ]
    printed = run("study", "mine", "--metrics", "word_overlap,bleu", "--correlate", *saving).out
    assert "secret-a is best by human meaning (4.00)" in printed and "Not measured: BLEU" in printed
    assert (
        r"100\% " in (tmp_path / "table.tex").read_text()
        and "Krippendorff" in (tmp_path / "table.md").read_text()
    )
    assert {"human_nice_low", "word_overlap"} <= set(pd.read_csv(tmp_path / "table.csv"))
    assert "--overwrite" in run("study", "mine", *saving, status=2).err


@pytest.mark.parametrize("design", ["scale", "pairs"])
def test_ratings_of_one_source_have_no_interval_in_any_export(run, tmp_path, design):
    take_part(made(tmp_path, design), "Ann", 2)
    saved = [tmp_path / f"table.{suffix}" for suffix in ("tex", "md", "csv", "json", "svg")]
    printed = run("study", "mine", *(part for file in saved for part in ("-o", file))).out
    assert "no interval until it has been rated on two sources" in printed
    for written in (printed, *(file.read_text() for file in saved)):
        assert not re.search(r"(?i)\bnan\b", written)


def test_a_blind_export_comes_back_with_its_answers(run, tmp_path):
    made(tmp_path, "pairs")
    run("study", "mine", "--export", file := tmp_path / "items.csv")
    assert b"secret" not in file.read_bytes() and b"'=good" in file.read_bytes()
    table = pd.read_csv(file)
    is_first = [
        worth(row.source, row.output_a[1:]) > worth(row.source, row.output_b[1:])
        for row in table.itertuples()
    ]
    back = pd.DataFrame(
        {"WorkerId": "w", "Input.item": table["item"], "Answer.overall": np.where(is_first, "A", "B")}
    )
    for wrong, said in [({"Answer.overall": "C"}, "line 2: 'C'"), ({"Input.item": "7"}, "not an item")]:
        back.assign(**wrong).to_csv(file, index=False)
        assert said in run("study", "mine", "--ratings", file, status=2).err
    back.to_csv(file, index=False)
    for _ in range(2):
        found = run("study", "mine", "--ratings", file, "--json").json
        assert [each["name"] for each in found["questions"]["overall"]["systems"]] == list(QUALITY)
        assert found["raters"] == [{"rater": "w", "rated": 23, "checks": 5, "failed": 0, "left_out": False}]


def test_only_approved_rewrites_reach_the_room_and_never_their_writer(tmp_path):
    study = made(tmp_path, "write", sources=3)
    for writer in ("Ada", "Bo", "Rude", "Late"):
        take_part(study, writer)
    for names, verdict in [({"Ada", "Bo"}, True), ({"Rude"}, False)]:
        rewrites.review(study, [each.id for each in rewrites.every(study) if each.writer in names], verdict)
    last = dealing.progress(study, "Bo").last
    dealing.answer(study, "Bo", last.code, {"rewrite": "007"})  # a correction is reviewed again
    ratings.set_stage(study, "rating")
    with pytest.raises(StyleVisError, match="moved on"):
        dealing.answer(study, "Bo", last.code, {"rewrite": "too late"})
    shown = {text for task in take_part(study, "Ada") for text in task.texts if text[0] != "="}
    assert [text.split()[0] for text in shown] == ["Bo's"] * 2
    assert not any(word in exchange.blind_items(study).to_csv() for word in ("Rude", "Late", "007"))
    assert Comparison.of(study).rankings["overall"].fit.ranking == ["the room", *QUALITY]

    stylevis.study("mine", save_dataset="ours")
    saved = library.load("ours")
    assert saved.paired and Counter(saved.rows["group"]) == {"writer 1": 3, "writer 2": 2}
    assert [each["creation_method"].value for each in tags.stored("ours").values()] == ["manual"]
    rewrites.review(study, [each.id for each in rewrites.every(study)], False)
    assert "the room" not in Comparison.of(study).rankings["overall"].scores


def test_kept_systems_the_references_and_copying_are_rated_on_the_same_sources(run):
    verses = library.load("bible").select("test")["target"].str.upper().tolist()
    stylevis.evaluate("bible", outputs={"mine": verses}, limit=30, metrics="chrf")
    making = ("study", "s", "--dataset", "bible", "--sample", "4", "--system", "mine")
    assert "at least 2 systems" in run(*making, "--design", "pairs", status=2).err
    assert "one of: mine, references, copy" in run(*making, "--system", "nope", status=2).err
    found = run(*making, "--system", "references", "--system", "copy", "--json").json["study"]
    assert (found["design"], found["systems"]) == ("pairs", ["mine", "references", "copy"])
    rated = [item for item in ratings.items(ratings.get("s")) if item.kind == "rated"]
    assert list(Counter(item.source for item in rated).values()) == [3] * 4


def test_a_corrected_name_keeps_its_answers(tmp_path):
    held, study = room.Room.new(), made(tmp_path, "write", sources=2)
    typo, _ = people.join(held, "Adda"), people.join(held, "Bo")
    take_part(study, "Adda")
    with pytest.raises(StyleVisError, match="taken"):
        people.rename(held, typo, "BO")
    assert not people.was_freed(held, people.rename(held, typo, "Ada")) and people.was_freed(held, typo)
    assert {each.writer for each in rewrites.every(study)} == {"Ada"}
    assert dealing.progress(study, "Ada").done == 2
    assert people.present(held) == ["Bo", "Ada"]


def test_answers_are_read_back_exactly_as_they_were_given(tmp_path):
    study = made(tmp_path, "scale")
    values = [11 / 3, 0.1 + 0.2, 1e-300, 4, 2.0, "007", "[1]", 'a "b"\\\0 \u200cم 🙂']
    with database.transaction(write=True) as connection:
        ratings.append(connection, study, [("Ann", 0, f"q{at}", value) for at, value in enumerate(values)])
        ratings.append(connection, study, [("Bo", 0, "q0", 1)])
        found = [answer.value for answer in ratings.read_answers(connection, study, "Ann")]
    assert found == values and list(map(type, found)) == list(map(type, values))
