"""Finding where the sides of a file are misaligned, and realigning them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from stylevis.analysis.audit.check import MOST_LINES, Finding
from stylevis.analysis.audit.matching import NONE, Matching, match, match_without_anchors
from stylevis.datasets.dataset import Dataset, Skipped
from stylevis.errors import counted, listed
from stylevis.language.coded import encode

MOST_FINDINGS = 50
MIN_PAIRS_TO_TEST = 30
MIN_SHIFTED = 3  # confident pairs at another offset; fewer are just differences in sentence splitting
CONTEXT_ROWS = 3  # shown on each side of a shift's start
STEM_LETTERS = 4  # so that `runs` is like `running`


@dataclass(frozen=True)
class Drift:
    """A column of one file that is misaligned with the file's sources."""

    column: str
    start: int  # where the file begins among the lines
    end: int
    matching: Matching | None  # None where the two are unrelated


def _all_lines(dataset: Dataset) -> pd.DataFrame:
    """Return the rows, with the lines that were skipped for a blank side put back between them."""
    rows, columns = dataset.rows.assign(_row=np.arange(len(dataset))), dataset.all_text_columns
    files = {file: number for number, file in enumerate(rows["file"].unique())}
    blanks: list[dict[str, object]] = [
        dict(zip(columns, skip.texts, strict=False))
        | {"file": skip.file, "line": skip.line, "split": skip.split}
        for skip in dataset.info.skipped
        if skip.texts and skip.file in files
    ]
    if not blanks:
        return rows
    lines = pd.concat([rows, pd.DataFrame(blanks).assign(_row=NONE)], ignore_index=True)
    lines = lines.iloc[np.lexsort([lines["line"], lines["file"].map(files)])].reset_index(drop=True)
    lines[columns] = lines[columns].astype("str").replace("", None)
    return lines.assign(split=lines["split"].ffill().bfill().astype("str"))


def _drifts(lines: pd.DataFrame, columns: list[str], lengths_may_differ: bool = False) -> list[Drift]:
    """Return the misaligned columns of each file. `columns` are the source, the target and any further references.

    Where one side's file is shorter, a line is known to be missing, however little evidence there is of a
    shift.
    """
    source, *others = _stems(lines, columns)
    frequency = source.getnnz(axis=0) + others[0].getnnz(axis=0)
    idf = (np.log((1 + 2 * len(lines)) / (1 + frequency)) + 1).astype(np.float32)
    edges = [0, *(np.flatnonzero(np.diff(pd.factorize(lines["file"])[0])) + 1), len(lines)]
    found = []
    for start, end in pairwise(edges):
        sources = _vectors(source, idf, start, end)
        for column, side in zip(columns[1:], others, strict=True):
            targets = _vectors(side, idf, start, end)
            matching = match(sources, targets)
            if lengths_may_differ and lines[[columns[0], column]].iloc[end - 1].isna().sum() == 1:
                matching = matching or match_without_anchors(sources, targets)
                found.append(Drift(column, start, end, matching))
                continue
            is_unrelated = matching is None and _are_unrelated(sources, targets)
            if is_unrelated or (matching is not None and _has_shifted(matching)):
                found.append(Drift(column, start, end, matching))
    return found


def _stems(lines: pd.DataFrame, columns: list[str]) -> list[sparse.csr_matrix]:
    coded = encode(*(lines[column] for column in columns))
    stems = coded[0].vocabulary.stems(STEM_LETTERS)
    return [side.presence(stems) for side in coded]


def _vectors(side: sparse.csr_matrix, idf: np.ndarray, start: int, end: int) -> sparse.csr_matrix:
    from sklearn.preprocessing import normalize

    stems = side.indices[side.indptr[start] : side.indptr[end]]
    starts = side.indptr[start : end + 1] - side.indptr[start]
    return normalize(sparse.csr_matrix((idf[stems], stems, starts), (end - start, len(idf))), copy=False)


def _are_unrelated(sources: sparse.csr_matrix, targets: sparse.csr_matrix) -> bool:
    """Say whether sources are no more similar to their targets than to the adjacent ones, by a sign test."""
    filled = np.flatnonzero(targets.getnnz(axis=1))[:5000]
    if len(filled) < MIN_PAIRS_TO_TEST or _are_copies(targets[filled]):
        return False
    aligned, shifted = (
        sources[filled].multiply(targets[np.roll(filled, shift)]).sum(axis=1) for shift in (0, 1)
    )
    wins, losses = int((aligned > shifted).sum()), int((aligned < shifted).sum())
    return wins - losses <= max(3 * (wins + losses) ** 0.5, 0.1 * len(filled))


def _are_copies(vectors: sparse.csr_matrix) -> bool:
    return len({row.indices.tobytes() for row in vectors}) < MIN_PAIRS_TO_TEST


def _has_shifted(matching: Matching) -> bool:
    return next(_stretches(matching), None) is not None


def _stretches(matching: Matching) -> Iterator[tuple[np.ndarray, int]]:
    """Yield each run of matched sources whose targets stand the same number of lines away, with that number."""
    matched = np.flatnonzero(matching.partners != NONE)
    offsets = matching.partners[matched] - matched
    for run in np.split(np.arange(len(matched)), np.flatnonzero(np.diff(offsets)) + 1):
        if matching.confident[matched[run]].sum() >= MIN_SHIFTED and offsets[run[0]]:
            yield matched[run], int(offsets[run[0]])


