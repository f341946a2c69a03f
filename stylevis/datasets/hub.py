"""Datasets on the Hugging Face Hub. Only their data files are downloaded, so none of their code can run."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from stylevis import paths, progress
from stylevis.datasets import limits
from stylevis.datasets.archives import Files, is_archive, read_files
from stylevis.datasets.dataset import Credit, Dataset
from stylevis.datasets.readers import ReadOptions, is_data, names, read_parts
from stylevis.datasets.readers.table import Part
from stylevis.errors import StyleVisError, listed
from stylevis.language.codes import known_code

Config = dict[str, Any]  # an entry under `configs` in a dataset's card
_ADDRESS = re.compile(r"hf://datasets/(?P<repo>[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w./-]*\w))?/?")
_SHARD = re.compile(
    r"data/(?P<split>[\w.]+)-\d{5}-of-\d{5}.*"
)  # how the Hub names a split that no card lists
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_address(data: object) -> bool:
    return isinstance(data, str) and data.startswith("hf://")


def read(name: str | None, address: str, options: ReadOptions) -> Dataset:
    """Download and read `hf://datasets/OWNER/REPO`, which may end in `@REVISION`."""
    from huggingface_hub import HfApi

    if not (match := _ADDRESS.fullmatch(address)):
        raise StyleVisError(f"{address} is not the address of a dataset. Write hf://datasets/OWNER/REPO.")
    if paths.offline():
        raise StyleVisError(
            f"STYLEVIS_OFFLINE forbids downloading {address}. Unset it, or add a copy of the files."
        )
    api, repo = HfApi(), match["repo"]
    try:
        listing = api.dataset_info(repo, revision=match["revision"], files_metadata=True, timeout=30)
    except Exception as error:
        raise _failure(repo, error) from error
    card = listing.card_data.to_dict() if listing.card_data else {}
    sizes = {
        file.rfilename: file.size or 0
        for file in listing.siblings or ()
        if (is_data(file.rfilename) or is_archive(file.rfilename)) and "/." not in f"/{file.rfilename}"
    }
    configs = _chosen(repo, card.get("configs") or [{}], options.config)
    parts = {file: part for config in configs for file, part in _parts(config, sorted(sizes))}
    _check_sizes(repo, {file: sizes[file] for file in parts})
    contents: Files = {}
    inner_parts = {}
    for done, (file, part) in enumerate(parts.items()):
        progress.report(f"Downloading {repo}", done, len(parts))
        try:
            path = Path(api.hf_hub_download(repo, file, repo_type="dataset", revision=listing.sha))
        except Exception as error:
            raise _failure(repo, error) from error
        folder = file if is_archive(file) else posixpath.dirname(file)
        for inner, content in read_files(path, is_data).items():
            inner_file = posixpath.join(folder, inner)
            contents[inner_file] = content
            inner_parts[inner_file] = part or Part(names.split_of(inner_file))
        limits.check_unpacked(sum(map(len, contents.values())), repo)
    if not contents:
        raise StyleVisError(
            f"{repo} has no data file that StyleVis reads, and it runs no loading script and opens no pickle. Give a "
            "dataset with Parquet, Arrow, CSV, JSON or text files."
        )
    dataset = read_parts(name or repo.partition("/")[2], contents, inner_parts, options)
    info = dataset.info
    choices = {"from": f"{repo} at {(listing.sha or 'main')[:8]}", "config": listed(map(_name, configs))}
    credit = Credit(
        info.credit.licence or _licence(card),
        info.credit.citation or listing.citation or "",
        f"{api.endpoint}/datasets/{repo}",
    )
    offensive = info.offensive or "not-for-all-audiences" in (listing.tags or ())
    return Dataset(
        replace(info, credit=credit, offensive=offensive, choices=choices | info.choices), dataset.rows
    )


def _failure(repo: str, error: Exception) -> StyleVisError:
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

    if isinstance(error, GatedRepoError):
        return StyleVisError(
            f"{repo} is gated. Accept its terms on its page at Hugging Face, and put your token in HF_TOKEN."
        )
    if isinstance(error, RepositoryNotFoundError):
        return StyleVisError(
            f"The Hugging Face Hub has no dataset {repo}. Check the name. If it is private, put a token in HF_TOKEN."
        )
    if isinstance(error, RevisionNotFoundError):
        return StyleVisError(f"{repo} has no such revision. Check what follows the @.")
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return StyleVisError(f"{repo} could not be downloaded ({cause}). Try again when this machine is online.")


def _name(config: Config) -> str:
    return str(config.get("config_name", "default"))


def _chosen(repo: str, configs: list[Config], wanted: str | None) -> list[Config]:
    """Return the configuration that is wanted, or all if each is a language, or else the default one."""
    if wanted:
        found = [config for config in configs if _name(config) == wanted]
    elif len(configs) == 1 or all(_language(_name(config)) for config in configs):
        found = configs
    else:
        found = [config for config in configs if config.get("default") or _name(config) == "default"][:1]
    if not found:
        problem = f"no configuration {wanted!r}" if wanted else "several configurations"
        raise StyleVisError(f"{repo} has {problem}. Give --config one of: {listed(map(_name, configs))}.")
    return found


def _language(name: str) -> str:
    """Return the language that a whole name stands for. `pt-BR` is one, but `en-de` and `no_dups` are not."""
    is_whole = re.fullmatch(r"[^\W_]+(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|\d{3}|cn|tw|br|us|gb))*", name)
    return (is_whole and known_code(name)) or ""


def _parts(config: Config, files: list[str]) -> Iterator[tuple[str, Part | None]]:
    """Yield a configuration's files, each with what the card or the Hub's naming says of it."""
    entries = config.get("data_files") or "**"
    if isinstance(entries, dict):
        entries = [{"split": split, "path": path} for split, path in entries.items()]
    language = _language(_name(config))
    for entry in _as_list(entries):
        split, patterns = (
            (entry.get("split"), entry.get("path")) if isinstance(entry, dict) else (None, entry)
        )
        globs = [
            _glob(posixpath.join(config.get("data_dir") or "", str(each))) for each in _as_list(patterns)
        ]
        found = [file for file in files if any(glob.fullmatch(file) for glob in globs)]
        shards = {file: match["split"] for file in found if (match := _SHARD.fullmatch(file))}
        for file in shards if shards and entries == "**" else found:
            if named := split or shards.get(file):
                yield file, _part(str(named), language)
            else:
                yield file, Part(names.split_of(file), language) if language else None


def _part(name: str, language: str) -> Part:
    """Say what a split's name stands for, as `validation`, `de`, `test_de` and `yelp` do."""
    split = names.split_of(name)
    rest = "_".join(word for word in re.split(r"[_.-]", name) if word.casefold() not in names.SPLIT_NAMES)
    return Part(split, language or _language(rest), "" if _language(rest) else rest)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _glob(pattern: str) -> re.Pattern[str]:
    """Compile a card's pattern of paths. Unlike in `fnmatch`, a single star stays within a folder."""
    pieces = re.split(r"(\*\*/|\*\*|\*|\?|\[\w[\w-]*\])", posixpath.normpath(pattern))
    return re.compile(
        "".join(
            _WILDCARDS.get(piece, piece) if at % 2 else re.escape(piece) for at, piece in enumerate(pieces)
        )
    )


def _check_sizes(repo: str, sizes: dict[str, int]) -> None:
    """Refuse a dataset that is too large, before any of it is downloaded."""
    limits.check_files(len(sizes), repo)
    limits.check_unpacked(sum(sizes.values()), repo)
    for file, size in sizes.items():
        limits.check_file(size, file)


def _licence(card: dict[str, Any]) -> str:
    stated = _as_list(card.get("license_name") or card.get("license") or [])
    return ", ".join(str(licence) for licence in stated if licence != "unknown")
