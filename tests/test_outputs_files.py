"""A system's outputs as people save them, and BLEU in their language."""

import json

import pandas as pd
import pytest
import sacrebleu

import stylevis
from stylevis import StyleVisError
from stylevis.evaluation import outputs as system_files
from stylevis.evaluation.rows import Rows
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
        return system_files.read(tmp_path / name, Rows(dataset or pairs(), limit=limit))[0].outputs

    return outputs


SHAPES = {
    "system.tsf": TABBED,
    "reordered.tsf": "\n".join(reversed(TABBED.splitlines())),
    "with-other-rows.tsf": TABBED + "one\tmore\n",
    "tokenised-sources.csv": TABLE.assign(source=TABLE["source"].str.upper().str.replace(",", " ,")).to_csv(),
    "by-number.csv": TABLE[["output"]].rename_axis("idx")[::-1].to_csv(),
    "series.csv": pd.Series(OUTPUTS).to_csv(),
    "headed-lines.txt": "\n".join(["prediction", *OUTPUTS]),
    "keyed.json": json.dumps(dict(zip(SOURCES, OUTPUTS, strict=True))),
    "json-lines.txt": "\n".join(json.dumps({"output": text}) for text in OUTPUTS),
    "with-its-name.csv": TABLE.assign(system="T5 small").to_csv(index=False),
    "prediction.csv": TABLE[["output"]].set_axis(["prediction"], axis=1).to_csv(index=False),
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
        (TABBED.replace("gonna", "going to"), "no output for 1 source .* 'gonna be late'"),
        (TABBED.replace("\n", "\tAnother text.\n"), "2 columns that could be the outputs"),
        (TABBED + "thx a lot\tThanks.\n", "2 outputs for the source 'thx a lot'"),
        ("\n".join(OUTPUTS[:3]) + "\n\n", "has 3 lines"),
        ("", "has 0 lines"),
    ],
    ids=["changed", "two-systems", "twice", "short", "empty"],
)
def test_another_shape_is_refused(read, text, said):
    with pytest.raises(StyleVisError, match=said):
        read("system.txt", text)


def test_a_blank_last_line_is_not_guessed_at(read):
    text = "\n".join(OUTPUTS[:4]) + "\n\n"
    with pytest.raises(StyleVisError, match=r"\(4\) or of .* skipped rows \(5\)"):
        read("system.txt", text, pairs(blank=1))
    assert read("system.txt", text) == [*OUTPUTS[:4], ""]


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
def test_bleu_is_tokenised_for_the_language(language, tokenizer, source, target, output):
    table = pd.DataFrame({"source": [source], "target": [target], "split": "test"})
    dataset = samples.load(table, language=language)
    scored = stylevis.evaluate(dataset, outputs={"mine": [output]}, metrics="bleu,self_bleu").to_dict()
    for metric, reference in (("bleu", target), ("self_bleu", source)):
        assert samples.scores(scored)[metric] == pytest.approx(
            sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenizer).score
        )
    assert samples.scores(scored)["bleu"] > 20 and f"tok:{tokenizer}|" in scored["signature"]


def test_training_scores_with_the_languages_tokeniser(run, tmp_path):
    samples.saved(tiny_gpt2.toy_pairs(30), language="th")
    scores = run("train", "gpt2", "sample", "--base", tiny_gpt2.save(tmp_path), "--json").json
    assert "tok:char|" in scores["signature"]


@pytest.fixture
def reviews():
    """Two labels of the same size, so that a file's length does not say which it rewrites."""
    table = (
        samples.pairs(20)
        .assign(polite=samples.pairs(20, seed=1)["polite"])
        .melt(var_name="label", value_name="text")
    )
    table["text"] = [f"{text} {number}" for number, text in enumerate(table["text"])]
    return Rows(samples.load(table.assign(split="test")))


def written(folder, files):
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines))
    return folder


def test_a_file_for_each_direction_is_placed_by_its_words_before_its_name(reviews, tmp_path):
    outputs = [f"{text} !" for text in reviews.inputs]
    to_polite, to_casual = outputs[:20], outputs[20:]
    files = {"mine/polite.txt": to_polite, "mine/casual.txt": to_casual, "whole.txt": outputs}
    files |= {"numbered/out.0": ["a"] * 20, "numbered/out.1": ["b"] * 20}
    found = {each.name: each.outputs for each in system_files.read(written(tmp_path, files), reviews)}
    assert found == {"mine": outputs, "numbered": ["a"] * 20 + ["b"] * 20, "whole": outputs}
    assert [(each.name, each.outputs) for each in system_files.read(tmp_path / "mine", reviews)] == [
        ("mine", outputs)
    ]