def findings(dataset: Dataset) -> list[Finding]:
    lines, found = _all_lines(dataset), []
    for drift in _drifts(lines, dataset.all_text_columns):
        file = lines.iloc[drift.start : drift.end]
        if drift.matching is None:
            message = f"A source is no more similar to its {_side(drift)} than to any other."
            remedy = (
                "Check whether one side was shuffled or sorted, or the files are two labels and not pairs."
            )
            where = file["_row"][file["_row"] != NONE].to_numpy()
            found.append(Finding.at("misaligned", dataset.rows, where, message, remedy, column=drift.column))
        else:
            stretches = sorted(_stretches(drift.matching), key=lambda each: -len(each[0]))[:MOST_FINDINGS]
            found += [
                _finding(dataset, file, drift, *each) for each in sorted(stretches, key=lambda e: e[0][0])
            ]
    return found


def _side(drift: Drift) -> str:
    return drift.column.replace("_", " ")


def _finding(dataset: Dataset, file: pd.DataFrame, drift: Drift, stretch: np.ndarray, offset: int) -> Finding:
    assert drift.matching
    numbers, rows = file["line"].to_numpy(), file["_row"].to_numpy()
    in_place = np.flatnonzero(drift.matching.partners == np.arange(len(file)))
    later = in_place[in_place > stretch[-1]]
    meets = int(numbers[later[0]]) if len(later) else None
    message = (
        f"From line {numbers[stretch[0]]:,}, each source's {_side(drift)} stands {counted(abs(offset), 'line')} "
        f"{'below' if offset > 0 else 'above'} it, for {counted(len(stretch), 'line')}. "
        + (f"The sides meet again at line {meets:,}." if meets else "The sides do not meet again.")
    )
    remedy = "Look there for a line that one side lacks or has twice, or save a realigned copy."
    above, below = (part[part != NONE] for part in np.split(rows, [stretch[0]]))
    boundary = np.concatenate([above[-CONTEXT_ROWS:], below[:CONTEXT_ROWS]])
    finding = Finding.at("misaligned", dataset.rows, boundary, message, remedy, column=drift.column)
    splits = file["split"].iloc[stretch].unique()
    return replace(
        finding,
        count=len(stretch),
        split=str(splits[0]) if len(splits) == 1 else None,
        line=int(numbers[stretch[0]]),
        lines=numbers[stretch[:MOST_LINES]].tolist(),
        offset=offset,
        meets_again=meets,
    )


@dataclass(frozen=True)
class Realigned:
    rows: pd.DataFrame
    skipped: tuple[Skipped, ...]  # all that the copy lacks of the user's files
    summary: str  # empty if nothing was changed
    unrelated: list[str]  # files whose sides match at no offset


def realigned(dataset: Dataset, lengths_may_differ: bool = False) -> Realigned:
    """Realign each misaligned file, keeping only its confident pairs.

    A further reference with no confident match is removed, and its row stays.
    """
    lines, columns = _all_lines(dataset), dataset.all_text_columns
    moved, in_drifting_file = np.zeros((2, len(lines)), bool)
    repaired, unrelated = lines.copy(), []
    for drift in _drifts(lines, columns, lengths_may_differ):
        if drift.matching is None:
            unrelated.append(lines["file"][drift.start])
        else:
            in_file, confident = np.arange(drift.start, drift.end), drift.matching.confident
            partners = drift.matching.partners + drift.start
            texts = lines[drift.column].array.take(np.where(confident, partners, NONE), allow_fill=True)
            repaired.loc[in_file, drift.column] = texts
            moved[in_file] |= confident & (partners != in_file)
            if drift.column == "target":
                in_drifting_file[in_file] = True
    complete = repaired[["source", "target"]].notna().all(axis="columns").to_numpy()
    dropped = lines[~complete & in_drifting_file & lines["source"].notna()]
    places = (
        set(zip(lines["file"][complete], lines["line"][complete], strict=True))
        if dataset.info.skipped
        else set()
    )
    places |= set(zip(dropped["file"], dropped["line"], strict=True))
    skipped = [
        replace(skip, texts=()) for skip in dataset.info.skipped if (skip.file, skip.line) not in places
    ]
    skipped += [
        Skipped(int(row.line), "its target is missing or doubtful after realigning", row.file, row.split)
        for row in dropped.itertuples()
    ]
    skipped.sort(key=lambda skip: (skip.file, skip.line))
    summary = ""
    if moved.any():
        summary = f"realigned {counted(int((moved & complete).sum()), 'pair')}"
    if len(dropped):
        numbers = listed(dropped["line"], 12)
        summary += f" and dropped {counted(len(dropped), 'source')} with no confident match (line {numbers})"
    if already := int((dropped["_row"] == NONE).sum()):
        summary += f", counting {already:,} already left out for a blank side"
    return Realigned(repaired[complete].drop(columns="_row"), tuple(skipped), summary, unrelated)
