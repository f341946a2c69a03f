"""Datasets and outputs as their authors publish them, and the same files saved in other ways."""

import csv
import io
import json
import shutil
import tarfile
from collections import Counter
from pathlib import Path

import pytest

import stylevis
from tests.samples import INPUTS

LAYOUTS = Path(__file__).parent / "layouts"
CASES = json.loads((LAYOUTS / "cases.json").read_bytes())
EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())


def with_separator(new):
    def save(text, name):
        first = text.partition("\n")[0]
        old = "\t" if "\t" in first else "," if name.endswith(".csv") and name != "polite.csv" else None
        if not old or name == "generate-test.txt":
            return text.encode()
        quoting = csv.QUOTE_NONE if old == "\t" else csv.QUOTE_MINIMAL
        rows = csv.reader(io.StringIO(text), delimiter=old, quoting=quoting)
        csv.writer(saved := io.StringIO(), delimiter=new, lineterminator="\n").writerows(rows)
        return saved.getvalue().encode()

    return save


SAME_CELLS = {
    "as published": lambda text, _: text.encode(),
    "CRLF": lambda text, _: text.replace("\r\n", "\n").replace("\n", "\r\n").encode(),
    "UTF-8 with a BOM": lambda text, _: text.encode("utf-8-sig"),
    "UTF-16": lambda text, _: text.encode("utf-16"),
    "UTF-16, big-endian": lambda text, _: f"\ufeff{text}".encode("utf-16-be"),
}
SAVINGS = SAME_CELLS | {
    "commas": with_separator(","),
    "semicolons": with_separator(";"),
    "tabs": with_separator("\t"),
    "bars": with_separator("|"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", CASES)
def test_layout(run, tmp_path, monkeypatch, name, saving):
    case = CASES[name]
    monkeypatch.chdir(shutil.copytree(LAYOUTS / name, tmp_path / name))
    for file in filter(Path.is_file, Path().rglob("*")):
        if file.suffix != ".arrow":
            file.write_bytes(SAVINGS[saving](file.read_bytes().decode(), file.name))
    if case.get("refused"):
        error = run("add", "mine", *case["add"], status=2).err
        assert all(word in error for word in case["error_mentions"])
        return
    if "correlate" in case:
        assert run("correlate", *case["correlate"], "--json").json["rows"] == case["rows"]
        return
    added = run("add", "mine", *case["add"], "--json").json
    rows = run("show", "mine", "--json").json["rows"]
    pairs = [[row.get("source"), row.get("target")] for row in rows]
    found = {
        "kind": added["kind"],
        "language": [added["language"]],
        "rows": len(rows),
        "splits": Counter(row["split"] for row in rows),
        "labels": sorted(added["styles"]),
        "references": len(rows[0].get("references", ())),
        "first": pairs[0],
        "has": next((pair for pair in pairs if pair == case.get("has")), None),
    }
    if "outputs" in case and "or_refused_with" in case:
        error = run("evaluate", "mine", "--outputs", case["outputs"], status=2).err
        assert any(words in error for words in case["or_refused_with"])
        return
    if "outputs" in case:
        [system] = run("evaluate", "mine", "--outputs", case["outputs"], "--metrics", "bleu", "--json").json[
            "systems"
        ]
        found["bleu"] = round(system["scores"]["bleu"]["value"], 6)
    expected = {key: case[key] for key in case.keys() - {"why", "add", "outputs", "or_refused_with"}}
    if "labels" in expected:
        expected["labels"] = sorted(expected["labels"])
    assert {key: found[key] for key in expected} == expected


def resavings():
    """Each readable input, in each other form that keeps its cells."""
    for case in EXPECTED:
        if "error_mentions" not in EXPECTED[case]:
            is_plain_table = case in ("clean.csv", "looks-missing.csv", "markup.csv", "persian-keyboards.tsv")
            yield from ((case, saving) for saving in (SAVINGS if is_plain_table else SAME_CELLS))


@pytest.mark.parametrize(("case", "saving"), list(resavings()))
def test_an_input_saved_another_way(tmp_path, case, saving):
    original = stylevis.load(*(INPUTS / name for name in case.split()))
    for name in case.split():
        text = (INPUTS / name).read_bytes().decode(original.info.choices["encoding"].split()[0])
        (tmp_path / name).write_bytes(SAVINGS[saving](text, name))
    assert stylevis.load(*(tmp_path / name for name in case.split())).records() == original.records()


def test_turkcorpus(mirror):
    dataset = stylevis.load(mirror / "turkcorpus.tar.xz")
    assert dataset.info.splits == {"train": 0, "dev": 2000, "test": 359}
    assert {len(row["references"]) for row in dataset.records()} == {8}


def test_yelp(mirror, tmp_path):
    with tarfile.open(mirror / "yelp-sentiment.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    data = tmp_path / "data" / "yelp"
    labelled = stylevis.load(data, labelled=True, styles=["negative", "positive"])
    assert labelled.rows.groupby(["label", "split"]).size().tolist() == [2000, 500, 2000, 500]
    references = sorted((tmp_path / "references" / "yelp").glob("reference?.0"))
    paired = stylevis.load(data / "test.0", references[0], references=list(map(str, references[1:])))
    assert paired.info.splits["test"] == 500 and len(paired.records()[0]["references"]) == 4