def test_a_sample_in_one_direction_does_not_make_a_system_of_each_file(reviews, tmp_path):
    lines = [f"{text}\t{text} !" for text in reviews.inputs]
    written(tmp_path, {"mine/a.tsv": lines[:20], "mine/b.tsv": lines[20:]})
    [system] = system_files.read(tmp_path / "mine", Rows(reviews.dataset, limit=3))
    assert system.outputs == [f"{text} !" for text in reviews.inputs[:3]]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"s/x.txt": ["a"] * 20, "s/y.txt": ["b"] * 20}, "could rewrite the casual texts or the polite ones"),
        ({"s/a.0": ["a"] * 20, "s/b.0": ["b"] * 20}, "both rewrite the casual texts"),
        ({"s/a.0": ["a"] * 20, "s/a.1": ["b"] * 19}, "no file for the polite texts.* has 19 lines"),
    ],
)
def test_unclear_directions_are_refused(reviews, tmp_path, files, said):
    with pytest.raises(StyleVisError, match=said):
        system_files.read(written(tmp_path, files), reviews)


def test_a_limit_on_a_short_file_takes_the_first_rows_and_a_sample_is_seeded(reviews, tmp_path):
    files = {"short.txt": reviews.inputs[:6], "whole.txt": reviews.inputs}
    paths = [written(tmp_path, files) / name for name in files]
    first = stylevis.evaluate(reviews.dataset, outputs=paths[::-1], limit=6, metrics="copy_rate")
    assert first.to_dict()["rows"] == "the first 6 test rows" and set(first.table["copy_rate"]) == {1}
    listed = stylevis.evaluate(
        reviews.dataset, outputs={"a": files["short.txt"]}, limit=6, metrics="copy_rate"
    )
    assert set(listed.table["copy_rate"]) == {1}
    sampled = stylevis.evaluate(reviews.dataset, outputs=paths[1], sample=6, metrics="copy_rate")
    assert sampled.to_dict()["rows"] == "a seeded 6 test rows" and set(sampled.table["copy_rate"]) == {1}
    assert sampled.rows["source"].tolist()[:6] != reviews.inputs[:6]


@pytest.mark.parametrize(
    ("files", "sides"),
    [
        (["to_polite.txt", "to_casual.txt"], "ab"),
        (["casual2polite.txt", "polite2casual.txt"], "ab"),
        (["from-polite.txt", "from-casual.txt"], "ba"),
        (["test.1-0.tsf", "test.0-1.tsf"], "ba"),
    ],
)
def test_a_name_that_says_the_direction_places_a_file(reviews, tmp_path, files, sides):
    written(tmp_path, {f"s/{files[0]}": ["a"] * 20, f"s/{files[1]}": ["b"] * 20})
    assert system_files.read(tmp_path, reviews)[0].outputs == [sides[0]] * 20 + [sides[1]] * 20


def test_a_label_alone_does_not_say_the_direction(reviews, tmp_path):
    with pytest.raises(StyleVisError, match="could rewrite"):
        system_files.read(
            written(tmp_path, {"s/polite.txt": ["a"] * 20, "s/casual.txt": ["b"] * 20}), reviews
        )


def test_the_datasets_own_ids_place_outputs_and_an_option_names_their_column(run, tmp_path):
    ids = ["k7", "k3", "k9", "k1", "k5"]
    samples.saved(pd.DataFrame({"id": ids, "source": SOURCES, "target": OUTPUTS, "split": "test"}))
    table = pd.DataFrame({"id": ids, "greedy": "No idea.", "beam": OUTPUTS}).sort_values("id")
    table.to_csv(file := tmp_path / "run.csv", index=False)
    command = ("evaluate", "sample", "--outputs", file, "--metrics", "chrf", "--json")
    assert "--output-column" in run(*command, status=2).err
    assert samples.scores(run(*command, "--output-column", "beam").json) == {"chrf": 100}


def test_a_request_that_failed_in_a_batch_is_no_output(tmp_path):
    replies = [{"content": text, "finish_reason": "stop"} for text in OUTPUTS]
    replies[0]["finish_reason"] = "STOP"
    replies[1] = {"content": "No,", "finish_reason": "length"}
    replies[2] = {"content": None, "error": {"message": "Rate limit."}}
    (file := tmp_path / "batch.jsonl").write_text("\n".join(map(json.dumps, replies)))
    result = stylevis.evaluate(pairs(), outputs=file, metrics="chrf")
    assert result.rows.query("system != 'copy'")["output"].tolist() == [OUTPUTS[0], *OUTPUTS[3:]]


