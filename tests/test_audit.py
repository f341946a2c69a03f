import itertools

import numpy as np
import pandas as pd
import pytest

import stylevis
from benchmarks import planting, realigning
from stylevis.analysis.audit import CHECKS, alignment, find_faults, matching, repair, repairable
from stylevis.analysis.audit.check import Audited
from stylevis.datasets import library
from tests import samples

drifts = alignment.findings


def inspect(dataset):
    return find_faults(dataset)


def aligned_files(run, folder, sources, targets, *options, status=0):
    for name, lines in (("a.src", sources), ("a.tgt", targets)):
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
    return run("add", "shifted", folder / "a.src", folder / "a.tgt", *options, status=status)


def pairs_in(name):
    return library.load(name).rows[["source", "target"]].to_numpy().tolist()


def kinds(dataset):
    return {finding.kind: finding for finding in inspect(dataset).findings}


@pytest.mark.parametrize("seed", range(10))
def test_the_matching_is_as_good_as_trying_every_one(seed):
    gains, price = np.random.default_rng(seed).random((5, 4)) - 0.3, 0.2

    def total(rows, columns):
        gaps = sum(np.count_nonzero(np.diff([-1, *side, end]) > 1) for side, end in ((rows, 5), (columns, 4)))
        return gains[list(rows), list(columns)].sum() - price * gaps

    every = [
        total(rows, columns)
        for size in range(5)
        for rows in itertools.combinations(range(5), size)
        for columns in itertools.combinations(range(4), size)
    ]
    partners, _ = matching.best_matching(gains, price)
    matched = np.flatnonzero(partners != matching.NONE)
    assert total(matched, partners[matched]) == pytest.approx(max(every))


@pytest.mark.parametrize("name", realigning.CORPORA)
def test_no_repaired_copy_holds_a_wrong_pair(corpus, tmp_path, name):
    pairs = realigning.pairs_of(corpus(name))
    wrong, kept = zip(*(realigning.trial(pairs, seed, tmp_path) for seed in range(2000, 2040)), strict=True)
    assert not any(wrong) and min(kept) >= 0.95


def test_a_blank_line_inside_a_shifted_stretch(run, tmp_path):
    table = samples.pairs(200)
    targets = table["polite"].mask(table.index == 150, "").drop(100)
    aligned_files(run, tmp_path, table["casual"], [*targets, "one line more"])
    said = run("audit", "shifted", "--save-as", "mended").err
    assert pairs_in("mended") == table.drop([100, 150]).to_numpy().tolist()
    assert "realigned 98 pairs and dropped 2 sources with no confident match (line 101, 151)" in said
    assert "already left out" not in said


def test_a_blank_line_outside_a_shifted_stretch_is_not_taken_for_a_new_loss(run, tmp_path):
    table = samples.pairs(200)
    targets = table["polite"].mask(table.index == 20, "").drop(100)
    aligned_files(run, tmp_path, table["casual"], [*targets, "one line more"])
    said = run("audit", "shifted", "--save-as", "mended").err
    assert "(line 21, 101), counting 1 already left out for a blank side" in said


def test_a_shift_of_any_size(run, tmp_path):
    table = samples.pairs(1500)
    lines = table["casual"], table["polite"].drop(range(300, 900))
    assert "--realign" in aligned_files(run, tmp_path, *lines, status=2).err
    added = aligned_files(run, tmp_path, *lines, "--realign", "--json").json
    assert pairs_in("shifted") == table.drop(range(300, 900)).to_numpy().tolist()
    assert [skip["line"] for skip in added["skipped"]] == list(range(301, 901))


@pytest.mark.parametrize("seed", range(5))
def test_a_short_shuffled_file_is_not_repaired(run, tmp_path, seed):
    table = samples.pairs(150, seed)
    aligned_files(run, tmp_path, table["casual"], table["polite"].sample(frac=1, random_state=seed))
    (finding,) = run("audit", "shifted", "--json").json["findings"]
    assert finding["offset"] is None and "shuffled" in finding["remedy"]
    assert "cannot be repaired" in run("audit", "shifted", "--save-as", "mended", status=2).err
    assert not library.exists("mended")


