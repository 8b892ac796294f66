"""An Excel workbook with real dates and numbers, and a native chart."""

import io
from typing import Any

import numpy as np
import pandas as pd

from ..charts.theme import ACTUAL, FORECAST
from ..errors import LagwiseError
from ..evaluation.scores import METRICS
from ..forecasting.headline import headline
from ..models.prediction import bands
from ..timeline.clock import DAY
from .handover import Handover

MOST_ROWS = 1_048_575
MOST_ACROSS = 1_000
FIRST_DATE = pd.Timestamp("1900-03-01")
"""Excel has no earlier dates, or miscounts them."""
_DAY_ZERO = pd.Timestamp("1899-12-30")


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise LagwiseError(f"The forecast has {rows:,} rows, and a sheet holds {MOST_ROWS:,}. Export it as CSV.")


def workbook(handover: Handover) -> bytes:
    """Sheets for the forecast, its chart, the totals, the leaderboard and the assumptions."""
    import xlsxwriter

    result, buffer = handover.forecast, io.BytesIO()
    check_size(len(result.table))
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheets = _Sheets(book)
        sheets.table("Forecast", result.table)
        if len(result.rows) > 1 and result.horizon <= MOST_ACROSS:
            sheets.table("By series", result.by_series()).freeze_panes(1, 1)
        _chart(sheets, handover)
        sheets.table("Totals", result.totals(), shares=("change", "chance"))
        board = sheets.table("Leaderboard", handover.leaderboard, shares=("coverage_80", "coverage_95", "gain"))
        for place, column in enumerate(handover.leaderboard):
            if column in METRICS:
                board.write_comment(0, place, METRICS[column][1], {"x_scale": 2})
        sheets.table("Assumptions", pd.DataFrame(handover.assumptions, columns=["topic", "assumption"]))
        if not result.known_ahead.empty:
            sheets.table("Known ahead", result.known_ahead)
    return buffer.getvalue()


class _Sheets:
    """Writes each cell by its column's type, so that no text is ever taken for a formula or a link."""

    def __init__(self, book: Any) -> None:
        self.book = book
        self.heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF3F8"})
        self.wrapped = book.add_format({"text_wrap": True, "valign": "top"})

    def table(self, name: str, table: pd.DataFrame, shares: tuple[str, ...] = ()) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for place, (title, column) in enumerate(table.items()):
            self.text(sheet, 0, place, str(title), self.heading)
            values, pattern, width = _cells(column)
            style = self.book.add_format({"num_format": "0.0%" if title in shares else pattern})
            if not pattern and width > 60:
                style = self.wrapped
            sheet.set_column(place, place, min(100, max(width, len(str(title))) + 3))
            write = sheet.write_number if pattern else lambda *cell: self.text(sheet, *cell)
            for row, value in enumerate(values, 1):
                if value is not None:
                    write(row, place, value, style)
        return sheet

    @staticmethod
    def text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for ready-made rich text, and writes it unescaped.
            sheet.write_rich_string(row, place, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, place, text, style)


def _cells(column: pd.Series) -> tuple[list[Any], str, int]:
    """A column's values, with None for an empty cell; its number format, which is empty for text; and its width."""
    if column.dtype.kind == "M":
        clock = column.dt.tz_localize(None)
        pattern = "yyyy-mm-dd" if (clock == clock.dt.normalize()).all() else "yyyy-mm-dd hh:mm"
        pattern += ":ss" if clock.dt.second.any() else ""
        if clock.min() >= FIRST_DATE:
            days = (clock.to_numpy("datetime64[ms]") - _DAY_ZERO.to_datetime64().astype("M8[ms]")).astype(float) / 864e5
            return days.tolist(), pattern, len(pattern)
        column = clock.astype(str)
    if column.dtype.kind in "fiu":
        numbers = column.to_numpy(float, na_value=np.nan)
        present = np.abs(numbers[np.isfinite(numbers)])
        usual = float(np.median(present[present > 0])) if present.any() else 1.0
        decimals = 0 if (present % 1 == 0).all() else int(np.clip(3 - np.floor(np.log10(usual)), 0, 12))
        pattern = f"#,##0.{'0' * decimals}".rstrip(".") if usual > 1e-6 else "0.000E+00"
        width = len(f"{present.max(initial=0):,.{decimals}f}") + 1
        return [value if np.isfinite(value) else None for value in numbers.tolist()], pattern, width
    texts = [None if pd.isna(value) or value == "" else str(value) for value in column]
    return texts, "", max((len(text) for text in texts if text), default=0)


def _chart(sheets: _Sheets, handover: Handover) -> None:
    """The chart and the cells that it reads. A panel's chart is of the series that was on the page."""
    result = handover.forecast
    one, level = result.one(handover.featured[0]), result.recipe.forecasting.range_level
    recent = one.actual.iloc[-min(2_000, max(48, 4 * len(one.times))) :]
    low, high = bands(one.quantiles, [level]).values()
    ahead = {"time": one.times, "Forecast": one.point, f"{level:g}% low": low, f"{level:g}% high": high}
    if not np.array_equal(one.own, one.point):
        ahead["Before adjustments"] = one.own
    past = pd.DataFrame({"time": recent.index, "Actual": recent.to_numpy()})
    table = pd.concat([past, pd.DataFrame(ahead)], ignore_index=True)
    sheet, beside = sheets.table("Chart", table), table.shape[1] + 1
    sheets.text(sheet, 0, beside, one.name, sheets.book.add_format({"bold": True}))
    sheets.text(sheet, 1, beside, headline(result, one.name))
    chart = sheets.book.add_chart({"type": "line"})
    dashed, dotted = ({"color": FORECAST, "width": 1, "dash_type": dash} for dash in ("dash", "round_dot"))
    strokes = ({"color": ACTUAL, "width": 1.5}, {"color": FORECAST, "width": 2.25}, dashed, dashed, dotted)
    for place, stroke in enumerate(strokes[: table.shape[1] - 1], 1):
        dates, values = (["Chart", 1, column, len(table), column] for column in (0, place))
        chart.add_series({"name": ["Chart", 0, place], "categories": dates, "values": values, "line": stroke})
    # Excel's date axis has no unit below a day.
    dated = one.timeline.seconds >= DAY and recent.index[0].year > FIRST_DATE.year
    chart.set_x_axis({"date_axis" if dated else "text_axis": True, "label_position": "low"})
    chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#E3E6EA"}}, "line": {"none": True}})
    # The title points at a cell, since a title given as text is a formula if it looks like one.
    chart.set_title({"name": ["Chart", 0, beside], "name_font": {"size": 13}})
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": 900, "height": 420})
    sheet.insert_chart(3, beside, chart)
