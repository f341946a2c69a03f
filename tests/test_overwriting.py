"""Nothing that a user has is lost to a command that writes, replaces or removes."""

import threading

import pytest

import stylevis
from stylevis import StyleVisError
from stylevis.datasets import library
from tests import samples


@pytest.fixture
def table():
    return samples.pairs(60).assign(split=["train"] * 50 + ["test"] * 10)


@pytest.fixture
def scored(table):
    stylevis.add("sample", table, language="en")
    stylevis.evaluate("sample", outputs={"mine": table["polite"][50:]}, metrics="chrf")


def systems(name):
    return [each["name"] for each in stylevis.systems(name).to_dict()["systems"]]


@pytest.mark.parametrize(
    "command",
    [
        ("evaluate", "sample", "--kept", "--metrics", "chrf", "-o"),
        ("report", "sample", "-o"),
        ("tag", "sample", "--export"),
    ],
)
def test_an_existing_file_is_replaced_only_when_asked(run, scored, no_tagger, tmp_path, command):
    (file := tmp_path / "mine.json").write_text("precious")
    assert "--overwrite" in run(*command, file, status=2).err and file.read_text() == "precious"
    run(*command, file, "--overwrite")
    assert file.read_text().startswith("{")


@pytest.mark.parametrize("flag", ["-o", "--rows"])
def test_an_input_is_never_written_over(run, scored, table, tmp_path, flag):
    (tmp_path / "runs").mkdir()
    table[50:][["casual", "polite"]].to_csv(file := tmp_path / "runs" / "mine.csv", index=False)
    before = file.read_bytes()
    for given in (file, file.parent):
        command = ("evaluate", "sample", "--outputs", given, "--metrics", "chrf", flag, file)
        run(*command, status=2)
        assert "one of the inputs" in run(*command, "--overwrite", status=2).err
    with pytest.raises(StyleVisError, match="one of the inputs"):
        stylevis.export(file, file, overwrite=True)
    assert file.read_bytes() == before


def test_a_text_export_leaves_no_file_of_an_older_one(table, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    stylevis.export(samples.load(table), tmp_path / "out.txt")
    stylevis.export(samples.load(table), tmp_path / "out.txt", split="test", overwrite=True)
    names = sorted(file.name for file in tmp_path.iterdir())
    assert names == ["notes.txt", "out.test.source.txt", "out.test.target.txt"]


def test_a_copy_has_systems_of_its_own(scored):
    stylevis.add("copy", stylevis.load("sample"))
    stylevis.evaluate("copy", outputs={"mine": library.load("copy").select("test")["target"]}, metrics="chrf")
    stylevis.systems("copy", remove="mine")
    assert (systems("sample"), systems("copy")) == (["mine"], [])


def test_a_correction_in_train_keeps_the_systems_and_the_details(scored, table):
    stylevis.add("sample", table, offensive=True, overwrite=True)
    stylevis.edit("sample", styles=("rude", "kind"), licence="CC BY 4.0", citation="Us, 2026.")
    table.loc[0, "casual"] += "!"
    info = stylevis.add("sample", table, overwrite=True).dataset.info
    assert (info.styles, info.credit.licence, info.offensive) == (("rude", "kind"), "CC BY 4.0", True)
    assert samples.scores(stylevis.evaluate("sample", kept=True, metrics="chrf").to_dict()) == {"chrf": 100}
    turned = stylevis.add("sample", table, source="polite", target="casual", overwrite=True).dataset
    assert turned.info.styles == ("kind", "rude")


def test_scores_do_not_outlast_their_references_and_outputs_outlast_their_rows(scored, table):
    from stylevis.evaluation import kept_systems

    table.loc[55, "polite"] = "Another reference."
    stylevis.add("sample", table, overwrite=True)
    [group] = kept_systems.groups(library.load("sample")).values()
    assert kept_systems.scoreboard(group) is None
    assert samples.scores(stylevis.evaluate("sample", kept=True, metrics="chrf").to_dict())["chrf"] < 100
    stylevis.add("sample", table[:55], overwrite=True)
    [kept] = stylevis.systems("sample").to_dict()["systems"]
    assert kept["rows"] == "all 10 test rows, which have changed since"


def test_removing_a_dataset_leaves_none_of_its_texts(cache, scored, home):
    stylevis.remove("sample")
    assert not [*home.rglob("*.parquet"), *cache.glob("results/*/*"), *cache.rglob("*.xz")]


def test_two_edits_at_once_both_stand(scored, monkeypatch):
    load, other = library.load, threading.Thread(target=lambda: stylevis.edit("sample", citation="Us, 2026."))

    def load_while_another_edits(name):
        dataset = load(name)
        if not other.ident:
            other.start()
            other.join(1)
        return dataset

    monkeypatch.setattr(library, "load", load_while_another_edits)
    stylevis.edit("sample", licence="MIT")
    other.join()
    credit = library.info("sample").credit
    assert (credit.licence, credit.citation) == ("MIT", "Us, 2026.")


@pytest.mark.parametrize("output", ["release", "release.parquet"])
def test_an_export_that_is_added_again_has_its_details(scored, no_tagger, tmp_path, output):
    stylevis.edit("sample", styles=("rude", "kind"), licence="CC BY-SA 2.0", description="Requests.")
    stylevis.export("sample", tmp_path / output)
    info = stylevis.add("again", tmp_path / output).dataset.info
    assert (info.styles, info.credit.licence, info.description) == (
        ("rude", "kind"),
        "CC BY-SA 2.0",
        "Requests.",
    )


def test_an_option_for_one_value_refuses_a_second(run):
    assert "--file takes one value" in run("study", "s", "--file", "a.csv", "--file", "b.csv", status=2).err


def test_a_model_in_a_folder_is_replaced_only_when_asked(scored, tmp_path):
    stylevis.train("rules", "sample", into=tmp_path)
    with pytest.raises(StyleVisError, match="there already"):
        stylevis.train("rules", "sample", into=tmp_path)
