"""Hands a figure to the browser in the form that it draws fastest, in light and in dark.

Streamlit draws each chart, and then passes Plotly a copy of it. Plotly draws the copy all over again if it holds a
template or packed arrays, or lacks a `datarevision`. Streamlit's theme always adds a template, so a style sheet
colours the charts instead.
"""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.charts.theme import INK

_PAPER = "rgb(255, 255, 255)"
"""The background of a saved picture. On the page, the style sheet swaps it and the ink for the theme's colours."""
_STYLE = f"""<style>
[class*="st-key-chart-"] {{ max-width: round(down, 100%, 1px) !important }}
.stPlotlyChart .js-plotly-plot {{ visibility: inherit !important }}
.stPlotlyChart .main-svg {{ background: none !important }}
.stPlotlyChart text[style*="fill: {INK}"] {{ fill: currentColor !important }}
.stPlotlyChart .hoverlayer [style*="fill: {_PAPER}"] {{ fill: Canvas !important }}
.stPlotlyChart .spikeline {{ stroke: gray }}
.stPlotlyChart .spikeline[stroke="{_PAPER}"] {{ stroke: none }}
.stPlotlyChart .modebar-group {{ background: Canvas !important }}
</style>"""


def style_charts() -> None:
    """Once a page. This also shows a chart's first drawing, which Streamlit hides although it already fits."""
    st.html(_STYLE)


def plot(chart: go.Figure, **options: Any) -> Any:
    """`st.plotly_chart`, drawn once."""
    return st.plotly_chart(_SpelledOut(chart), theme=None, **options)


class _SpelledOut(go.Figure):  # type: ignore[misc]
    """Still a `Figure`, because Streamlit would validate a plain dict at length."""

    def __init__(self, chart: go.Figure) -> None:
        super().__init__(layout={"template": {}}, _validate=False)
        self._chart = chart

    def to_dict(self) -> dict[str, Any]:
        traces = [trace.to_plotly_json() for trace in self._chart.data]
        layout = self._chart.layout.to_plotly_json()
        defaults = layout.pop("template")["layout"]
        axes = {f"{way}axis{trace.get(f'{way}axis', way)[1:]}" for trace in traces for way in "xy"}
        defaults |= {axis: defaults[axis[:5]] for axis in sorted(axes)}
        return {"data": traces, "layout": _over(defaults, layout) | {"datarevision": 0, "paper_bgcolor": _PAPER}}


def _over(defaults: Any, own: Any) -> Any:
    if not (isinstance(defaults, dict) and isinstance(own, dict)):
        return own
    return defaults | {name: _over(defaults.get(name), value) for name, value in own.items()}
