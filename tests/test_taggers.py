import json
import subprocess
import sys
import tarfile

import pytest

from stylevis.analysis import extraction
from stylevis.datasets import library
from stylevis.language import taggers
from stylevis.language.taggers import spacy_tagger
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


@pytest.mark.slow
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


def test_the_installed_spacy_allows_both_shortcuts_and_they_change_no_parse(spacy):
    quick = spacy_tagger.Model(spacy.model_path())
    plain = spacy_tagger.Model(spacy.model_path(), numpy_blas=False, remember_tags=False)
    assert "attribute_ruler" not in quick.pipeline.pipe_names
    assert "attribute_ruler" in plain.pipeline.pipe_names
    assert not quick.pipeline.get_pipe("tok2vec").model.ops.use_blis
    assert plain.pipeline.get_pipe("tok2vec").model.ops.use_blis
    texts = ["There is no more  that is done.", "", "I ain't gonna go, and she has not been seen."]
    assert quick.parse(texts) == plain.parse(texts)


@pytest.mark.parametrize(
    "pattern, sets",
    [
        ([{"LOWER": "big"}, {"LOWER": "dog"}], {"POS": "INTJ"}),
        ([{"SHAPE": "xxx"}], {"POS": "INTJ"}),
        ([{"LOWER": {"REGEX": "^do"}}], {"POS": "INTJ"}),
        ([{"LOWER": "dog"}], {"POS": "INTJ", "TAG": "UH"}),
    ],
)
def test_a_rule_that_the_shortcut_cannot_follow_is_left_to_spacy(pattern, sets, tmp_path):
    from spacy import blank

    pipeline = blank("en")
    pipeline.add_pipe("attribute_ruler").add([pattern], sets, index=len(pattern) - 1)
    pipeline.to_disk(tmp_path)
    (parse,) = spacy_tagger.Model(tmp_path).parse(["a big dog"])
    assert (parse.upos[-1], parse.xpos[-1]) == ("INTJ", sets.get("TAG", ""))


def test_spacy_loads_with_a_thinc_that_has_no_choice_of_blas(spacy, monkeypatch):
    monkeypatch.setattr("thinc.api.get_ops", lambda name: None)
    model = spacy_tagger.Model(spacy.model_path())
    assert model.pipeline.get_pipe("tok2vec").model.ops.use_blis
    assert model.parse(["Dogs bark."])[0].upos[-1] == "PUNCT"


def test_a_worker_parses_and_measures_without_the_unused_libraries(spacy, tmp_path):
    code = f"""
import sys
from pathlib import Path
from stylevis.analysis import extraction
from stylevis.language import taggers
shard = Path({str(tmp_path / "shard.parquet")!r})
extraction._features_in_worker(extraction.Chunk(["A fine day."], "en", taggers.default("en"), shard))
print(*sys.modules)
"""
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    for name, unused in extraction.UNUSED_IMPORTS.items():
        assert name in imported and imported.isdisjoint(unused)


def test_a_library_that_needs_what_is_hidden_is_imported_whole(tmp_path, monkeypatch):
    (tmp_path / "needy").mkdir()
    (tmp_path / "needy" / "__init__.py").write_text("import needy.part\nimport needed\n")
    (tmp_path / "needy" / "part.py").write_text("VALUE = 1\n")
    (tmp_path / "needed.py").write_text("VALUE = 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    extraction.import_without("needy", ["needed"])
    assert (sys.modules["needy"].part.VALUE, sys.modules["needy"].needed.VALUE) == (1, 2)


def test_parsivar_agrees_with_the_treebank(treebank, run):
    tagger = next((each for each in taggers.installed("fa") if each.name == "parsivar"), None)
    if not tagger:
        pytest.skip("the `persian` extra is not installed")
    assert agreement(tagger, treebank("fa_seraji-ud-test.conllu")[:300]) > 0.9
    assert tagger.parse([odd := "سلام \0 ok"])[0].words == tokenize(odd)
    result = run("features", "من به خانه رفتم.", "--json")
    assert result.json["UPOS"]["VERB"] == 0.2 and set(result.json["Phr"].values()) == {None}
    assert "no dependency parser" in result.err


@pytest.mark.slow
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
