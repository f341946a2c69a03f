"""What participants wrote: the host's review of it, and the approved rewrites as a dataset."""

import sqlite3
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from stylevis import database, ratings
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset, Info
from stylevis.datasets.splits import seeded_splits
from stylevis.errors import StyleVisError
from stylevis.language.identify import identify
from stylevis.ratings import Study
from stylevis.ratings.designs.pairs import paired
from stylevis.ratings.designs.write import REWRITE, ROOM
from stylevis.taxonomy import Answer, tags

_TAGGER = "StyleVis study"


class Rewrite(NamedTuple):
    id: int  # of its answer. A corrected text is a new answer, and so is reviewed again
    writer: str
    prompt: int
    text: str
    is_approved: bool | None  # None until the host has reviewed it


def read(connection: sqlite3.Connection, study: Study) -> list[Rewrite]:
    """Return each writer's latest rewrite of each source."""
    reviews = database.select(connection, "answer, is_approved", "SELECT * FROM reviews ORDER BY rowid")
    approved = {answer: bool(is_approved) for answer, is_approved in reviews}
    query = "SELECT * FROM answers WHERE study = ? AND question = ? AND typeof(value) = 'text' ORDER BY id"
    rows = database.select(connection, "id, rater, item, value", query, study.name, REWRITE.key)
    latest = {(row[1], row[2]): row for row in rows}
    return [
        Rewrite(key, writer, item, text, approved.get(key)) for key, writer, item, text in latest.values()
    ]


def every(study: Study) -> list[Rewrite]:
    with database.transaction() as connection:
        return read(connection, study)


def review(study: Study, ids: Collection[int], is_approved: bool) -> None:
    """Approve or hide rewrites. An approved one is paired with each system's output for its source."""
    with database.transaction(write=True) as connection:
        items = ratings.read_items(connection, study)
        entered = {item.rewrite for item in items}
        for rewrite in (each for each in read(connection, study) if each.id in ids):
            connection.execute(
                "INSERT INTO reviews VALUES (?, ?, ?)", (rewrite.id, is_approved, database.now())
            )
            if is_approved and rewrite.id not in entered:
                prompt = items[rewrite.prompt]
                own = replace(
                    prompt, text=rewrite.text, is_output=True, system=ROOM, kind="rated", rewrite=rewrite.id
                )
                rivals = [item for item in items if item.kind == "output" and item.source == prompt.source]
                ratings.add_items(connection, study, [paired(own, rival) for rival in rivals])


def approved(study: Study) -> list[Rewrite]:
    if found := [each for each in every(study) if each.is_approved]:
        return found
    raise StyleVisError(
        f"{study.name} has no approved rewrite. Approve some on the Rating page, under Steps."
    )


def dataset(study: Study, name: str, names: bool = False) -> Dataset:
    """Return the approved rewrites as pairs, with their writers in the column `group`: by number, unless `names`."""
    found, items = approved(study), ratings.items(study)
    numbered = ratings.pseudonyms((each.writer for each in found), "writer")
    # Pairs go one way, so a rewrite into the study's first style stands on the left.
    [side, *others] = {items[each.prompt].side for each in found}
    forwards = 1 if others else side
    pairs = [
        (items[each.prompt].text, each.text)[:: 1 if items[each.prompt].side == forwards else -1]
        for each in found
    ]
    rows = pd.DataFrame(pairs, columns=["source", "target"])
    rows = rows.assign(
        split=seeded_splits(rows),
        file=study.name,
        line=range(1, len(found) + 1),
        group=[each.writer if names else numbered[each.writer] for each in found],
    )
    is_saved = study.dataset and library.exists(study.dataset)
    language = library.info(study.dataset).language if is_saved else "mul"
    info = Info(
        name,
        "paired",
        identify(rows["source"].tolist()) if language == "mul" else language,
        (study.styles[1 - forwards], study.styles[forwards]),
        offensive=study.offensive,
        kept={"group": "group"},
        description=f"Rewrites by the participants of the study {study.name}.",
    )
    return Dataset.build(info, rows)


def save_dataset(study: Study, name: str, names: bool = False, overwrite: bool = False) -> None:
    library.save(dataset(study, name, names), overwrite)
    tags.save(name, _TAGGER, {"creation_method": Answer("manual"), "annotation_type": Answer("rewrite")})
