"""The upload form: a preview of how the files were read, and a way to correct each choice."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from stylevis.analysis import audit
from stylevis.api.datasets import save
from stylevis.charts import tables
from stylevis.datasets import details, hub, library
from stylevis.datasets.dataset import Dataset
from stylevis.datasets.readers import ReadOptions
from stylevis.datasets.readers.formats.delimited import SEPARATORS
from stylevis.errors import StyleVisError, UnclearColumns, UnequalLengths, control, counted, for_page
from stylevis.ui.common import access, rows, show, state, text
from stylevis.ui.common.uploads import as_files

_COLUMN_ROLES = ("source", "target", "split", "text", "label", "group")
_AUTOMATIC = "Automatic"


def form() -> None:
    uploads = st.file_uploader(
        "A table (CSV, TSV, JSON, Parquet, xlsx), an archive, or line-aligned text files with the source first",
        accept_multiple_files=True,
        key=f"uploads:{st.session_state.get('added', 0)}",
    )
    address = "" if uploads else _hub_address()
    if not (uploads or address):
        return
    batch = address or "+".join(upload.file_id for upload in uploads)
    if address:
        st.text_input(control("config"), key=f"{batch}:config", placeholder=_AUTOMATIC)
    outcome = _with_styles(_read(uploads, address, batch, _options(batch)), batch)
    if isinstance(outcome, Dataset):
        columns = outcome.info.columns
        _preview(outcome)
    else:
        columns = outcome.columns if isinstance(outcome, UnclearColumns) else ()
        st.session_state[f"{batch}:failed"] = True
        text.notice(for_page(outcome), "error")
    if isinstance(outcome, UnequalLengths):
        st.button(
            "Load them anyway, and realign",
            icon=":material/healing:",
            on_click=st.session_state.update,
            args=[{f"{batch}:realign": True}],
        )
    known = st.session_state[f"{batch}:columns"] = columns or st.session_state.get(f"{batch}:columns", ())
    st.toggle("Swap the direction", key=f"{batch}:swap")
    with st.expander("Correct how the files are read", expanded=f"{batch}:failed" in st.session_state):
        _corrections(batch, known)
    if isinstance(outcome, Dataset):
        _saving(outcome, batch, outcome.name if address else uploads[0].name.partition(".")[0])


def _hub_address() -> str:
    """Ask for a dataset on the Hub. The server downloads it, with its owner's token, so a visitor may not."""
    if not (access.is_host() and access.may_name_paths()):
        return ""
    typed = st.text_input(
        "Or a dataset on the Hugging Face Hub",
        placeholder="OWNER/REPO",
        key=f"hub:{st.session_state.get('added', 0)}",
    ).strip()
    repo = typed.removeprefix("https://huggingface.co/datasets/").removeprefix("hf://datasets/")
    return f"hf://datasets/{repo}" if repo else ""


def _options(batch: str) -> ReadOptions:
    chosen = {name: st.session_state.get(f"{batch}:{name}") for name in ReadOptions.model_fields}
    styles = _typed_styles(batch)
    given: dict[str, Any] = {name: value for name, value in chosen.items() if value not in (None, "", [])}
    return ReadOptions.model_validate(given | {"styles": styles if all(styles) else None})


def _typed_styles(batch: str) -> list[str]:
    """Return the names in the order of the files. The fields name the source and the target after any swap."""
    typed = [(st.session_state.get(f"{batch}:style{side}") or "").strip() for side in (0, 1)]
    return typed[::-1] if st.session_state.get(f"{batch}:swap") else typed


def _with_styles(outcome: Dataset | StyleVisError, batch: str) -> Dataset | StyleVisError:
    """Apply a name that was typed for one style alone, and the swap of direction."""
    if isinstance(outcome, StyleVisError):
        return outcome
    typed = _typed_styles(batch)
    try:
        if any(typed) and not all(typed):
            names = [new or old for new, old in zip(typed, outcome.info.styles, strict=False)]
            outcome = details.with_styles(outcome, names)
        return details.swapped(outcome) if st.session_state.get(f"{batch}:swap") else outcome
    except StyleVisError as error:
        return error


