"""Datasets from a server on loopback that answers as the Hugging Face Hub does."""

import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants, hf_hub_url

import stylevis
from stylevis.datasets import library, limits
from stylevis.errors import StyleVisError
from stylevis.ui.common import access
from tests import pages, samples

ADDRESS = "hf://datasets/ada/notes"
COMMIT = "c0ffee" + "0" * 34


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serve one repository, whose `files` and `card` a test fills in. `asked` has the paths that were requested."""
    repo = SimpleNamespace(files={}, card={}, asked=[], is_gated=False)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(urlsplit(self.path).path)
            repo.asked.append(path)
            file = path.removeprefix(f"/datasets/ada/notes/resolve/{COMMIT}/")
            if path in ("/api/datasets/ada/notes", "/api/datasets/ada/notes/revision/v1"):
                siblings = [{"rfilename": name, "size": len(content)} for name, content in repo.files.items()]
                listing = {"id": "ada/notes", "sha": COMMIT, "cardData": repo.card, "siblings": siblings}
                self.answer(200, json.dumps(listing).encode())
            elif file not in repo.files:
                self.answer(404, b"", "RepoNotFound")
            elif repo.is_gated:
                self.answer(403, b"", "GatedRepo")
            else:
                self.answer(200, repo.files[file])

        def do_HEAD(self):
            self.do_GET()

        def answer(self, status, body, error=None):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", COMMIT)
            if error:
                self.send_header("X-Error-Code", error)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        # The library makes both from HF_ENDPOINT when it is imported: one for listings, and one for files.
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        assert hf_hub_url("ada/notes", "train.csv", repo_type="dataset").startswith(endpoint)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("STYLEVIS_OFFLINE", raising=False)
        yield repo
        server.shutdown()


def csv(count, seed=0):
    return samples.pairs(count, seed).to_csv(index=False).encode()


def config(name, **splits):
    return {
        "config_name": name,
        "data_files": [{"split": split, "path": path} for split, path in splits.items()],
    }


def test_splits_and_licence_come_from_the_card(run, hub):
    hub.files = {
        "a-1.csv": csv(4),
        "a-2.csv.gz": gzip.compress(csv(3, 1)),
        "b/x.csv": csv(2, 2),
        "c.csv": csv(9),
    }
    hub.card = {"license": "cc-by-4.0", "configs": [config("default", train="a-*", validation=["b/*.csv"])]}
    added = run("add", "mine", ADDRESS, "--json").json
    assert (added["splits"], added["licence"]) == ({"train": 7, "dev": 2, "test": 0}, "cc-by-4.0")
    assert added["choices"]["from"] == "ada/notes at c0ffee00"
    assert not any(path.endswith("c.csv") for path in hub.asked)
    assert stylevis.load(f"{ADDRESS}@v1").records() == library.load("mine").records()


def test_without_a_card_the_names_give_the_splits_and_no_code_is_downloaded(hub):
    hub.files = {"notes.py": b"raise SystemExit", "data.pkl": b"x", ".gitattributes": b"x", "README.md": b"x"}
    with pytest.raises(StyleVisError, match="runs no loading script"):
        stylevis.load(ADDRESS)
    assert hub.asked == ["/api/datasets/ada/notes"]
    hub.files |= {"train.csv": csv(5), "test.csv": csv(2, 1)}
    dataset = stylevis.load(ADDRESS)
    assert (dataset.name, dataset.info.splits) == ("notes", {"train": 5, "dev": 0, "test": 2})


def test_a_configuration_must_be_chosen_unless_one_is_the_default(run, hub):
    hub.files = {"mail/train.csv": csv(5), "chat/train.csv": csv(3)}
    hub.card = {"configs": [{"config_name": name, "data_dir": name} for name in ("mail", "chat")]}
    assert "--config one of: mail, chat" in run("add", "mine", ADDRESS, status=2).err
    assert run("add", "mine", ADDRESS, "--config", "chat", "--json").json["rows"] == 3
    hub.card["configs"][0]["default"] = True
    assert len(stylevis.load(ADDRESS)) == 5


@pytest.mark.parametrize(
    "configs",
    [
        [],
        [config("default", de="data/de-*", pt_BR="data/pt-*")],
        [config("deu_Latn", train="data/de-*"), config("pt-BR", train="data/pt-*")],
    ],
)
def test_splits_or_configurations_that_are_languages_become_a_column(hub, configs):
    hub.files = {
        f"data/{name}-00000-of-00001.parquet": samples.pairs(3).to_parquet() for name in ("de", "pt")
    }
    hub.card = {"configs": configs}
    dataset = stylevis.load(ADDRESS)
    assert (dataset.info.language, dataset.info.language_column) == ("mul", "language")
    assert dataset.rows["language"].tolist() == ["de"] * 3 + ["pt"] * 3


def test_other_splits_become_a_column(hub):
    hub.files = {"a.csv": csv(2), "b.csv": csv(1, 1)}
    hub.card = {"configs": [config("default", yelp="a.csv", amazon="b.csv")]}
    assert stylevis.load(ADDRESS).rows["subset"].tolist() == ["yelp", "yelp", "amazon"]


def test_refusals(run, hub, monkeypatch):
    hub.files, hub.is_gated = {"train.csv": csv(5)}, True
    assert "is gated" in run("add", "mine", ADDRESS, status=2).err
    assert "has no dataset ada/other" in run("add", "mine", "hf://datasets/ada/other", status=2).err
    assert "hf://datasets/OWNER/REPO" in run("add", "mine", "hf://ada/notes", status=2).err
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    assert "larger than the limit" in run("add", "mine", ADDRESS, status=2).err
    hub.asked.clear()
    monkeypatch.setenv("STYLEVIS_OFFLINE", "1")
    assert "STYLEVIS_OFFLINE" in run("add", "mine", ADDRESS, status=2).err and not hub.asked


def test_the_form_takes_a_name_only_where_paths_may_be_named(hub, monkeypatch):
    label = "Or a dataset on the Hugging Face Hub"
    hub.files = {"train.csv": csv(5)}
    page = pages.open_page("datasets")
    pages.labelled(page.text_input, label).set_value("ada/notes").run()
    pages.press(page, "Add the dataset")
    assert library.info("notes").size == 5
    monkeypatch.setattr(access, "may_name_paths", lambda: False)
    assert label not in [each.label for each in pages.open_page("datasets").text_input]
