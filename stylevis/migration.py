"""Bringing the systems that earlier releases stored up to today's format. No other code knows of theirs.

Those releases filed systems under their data's fingerprint. Each now goes to every dataset that has that data.
Systems whose data is no longer saved wait where they are, until it is added again.
"""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stylevis import files, paths
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset, Info
from stylevis.errors import StyleVisError

if TYPE_CHECKING:
    import pyarrow as pa

log = logging.getLogger(__name__)


def run() -> None:
    """Migrate whatever is left to migrate. With nothing left, this only lists two folders."""
    root = paths.home() / "systems"
    fingerprints = {folder.name for folder in root.glob("*") if re.fullmatch(r"[0-9a-f]{16}", folder.name)}
    fingerprints |= {file.parent.name for file in paths.cache().glob("results/*/evaluation-*.result")}
    if not fingerprints:
        return
    try:
        with library.changing():
            _migrate(root, fingerprints)
    except (OSError, StyleVisError) as error:
        log.warning("The systems in %s could not be brought up to date (%s). Nothing is lost.", root, error)


def _migrate(root: Path, fingerprints: set[str]) -> None:
    record, claimed = root / ".migrated", set()
    done = record.read_text("utf-8").split() if record.exists() else []
    infos = [info for info in library.infos(lambda _: None) if f"{info.id}:{info.fingerprint}" not in done]
    for upload in paths.cache().glob("outputs/*/*"):  # 0.1.0 kept uploads only in the cache
        if not (kept := root / "uploads" / upload.parent.name / upload.name).exists():
            files.write_bytes(kept, upload.read_bytes())
    for dataset in (dataset for info in infos for dataset in _scorable(info, fingerprints)):
        _adopt(dataset, root)
        claimed.add(dataset.info.fingerprint)
    if infos:
        files.write_text(record, "\n".join([*done, *(f"{info.id}:{info.fingerprint}" for info in infos)]))
    for folder in (root / fingerprint for fingerprint in claimed):
        if folder.exists():
            files.remove_folder(folder)


def _scorable(info: Info, fingerprints: set[str]) -> Iterator[Dataset]:
    """Yield the dataset, and any two of its labels, if systems were filed under that fingerprint."""
    if info.fingerprint in fingerprints:
        yield library.load(info.name)
    if info.kind == "labelled" and 2 <= len(info.styles) <= 20:
        dataset = library.load(info.name)
        for labels in permutations(info.styles, 2):
            if (
                labels != info.styles
                and (two := dataset.with_labels(labels)).info.fingerprint in fingerprints
            ):
                yield two


def _adopt(dataset: Dataset, root: Path) -> None:
    import pyarrow.parquet as pq

    info = dataset.info
    for file in (root / info.fingerprint).glob("[!.]*"):
        try:
            if file.suffix == ".json":
                _adopt_earliest(dataset, file.stem, json.loads(file.read_bytes()))
            else:
                table = pq.read_table(file, page_checksum_verification=True)
                _adopt_format_1(dataset, json.loads(table.schema.metadata[b"stylevis"]), table)
        except (OSError, ValueError, KeyError, TypeError):  # it is damaged, and stays the user's to restore
            files.write_bytes(library.systems_folder(info.name) / file.name, file.read_bytes())
    for file in paths.cache().glob(f"results/{info.fingerprint}/evaluation-*.result"):
        with suppress(ValueError, KeyError, TypeError):  # a damaged entry of the cache counts as absent
            _adopt_earliest(dataset, f"earlier-{files.digest(file.name)}", _from_the_cache(file))


def _adopt_format_1(dataset: Dataset, document: dict[str, Any], table: "pa.Table") -> None:
    from stylevis.evaluation import kept_systems
    from stylevis.evaluation.rows import Rows
    from stylevis.runtime.results import adapter

    parameters = document["parameters"]
    if not (parameters.pop("leading", False) or dataset.paired) and parameters["limit"]:  # which was a sample
        parameters["sample"], parameters["limit"] = parameters["limit"], None
    parameters["settings"] = {
        name: parameters.pop(name) for name in ("lowercase", "tokenize", "entanglement")
    }
    document |= {
        "rows_digest": files.digest(repr(table["input"].to_pylist()), 8),
        "answers_digest": Rows(dataset, **parameters).answers_digest,
        "labels": list(dataset.info.styles) if dataset.info.left_out else [],
    }
    kept_systems.add(dataset.info, adapter(kept_systems.Entry).validate_python(document), table)