def test_a_copy_names_only_the_repairs_that_changed_it():
    table = samples.pairs(60)
    copy = repair(samples.load(pd.concat([table, table.head(3)])), "copy")
    assert copy.info.notes == ("A copy of sample, with 60 rows: dropped 3 rows (duplicate).",)


def test_every_label_is_checked_for_artifacts():
    texts = samples.pairs(900)["casual"]
    labels = np.repeat(["first", "second", "third"], [350, 350, 200])
    table = pd.DataFrame({"text": texts.mask(labels == "third", texts.str.upper()), "label": labels})
    messages = [f.message for f in inspect(samples.load(table)).findings if f.kind == "artifact"]
    assert any("all in capitals (100% of third" in message for message in messages)


def test_junk_in_a_further_reference_is_shown(run):
    table = samples.pairs(30).set_axis(["source", "ref1"], axis=1)
    table = table.assign(ref2=table["ref1"], ref3=table["ref1"], ref4=table["ref1"])
    table.loc[7, "ref4"] = "#VALUE!"
    samples.saved(table)
    (finding,) = run("audit", "sample", "--json").json["findings"]
    assert (finding["column"], finding["examples"][0]["reference_4"]) == ("reference_4", "#VALUE!")
    assert "#VALUE!" in run("audit", "sample").out


def test_a_drift_is_placed_and_repaired(run, tmp_path):
    table = samples.pairs(300)
    (tmp_path / "a.src").write_text("\n".join(table["casual"].drop([100, 101])))
    (tmp_path / "a.tgt").write_text("\n".join(table["polite"].drop([200, 201])))
    run("add", "shifted", tmp_path / "a.src", tmp_path / "a.tgt")
    (finding,) = run("audit", "shifted", "--save-as", "mended", "--json").json["findings"]
    assert (finding["kind"], finding["file"], finding["offset"]) == ("misaligned", "a.src", 2)
    assert (finding["line"], finding["meets_again"]) == (pytest.approx(101, abs=2), pytest.approx(200, abs=2))
    assert [row["line"] for row in finding["examples"]] == [98, 99, 100, 101, 102, 103]
    assert pairs_in("mended") == table.drop([100, 101, 200, 201]).to_numpy().tolist()
    assert run("audit", "mended", "--json").json["findings"] == [] and len(library.load("shifted")) == 298


def test_shuffled_sides_are_reported():
    table = samples.pairs(400)
    (finding,) = drifts(
        samples.load(table.assign(polite=table["polite"].sample(frac=1, random_state=0).to_numpy()))
    )
    assert "shuffled" in finding.remedy


@pytest.mark.parametrize("name", ["shakespeare", "bible", "flickr"])
@pytest.mark.parametrize(("short", "other", "offset"), [("source", "target", 1), ("target", "source", -1)])
def test_a_line_taken_from_a_real_corpus(corpus, name, short, other, offset):
    rows = corpus(name).select("train").reset_index(drop=True)
    middle = len(rows) // 2
    broken = samples.load(
        pd.DataFrame({short: rows[short].drop(middle).tolist(), other: rows[other][:-1].tolist()})
    )
    first = min((f for f in drifts(broken) if f.count > 100), key=lambda finding: finding.line)
    assert first.offset == offset and abs(first.line - (middle + 1)) <= 3


@pytest.mark.parametrize("name", ["bible", "flickr", "disfl-qa"])
def test_no_drift_in_a_sound_corpus(corpus, name):
    assert drifts(corpus(name)) == []


def test_the_real_faults_of_shakespeare_and_disfl_qa(corpus):
    findings = inspect(corpus("shakespeare")).findings
    (drift,) = (finding for finding in findings if finding.kind == "misaligned")
    assert (drift.split, drift.line, drift.meets_again) == ("train", pytest.approx(9575, abs=2), 9582)
    assert [finding.message for finding in findings if finding.kind == "leak"] == [
        "18 rows of test also in train.",
        "26 rows of dev also in train.",
        "1 row of test also in dev.",
    ]
    assert [finding.count for finding in inspect(corpus("disfl-qa")).findings if finding.kind == "junk"] == [
        34
    ]