@pytest.mark.parametrize(
    ("prepare", "removed"),
    [
        (lambda text: text.replace("e", "e ##").replace("## ", "").replace("e ##.", "e."), "subword marks"),
        (lambda text: text.replace("é", "Ã©").replace(" ", " Ġ"), "subword marks"),
        (lambda text: text.replace(" ", "</w> "), "subword marks"),
        (lambda text: json.dumps(text)[1:-1], "escapes"),
        ("<s> {}<|im_end|>".format, "special tokens"),
        ("{}</s> and more".format, "special tokens"),
        ("eng_Latn {}<｜end▁of▁sentence｜>".format, "special tokens"),
        ("<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>".format, "special tokens"),
        ("<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>{}".format, "special tokens"),
        ("They want it polite.</think>\n{}".format, "a think block"),
        ("Certainly! Here's a more formal version of your text:\n\n“{}”".format, "an announcement"),
        ("**Polite version:** **{}**".format, "an announcement"),
        ("Вот вежливый вариант: {}".format, "an announcement"),
        ("{}\n\nLet me know if you need anything else!".format, "an afterword"),
        ('"{}"'.format, "enclosing marks"),
        ("```text\n{}\n```".format, "enclosing marks"),
        ("1. {}".format, "numbering"),
    ],
)
def test_what_no_system_meant_is_removed_and_counted(prepare, removed):
    texts = [f"Please send the {noun} to the café today." for noun in ("stapler", "form", "map")]
    dataset = samples.load(pd.DataFrame({"source": ["a", "b", "c"], "target": texts, "split": "test"}))
    outputs = {"mine": list(map(prepare, texts))}
    result = stylevis.evaluate(dataset, outputs=outputs, metrics="chrf")
    assert result.rows["output"][:3].tolist() == texts
    assert result.to_dict()["systems"][0]["cleaned"] == {removed: 3}
    as_is = stylevis.evaluate(dataset, outputs=outputs, metrics="chrf", as_is=True)
    assert as_is.rows["output"][:3].tolist() == outputs["mine"]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("heres the plan, we leave", "Here is the plan: we leave."),
        ("here is the new version 2.0", "Here is the new version: 2.0."),
        ("need python 3.9", "Python version: 3.9 is required."),
        ("use <s>this</s> tag", "Please use <s>this</s> tag."),
        ("he said no", '"No," he said.'),
        ("done. lmk if any qs", "It is done.\nLet me know if you have any questions."),
        ("wtf is this", "what the f@@ is this"),
    ],
)
def test_what_a_system_meant_stays(source, output):
    dataset = samples.load(
        pd.DataFrame({"source": [source, *SOURCES], "target": "Another.", "split": "test"})
    )
    assert (
        stylevis.evaluate(dataset, outputs={"mine": [output, *OUTPUTS]}, metrics="chrf").rows["output"][0]
        == output
    )


@pytest.mark.parametrize(
    "beside",
    [
        {"system": "bart"},
        {"predicted_label": list("ababa")},
        {"generated_at": list("abcde")},
        {"reference": SOURCES},
    ],
)
def test_a_column_of_something_else_is_not_taken_for_the_outputs(read, beside):
    table = pd.DataFrame({"source": SOURCES, **beside, "result": OUTPUTS})
    assert read("run.csv", table.to_csv(index=False)) == OUTPUTS


def test_blank_outputs_are_scored_and_not_the_references_beside_them(read):
    table = pd.DataFrame({"source": SOURCES, "reference": OUTPUTS, "output": ""})
    assert read("run.csv", table.to_csv(index=False)) == [""] * 5


def test_a_mapping_or_a_table_in_python_is_matched_as_a_file_is():
    outputs = {"mapping": dict(zip(SOURCES[::-1], OUTPUTS[::-1], strict=True)), "table": TABLE[::-1]}
    rows = stylevis.evaluate(pairs(), outputs=outputs, metrics="chrf").rows
    assert rows["output"][:10].tolist() == OUTPUTS * 2


def test_outputs_for_other_rows_are_refused():
    table = samples.pairs(400)
    table["polite"] = [f"{text} for no{number:x}z" for number, text in enumerate(table["polite"])]
    dataset = samples.load(table[:300].assign(split=["dev", "test"] * 150))
    dev, test = (dataset.select(split)["target"].tolist() for split in ("dev", "test"))
    for outputs, said in [
        (dev, "belongs to the dev row"),
        (test[:130] + test[131:] + ["one more"], "line 262 .* belongs to the test row at sample, line 264"),
        (sorted(test, key=len), "rewrite other rows"),
        ([f"an output {number % 40} for another dataset" for number in range(150)], "no more like their own"),
    ]:
        with pytest.raises(StyleVisError, match=said):
            stylevis.evaluate(dataset, outputs={"mine": outputs}, metrics="chrf", sample=3)


def test_one_stray_byte_is_refused_with_its_line(tmp_path):
    texts = [f"من فردا به خانه نمی آیم {number}" for number in range(20)]
    dataset = samples.load(pd.DataFrame({"source": "نمیام", "target": texts, "split": "test"}), language="fa")
    lines = [text.encode() for text in texts]
    lines[11] += b"\xff"
    (file := tmp_path / "mine.txt").write_bytes(b"\n".join(lines))
    with pytest.raises(StyleVisError, match="line 12: the byte 0xff"):
        stylevis.evaluate(dataset, outputs=file, metrics="bleu")
