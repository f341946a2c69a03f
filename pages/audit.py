from functools import partial

import streamlit as st

from stylevis.analysis.audit import CHECKS, find_faults, verdict
from stylevis.charts import tables
from stylevis.language.direction import left_to_right
from stylevis.ui import audit
from stylevis.ui.common import rows, show, state, text, work
from stylevis.ui.datasets import upload

dataset = state.filtered()
headline = st.container()
found = work.result(partial(find_faults, dataset))
if found is None:
    with headline:
        text.finding(
            f"{dataset.name} is being checked for misalignment, junk, leaks, duplicates and artifacts."
        )
    st.stop()

kinds = list(dict.fromkeys(finding.kind for finding in found.findings))
text.finding(verdict(dataset.name, found))
choices = audit.form(dataset, found)

readable = not kinds or rows.may_show(dataset.info)
for number, finding in enumerate(found.findings):
    with st.expander(
        f"**{CHECKS[finding.kind].title}**: {text.literal(left_to_right(finding.message))}",
        expanded=number < 2,
        key=f"finding{number + 1}",
        bind="query-params",
    ) as section:
        text.note(f"First at {finding.file}, line {finding.line:,}.", finding.remedy)
        if warning := audit.misalignment_warning(dataset, finding, found):
            text.notice(warning)
        if readable and section.open:
            audit.flagged(dataset, finding, number, choices)
upload.skipped_lines(dataset, dataset.name)
for kind, measured in found.checks.items():
    if kind not in kinds:
        text.note(f"{CHECKS[kind].title}: none found. {measured}")
if kinds:
    show.download(tables.findings(found), f"{dataset.name}-audit", "The findings as CSV")
