import functools
import http.server
import shutil
import threading
import zipfile
from dataclasses import replace

import pytest

from stylevis.datasets import fetch, library
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.corpora import switchboard

TABLE = b'toxic\tneutral1\tneutral2\tneutral3\nyou fool\t"you are\nwrong"\tno\t\ndarn it\toh no\t\t\n'


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """`paradetox`, served on loopback."""
    (tmp_path / "paradetox.tsv").write_bytes(TABLE)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/paradetox.tsv"
        monkeypatch.setitem(
            CATALOGUE,
            "paradetox",
            replace(CATALOGUE["paradetox"], urls=(url,), sha256=fetch.content_checksum({"": TABLE})),
        )
        yield url
        server.shutdown()


def test_a_download(run, upstream):
    result = run("fetch", "paradetox")
    assert "CC0" in result.out and "Logacheva" in result.out and "Downloading" in result.err
    shown = run("show", "paradetox", "--json")
    assert [row["references"] for row in shown.json["rows"]] == [["you are\nwrong", "no"], ["oh no"]]
    assert "offensive" in shown.err and library.load("paradetox").rows["line"].tolist() == [2, 4]
    run("remove", "paradetox")
    assert [dataset["name"] for dataset in run("list", "--json").json["datasets"]] == ["bible"]


def test_a_failed_download_names_the_address_and_leaves_nothing(run, upstream, tmp_path, home):
    (tmp_path / "paradetox.tsv").unlink()
    error = run("fetch", "paradetox", status=2).err
    assert upstream in error and "404" in error and "--from" in error
    assert not list(home.rglob("*.parquet"))


def test_a_changed_file_is_refused(run, upstream, tmp_path):
    (tmp_path / "paradetox.tsv").write_bytes(TABLE[:-8])
    assert "checksum" in run("fetch", "paradetox", status=2).err
    assert not library.exists("paradetox")


def test_a_users_dataset_of_the_same_name_is_kept_and_not_taken_for_the_papers(run, tmp_path):
    (tmp_path / "mine.csv").write_text("source,target\nmy own,rows here\n")
    run("add", "flickr", tmp_path / "mine.csv")
    assert "--overwrite" in run("fetch", "flickr", "--from", tmp_path, status=2).err
    assert "published" not in run("analyze", "flickr", "--only", "similarity").out
    assert run("tag", "flickr", "--json").json["tags"] == {}


def test_a_mirror(run, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("STYLEVIS_MIRROR", str(mirror))
    assert [dataset["rows"] for dataset in run("fetch", "bias", "disfl-qa", "--json").json["datasets"]] == [
        1000,
        11824,
    ]
    assert library.info("bias").notes == ("These files hold only: test.",)
    assert [skip.reason for skip in library.info("disfl-qa").skipped] == ["blank source"]
    shutil.copy(mirror / "wnc.tar.xz", tmp_path / "shekasteh.tar.xz")
    assert "checksum" in run("fetch", "shekasteh", "--from", tmp_path, status=2).err
    assert "holds no copy" in run("fetch", "flickr", "--from", tmp_path, status=2).err


def test_gyafc_comes_from_the_users_copy(run, tmp_path):
    assert "on request" in run("fetch", "gyafc-em", status=2).err
    for domain in ("Entertainment_Music", "Family_Relationships"):
        for split in ("train", "tune", "test"):
            (folder := tmp_path / "GYAFC_Corpus" / domain / split).mkdir(parents=True)
            for name in ["informal", "formal", *(f"formal.ref{n}" for n in range(4) if split != "train")]:
                (folder / name).write_text(f"{domain[0]} {name}\n")
    run("fetch", "gyafc-fr", "--from", tmp_path)
    assert run("show", "gyafc-fr", "--json").json["rows"][:2] == [
        {"source": "F informal", "target": "F formal", "references": ["F formal"], "split": "train"},
        {
            "source": "F informal",
            "target": "F formal.ref0",
            "references": [f"F formal.ref{n}" for n in range(4)],
            "split": "dev",
        },
    ]


def test_yelp_gender(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "yelp.zip", "w") as archive:
        for label in ("male", "female"):
            for split in ("train", "dev", "test"):
                archive.writestr(f"gender_data/{label}_only.{split}.en", f"{label} {split}\n")
    run("fetch", "yelp-gender", "--from", tmp_path / "yelp.zip")
    rows = run("show", "yelp-gender", "--json").json["rows"]
    assert len(rows) == 6 and all(row["text"] == f"{row['label']} {row['split']}" for row in rows)


def test_switchboard_markup():
    markup = "[ [ I, + {F uh, } my sis-, sister has, ] + she just had ] a baby <laughter>. / *[[a comment]]"
    assert switchboard.sides(markup) == ("i my sister has she just had a baby", "she just had a baby")


def test_a_dead_address_says_how_to_give_a_copy_and_that_works(run, monkeypatch, tmp_path):
    monkeypatch.setenv("STYLEVIS_OFFLINE", "1")
    said = run("fetch", "yelp-gender", status=2).err
    assert "reported dead" in said and "gender_data.tar or the files" in said and "--from" in said
    for label in ("male", "female"):
        for split in ("train", "dev", "test"):
            (tmp_path / f"{label}_only.{split}.en").write_text(f"a {label} review for {split}\n")
    run("fetch", "yelp-gender", "--from", tmp_path)
    rows = library.load("yelp-gender").rows
    assert len(rows) == 6 and (rows["text"].str.split().str[1] == rows["label"]).all()
