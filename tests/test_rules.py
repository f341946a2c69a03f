import subprocess
import sys

import pandas as pd
import pytest

import stylevis
from stylevis import models
from stylevis.models import instant
from stylevis.models.ruleset import Rule, Rules
from tests import samples


def rule(source, target, left=None, right=None, count=9, before=True, after=True):
    return Rule(tuple(source.split()), left, right, target, before, after, count, places=10)


RULES = Rules(
    [
        rule("thou", "you"),
        rule("thou art", "you are"),
        rule("art", "craft", count=6),
        rule("art", "skill", left="my"),
        rule("and", "", left=""),
        rule("verily", ""),
        rule(":", ".", before=False),
        rule(",", "", right="that"),
        rule("", '"', left="said", after=False),
    ],
    capitalises=True,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thou art  kind,\tthou iPhone 😀", "You are  kind,\tyou iPhone 😀"),
        ("THOU ART KIND", "YOU ARE KIND"),
        ("my art, his art", "my skill, his craft"),
        ("And he and I", "He and I"),
        ("It is so, verily.", "It is so."),
        ("I know, that it is: go", "I know that it is. Go"),
        ("He said go", 'He said "go'),
        ("At 3:30 see http://x.org/thou or thou@x.org", "At 3:30 see http://x.org/thou or thou@x.org"),
        ("Verily", "Verily"),
        ("", ""),
    ],
)
def test_rules_keep_all_else_as_typed(text, expected):
    assert RULES.apply(text)[0] == expected


def test_bibles_rules_are_the_reference_and_gain_twelve_points(run):
    trained = run("train", "rules", "bible", "--json").json
    assert trained["rules"] == 8199 and trained["bleu"] - trained["copy_bleu"] >= 12
    [done] = run("transfer", "bible-rules", "And he gave it unto Zoë.", "--json").json["outputs"]
    assert done["output"] == "He gave it to Zoë."
    assert [(each["source"], each["target"]) for each in done["rules"]] == [("and", ""), ("unto", "to")]
    scored = run("evaluate", "bible", "--model", "bible-rules", "--metrics", "bleu", "--json").json
    assert [each["name"] for each in scored["baselines"]] == ["copy", "rules"]
    assert scored["baselines"][1]["scores"]["bleu"]["value"] == pytest.approx(trained["bleu"])


def test_a_rule_needs_three_uses_and_over_half_of_its_places():
    rows = [
        (f"{word} {noun}", f"{other} {noun}", "train")
        for word, other, count in (("a", "x", 3), ("b", "y", 2), ("c", "z", 3), ("c", "c", 2))
        for noun in samples.NOUNS[:count]
    ]
    dataset = samples.load(pd.DataFrame(rows, columns=["source", "target", "split"]))
    trained = stylevis.train("rules", dataset)
    assert stylevis.transfer(trained, "a b c").outputs == ["x b c"] and trained.to_dict()["bleu"] is None
    assert stylevis.transfer(stylevis.train("rules", dataset, reverse=True), "x y z").outputs == ["a y c"]


def test_rules_load_no_torch():
    samples.saved(samples.pairs(50))
    script = (
        "import sys, stylevis as s; s.transfer(s.train('rules', 'sample'), 'hey'); "
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_baseline_is_never_scored_on_what_it_learnt_from():
    dataset = samples.load(samples.pairs(50))
    for split, expected in (("test", ["mine", "copy", "rules"]), ("train", ["mine", "copy"])):
        outputs = {"mine": dataset.select(split)["target"]}
        assert (
            list(stylevis.evaluate(dataset, outputs=outputs, split=split, metrics="bleu").table.index)
            == expected
        )


def test_damaged_rules_are_refused_if_saved_and_learnt_again_if_cached(run, cache):
    dataset = samples.saved(samples.pairs(50))
    run("train", "rules", "sample")
    for model in (models.get("sample-rules"), instant.learn(models.kinds()["rules"], dataset)):
        (model.folder / "rules.json.xz").write_bytes(b"")
    assert "damaged" in run("transfer", "sample-rules", "hey", status=2).err
    assert (instant.learn(models.kinds()["rules"], dataset).folder / "rules.json.xz").read_bytes()
    with pytest.raises(stylevis.StyleVisError, match="unpaired"):
        stylevis.train("rules", samples.load(samples.authored(), "authored"))
