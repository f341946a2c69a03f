"""Labels that are confounded with authorship."""

from stylevis.analysis.audit import shortcuts
from stylevis.analysis.audit.check import Audited, Check, Finding, Outcome
from stylevis.analysis.audit.shortcuts import Contrast
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.splits import seeded_splits
from stylevis.errors import counted
from stylevis.language.tokens import tokenize

ROWS = 20_000
MIN_DROP = 0.05  # in accuracy


class GroupConfound(Check):
    kind = "group_confound"
    title = "Group confound"
    remedy = "Split again by group"
    rank = 5

    def applies_to(self, dataset: Dataset) -> bool:
        return dataset.has_groups

    def find(self, audited: Audited) -> Outcome:
        return shortcuts.for_every_label(audited.dataset, ROWS, self._find)

    def _find(self, dataset: Dataset, contrast: Contrast) -> Outcome:
        examples, positions = contrast.examples, contrast.positions
        by_group = examples.group_folds()
        if not by_group:
            message = "A label has only one group, so the label and the group are fully confounded."
            return Outcome(
                [Finding.at(self.kind, dataset.rows, positions, message, "Add more groups.")], message
            )
        tokens = [tokenize(text) for text in examples.texts]
        correct_seen, seen = shortcuts.classify(tokens, examples, examples.row_folds())
        correct_unseen, unseen = shortcuts.classify(tokens, examples, by_group)
        measured = (
            f"A classifier scores {seen.accuracy:.1%} on a random split, and {unseen.accuracy:.1%} on groups that it "
            f"has not seen ({len(positions):,} rows, {dataset.rows['group'].nunique():,} groups, cross-validated)."
        )
        if not shortcuts.has_dropped(seen, unseen, MIN_DROP):
            return Outcome([], measured)
        message = f"{measured} Much of what it learns is authorship, not the label."
        advice = "Test on whole groups that training never saw, and report both accuracies."
        where = positions[correct_seen & ~correct_unseen]
        return Outcome([Finding.at(self.kind, dataset.rows, where, message, advice)], measured)

    def can_repair(self, dataset: Dataset, finding: Finding) -> bool:
        return bool((dataset.rows["split"] != seeded_splits(dataset.rows)).any())

    def repair(self, audited: Audited) -> tuple[Audited, str]:
        dataset = audited.dataset
        splits = seeded_splits(dataset.rows)
        count = int((splits != dataset.rows["split"]).sum())
        if not count:
            return audited, ""
        moved = Dataset(dataset.info, dataset.rows.assign(split=splits))
        return Audited(moved), f"moved {counted(count, 'row')} to another split"
