"""What surrounds every page: the navigation, the title and the dataset picker."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from stylevis.errors import StyleVisError
from stylevis.terms import TERMS
from stylevis.ui.common import access, filters, state, text

_HERE = Path(__file__).parent
# Streamlit closes the menu after a choice only if the browser says that it is a phone's. On any narrow screen it
# closes the menu at a press on the page, so a choice sends one.
_CLOSE_MENU = """<script>
document.onclick = (event) => event.target.closest("[data-testid=stSidebarNavLink]") &&
  document.querySelector("[data-testid=stMain]").dispatchEvent(new MouseEvent("mousedown", {bubbles: true}));
</script>"""


@dataclass(frozen=True)
class PageEntry:
    section: str
    title: str
    icon: str
    question: str
    terms: str = ""  # those that the page uses, a space apart

    @property
    def url(self) -> str:
        return self.title.lower()


PAGES = (
    PageEntry("Explore", "Overview", "home", "What is this dataset, at a glance?", "edit split"),
    PageEntry(
        "Explore",
        "Datasets",
        "database",
        "What do I have, and how does each differ?",
        "split classifier accuracy",
    ),
    PageEntry("Explore", "Browse", "table_rows", "What do the rows look like?", "split token"),
    PageEntry(
        "Explore",
        "Changes",
        "difference",
        "What changes from one style to the other?",
        "token edit coverage z",
    ),
    PageEntry(
        "Explore",
        "Similarity",
        "compare_arrows",
        "How much changes between source and target?",
        "token split",
    ),
    PageEntry(
        "Explore",
        "Features",
        "bar_chart",
        "Which feature groups, features and words carry the style?",
        "classifier ablation accuracy ceiling interval",
    ),
    PageEntry(
        "Explore",
        "Divergence",
        "grid_on",
        "Where do the two sides differ, across all datasets?",
        "distance noise_floor",
    ),
    PageEntry(
        "Explore",
        "Map",
        "scatter_plot",
        "How do the sentences and styles lie in space?",
        "umap embedding",
    ),
    PageEntry(
        "Explore", "Audit", "troubleshoot", "Is this dataset broken, and where?", "split leak artifact"
    ),
    PageEntry(
        "Describe",
        "Taxonomy",
        "account_tree",
        "What kind of style, and what kind of dataset, is this?",
        "entanglement consensus coverage",
    ),
    PageEntry(
        "Describe",
        "Compare",
        "join",
        "Which datasets suit training together, and why?",
        "shift_cosine bleu_og",
    ),
    PageEntry(
        "Transfer",
        "Playground",
        "edit_note",
        "What does a model do to my sentence, and why?",
        "gpt2 decoding pgst mode classifier",
    ),
    PageEntry(
        "Transfer",
        "Experiments",
        "science",
        "How good is a model, or another system's outputs?",
        "p interval bootstrap system reference baseline judge ngram gpt2 pgst lora bleu_og",
    ),
    PageEntry(
        "Transfer",
        "Rating",
        "how_to_vote",
        "Which system do people prefer, and do they agree?",
        "deck kappa",
    ),
)
FILTERED = ("Browse", "Changes", "Similarity", "Features", "Divergence", "Map", "Audit")
HOSTS_PAGE = PageEntry("Host", "Workshop", "qr_code_2", "How do people join, and who has?")


def run(folder: Path) -> None:
    st.set_page_config(page_icon=str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=230)
    st.logo(str(_HERE / "logo.svg"), size="large", icon_image=str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    st.container(key="menu-script").html(_CLOSE_MENU, unsafe_allow_javascript=True)
    with text.explaining():
        _page(folder)


@cache
def _checked_page(folder: Path, entry: PageEntry) -> st.Page:
    icon = f":material/{entry.icon}:"
    return st.Page(folder / f"{entry.url}.py", title=entry.title, icon=icon, url_path=entry.url)


def _page(folder: Path) -> None:
    person = access.person()
    entries = [*PAGES, HOSTS_PAGE] if person and person.is_host else PAGES
    pages = {entry: copy(_checked_page(folder, entry)) for entry in entries}  # a run marks its own
    # Streamlit gives the default page no URL of its own, so the default only forwards to /overview.
    home = st.Page(lambda: None, title="StyleVis", default=True, visibility="hidden")
    sections = {entry.section: [pages[e] for e in entries if e.section == entry.section] for entry in entries}
    sections[PAGES[0].section].append(home)
    current = st.navigation(sections, expanded=True)
    entry = next((entry for entry in entries if entry.url == current.url_path), None)
    if entry is None:
        st.switch_page(pages[PAGES[0]], query_params=st.query_params.to_dict())
    access.refuse_if_freed()
    st.set_page_config(page_title=f"{entry.title} · StyleVis")
    if access.is_host():
        st.sidebar.segmented_control(
            "Charts download as", ["PNG", "SVG"], default="PNG", required=True, key="image_format"
        )
    if person:
        with st.sidebar:
            text.note(f"You are here as {person.name}{', the host' if person.is_host else ''}.")
            if not person.is_host:
                st.html('<a class="sv-note" href="/account" target="_self">Correct my name, or sign out</a>')
    _glossary(entry)
    with _loading_charts(entry):
        _header(entry)
    current.run()


@contextmanager
def _loading_charts(entry: PageEntry) -> Iterator[None]:
    """Draw a hidden chart, so that the browser loads Plotly while a cold server reads the first dataset."""
    slot = st.empty()
    if entry is PAGES[0] and "dataset" not in st.session_state:
        slot.plotly_chart({"data": [{"type": "bar"}]}, key="hidden-chart")
    yield
    slot.empty()


def _glossary(entry: PageEntry) -> None:
    if entry.terms:
        with st.sidebar.expander("Words on this page", icon=":material/dictionary:"):
            text.notes(TERMS[key] for key in entry.terms.split())


def _header(entry: PageEntry) -> None:
    names = state.taggable() if entry.title == "Taxonomy" else [info.name for info in state.infos()]
    if not names:
        raise StyleVisError(
            "The workshop's datasets have been removed. The host must start it again with others."
        )
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.title(entry.title, anchor=False, help=entry.question, width="content")
        unknown = state.pick_dataset(names, visible=_uses_a_dataset(entry))
    with st.container():
        _explain_unknown(entry, unknown)
        if _uses_a_dataset(entry):
            filters.bar(entry.title in FILTERED)
        text.show_flash()


def _explain_unknown(entry: PageEntry, asked: str | None) -> None:
    """Warn of a link to an unknown dataset until the page or the dataset changes, since a page may rerun."""
    view = (entry.title, state.name())
    kept = st.session_state.pop("unknown_dataset", {})
    if (name := asked or kept.get(view)) is not None:
        st.session_state["unknown_dataset"] = {view: name}
        remedy = " Add or fetch it on the Datasets page." if access.is_host() else ""
        text.notice(f"There is no dataset “{name}” here, so this is {state.name()}.{remedy}", "warning")


def _uses_a_dataset(entry: PageEntry) -> bool:
    if entry.title == "Rating":
        return access.is_host()  # who makes studies from one
    return entry.title not in ("Playground", "Workshop")