def _read(uploads: Sequence[Any], address: str, batch: str, options: ReadOptions) -> Dataset | StyleVisError:
    """Read the data. The result is kept for the session, so that typing a name does not read the files again."""
    if st.session_state.get("upload", [None])[0] != (batch, options):
        try:
            with st.spinner("Reading…"):
                dataset = hub.read(None, address, options) if address else _read_uploads(uploads, options)
            st.session_state["upload"] = (batch, options), dataset
        except StyleVisError as error:
            st.session_state["upload"] = (batch, options), error
    outcome: Dataset | StyleVisError = st.session_state["upload"][1]
    return outcome


def _read_uploads(uploads: Sequence[Any], options: ReadOptions) -> Dataset:
    with as_files(uploads) as paths:
        return audit.read_files(paths[0].name, paths, options)


def _preview(dataset: Dataset) -> None:
    info = dataset.info
    text.heading(f"{counted(info.size, info.unit)}, {tables.styles(info)}")
    text.note(
        " · ".join(
            f"{what}: {chosen}" for what, chosen in (info.choices | {"language": info.language}).items()
        )
    )
    rows.table(dataset, dataset.rows.head(5))
    skipped_lines(dataset, "upload")


def skipped_lines(dataset: Dataset, key: str) -> None:
    if skipped := dataset.info.skipped:
        with st.expander(
            f"Left out: {counted(len(skipped), 'line')}. See which, and why", icon=":material/warning:"
        ):
            show.table(
                pd.DataFrame(skip.place() for skip in skipped)[["file", "line", "reason"]], f"{key}-skipped"
            )


def _corrections(batch: str, columns: Sequence[str]) -> None:
    def pick(place: Any, name: str, choices: Sequence[Any], **more: Any) -> None:
        place.selectbox(control(name), choices, None, key=f"{batch}:{name}", placeholder=_AUTOMATIC, **more)

    for place, role in zip([*st.columns(3), *st.columns(3)], _COLUMN_ROLES, strict=True):
        pick(place, role, columns, accept_new_options=True)
    first, second, third = st.columns(3)
    first.text_input("Name of the source style", key=f"{batch}:style0", placeholder=_AUTOMATIC)
    second.text_input("Name of the target style", key=f"{batch}:style1", placeholder=_AUTOMATIC)
    third.multiselect(control("reference"), columns, key=f"{batch}:reference", placeholder=_AUTOMATIC)
    pick(
        first,
        "encoding",
        ["utf-8", "cp1252", "utf-16", "cp1256", "cp1251", "cp1250"],
        accept_new_options=True,
    )
    pick(second, "separator", list(SEPARATORS), accept_new_options=True)
    pick(
        third,
        "quoting",
        [True, False],
        format_func={True: "Quotes enclose cells", False: "Quotes are text"}.get,
    )
    pick(first, "header", [True, False], format_func={True: "A row names the columns", False: "None"}.get)
    second.text_input("Language", key=f"{batch}:language", placeholder=_AUTOMATIC)
    third.text_input("Sheet", key=f"{batch}:sheet", placeholder=_AUTOMATIC)
    first.checkbox(control("labelled"), key=f"{batch}:labelled")
    second.checkbox(control("resplit"), key=f"{batch}:resplit")
    third.checkbox(control("realign"), key=f"{batch}:realign")
    first.checkbox(control("keep-instruction"), key=f"{batch}:keep_instruction")


def _saving(dataset: Dataset, batch: str, suggestion: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", suggestion, key=f"{batch}:name", width=280).strip()
        overwrite = library.exists(name) and st.checkbox(
            "Replace the dataset of that name", key=f"{batch}:overwrite"
        )
        offensive = access.allows(offensive=True) and st.checkbox(
            "It holds offensive text",
            key=f"{batch}:offensive",
            help="A workshop then hides it, unless the host allows it.",
        )
        pressed = st.button("Add the dataset", type="primary", icon=":material/add:")
    if pressed:
        marked = dataset.renamed(name).marked_offensive(offensive or dataset.info.offensive)
        save(marked, overwrite, keeps_styles=not any(_typed_styles(batch)))
        state.choose(name)
        st.session_state["added"] = st.session_state.get("added", 0) + 1
        del st.session_state["upload"]
        text.flash(f"Added {name}. The Audit page shows whether it is sound.")
        st.rerun()
