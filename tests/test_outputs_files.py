"""A system's outputs as people save them, and BLEU in their language."""

import json

import pandas as pd
import pytest
import sacrebleu

from stylevis import StyleVisError
from stylevis.evaluation import scoring as evaluation
from stylevis.evaluation.rows import System, Trial, from_file
from stylevis.language import embeddings
from tests import samples, tiny_gpt2

SOURCES = ["hey, can u send it", 'he said "no way', "gonna be late", "dunno; ask him", "thx a lot"]
OUTPUTS = ["Could you send it?", '"No," he said.', "Sorry, I will be late.", "Please ask him.", "Thank you."]
TABLE = pd.DataFrame({"source": SOURCES, "output": OUTPUTS})
TABBED = "".join(f"{source}\t{output}\n" for source, output in zip(SOURCES, OUTPUTS, strict=True))


def pairs(splits="test", blank=None):
    targets = ["" if at == blank else f"Reference number {at}." for at in range(len(SOURCES))]
    return samples.load(pd.DataFrame({"source": SOURCES, "target": targets, "split": splits}))


@pytest.fixture
def read(tmp_path):
    def outputs(name, text, dataset=None, limit=None):
        (tmp_path / name).write_text(text, "utf-8")
        return from_file(tmp_path / name, dataset or pairs(), "test", limit, None)[1].outputs

    return outputs


SHAPES = {
    "system.tsf": TABBED,
    "headed.txt": "input\tmy rewrite\n" + TABBED + "\n\n",
    "blank-lines.txt": "\n".join(OUTPUTS) + "\n\n \n",
    "system.csv": TABLE.to_csv(index=False),
    "output-first.csv": TABLE[["output", "source"]].to_csv(index=False, header=False, sep=";"),
    "bars.txt": TABBED.replace("\t", "|"),
    "numbered.csv": TABLE.assign(target="A reference.").to_csv(),
    "one-column.csv": TABLE[["output"]].to_csv(index=False),
    "system.jsonl": "\n".join(map(json.dumps, TABLE.to_dict("records"))),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_outputs_are_found(read, name):
    assert read(name, SHAPES[name]) == OUTPUTS
    assert read(name, SHAPES[name], limit=2) == OUTPUTS[:2]


@pytest.mark.parametrize("text", ["\n".join(OUTPUTS) + "\n\n", TABBED], ids=["alone", "beside"])
def test_a_line_for_each_line_of_the_users_file(read, text):
    assert read("system.txt", text, pairs(blank=2)) == OUTPUTS[:2] + OUTPUTS[3:]
    mixed = pairs(["train", "test", "test", "dev", "test"], blank=2)
    assert read("system.txt", text, mixed) == [OUTPUTS[1], OUTPUTS[4]]
    of_the_split = "\n".join(text.split("\n")[at] for at in (1, 2, 4))
    assert read("system.txt", of_the_split, mixed) == [OUTPUTS[1], OUTPUTS[4]]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (TABBED.replace("gonna", "going to"), "row 3 should have 'gonna be late'"),
        ("\n".join(reversed(TABBED.splitlines())), "none holds the sources"),
        (TABBED.replace("\n", "\tAnother text.\n"), "2 columns that could be the outputs"),
        (TABBED + "one\tmore\n", "has 6 lines"),
        ("\n".join(OUTPUTS[:3]) + "\n\n", "has 3 lines"),
        ("", "has 0 lines"),
    ],
    ids=["changed", "reordered", "two-systems", "long", "short", "empty"],
)
def test_another_shape_is_refused(read, text, said):
    with pytest.raises(StyleVisError, match=said):
        read("system.txt", text)


def test_a_blank_last_line_is_not_guessed_at(read, caplog):
    text = "\n".join(OUTPUTS[:4]) + "\n\n"
    with pytest.raises(StyleVisError, match=r"\(4\) or of .* skipped rows \(5\)"):
        read("system.txt", text, pairs(blank=1))
    assert read("system.txt", text) == [*OUTPUTS[:4], ""] and "1 blank output" in caplog.text


@pytest.mark.parametrize(
    ("language", "tokenizer", "source", "target", "output"),
    [
        ("zh", "zh", "明天我来不了啦", "我明天无法出席，十分抱歉。", "我明天无法出席，抱歉。"),
        ("ja", "char", "あした行けない", "明日は出席できません。", "明日は参加できません。"),
        ("fa", "intl", "نمیام، خب؟", "من فردا به خانه نمی آیم، درست است؟", "من فردا به خانه نمی آیم؟"),
        (
            "de",
            "13a",
            "komm morgen nicht",
            "Ich kann morgen leider nicht kommen.",
            "Ich kann morgen leider nicht.",
        ),
    ],
)
def test_bleu_is_tokenised_for_the_language(monkeypatch, language, tokenizer, source, target, output):
    monkeypatch.setattr(embeddings, "embed", lambda texts, *_: pd.DataFrame([1.0] * len(texts)).to_numpy())
    table = pd.DataFrame({"source": [source], "target": [target], "split": "test"})
    scored = evaluation.evaluate(Trial(samples.load(table, language=language)), System("mine", [output]))
    for value, reference in ((scored.measures.bleu.value, target), (scored.measures.self_bleu, source)):
        assert value == pytest.approx(
            sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenizer).score
        )
    assert scored.measures.bleu.value > 20 and f"tok:{tokenizer}|" in scored.signature


def test_training_scores_with_the_languages_tokeniser(run, tmp_path):
    samples.saved(tiny_gpt2.toy_pairs(30), language="th")
    scores = run("train", "gpt2", "sample", "--base", tiny_gpt2.save(tmp_path), "--json").json
    assert "tok:char|" in scores["signature"]