@pytest.mark.slow
def test_both_gender_corpora_are_confounded_by_author(corpus, mirror):
    for dataset in (corpus("eltec"), stylevis.load(mirror / "ganjoor-couplets.tsv.xz")):
        assert CHECKS["group_confound"].find(Audited(dataset)).findings, dataset
    assert corpus("eltec").rows.groupby("label")["group"].nunique().to_dict() == {"female": 39, "male": 40}


def test_a_real_style_is_not_called_a_confound():
    assert "group_confound" in kinds(samples.load(samples.authored()))
    assert kinds(samples.load(samples.authored(marker=True))) == {}


def test_a_repair_that_changes_nothing_is_not_offered_or_saved():
    dataset = samples.load(samples.authored())
    assert repairable(dataset, inspect(dataset)) == []
    with pytest.raises(stylevis.StyleVisError, match="changes nothing"):
        repair(dataset, "copy", ["group_confound"])


def test_row_faults_with_their_lines():
    table = samples.pairs(60).assign(split="train")
    table.loc[10] = table.loc[5]
    table.loc[20] = [*table.loc[6][:2].str.upper(), "test"]
    table.loc[30, "polite"] = table.loc[30, "casual"]
    table.loc[40, "casual"] = "the café’s open".encode().decode("cp1252")
    table.loc[50, "polite"] += " and more" * 100
    dataset = samples.load(table)
    found = {kind: (finding.count, finding.line) for kind, finding in kinds(dataset).items()}
    assert found == {
        "duplicate": (1, 11),
        "leak": (1, 21),
        "identical": (1, 31),
        "junk": (1, 41),
        "length_outlier": (1, 51),
    }
    assert set(range(1, 61)) - set(repair(dataset, "copy", list(found)).rows["line"]) == {11, 21, 31, 41, 51}


def test_an_artifact_is_named_and_normalised_away():
    texts = samples.pairs(300)["casual"] + " , ok ?"
    dataset = samples.load(pd.DataFrame({"source": texts, "target": texts.str.replace(" , ok ?", ", ok?")}))
    assert "a space before punctuation (100% of source, 0% of target)" in kinds(dataset)["artifact"].message
    assert "artifact" not in kinds(repair(dataset, "copy", ["artifact"]))
    assert "artifact" not in kinds(samples.load(samples.pairs(300)))


def test_the_cached_audit_follows_the_users_lines(run, tmp_path):
    for name, above in (("first", ""), ("second", "\n\n")):
        (tmp_path / "a.csv").write_text(f"source,target\n{above}same here,same here\n")
        run("add", name, tmp_path / "a.csv")
    assert [run("audit", name, "--json").json["findings"][0]["line"] for name in ("first", "second")] == [
        2,
        4,
    ]


@pytest.mark.parametrize("kind", planting.FAULTS)
def test_planted_faults_are_found(corpus, kind):
    assert planting.found(corpus("disfl-qa"), kind, seed=1) >= (0.8 if kind == "unrelated" else 0.9)


def test_free_rewrites_are_not_called_unrelated(corpus):
    outcome = CHECKS["unrelated"].find(Audited(corpus("flickr")))
    assert not outcome.findings and "would not stand out" in outcome.measured


def test_the_new_kinds_are_repaired_only_when_asked_and_a_row_can_be_spared(run):
    table = samples.pairs(200).assign(split="train")
    table.loc[[1, 2], "split"] = "dev", "test"
    table.loc[2, ["casual", "polite"]] = table.loc[1, ["casual", "polite"]]
    table.loc[3, "casual"] += " " + " ".join(samples.NOUNS[:6])
    table.loc[4] = [table.loc[3, "casual"] + " now", table.loc[3, "polite"], "test"]
    table.loc[[5, 6], "polite"] += " [/b]"
    table.loc[7, "casual"] += " ada@example.org"
    table.loc[8, "polite"] = "Ich habe heute leider keine Zeit für ein langes Gespräch."
    samples.saved(table)
    found = {
        each["kind"]: (each["lines"], each["column"])
        for each in run("audit", "sample", "--json").json["findings"]
    }
    assert found == {
        "leak": ([3], None),
        "near_leak": ([5], None),
        "markup": ([6, 7], "target"),
        "personal_data": ([8], "source"),
        "unrelated": ([9], None),
        "wrong_language": ([9], "target"),
    }
    run("audit", "sample", "--save-as", "usual")
    run("audit", "sample", "--save-as", "asked", "--fix", "markup,personal_data", "--keep", "7")
    for name, gone in (("usual", {3}), ("asked", {6, 8})):
        assert set(range(1, 201)) - set(library.load(name).rows["line"]) == gone
    assert "no row at '999'" in run("audit", "sample", "--save-as", "x", "--keep", "999", status=2).err


