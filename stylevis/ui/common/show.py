"""Charts and tables, each with its download."""

from collections.abc import Callable
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from stylevis.datasets.formulas import to_csv
from stylevis.ui.common import access, text

Point = dict[str, Any]
_NAMED_FORMATS = {"localized": ",.0f", "percent": ".0%"}  # Streamlit's names for them


def chart(
    figure: go.Figure,
    key: str,
    on_click: Callable[[Point], None] | None = None,
    on_lasso: Callable[[list[Point]], None] | None = None,
) -> None:
    buttons = ["toImage"] if access.is_host() else []
    if on_lasso:
        buttons += ["lasso2d", "pan2d", "zoomIn2d", "resetScale2d"]
    image = {
        "format": st.session_state.get("image_format", "PNG").lower(),
        "filename": key.partition(":")[0],
        "scale": 2,
    }
    config = {
        "displaylogo": False,
        "displayModeBar": bool(buttons),
        "modeBarButtons": [buttons],
        "toImageButtonOptions": image,
    }
    if not (on_click or on_lasso):
        st.plotly_chart(figure, key=key, config=config)
        return

    def selected() -> None:
        points = st.session_state[key].selection.points
        if on_lasso:
            on_lasso(points)
        if on_click and points:
            on_click(points[0])

    mode: Any = ("points", "lasso") if on_lasso else "points"
    st.plotly_chart(figure, key=key, config=config, on_select=selected, selection_mode=mode)


@st.cache_resource(max_entries=24, show_spinner=False)
def shared(key: str, _draw: Callable[[], go.Figure]) -> go.Figure:
    """Return a figure that is slow to build, built once for all who ask with this key. It must not be changed."""
    return _draw()


def wide(name: str) -> Any:
    """Return a container for a chart that scrolls sideways on a phone, where it could not shrink and stay legible."""
    return st.container(key=f"wide-{name}")


def download(
    table: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "CSV", key: str = ""
) -> None:
    """Draw a button for a table as CSV, which is made only when it is pressed."""
    if not access.is_host():
        return
    st.download_button(
        label,
        lambda: to_csv(table() if callable(table) else table),
        f"{name}.csv",
        "text/csv",
        key=f"csv:{name}{key}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def number(label: str, pattern: str = "%.3f", explanation: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format=pattern, help=explanation)


def table(
    frame: pd.DataFrame, name: str, columns: dict[str, Any] | None = None, key: str = "", cards: bool = False
) -> None:
    """Draw a table with its download. With `cards`, a phone shows each row as a card."""
    frame = frame.reset_index() if frame.index.name else frame
    titles = {str(column): str(column).replace("_", " ") for column in frame}
    figures = {column: number(titles[column]) for column in frame.select_dtypes("float")}
    config = titles | figures | (columns or {})
    height: Any = "content" if len(frame) <= 24 else 460
    with st.container(key=f"not-on-phones-{name}" if cards else None):
        st.dataframe(frame, hide_index=True, height=height, placeholder="–", column_config=config)
    if cards:
        with st.container(key=f"only-on-phones-{name}"):
            st.html("".join(_card(row, config) for _, row in frame.iterrows()))
    download(frame, name, key=key)


def _card(row: pd.Series, config: dict[str, Any]) -> str:
    fields = []
    for column, value in row.iloc[1:].dropna().items():
        if value == "":
            continue
        label = config[column]
        if not isinstance(label, str):
            label, pattern = label["label"], label["type_config"]["format"]
            value = format(value, _NAMED_FORMATS[pattern]) if pattern in _NAMED_FORMATS else pattern % value
        fields.append(f"<div><dt>{escape(label)}</dt><dd>{text.isolated(str(value))}</dd></div>")
    return f'<div class="sv-card"><b>{text.isolated(row.iloc[0])}</b><dl>{"".join(fields)}</dl></div>'
