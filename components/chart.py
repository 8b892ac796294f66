"""A chart or a table on a page, with its guide and its download."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.charts.theme import figure, figure_data, line
from core.export.csv import to_csv

from .plotting import plot
from .text import plain


def show_chart(
    chart: go.Figure,
    key: str,
    guide: Sequence[str],
    call: str,
    data: Callable[[], pd.DataFrame] | None = None,
    **options: Any,
) -> Any:
    """Draw a chart with "How to read this": three plain lines, the `core` call behind it, and its data.

    `data` gives the full table behind a thinned chart. The camera in the chart's toolbar saves it as a picture.
    """
    picture = {"filename": key, "scale": 2}
    config = {"displaylogo": False, "toImageButtonOptions": picture}
    event = plot(chart, key=f"chart:{key}", config=config, alt=guide[0], **options)
    with st.expander("How to read this", icon=":material/help:", type="compact"):
        st.markdown("\n".join(f"- {plain(text)}" for text in guide))
        st.code(call, language="python", wrap_lines=True)
        download_csv("Chart data", data or (lambda: figure_data(chart)), key, type="tertiary")
    return event


def load_ahead() -> None:
    """Have the browser load its 7 MB of chart, table and code scripts now, while the user picks a file."""
    if st.session_state.get("loaded_ahead"):
        return
    time.sleep(0.3)  # The page's own controls are drawn first. A click in the meantime skips the rest.
    st.html("<style>div:has(> .st-key-load_ahead) { position: absolute; visibility: hidden }</style>")
    with st.container(key="load_ahead", width=200):
        plot(figure([line([0, 1], [0, 1], "")], height=100))
        st.dataframe({"": [0]})
        st.code("0")
    st.session_state.loaded_ahead = True


def download_csv(label: str, table: Callable[[], pd.DataFrame], name: str, **options: Any) -> None:
    """A button that builds `name`.csv when pressed. `table` runs on another thread, with no workspace."""
    st.download_button(
        label,
        lambda: to_csv(table()).encode("utf-8-sig"),
        f"{name}.csv",
        "text/csv",
        key=f"download:{label}:{name}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )
