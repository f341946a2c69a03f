"""The field's standard tables, against values measured independently of this code; and their way to a paper."""

import io
import json
import random
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import stylevis
from stylevis.evaluation.metrics.bleu import Bleu
from stylevis.runtime import pretrained
from tests import samples
from tests.browser.driver import find_chromium

# SARI, its three parts, BLEU, lower-cased BLEU and chrF.
TURKCORPUS = {
    "copy": (26.291, 0, 78.87, 0, 99.36, 99.36, 98.10),
    "ACCESS": (41.381, 6.58, 72.79, 44.78, 75.77, 76.36, 80.38),
    "DMASS-DCSS": (39.922, 4.94, 70.15, 44.67, 72.31, 73.29, 75.38),
    "SBMT-SARI": (39.556, 5.46, 72.44, 40.76, 71.89, 72.78, 78.36),
    "PBMT-R": (38.044, 5.04, 73.77, 35.32, 81.81, 82.49, 85.60),
    "Dress-Ls": (36.972, 2.35, 67.23, 41.33, 80.46, 81.08, 75.80),
    "UNTS": (36.291, 0.83, 69.44, 38.61, 65.93, 76.44, 72.55),
    "Hybrid": (31.497, 1.36, 48.28, 44.85, 49.76, 50.71, 56.05),
}
# Accuracy by another judge, BLEU and chrF.
YELP = {
    "copy": (0.045, 64.16, 76.79),
    "DualRL": (0.837, 54.95, 66.67),
    "TemplateBase_Li": (0.818, 45.07, 60.75),
    "UnsuperMT_Zhang": (0.935, 44.16, 59.52),
    "StyleEmbedding_Fu": (0.090, 41.97, 57.62),
    "UnpairedRL_Xu": (0.456, 37.20, 48.51),
    "DeleteRetrieve_Li": (0.871, 30.87, 52.14),
    "DeleteOnly_Li": (0.846, 28.54, 51.43),
    "Multidecoder_Fu": (0.458, 27.58, 43.27),
    "CrossAlignment_Shen": (0.720, 17.61, 36.73),
    "BackTranslation_Pr": (0.943, 5.01, 22.13),
    "RetrieveOnly_Li": (0.875, 2.87, 24.86),
}


def compiled(file):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on the PATH")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", file.name], cwd=file.parent, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return file.read_text("utf-8")


def scores_in(document):
    return {each["name"]: each["scores"] for each in document["systems"] + document["baselines"]}


@pytest.mark.slow
def test_the_turkcorpus_table_from_one_command_with_no_model(
    run, mirror, published_outputs, tmp_path, monkeypatch
):
    monkeypatch.setattr(pretrained, "locate", lambda name, *_: pytest.fail(f"asked for {name}"))
    run("fetch", "turkcorpus", "--from", mirror)
    command = ("evaluate", "turkcorpus", "--outputs", published_outputs["turkcorpus"], "--json")
    result = run(*command, "-o", tmp_path / "table.tex")
    scores, lower = scores_in(result.json), scores_in(run(*command, "--lowercase", "--metrics", "bleu").json)
    for name, expected in TURKCORPUS.items():
        own = [
            scores[name][key]["value"]
            for key in ("sari", "sari_add", "sari_keep", "sari_delete", "bleu", "chrf")
        ]
        assert [*own[:5], lower[name]["bleu"]["value"], own[5]] == pytest.approx(expected, abs=0.01), name
    assert (result.json["headline"], result.json["winner"]) == ("sari", "ACCESS")
    assert scores["UNTS"]["bleu_normalised"]["value"] > 76 and "sari_normalised" not in scores["UNTS"]
    assert [each.split()[0] for each in result.json["warnings"] if "differs" in each] == ["UNTS"]
    latex = compiled(tmp_path / "table.tex")
    assert r"ACCESS & \textbf{41.4}" in latex and r"81.5$^\dagger$" in latex and r"SARI $\uparrow$" in latex
    assert "easse-corpus" in latex and "359 test rows of turkcorpus" in latex


