"""Holidays and events fall on the right steps."""

import datetime

import numpy as np
import pandas as pd
import pytest

from core.errors import LagwiseError
from core.features.event_files import read_events
from core.features.events import Event, Events, event_table
from core.features.occasions import OCCASIONS
from core.timeline import infer_timeline
from tests.support import dated

from .support import table_of

SALE = Event(name="Sale", start=datetime.date(2024, 1, 3), end=datetime.date(2024, 1, 4))


def marked(name, start, periods, freq, tz=None, **events):
    times = pd.date_range(start, periods=periods, freq=freq, tz=tz)
    table = event_table(times, infer_timeline(times), Events(**events))
    return times[table[name] == 1].strftime("%Y-%m-%d").tolist() if name in table else []


@pytest.mark.parametrize(
    ("freq", "label", "expected"),
    [
        ("W-MON", None, "2023-11-20"),
        ("W-SUN", None, "2023-11-19"),
        ("W-FRI", None, "2023-11-24"),
        ("W-SUN", "last_day", "2023-11-26"),
        ("MS", None, "2023-11-01"),
        ("ME", None, "2023-11-30"),
        ("QS-DEC", None, "2023-12-01"),
        ("QS-NOV", None, "2023-11-01"),
        ("YS-JUL", None, "2023-07-01"),
    ],
)
def test_a_holiday_counts_in_the_week_month_or_quarter_that_contains_it(freq, label, expected):
    found = marked("Thanksgiving Day", "2023-06-01", 40, freq, country="US", week_label=label)
    assert [day for day in found if day < "2024-03"] == [expected]


def test_a_holiday_covers_every_hour_of_its_local_day():
    assert marked("Christmas Day", "2023-12-23", 120, "h", "Asia/Tokyo", country="US") == ["2023-12-25"] * 24


def test_a_day_off_in_lieu_counts_as_the_holiday():
    assert marked("Independence Day", "2021-07-01", 9, "D", country="US") == ["2021-07-04", "2021-07-05"]
    assert marked("Independence Day (observed)", "2021-07-01", 9, "D", country="US") == ["2021-07-05"]


def test_regions_and_exchanges_have_their_own_days():
    assert marked("Epiphany", "2024-01-01", 30, "D", country="DE", region="BY") == ["2024-01-06"]
    assert marked("Epiphany", "2024-01-01", 30, "D", country="DE") == []
    assert marked("Good Friday", "2024-03-01", 60, "D", exchange="XNYS") == ["2024-03-29"]


def test_days_before_and_after_get_columns_of_their_own():
    around = {"own": (SALE,), "before": 2, "after": 1}
    assert marked("Sale", "2024-01-01", 9, "D", **around) == ["2024-01-03", "2024-01-04"]
    assert marked("Sale, 1 day before", "2024-01-01", 9, "D", **around) == ["2024-01-02"]
    assert marked("Sale, 1 day after", "2024-01-01", 9, "D", **around) == ["2024-01-05"]
    assert marked("New Year's Day, 1 day before", "2023-12-20", 12, "D", country="US", before=1) == ["2023-12-31"]
    assert marked("Sale, days before", "2023-12-04", 9, "W-MON", own=(SALE,), before=3) == ["2023-12-25"]


def test_a_holiday_can_be_left_out():
    assert marked("Christmas Day", "2023-12-20", 9, "D", country="US", left_out=("Christmas Day",)) == []


def test_occasions_fall_on_their_known_dates():
    found = {name: rule(2024).strftime("%m-%d") for name, (_, rule) in OCCASIONS.items()}
    expected = {"black_friday": "11-29", "cyber_monday": "12-02", "mothers_day": "05-12", "fathers_day": "06-16"}
    assert found.items() >= {**expected, "mothering_sunday": "03-10", "easter_sunday": "03-31"}.items()
    assert marked("Black Friday", "2019-11-01", 30, "D", occasions=("black_friday",)) == ["2019-11-29"]


def test_days_since_and_until():
    series, events = dated(range(7), "D", "2024-01-01"), Events(own=(SALE,))
    table = table_of(series, "event_distance", {"kind": "holidays", "each": False}, events=events)
    until = np.array([2, 1, 0, 0, 366, 366, 366])
    np.testing.assert_array_equal(table.T, [[366, 366, 0, 0, 1, 2, 3], until, until == 0])
    for scale, expected in (("log", np.log1p(until)), ("inverse", 1 / (1 + until))):
        table = table_of(series, {"kind": "event_distance", "sides": ["until"], "scale": scale}, events=events)
        np.testing.assert_allclose(table.iloc[:, 0], expected)


@pytest.mark.parametrize(
    ("events", "message"),
    [({"country": "Narnia"}, "country code"), ({"country": "DE", "region": "TX"}, "BY"), ({"exchange": "X"}, "XNYS")],
)
def test_an_unknown_calendar_names_the_remedy(events, message):
    with pytest.raises(LagwiseError, match=message):
        marked("", "2024-01-01", 5, "D", **events)


@pytest.mark.parametrize(
    "text",
    [
        "name,start,end\nSale,2024-01-03,2024-01-04\nFête,2024-02-01,\n",
        "\ufeff2024-01-03;2024-01-04;Sale\n2024-02-01 00:00;;Fête\n",
    ],
)
def test_events_are_read_from_a_file_whatever_its_headings_and_order(text):
    assert read_events(text.encode()) == (SALE, Event(name="Fête", start=datetime.date(2024, 2, 1)))


@pytest.mark.parametrize(
    ("text", "order", "days"),
    [
        ("Plan\nno,what,when\n1,Sale,3 Apr 2024\n2,Sale,5 Jun 2024", None, ["2024-04-03", "2024-06-05"]),
        ("Sale;03.04.2024;25.04.2024", None, ["2024-04-03"]),
        ("Sale,03/04/2024\nSale,12/25/2024", "day_first", ["2024-03-04", "2024-12-25"]),
        (
            "Sale,01/04/2024\nSale,02/04/2024\nSale,03/04/2024",
            "month_first",
            ["2024-01-04", "2024-02-04", "2024-03-04"],
        ),
    ],
)
def test_events_may_be_dated_in_any_style(text, order, days):
    assert [(event.name, str(event.start)) for event in read_events(text.encode(), order)] == [
        ("Sale", d) for d in days
    ]


def test_events_are_read_from_a_workbook(tmp_path):
    pd.DataFrame([SALE.model_dump()]).to_excel(path := tmp_path / "events.xlsx", index=False)
    assert read_events(path.read_bytes()) == (SALE,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"name,day\nSale,03/04/2024\n", "day first or month first"),
        (b"name,size\nSale,3\n", "no column of dates"),
        (b"name,day\nSale,2024-01-01\nFair,soon\n", "'soon' in row 3"),
        (b"Sale,2024-02-01,2024-01-01\n", "Swap the dates"),
    ],
)
def test_a_bad_file_of_events_is_refused_with_its_cause(content, message):
    with pytest.raises(LagwiseError, match=message):
        read_events(content)
