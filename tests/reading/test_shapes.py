"""Tables whose rows make sense only beside their neighbours, or that are spread over columns and sheets."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from core.errors import LagwiseError

from .files import assert_series, lines, read, workbook
from .pieces import DAILY, DAYS, EPOCHS, HOURLY, MONTHLY, MONTHS, QUARTERLY, WEEKLY, YEARLY, V, rows, spaced, years

GRID = [
    [
        2021,
        day,
        *(
            int(V[t.dayofyear - 1]) if (t := pd.to_datetime(f"2021-{m}-{day}", errors="coerce")) is not pd.NaT else -999
            for m in range(1, 13)
        ),
    ]
    for day in range(1, 32)
]
RANGES = [(t, t + timedelta(days=6)) for t in pd.date_range(WEEKLY[0], periods=30, freq="W-MON")]


def labelled(labels, heading="Period"):
    return rows([heading, "Sales"], *zip(labels, V, strict=False), mark=";")


SHAPES = {
    "a year only beside January": (
        labelled(f"{2019 + i // 12 if i % 12 == 0 else ''} {MONTHS[i % 12]}" for i in range(36)),
        MONTHLY,
    ),
    "months below each year's total": (
        "Row Labels,Sum of Sales\n"
        + "".join(rows([y, sum(r)], *zip(MONTHS, r, strict=True)) for y, *r in years(3, 12))
        + "Grand Total,3999\n",
        MONTHLY,
    ),
    "short year and month": (labelled(f"{19 + i // 12}-{i % 12 + 1:02}" for i in range(36)), MONTHLY),
    "quarters after a colon": (labelled(f"{2019 + i // 4}:{i % 4 + 1}" for i in range(12)), QUARTERLY),
    "Roman quarters": (
        "Year,Quarter,GDP\n" + rows(*([2019 + i // 4, ["I", "II", "III", "IV"][i % 4], V[i]] for i in range(12))),
        QUARTERLY,
    ),
    "rolling quarters": (
        labelled(f"{MONTHS[i % 12]}-{MONTHS[(i + 2) % 12]} {2019 + (i + 2) // 12}" for i in range(36)),
        MONTHLY,
    ),
    "weeks that give their year once": (
        labelled(f"{a:%b} {a.day} - {b:%b} {b.day}, {b.year}" for a, b in RANGES),
        WEEKLY,
    ),
    "raised footnote marks": (
        "Year;Sales\n" + "".join(f"{2001 + i}{'¹' * (i > 9)};{V[i]:.0f}{'²' * (i > 8)}\n" for i in range(12)),
        YEARLY,
    ),
    "date parts with any names": ("A,B,C,Flow\n" + lines("{t.year},{t.month},{t.day},{v}", *DAILY), DAILY),
    "a packed time of day": ("Date,Time,Close\n" + lines("{t:%Y%m%d},{t:%H%M%S},{v}", *HOURLY), HOURLY),
    "ten to the hour": (
        "YY MM DD hh mm WSPD\n" + lines("{t:%Y %m %d %H %M} {v}", "2021-03-01 00:50", "h", 72),
        ("2021-03-01 00:50", "h", 72),
    ),
    "epoch times that change their unit": (
        "time,close\n" + rows(*([t * 1_000 ** (1 + (i > 14)), V[i]] for i, t in enumerate(EPOCHS))),
        DAILY,
    ),
    "a year fraction beside the date": (
        lines("{t:%Y-%m-%d},{t.year}.{t.dayofyear:03},{v}", "2021-01-01", "D"),
        ("2021-01-01", "D", 30),
    ),
    "days down and months across with no header": (spaced(*GRID, [2022, 1, *[-999] * 12]), ("2021-01-01", "D", 365)),
    "years after one stem": (
        rows(["Name", *(f"POP{y}" for y in range(2001, 2013))], ["A", *V[:12]], ["B", *V[1:13]]),
        YEARLY,
    ),
    "a column of flags for each year": (
        rows(
            ["Area", *(f"Y{y}{f}" for y in range(2001, 2013) for f in ("", "F"))],
            ["A", *(c for v in V[:12] for c in (v, "E"))],
        ),
        YEARLY,
    ),
    "row numbers from anywhere with no heading": (
        "date,x\n" + "".join(f"{i + 51},{DAYS[i]},{V[i]}\n" for i in range(30)),
        DAILY,
    ),
    "pairs inside each series": (
        json.dumps({"series": [{"id": "a", "updated": "2022-01-01", "data": list(zip(DAYS, V, strict=False))}]}),
        DAILY,
    ),
    "a sheet a year": (
        workbook(
            **{
                str(y): [["Month", "Sales"], *([f"{m} {y}", v] for m, v in zip(MONTHS, r, strict=True))]
                for y, *r in years(3, 12)[::-1]
            }
        ),
        MONTHLY,
    ),
    "a caption for each year": (
        "".join(f"{y}\nMonth,Sales\n{rows(*zip(MONTHS, r, strict=True))}\n" for y, *r in years(3, 12)),
        MONTHLY,
    ),
    "the year only in each sheet's name": (
        workbook(**{str(y): [["Month", "Sales"], *zip(MONTHS, r, strict=True)] for y, *r in years(3, 12)}),
        MONTHLY,
    ),
    "years that open in October": (rows(["Year", *MONTHS[9:], *MONTHS[:9]], *years(3, 12)), ("2018-10-01", "MS", 36)),
    "years that open in April": (
        "Year,Month,Sales\n" + rows(*([2019 + i // 12, MONTHS[(i + 3) % 12], V[i]] for i in range(36))),
        ("2019-04-01", "MS", 36),
    ),
    "normals below the years": (
        rows(["Year", *MONTHS], *years(30, 12, 1991), ["1991-2020", *[5] * 12]),
        ("1991-01-01", "MS", 360),
    ),
    "numbered periods of a year": ("Year,Period,Sales\n" + lines("{t.year},P{t.month},{v}", *MONTHLY), MONTHLY),
    "numbered quarters of an hour": (
        "Date,Hour,Interval,Price\n" + rows(*([DAYS[i // 96], i % 96 // 4 + 1, i % 4 + 1, V[i]] for i in range(192))),
        ("2021-03-01", "15min", 192),
    ),
    "the time of the day's high beside its date": (
        "timeOpen,timeHigh,close\n" + lines("{t:%Y-%m-%d}T00:00:00,{t:%Y-%m-%d}T11:{i:02}:00,{v}", *DAILY),
        DAILY,
    ),
    "days that close with 00:00": (
        "Date,Time,kWh\n" + rows(*([DAYS[i // 24], f"{(i + 1) % 24:02}:00", V[i]] for i in range(72))),
        ("2021-03-01 01:00", "h", 72),
    ),
    "days and months that a spreadsheet swapped": (
        labelled(f"{t:%Y-%d-%m}" if t.day < 13 else f"{t:%d/%m/%Y}" for t in pd.date_range("2021", periods=120)),
        ("2021-01-01", "D", 120),
    ),
    "months that a spreadsheet took for days": (
        labelled(f"2024-{i % 12 + 1:02}-{19 + i // 12}" for i in range(36)),
        MONTHLY,
    ),
    "whole lines in one cell": (
        workbook(a=[["Date,Sales"], *([line] for line in lines("{t:%Y-%m-%d},{v}", *DAILY).splitlines())]),
        DAILY,
    ),
    "whole lines in quotes": ('"Date,Sales"\n' + lines('"{t:%Y-%m-%d},{v}"', *DAILY), DAILY),
    "cells written as formulas": ("Date,Sales\n" + lines('="{t:%Y-%m-%d}",="{v}"', *DAILY), DAILY),
    "one-letter headings": ("t,x\n" + lines("{t.year},{v}", *YEARLY), YEARLY),
    "one-letter prices": (
        json.dumps(
            [{"v": v % 9, "o": v + 1, "c": v, "h": v + 2, "l": v - 1, "t": t} for t, v in zip(EPOCHS, V, strict=False)]
        ),
        DAILY,
    ),
    "wrapped milliseconds": (labelled(f"/Date({1_000 * t})/" for t in EPOCHS), DAILY),
    "a web page's table": (
        "<html><style>td {}</style><table><tr><td colspan=2>Q&amp;A<tr><th>Day<th>Sales"
        + lines("<tr><td>{t:%Y-%m-%d}</td><td><b>{v}</b><sup>1</sup></td></tr>", *DAILY),
        DAILY,
    ),
    "a workbook in XML": (
        '<?xml version="1.0"?><Table><Row><Cell><Data>Day</Data></Cell><Cell/><Cell><Data>Sales</Data></Cell></Row>'
        + lines('<Row><Cell><Data>{t}</Data></Cell><Cell ss:Index="3"><Data>{v}</Data></Cell></Row>', *DAILY),
        DAILY,
    ),
    "hourly parts with no header": (lines("{t:%Y %m %d %H} {v}", *HOURLY), HOURLY),
    "the year beside days of months": ("Year,Date,Sales\n" + lines("{t.year},{t.day}-{t:%b},{v}", *DAILY), DAILY),
    "the year beside numbered days": ("Year,Date,Sales\n" + lines("{t.year},{t.month}/{t.day},{v}", *DAILY), DAILY),
    "the year beside months that repeat it": (
        "Year,Month,Sales\n" + lines("{t.year},{t:%b-%y},{v}", *MONTHLY),
        MONTHLY,
    ),
    "an hour with a longer name": ("Time,OPR_HR,Flow\n" + lines("{t},{t.hour},{v}", *HOURLY), HOURLY),
    "hours across from date parts": (
        rows(
            ["year", "month", "day", *(f"h{h}" for h in range(1, 25))],
            *([2021, 3, d + 1, *V[24 * d :][:24]] for d in range(3)),
        ),
        HOURLY,
    ),
    "clock times across that end at midnight": (
        rows(["Day", *(f"{h % 24}:00" for h in range(1, 25))], *([DAYS[d], *V[24 * d :][:24]] for d in range(2))),
        ("2021-03-01 01:00", "h", 48),
    ),
    "fillers that touch their neighbours": (
        spaced(["YEAR", *MONTHS], *years(2, 12), [2021, *V[24:26], *[-999.9] * 10], [2022, *[-999.9] * 12], width=6),
        ("2019-01-01", "MS", 26),
    ),
    "years back to antiquity": ("Year,Sales\n-1000,1\n0,2\n500,3\n" + lines("{t.year},{v}", *YEARLY), YEARLY),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_a_shape_is_read_with_no_questions(kind):
    content, (start, freq, count) = SHAPES[kind]
    assert_series(read(content), start, freq, V[:count])


def two(pattern, first, second):
    """The rows of two daily series, with the label `k`. The second is the first, a day on."""
    labels = enumerate((first, second))
    return "".join(pattern.format(k=k, once=k * (not i), d=DAYS[i], v=V[i + n]) for n, k in labels for i in range(30))


PANELS = {
    "M and F": "Date,Sex,Births\n" + two("{d},{k},{v}\n", "M", "F"),
    "codes like money": "Date,Pair,Value\n" + two("{d},{k},{v}\n", "EUR1", "GBP1"),
    "depths": "Date,Depth,Temp\n" + two("{d},{k},{v}\n", "0.5", "1.5"),
    "cohorts": "Cohort,Date,Users\n" + two("{k},{d},{v}\n", "2020-01-01", "2020-02-01"),
    "a label written once": "Region,Date,Sales\n" + two("{once},{d},{v}\n", "North", "South"),
    "captions": "Date,Sales\n" + two("{once}\n{d},{v}\n", "North", "South"),
    "a second date and rows of flags": rows(
        ["Name", "Updated", *DAYS],
        *(row for n in (0, 1) for row in (["ab"[n], f"2024-0{n + 1}-15", *V[n : n + 30]], ["Codes", "", *"A" * 30])),
    ),
    "two measures under each date": rows(
        ["Region", *(f"{who} {day[:4]}W{n + 1:02}" for n, day in enumerate(DAYS) for who in ("Men", "Women"))],
        ["North", *(V[i + n] for i in range(30) for n in (0, 1))],
    ),
    "two rows between titles and numbered notes": "Prices\nFrequency: daily\n\n"
    + rows(["Group", *DAYS], ["All", *V[:30]], ["Food", *V[1:31]])
    + '\nFootnotes:\n1,"An index"\n2,"A table"\n\nHow to cite\n',
    "JSON-stat": json.dumps(
        {
            "id": ["geo", "time"],
            "dimension": {
                "geo": {"category": {"index": {"BE": 1, "AT": 0}, "label": {"AT": "Austria", "BE": "Belgium"}}},
                "time": {"category": {"index": DAYS}},
            },
            "value": {str(at): v for at, v in enumerate(V[:30] + V[1:31])},
        }
    ),
}


@pytest.mark.parametrize("kind", PANELS)
def test_two_series_are_kept_apart(kind):
    data = read(PANELS[kind])
    assert [data.series(name).tolist() for name in data.names] == [V[:30], V[1:31]]


def test_sheets_that_cover_the_same_times_are_not_run_together():
    sheets = {name: [["Day", "Sales"], *zip(DAYS[:count], V, strict=False)] for name, count in (("a", 20), ("b", 30))}
    assert_series(read(workbook(**sheets)), "2021-03-01", "D", V[:30])


def test_tables_side_by_side_each_keep_their_own_dates():
    content = "Date,Gold,,Date,Oil\n" + lines("{t:%Y-%m-%d},{v},,2020-{t:%m-%d},{i}.5", *DAILY)
    assert_series(read(content), "2021-03-01", "D", V[:30])
    assert_series(read(content, "Oil"), "2020-03-01", "D", np.arange(30) + 0.5)


def test_numbered_columns_are_dated_from_a_start():
    content = rows(["id", *(f"d_{n}" for n in range(1, 31))], ["a", *V[:30]], ["b", *V[1:31]])
    with pytest.raises(LagwiseError, match="start"):
        read(content)
    assert_series(read(content, start="2021-03-01", step="day"), "2021-03-01", "D", V[1:31], "b")


@pytest.mark.parametrize(("count", "hours"), [(23, [0, 1, 3, 4]), (25, [0, 1, 2, 2])])
def test_numbered_hours_keep_to_the_clock_on_the_day_that_it_changes(count, hours):
    body = [[f"2021-03-{d}", h + 1, 5 + h] for d in (27, 28, 29) for h in range(count if d == 28 else 24)]
    times = read(rows(["Date", "Hour", "MW"], *body)).frame["time"]
    changed = times[times.dt.day == 28].dt.hour.tolist()
    assert (changed[:4], changed[-1]) == (hours, 23)