def test_the_yelp_table_from_one_command(run, mirror, published_outputs, tmp_path):
    run("fetch", "yelp-sentiment", "--from", mirror)
    run("add", "more-yelp", mirror / "yelp-sentiment-train.tsv.xz")
    command = (
        "evaluate",
        "yelp-sentiment",
        "--outputs",
        published_outputs["yelp-sentiment"],
        "--judge",
        "more-yelp",
    )
    result = run(*command, "--metrics", "accuracy,bleu,chrf", "-o", tmp_path / "table.tex", "--json").json
    scores = scores_in(result)
    for name, (_, *overlaps) in YELP.items():
        assert [scores[name][key]["value"] for key in ("bleu", "chrf")] == pytest.approx(
            overlaps, abs=0.01
        ), name
    accuracies = [(scores[name]["accuracy"]["value"], figures[0]) for name, figures in YELP.items()]
    assert np.corrcoef(np.transpose(accuracies))[0, 1] > 0.99  # the reference's are by a judge of words
    assert scores["DualRL"]["accuracy"]["judge_accuracy"] == result["judge"]["accuracy"] > 0.95
    for system in result["systems"]:
        each_way = [
            system["directions"][way]["accuracy"]["value"]
            for way in ("negative → positive", "positive → negative")
        ]
        assert (
            sum(each_way) / 2 == pytest.approx(system["scores"]["accuracy"]["value"])
            and each_way[0] != each_way[1]
        )
    assert result["warnings"] == [] and compiled(tmp_path / "table.tex").count(r"\begin{table}") == 3


def test_references_for_labelled_texts_from_the_users_own_files(run, corpus, published_outputs, tmp_path):
    root, expected = published_outputs["root"], corpus("yelp-sentiment").records("test")
    options = ("--labelled", "--styles", "negative", "positive", "--encoding", "latin-1")
    run("add", "files", root / "data/yelp", root / "references/yelp", *options)
    table = corpus("yelp-sentiment").rows.drop(columns=["group", "file", "line"])
    table.rename(columns={"reference_1": "human"}).to_csv(tmp_path / "table.csv", index=False)
    named = [f"--reference={name}" for name in ("human", "reference_2", "reference_3", "reference_4")]
    run("add", "table", tmp_path / "table.csv", "--text", "text", "--label", "label", *named)
    assert run("show", "table", "--split", "test", "--json").json["rows"] == expected
    from_files = run("show", "files", "--split", "test", "--json").json["rows"]
    assert (
        sum(mine != theirs for mine, theirs in zip(from_files, expected, strict=True)) == 1
    )  # a line is not UTF-8
    assert (
        "No table has absent"
        in run(
            "add",
            "x",
            tmp_path / "table.csv",
            "--label",
            "label",
            "--text",
            "text",
            "--reference",
            "absent",
            status=2,
        ).err
    )


def cheats(inputs):
    chance = random.Random(0)
    return {
        "copy": inputs,
        "repeated": ["The food was really good."] * len(inputs),
        "shuffled": [" ".join(chance.sample(text.split(), len(text.split()))) for text in inputs],
        "empty": [""] * len(inputs),
    }


@pytest.mark.parametrize(
    ("name", "system", "sample", "headline"),
    [
        ("turkcorpus", "ACCESS", None, "sari"),
        ("yelp-sentiment", "DualRL", 100, "joint"),
        ("shakespeare", None, 60, "joint"),
    ],
)
@pytest.mark.slow
def test_no_cheat_beats_a_real_system_on_the_headline(
    corpus, published_outputs, name, system, sample, headline
):
    stylevis.add(name, dataset := corpus(name), overwrite=True)
    test = dataset.select("test")
    real = published_outputs[name] / system if system else test["target"]
    outputs = {"real": real, **cheats(test[dataset.text_columns[0]].tolist())}
    result = stylevis.evaluate(name, outputs=outputs, sample=sample).to_dict()
    assert result["headline"] == headline and "real is best" in result["verdict"]
    copy, *rules = result["baselines"]
    assert all(each["scores"][headline]["p_best"] < 0.05 for each in (*result["systems"][1:], copy))
    assert [each["name"] for each in (*result["systems"], copy)] == [*outputs, "copy"]
    assert [each["name"] for each in rules] == ["rules"] * (name == "shakespeare")


