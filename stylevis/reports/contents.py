"""What every report says, as plain strings. Each format escapes them in its own way."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from stylevis.analysis import measuring
from stylevis.analysis.audit import CHECKS, find_faults
from stylevis.analysis.audit.check import Audit
from stylevis.analysis.audit.checks.personal_data import PersonalData
from stylevis.analysis.changes import Changes, find_changes
from stylevis.analysis.changes.markers import SIGNIFICANT_Z
from stylevis.analysis.features import NAMED
from stylevis.analysis.measuring import Measurements, published_for
from stylevis.analysis.similarity import MEASURES
from stylevis.charts import tables
from stylevis.datasets.dataset import Dataset
from stylevis.language import taggers
from stylevis.published import DIVERGENCE_MARK, F1_NOTE, PAPER
from stylevis.runtime.results import Signature
from stylevis.taxonomy import PROPERTIES, consensus, tags
from stylevis.taxonomy.starting import Tags
from stylevis.version import __version__

TOP, EXAMPLES = 10, 3
_HEADINGS = {name: measure.title for name, measure in MEASURES.items()} | {
    "low": "95% from",
    "high": "95% to",
    "value": "Distance",
    "seen_groups": "On seen groups",
    "strongest": "Strongest three",
    "strongest_floor": "Their floor",
}


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    caption: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    words: int = 1  # how many columns, from the left, hold words and not figures


def _section(key: str, title: str, caption: str, table: pd.DataFrame, pattern: str) -> Section:
    if table.empty:
        return Section(key, title, caption)
    header = [
        _HEADINGS.get(name, name.replace("_", " ").capitalize())
        for name in (table.index.name, *table.columns)
    ]
    rows = []
    for name, *values in table.itertuples():
        figures = ["–" if pd.isna(value) else format(value, pattern) for value in values]
        rows.append([name, *figures])
    return Section(key, title, caption, header, rows)


@dataclass(frozen=True)
class Contents:
    dataset: Dataset
    measured: Measurements
    tags: dict[str, Tags]
    changes: Changes | None
    quotable: Dataset  # the rows that hold no personal data
    audit: Audit

    @classmethod
    def of(cls, dataset: Dataset, measured: Measurements) -> "Contents":
        """Gather a report's contents. They quote no offensive dataset, and no row with personal data."""
        audit, styles, changes = find_faults(dataset), dataset.info.usual_styles, None
        personal = [each for each in audit.findings if each.kind == PersonalData.kind and each.drops_rows]
        quotable = dataset
        if positions := sorted({position for each in personal for position in each.positions}):
            quotable = Dataset.build(dataset.info, dataset.rows.drop(dataset.rows.index[positions]))
        has_both = len(quotable) and (dataset.paired or set(styles) <= set(quotable.rows["label"]))
        if has_both and not dataset.info.offensive:
            changes = find_changes(quotable.two_sided())
        return cls(dataset, measured, tags.tags(dataset.name), changes, quotable, audit)

    @classmethod
    def known(cls, dataset: Dataset) -> "Contents":
        """Gather them with the cached analysis, or without one with only what needs no tagger."""
        info = dataset.info
        measured = measuring.cached_measurements(info, taggers.default(info.language))
        if measured is None:
            similarity = measuring.similarity(dataset) if dataset.paired else None
            measured = Measurements(info, Signature.of(info), similarity, None, None, None, {})
        return cls.of(dataset, measured)

    @property
    def citations(self) -> list[str]:
        credit = self.measured.info.credit
        data = [f"Data: {credit.citation} {credit.url}".strip()] if credit.citation else []
        return [*data, f"Measures and taxonomy: “{PAPER}”.", f"Software: StyleVis {__version__}."]

    @property
    def notes(self) -> list[str]:
        info = self.measured.info
        notes = list(info.notes)
        if info.offensive:
            notes.append("This dataset holds offensive text.")
        if sample := self.measured.signature.sample:
            notes.append(f"Measured on a seeded sample of {sample:,} of the {info.size:,} rows.")
        if published := published_for(info):
            notes += [*published.notes, F1_NOTE]
        return notes + self.measured.missing_notes

    def sections(self) -> Iterator[Section]:
        measured = self.measured
        published = published_for(measured.info)
        yield self._overview()
        if not measured.info.offensive:
            yield self._examples()
        yield self._faults()
        yield from self._changes()
        if measured.similarity:
            caption = (
                f"Token similarity of source and target, averaged over pairs (as in Table 3 of “{PAPER}”)."
            )
            table = tables.similarity(measured.similarity, published)
            yield _section("similarity", "Similarity", caption, table, ".3f")
        if ablation := measured.ablation:
            ceiling = f" Identical pairs set a ceiling of {ablation.ceiling:.1%}." if ablation.ceiling else ""
            caption = (
                f"Balanced accuracy with one feature group kept; chance is 50% (as in Table 5 of “{PAPER}”). "
                f"{ablation.method}{ceiling}"
            )
            table = tables.ablation(ablation, published).rename(index=NAMED)
            yield _section("ablation", "Feature ablation", caption, table, ".1%")
        if divergence := measured.divergence:
            caption = (
                f"Jensen-Shannon distance between the sides (as in Table 6 of “{PAPER}”, which marks "
                f"{DIVERGENCE_MARK} and above). A figure under its noise floor is not significant. {divergence.method}"
            )
            table = tables.divergence(divergence, published).rename(index=NAMED)
            yield _section("divergence", "Divergence", caption, table, ".3f")
        yield self._tags()

    def _overview(self) -> Section:
        info = self.measured.info
        sizes = [f"{size:,}" for size in info.splits.values()]
        rows = [[info.name, tables.styles(info), info.language, *sizes]]
        if published := published_for(info):
            sizes = [f"{size:,}" for size in published.splits.values()]
            rows.append(["published", " → ".join(published.styles), "en", *sizes])
        caption = f"{info.description} The {info.unit}s of each split (as in Table 1 of “{PAPER}”).".strip()
        header = ["Dataset", "Styles", "Language", "Train", "Dev", "Test"]
        return Section("overview", "Overview", caption, header, rows, words=3)

    def _examples(self) -> Section:
        dataset = self.quotable
        rows = dataset.rows.iloc[Dataset.sample_positions(len(dataset), EXAMPLES)]
        columns = ["source", "target"] if dataset.paired else ["text", "label"]
        header = list(dataset.info.styles) if dataset.paired else ["Text", "Label"]
        cells = rows[columns].map(lambda text: text if len(text) <= 300 else f"{text[:300]}…")
        return Section("examples", "Examples", "A seeded sample.", header, cells.to_numpy().tolist(), words=2)

    def _faults(self) -> Section:
        rows = [[CHECKS[finding.kind].title, finding.message] for finding in self.audit.findings]
        caption = (
            "What the audit finds in these rows, as they stand." if rows else "The audit finds no fault."
        )
        return Section("faults", "Known faults", caption, ["Check", "Finding"], rows, words=2)

    def _changes(self) -> Iterator[Section]:
        if not self.changes:
            return
        styles = self.dataset.info.usual_styles
        if self.changes.inventory:
            edits = tables.readable_edits(self.changes.inventory.of("words")[:TOP])
            rows = [[label, f"{count:,}", rate] for label, count, rate in edits.itertuples(index=False)]
            caption = f"{self.changes.headline(styles)} {self.changes.coverage_sentence()}"
            yield Section("edits", "What changes", caption, ["Edit", "Times", "Rate"], rows)
        significant = [
            [each.word for each in self.changes.markers.of(side)[:TOP] if each.z >= SIGNIFICANT_Z]
            for side in (0, 1)
        ]
        rows = [[style, ", ".join(words)] for style, words in zip(styles, significant, strict=True) if words]
        caption = "By log-odds with a Dirichlet prior (Monroe et al. 2008), the strongest first."
        caption = caption if rows else "No word is significantly commoner in one style."
        yield Section("words", "Words that mark each style", caption, ["Style", "Words"], rows, words=2)

    def _tags(self) -> Section:
        found = consensus.verdicts(self.tags)
        rows = []
        for name, question in PROPERTIES.items():
            notes = consensus.notes(self.tags, name)
            if verdict := found.get(name):
                votes = [
                    f"{who} ({value})" if who in verdict.dissenters else who
                    for who, value in verdict.votes.items()
                ]
                rows.append([question.title, verdict.wording, ", ".join(votes), notes])
            elif notes:
                rows.append([question.title, "unknown", "", notes])
        caption = (
            "The consensus on each property of the taxonomy." if rows else "This dataset has no tags yet."
        )
        return Section("tags", "Taxonomy", caption, ["Property", "Value", "By", "Notes"], rows, words=4)