def _adopt_earliest(dataset: Dataset, entry_id: str, old: dict[str, Any]) -> None:
    """A system of 0.1.0 has no statistics by row, so its scores become its note. Only its first inputs are known."""
    import pyarrow as pa

    from stylevis.evaluation import kept_systems
    from stylevis.evaluation.rows import Rows
    from stylevis.evaluation.systems import System

    outputs, known = old["outputs"], old["inputs"]
    inputs = [*known, *[""] * len(outputs)][: len(outputs)]
    with suppress(StyleVisError):
        first_rows = Rows(dataset, limit=len(outputs)).inputs
        if len(first_rows) == len(outputs) and first_rows[: len(known)] == known:
            inputs = first_rows
    own, copy = (
        ", ".join(f"{name} {value:.5g}" for name, value in old[key].items()) for key in ("scores", "copy")
    )
    entry = kept_systems.Entry(
        id=entry_id,
        name=old["name"],
        first_name=old["name"],
        outputs=System("", outputs).digest,
        is_baseline=False,
        added=old["scored"],
        scored=old["scored"],
        rows=old["rows"],
        rows_digest=files.digest(repr(inputs), 8),
        answers_digest="",
        parameters={"limit": len(outputs)},
        note=f"StyleVis 0.1.0 scored it on {old['rows']}: {own}. Copying: {copy}. Signature: {old['signature']}",
    )
    if dataset.info.left_out:
        entry = replace(entry, labels=list(dataset.info.styles))
    kept_systems.add(dataset.info, entry, pa.table({"input": inputs, "output": outputs}))


def _from_the_cache(file: Path) -> dict[str, Any]:
    """Return an evaluation that 0.1.0 cached, with all its outputs if the cache has those too."""
    from stylevis.datasets.readers.decoding import text_lines

    def body(path: Path) -> Any:
        return json.loads(path.read_text("utf-8").partition("\n")[2])

    old = body(file)
    inputs, outputs = (list(side) for side in zip(*old["examples"], strict=True))
    count = int(old["signature"].partition("|rows:")[2].partition("-")[0])
    candidates = [body(each) for each in file.parent.glob("system-*.result")]
    for upload in (each for each in paths.cache().glob("outputs/*/*") if each.name == old["system"]):
        with suppress(StyleVisError):
            candidates.append(
                {"name": upload.name, "outputs": text_lines(upload.read_bytes(), upload.name)[:count]}
            )
    for each in candidates:
        own = tuple(each["own"]) if each.get("own") else None
        printed = f"System(name={each['name']!r}, outputs={each['outputs']!r}, own={own!r})"
        if f"|outputs:{files.digest(printed, 8)}|" in old["signature"]:
            outputs = each["outputs"]
    return {
        "name": old["system"],
        "rows": old["rows"],
        "signature": old["signature"],
        "scored": datetime.fromtimestamp(file.stat().st_mtime, UTC).isoformat(),
        "scores": _figures(old["measures"]),
        "copy": _figures(old["copy"]),
        "inputs": inputs,
        "outputs": outputs,
    }


def _figures(measures: dict[str, Any]) -> dict[str, float]:
    from stylevis.evaluation.contingency import Contingency

    figures = {name: measures[name] for name in ("self_bleu", "word_overlap", "meaning", "perplexity")}
    figures["bleu"] = measures["bleu"] and measures["bleu"]["value"]
    for name, key in (("trade_off", "own"), ("judge_trade_off", "judge")):
        figures[name] = measures[key] and Contingency(**measures[key]).trade_off.value
    if measures["judge"]:
        figures["accuracy"] = 1 - (Contingency(**measures["judge"]).accuracies["T_a"] or 0)
    return {name: value for name, value in figures.items() if value is not None}