@pytest.mark.parametrize(
    "text",
    [
        "a < b > c",
        "I <3 you",
        "R&D; more",
        "meet @ 5.30",
        "from 1990-1995",
        "version 1.2.3.4",
        "it rose +15 000",
    ],
)
def test_what_only_looks_like_markup_or_an_address(text):
    assert kinds(samples.load(pd.DataFrame({"source": [text], "target": ["Something else."]}))) == {}


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(("size", "gap"), [(6, 2), (6, 0), (60, 57), (60, 58), (60, 59), (400, 398)])
def test_a_gap_in_a_short_file_or_near_the_end_leaves_no_wrong_pair(tmp_path, size, gap, side):
    pairs = samples.pairs(size).to_numpy().tolist()
    for number, name in enumerate(("a.src", "a.tgt")):
        lines = [pair[number] for at, pair in enumerate(pairs) if (at, number) != (gap, side)]
        (tmp_path / name).write_text("\n".join(lines))
    rows = stylevis.load(tmp_path / "a.src", tmp_path / "a.tgt", realign=True, language="en").rows
    kept = rows[["source", "target"]].to_numpy().tolist()
    assert all(pair in pairs for pair in kept) and len(kept) >= size - 3


def test_short_files_that_share_no_words_are_not_realigned(run, tmp_path):
    refused = aligned_files(run, tmp_path, samples.NOUNS[:6], samples.NOUNS[40:45], "--realign", status=2)
    assert "too few words" in refused.err


def test_the_usual_repairs_drop_no_sound_row():
    sound = [
        ["Item #N/A was on the form", "The form listed item #N/A.", ""],
        ["A «IRMÃ» chegou.", "Até “AMANHÃ”.", ""],
        ["5 Å² per unit", "Each unit has 5 Å².", ""],
        ["send it", "Please send it.", "Kindly send it."],
        ["send it", "Please send it.", "Do send it."],
    ]
    faulty = [["#VALUE!", "Some text.", ""], ["the cafÃ© is shut", "It is closed.", ""], sound[3]]
    table = pd.DataFrame(sound + faulty, columns=["source", "target", "reference"]).assign(split="train")
    rows = stylevis.audit(samples.load(table)).repaired().rows
    assert rows[["source", "target", "reference_2"]].fillna("").to_numpy().tolist() == sound


def test_personal_data_in_the_users_own_columns_reaches_no_release():
    table = samples.authored(4, 10).assign(contact="none")
    stylevis.audit(
        samples.load(table, group="author", text="text")
    )  # which the cache must not answer with below
    table.loc[3, "contact"] = "write to ann@example.org"
    assert "personal_data" in set(
        stylevis.audit(samples.load(table, group="author", text="text")).findings["kind"]
    )
    table["author"] = table["author"].str.replace(" ", "") + "@example.org"
    clean = stylevis.audit(samples.load(table, group="author", text="text")).repaired("personal_data")
    assert len(clean) == 40 and clean.rows["group"].nunique() == 4 and "@" not in clean.rows.to_csv()


@pytest.mark.parametrize(
    "contact", ["josé@universität.de", "иван@почта.рф", "415 555 0134", "020 7946 0958", "+33 6.12.34.56.78"]
)
def test_contacts_as_other_countries_write_them(contact):
    table = samples.pairs(5)
    table.loc[2, "casual"] += f" at {contact}"
    assert stylevis.audit(samples.load(table)).flagged("personal_data").index.tolist() == [2]
