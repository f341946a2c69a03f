"""The host's view of a study's results: the table, the raters, the exports, and which metric agrees."""

from functools import partial

import streamlit as st

from stylevis import ratings
from stylevis.charts import score_tables
from stylevis.evaluation import verdict
from stylevis.jobs import Job
from stylevis.ratings import Study, exchange
from stylevis.ratings.against_metrics import FEWEST_OUTPUTS, correlations, has_enough_ratings, title
from stylevis.ratings.board import RatedBoard
from stylevis.ratings.comparison import Comparison
from stylevis.reports import results_table
from stylevis.runtime.results import if_cached
from stylevis.ui.common import show, text, work
from stylevis.ui.common.controls import stored_switch
from stylevis.ui.rating import new_study, team_results


def draw(study: Study) -> None:
    if study.design == "pgst":
        team_results.results(study)
    else:
        _comparison(study)
        with st.expander("Ratings from a crowd platform"):
            show.download(
                partial(exchange.blind_items, study), f"{study.name}-items", "The items as a blind CSV"
            )
            new_study.import_ratings(study.name)
    _against_metrics(study)


@st.fragment(run_every=team_results.REFRESH_SECONDS)
def _comparison(study: Study) -> None:
    study = ratings.get(study.name)  # a fragment runs again with the study as it was at first
    found = Comparison.of(study)
    text.note(
        f"A {study.design} study of {study.origin}. This view names the systems, so keep it from raters."
    )
    stored_switch("Open for rating", f"open:{study.name}", study.is_open, partial(ratings.set_open, study))
    with st.container():
        if found.rankings:
            _table(found)
        else:
            text.notice("There are no ratings to count yet.")
    if len(found.raters):
        _raters(found)


def _table(found: Comparison) -> None:
    board, name = RatedBoard.of_study(found), found.study.name
    text.paragraph(verdict.sentence(board))
    st.dataframe(score_tables.cells(board).map(str), width="content")
    text.note(verdict.caption(board, "*"))
    text.bullets(board.warnings)
    with st.container(horizontal=True):
        for suffix, (label, render) in results_table.FORMATS.items():
            st.download_button(
                label,
                partial(render, board),
                f"{name}-scores{suffix}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
    for key, ranking in found.rankings.items():
        for heading, frame in found.design.tables(ranking.answers).items():
            text.heading(f"{heading.capitalize()} on {key}")
            figures = {column: show.number(column, "%.1f") for column in frame.select_dtypes("float")}
            show.table(frame, f"{name}-{key}-{heading}", figures)


def _raters(found: Comparison) -> None:
    study, raters = found.study, found.raters
    text.heading("Raters")
    text.note(
        "A planted check shows an unrelated sentence. A rater fails it by taking that for a good rewrite.",
        "Checks are not among the ratings that are counted above.",
    )
    for rater in raters[(raters["failed"] > 0) | raters["left_out"]].itertuples():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Undo" if rater.left_out else "Leave out",
                key=f"exclude:{study.name}:{rater.rater}:{rater.left_out}",
                on_click=ratings.set_excluded,
                args=(study, rater.rater, not rater.left_out),
            )
            standing = "is left out" if rater.left_out else "still counts"
            text.note(f"{rater.rater} failed {rater.failed} of {rater.checks} checks, and {standing}.")
    st.dataframe(raters, hide_index=True, width="content")
    names = st.checkbox("Keep raters' names in the download")
    show.download(partial(found.exported, names), f"{study.name}-ratings", "Every rating as CSV")


def _against_metrics(study: Study) -> None:
    text.heading("Which metric agrees with the room?")
    correlate = partial(correlations, study.name)
    if not has_enough_ratings(study):
        return text.note(f"That can be measured once {FEWEST_OUTPUTS} outputs are fully rated.")
    if not (found := if_cached(correlate)):
        return work.offer(Job.of(correlate), "Measure it", "straighten")
    facet = st.segmented_control(
        "Rating",
        list(found),
        default=next(iter(found)),
        required=True,
        format_func=lambda key: text.literal(title(study, key)),
        key="rating",
        bind="query-params",
    )
    text.paragraph(found[facet].verdict)
    show.table(found[facet].table, f"{study.name}-correlations")
    text.note(*found[facet].notes)
