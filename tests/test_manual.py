"""Each page of the manual's commands, in order, on small files of the names that it uses."""

import io
import re
import shlex
import shutil

import pytest

from stylevis.datasets import library
from stylevis.datasets.catalogue import CATALOGUE
from tests import samples, tiny_gpt2
from tests.conftest import ROOT

# The appendix's commands rebuild published figures, which takes hours.
PAGES = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/*.md")) if page.stem != "methods")]
# These need a server, a cluster or the Hub, and have tests of their own.
NOT_RUN = ("serve", "--scheduler", "hf://")
SMALLER = {
    "analyze": {"--sample": "200"},
    "evaluate": {"--sample": "4"},
    "study": {"--texts": "2", "--decks": "1"},
    "train gpt2": {"--pairs": "20", "--test-pairs": "2", "--base": "tiny"},
    "train seq2seq": {"--pairs": "20", "--test-pairs": "2", "--base": "tiny-t5"},
    "train pgst": {"--epochs": "1"},
}


def commands_of(page):
    lines = re.findall(r"^stylevis (.*)", page.read_text("utf-8"), re.MULTILINE)
    every = (shlex.split(line, comments=True) for line in lines)
    return [words for words in every if not any(word.startswith(NOT_RUN) for word in words)]


def smaller(words):
    options = SMALLER.get(" ".join(words[:2]), SMALLER.get(words[0], {}))
    if "--checkpoint" in words:
        options = {"--checkpoint": "tiny-t5"}
    for flag, value in options.items():
        at = words.index(flag) if flag in words else len(words)
        words = [*words[:at], flag, value, *words[at + 2 :]]
    return words


@pytest.fixture
def files(tmp_path, monkeypatch, published_outputs, mirror):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STYLEVIS_MIRROR", str(mirror))
    emails = samples.pairs(220)
    emails.loc[100, "polite"] += " to ada@example.org"
    emails.to_csv("emails.csv", index=False)
    emails.to_excel("emails.xlsx", index=False)
    (tmp_path / "systems").mkdir()
    for name, side in (("casual", 0), ("sources", 0), ("polite", 1), ("my-system", 1), ("systems/mine", 1)):
        (tmp_path / f"{name}.txt").write_text("\n".join(emails.iloc[:, side]))
    for name in ("comments", "sentences"):
        (tmp_path / f"{name}.txt").write_text("That was a big mistake.\n")
    reviews = samples.two_styles()
    reviews.assign(author=reviews.index % 20).to_csv("reviews.csv", index=False)
    samples.authored().rename(columns={"label": "gender"}).to_csv("poems.tsv.xz", sep="\t", index=False)
    ratings = {f"rater_{number}": emails.index % (number + 2) for number in (1, 2, 3)}
    rated = emails.set_axis(["source", "output"], axis="columns").assign(**ratings, style=emails.index % 5)
    rated["comet"] = rated["toxicity"] = emails.index % 7
    rated.assign(reference=emails["polite"])[:12].to_csv("shared-task.csv", index=False)
    rated.assign(target_style=["negative", "positive"] * 110)[:12].to_csv("ratings.csv", index=False)
    shutil.copytree(published_outputs["yelp-sentiment"] / "DualRL", "outputs/yelp")
    shutil.copytree(published_outputs["turkcorpus"], "outputs/turkcorpus")
    shutil.copy(published_outputs["turkcorpus"] / "ACCESS", "run-7.txt")
    tiny_gpt2.save(tmp_path / "tiny", positions=1024)
    tiny_gpt2.save_encoder_decoder(tmp_path / "tiny-t5", "t5")


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(page, run, files, spacy, monkeypatch, tmp_path):
    commands = commands_of(page)
    if not any(words[:2] == ["add", "emails"] for words in commands):
        run("add", "emails", "emails.csv")
    for words in commands:
        for name in set(words) & set(CATALOGUE):
            if words[0] != "fetch" and not library.exists(name):
                run("fetch", name)
        if "<" in words:
            monkeypatch.setattr(
                "sys.stdin", io.TextIOWrapper(io.BytesIO((tmp_path / words[-1]).read_bytes()))
            )
        printed = run(*smaller(words[:-2] if {"<", ">"} & set(words) else words))
        assert printed.out.strip() or words[0] == "fetch", words
        if "-o" in words:
            assert (tmp_path / words[words.index("-o") + 1]).exists(), words