@pytest.fixture
def three(tmp_path):
    """Files of outputs for a saved dataset: a perfect system, a flawed one and a poor one."""
    targets = samples.saved(samples.pairs(200), styles=("a_b", "50% <i>")).select("test")["target"]
    made = {
        "perfect.txt": targets,
        "flawed.txt": targets.str.replace("when", "if"),
        "=poor & #1.txt": targets.str[:14],
    }
    for name, lines in made.items():
        (tmp_path / name).write_text("\n".join(lines))
    return [argument for name in made for argument in ("--outputs", tmp_path / name)]


def test_every_format_holds_the_same_figures_and_the_users_names(run, three, tmp_path):
    files = [tmp_path / f"table{suffix}" for suffix in (".tex", ".md", ".csv", ".json")]
    saving = [argument for file in files for argument in ("-o", file)]
    printed = run(
        "evaluate",
        "sample",
        *three,
        "--metrics",
        "bleu,chrf",
        *saving,
        "--rows",
        tmp_path / "rows.csv",
        "--json",
    ).json
    assert [each["name"] for each in printed["systems"]] == [
        "perfect",
        "flawed",
        "=poor & #1",
    ] and "bleu" not in printed
    assert json.loads(files[3].read_bytes()) == {"format": 1, **printed}
    flawed = printed["systems"][1]
    row = pd.read_csv(files[2]).iloc[1]
    assert (row["bleu"], row["bleu_p_best"]) == pytest.approx(
        (flawed["scores"]["bleu"]["value"], flawed["scores"]["bleu"]["p_best"])
    )
    assert row["signature"] == flawed["signature"] and "'=poor" in files[2].read_text("utf-8-sig")
    assert f"| flawed | {row['bleu']:.1f} " in files[1].read_text("utf-8") and "**100.0**" in files[
        1
    ].read_text("utf-8")
    assert r"=poor \& \#1 &" in compiled(files[0])
    rows = pd.read_csv(io.BytesIO((tmp_path / "rows.csv").read_bytes()))
    assert len(rows) == 5 * 20 and set(rows.query("system == 'perfect'")["chrf"]) == {100}


def test_figures_as_files(run, three, tmp_path):
    if not find_chromium():
        pytest.skip("Chromium is not on the PATH")
    for name, kind, start in [
        ("a.pdf", "scores", b"%PDF"),
        ("b.svg", "length", b"<svg"),
        ("c.png", "change", b"\x89PNG"),
    ]:
        run("evaluate", "sample", *three, "--metrics", "bleu", "-o", tmp_path / name, "--figure", kind)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert "=poor &amp; #1" in (tmp_path / "b.svg").read_text("utf-8")


def test_a_further_system_is_the_only_one_computed(run, three, cache, monkeypatch):
    measured, statistics = [], Bleu.statistics
    run("evaluate", "sample", *three[:4], "--metrics", "bleu")
    monkeypatch.setattr(
        Bleu,
        "statistics",
        lambda self, rows, system: measured.append(system.name) or statistics(self, rows, system),
    )
    run("evaluate", "sample", *three, "--metrics", "bleu")
    assert measured == ["=poor & #1"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--metrics", "rouge"], "Choose from: sari"),
        (["-o", "table.docx"], ".tex, .md"),
        (["--figure", "scores"], "Add -o FILE"),
        (["--limit", "3", "--sample", "3"], "either --limit"),
        (["--tokenize", "moses"], "'13a', 'intl'"),
        (["--judge", "nobody", "--metrics", "accuracy"], "one of your datasets"),
        (["--sweep"], "PGST models only"),
        (["--outputs", "flawed=DIR/perfect.txt"], "Two systems are called flawed"),
    ],
)
def test_bad_options_name_the_remedy(run, three, tmp_path, arguments, said):
    arguments = [each.replace("DIR", str(tmp_path)) for each in arguments]
    assert said in run("evaluate", "sample", *three, *arguments, status=2).err
