"""What surrounds every page: the navigation, the title and the dataset picker."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from stylevis import tags
from stylevis.ui import state, text

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Entry:
    section: str
    title: str
    icon: str
    question: str

    @property
    def url(self) -> str:
        return self.title.lower()


PAGES = (
    Entry("Explore", "Datasets", "database", "What do I have, and how does each differ?"),
    Entry("Explore", "Browse", "table_rows", "What do the rows look like?"),
    Entry("Explore", "Similarity", "compare_arrows", "How much changes between source and target?"),
    Entry("Explore", "Features", "bar_chart", "Which feature groups, features and words carry the style?"),
    Entry("Explore", "Divergence", "grid_on", "Where do the two sides differ, across all datasets?"),
    Entry("Explore", "Map", "scatter_plot", "How do the sentences and styles lie in space?"),
    Entry("Explore", "Audit", "troubleshoot", "Is this dataset broken, and where?"),
    Entry("Describe", "Taxonomy", "account_tree", "What kind of style, and what kind of dataset, is this?"),
    Entry("Describe", "Compare", "join", "Which datasets suit training together, and why?"),
    Entry("Transfer", "Playground", "edit_note", "What does a model do to my sentence, and why?"),
    Entry("Transfer", "Experiments", "science", "How good is a model, alone and after multi-task training?"),
)


def run(folder: Path) -> None:
    st.set_page_config(page_icon=str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "logo.svg"), size="large", icon_image=str(_HERE / "icon.svg"))
    pages = {
        entry: st.Page(
            folder / f"{entry.url}.py", title=entry.title, icon=f":material/{entry.icon}:", url_path=entry.url
        )
        for entry in PAGES
    }
    # Streamlit gives the default page no URL of its own, so the default only forwards to /datasets.
    home = st.Page(lambda: None, title="StyleVis", default=True, visibility="hidden")
    sections = {entry.section: [pages[e] for e in PAGES if e.section == entry.section] for entry in PAGES}
    sections[PAGES[0].section].append(home)
    current = st.navigation(sections, expanded=True)
    entry = next((entry for entry in PAGES if entry.url == current.url_path), None)
    if entry is None:
        st.switch_page(pages[PAGES[0]], query_params=st.query_params.to_dict())
    st.set_page_config(page_title=f"{entry.title} · StyleVis")
    st.html(_HERE / "style.css")
    st.sidebar.segmented_control(
        "Charts download as", ["PNG", "SVG"], default="PNG", required=True, key="image_format"
    )
    with text.explaining():
        _header(entry)
        current.run()


def _header(entry: Entry) -> None:
    names = tags.taggable() if entry.title == "Taxonomy" else [info.name for info in state.infos()]
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.title(entry.title, anchor=False, help=entry.question, width="content")
        unknown = state.pick_dataset(names, visible=entry.title != "Playground")
    with st.container():
        if unknown is not None:
            text.notice(
                f"There is no dataset “{unknown}” here, so this is {state.name()}. Add or fetch it on "
                "the Datasets page.",
                "warning",
            )
        text.show_flash()
