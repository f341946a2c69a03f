import streamlit as st

from stylevis.analysis.audit import CHECKS, USUAL_REPAIRS, Auditing, repair, repairable
from stylevis.charts import tables
from stylevis.datasets import library
from stylevis.errors import counted
from stylevis.runtime.jobs import Job
from stylevis.ui import access, rows, show, state, text, upload, work

dataset = state.load(state.name())
audit = Auditing(dataset).cached()
if audit is None:
    text.finding(f"{dataset.name} is being checked for misalignment, junk, leaks, duplicates and artifacts.")
    work.need(Job.of(Auditing(dataset)))
    st.stop()

kinds = list(dict.fromkeys(finding.kind for finding in audit.findings))
if kinds:
    text.finding(
        f"{dataset.name} has {counted(len(audit.findings), 'finding')}: "
        f"{', '.join(CHECKS[kind].title.lower() for kind in kinds)}."
    )
else:
    text.finding(f"No check found anything wrong with {dataset.name}.")
if access.is_host() and (repairs := repairable(dataset, audit)):
    with st.container(border=True):
        usual = [kind for kind in repairs if kind in USUAL_REPAIRS]
        chosen = st.pills(
            "Repairs",
            repairs,
            selection_mode="multi",
            default=usual,
            format_func=lambda kind: CHECKS[kind].remedy,
            key=f"repairs:{dataset.name}",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of the copy", f"{dataset.name[:70]}-clean", width=280).strip()
            pressed = st.button(
                "Save a repaired copy", type="primary", icon=":material/healing:", disabled=not chosen
            )
        if pressed:
            with text.explaining(), st.spinner("Repairing…"):
                library.check_free(name, overwrite=False)
                library.save(copy := repair(dataset, name, chosen))
                text.flash(f"Saved {name}. {copy.info.notes[-1]} The original is unchanged.")
                st.rerun()

readable = not kinds or rows.may_show(dataset.info)
for number, finding in enumerate(audit.findings):
    with st.expander(
        f"**{CHECKS[finding.kind].title}**: {counted(finding.count, 'row')}", expanded=number < 2
    ):
        text.paragraph(finding.message)
        text.note(f"First at {finding.file}, line {finding.line:,}.", finding.remedy)
        if readable:
            rows.table(dataset, dataset.rows.iloc[finding.examples[:6]])
upload.skipped_lines(dataset, dataset.name)
for kind, measured in audit.checks.items():
    if kind not in kinds:
        text.note(f"{CHECKS[kind].title}: none found. {measured}")
if kinds:
    show.download(tables.findings(audit), f"{dataset.name}-audit", "The findings as CSV")
