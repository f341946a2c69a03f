import json
import tarfile

import pytest

from stylevis.datasets import library
from stylevis.language import taggers
from stylevis.language.tokens import tokenize
from tests import samples, tiny_stanza


@pytest.fixture(scope="module")
def treebank(mirror):
    def sentences(name):
        with tarfile.open(mirror / "ud.tar.xz") as archive:
            blocks = archive.extractfile(name).read().decode().strip().split("\n\n")
        return [
            [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()] for block in blocks
        ]

    return sentences


def agreement(tagger, sentences):
    parses = tagger.parse([" ".join(row[1] for row in rows) for rows in sentences])
    pairs = [
        (tag, row[3])
        for p, rows in zip(parses, sentences, strict=True)
        if len(p.upos) == len(rows)
        for tag, row in zip(p.upos, rows, strict=True)
    ]
    assert len(pairs) > 500
    return sum(mine == gold for mine, gold in pairs) / len(pairs)


def test_spacy_agrees_with_the_treebank(spacy, treebank):
    assert agreement(spacy, treebank("en_ewt-ud-test.conllu")[:300]) > 0.88


def test_the_shortcut_to_universal_tags_gives_spacys_own(spacy):
    from spacy import load

    texts = [
        "I ain't gonna go, and there is no more that is done.",
        *library.load("bible").rows["source"][::150],
    ]
    documents = load(spacy.model_path(), exclude=["ner"]).pipe(texts)
    assert [parse.upos for parse in spacy.parse(texts)] == [
        [token.pos_ for token in each] for each in documents
    ]


def test_parsivar_agrees_with_the_treebank(treebank, run):
    tagger = next((each for each in taggers.installed("fa") if each.name == "parsivar"), None)
    if not tagger:
        pytest.skip("the `persian` extra is not installed")
    assert agreement(tagger, treebank("fa_seraji-ud-test.conllu")[:300]) > 0.9
    assert tagger.parse([odd := "سلام \0 ok"])[0].words == tokenize(odd)
    result = run("features", "من به خانه رفتم.", "--json")
    assert result.json["UPOS"]["VERB"] == 0.2 and set(result.json["Phr"].values()) == {None}
    assert "no dependency parser" in result.err


def test_a_whole_analysis_through_stanza(treebank, tmp_path, monkeypatch, run):
    tiny_stanza.train(treebank("en_ewt-ud-dev.conllu"), tmp_path / "stanza")
    monkeypatch.setenv("STYLEVIS_TAGGERS", str(tmp_path))
    monkeypatch.setenv("STYLEVIS_OFFLINE", "1")
    tagger = taggers.obtain("en", "stanza")
    assert agreement(tagger, treebank("en_ewt-ud-test.conllu")[:200]) > 0.6
    assert tagger.parse([]) == []
    first, second = tagger.parse(["no full stop here", "It goes on . It ends\n\nhere ."])
    assert "".join(first.words) == "nofullstophere" and "".join(second.words) == "Itgoeson.Itendshere."
    assert all(0 <= head < len(second.words) for head in second.heads)
    samples.saved(samples.pairs(60))
    result = run("analyze", "sample", "--tagger", "stanza", "--json").json
    assert "tagger:stanza-" in result["signature"] and None not in result["ablation"].values(), json.dumps(
        result
    )
    assert result["ablation"]["UPOS"]["accuracy"] > 0.8
