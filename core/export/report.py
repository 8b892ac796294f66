"""One HTML file that holds everything it needs, plotly.js included."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..charts.compare import backtest_chart
from ..charts.forecast import fan_chart, history_line
from ..charts.outlook import parts_chart, scenarios_chart, totals_chart, waterfall_chart
from ..charts.theme import figure
from ..diagnostics.explore import explore
from ..errors import LagwiseError
from ..evaluation.compare import Comparison
from ..evaluation.scores import METRICS
from ..evaluation.verdict import model_title
from ..forecasting.forecast import Forecast
from ..forecasting.headline import headline, step_name
from ..forecasting.measures import MEASURES, measure_for
from ..forecasting.parts import ESTIMATED, explain
from ..forecasting.record import Record
from ..forecasting.tables import printed, printed_forecast, printed_totals, side_by_side, signed
from ..forecasting.totals import gathered, over_horizon
from ..version import VERSION
from ..wording import counted, number, percent
from .handover import Handover

MOST_ROWS = 400
"""Longer tables are cut, and say so. The workbook holds every row."""


def report(handover: Handover) -> bytes:
    """The forecast, the data, the findings, the comparison, the assumptions and the method."""
    from jinja2 import Environment, StrictUndefined
    from plotly.offline import get_plotlyjs

    result, comparison = handover.forecast, handover.comparison
    featured = handover.featured
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["as_json"] = _as_json
    template = environment.from_string(Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8"))
    page = template.render(
        target=result.data.target,
        made=f"{datetime.date.today():%d %B %Y}".lstrip("0"),
        version=VERSION,
        count=len(result.rows),
        summary=_summary(result) if len(result.rows) > 1 else None,
        series=[_series(handover, name) for name in featured],
        scenarios=(side_by_side(handover.scenarios), scenarios_chart(handover.scenarios))
        if handover.scenarios
        else None,
        data=_data(result, featured[0]),
        comparison=comparison if isinstance(comparison, str) else _comparison(comparison, featured[0]),
        assumptions=handover.assumptions,
        model=result.model.about(),
        level=f"{result.recipe.forecasting.range_level:g}",
        most_rows=MOST_ROWS,
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")


def _as_json(chart: go.Figure) -> str:
    """JSON that cannot end the script element which holds it."""
    return str(chart.to_json(validate=False)).replace("<", "\\u003c")


def _series(handover: Handover, name: str) -> dict[str, Any]:
    result, comparison = handover.forecast, handover.comparison
    data, level = result.data, result.recipe.forecasting.range_level
    record = None if isinstance(comparison, str) else Record.of(comparison.runs[result.model.label], name, level)
    totals = result.totals(name)
    section = {
        "name": name,
        "headline": headline(result, name),
        "record": record.sentence(step_name(data.timeline)) if record else "This forecast is untested.",
        "fan": fan_chart(result, name, last_year=True),
        "totals": printed_totals(totals),
        "alone": None,
    }
    if len(result.rows) == 1:
        explanation = explain(result, name)
        why = explanation.sentence(0, data.timeline.label(explanation.ahead.index[0]))
        section["alone"] = {
            "totals": totals_chart(totals, level, data.target),
            "why": f"{why} {ESTIMATED}" if explanation.estimated else why,
            "waterfall": waterfall_chart(explanation, 0, data.target),
            "parts": parts_chart(explanation, data.about.time_name),
            "steps": printed_forecast(result, name, MOST_ROWS + 1),
        }
    return section


def _summary(result: Forecast) -> pd.DataFrame:
    """The largest series of a panel, over the whole horizon."""
    settings, point = result.recipe.forecasting, result.adjusted[0]
    measure, level = measure_for(result.data, settings.totals), settings.range_level
    names = sorted(result.rows, key=lambda name: -abs(float(gathered(point[result.rows[name]], measure))))
    names = names[: MOST_ROWS + 1]
    rows = [over_horizon(result.one(name), measure, level) for name in names]
    table = pd.DataFrame(rows, columns=["forecast", f"lo_{level:g}", f"hi_{level:g}"])
    title = f"{MEASURES[measure]}, {result.data.timeline.span(result.horizon)}"
    return pd.DataFrame({"Series": names, **printed(table, {"forecast": title})})


def _data(result: Forecast, name: str) -> dict[str, Any]:
    data, actual = result.data, result.data.series(name)
    label, present = data.timeline.label, actual.dropna()
    try:
        findings = [(each.headline, each.detail) for each in explore(data, name, recipe=result.recipe).findings]
    except LagwiseError as error:
        findings = [("No findings", str(error))]
    missing = f", and {len(actual) - len(present):,} missing" if actual.hasnans else ""
    return {
        "sentence": (
            f"{name} has {counted(len(present), 'value')}{missing}, one per {step_name(data.timeline)} from "
            f"{label(actual.index[0])} to {label(actual.index[-1])}. They run from {number(present.min())} to "
            f"{number(present.max())}, and average {number(present.mean())}."
        ),
        "chart": figure([history_line(actual)], data.about.time_name, data.target, 260),
        "findings": findings,
    }


def _comparison(comparison: Comparison, name: str) -> dict[str, Any]:
    board, ranked = comparison.leaderboard, comparison.ranked_by

    def written(column: str, write: Callable[[float], str] = number) -> list[str]:
        return ["" if pd.isna(value) else write(value) for value in board[column]]

    table = {
        "Model": [model_title(comparison.models[label]) for label in board["model"]],
        "Typical miss": written("mae"),
        METRICS[ranked][0]: written(ranked),
        "Gain over naive": written("gain", signed),
        "80% band held": written("coverage_80", percent),
        "Note": list(board["verdict"].where(board["status"] == "ok", board["status"])),
    }
    return {
        "text": " ".join([comparison.design.summary, comparison.verdict]),
        "notes": [f"{METRICS[ranked][0]} ranks the models. {METRICS[ranked][1]}", *comparison.notes],
        "table": pd.DataFrame(table),
        "chart": backtest_chart(comparison, name) if comparison.recommended and name in comparison.data.rows else None,
    }
