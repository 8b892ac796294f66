import io

import pandas as pd
import pytest

from core.errors import LagwiseError
from core.reading.questions import NoTime, Question

from .files import assert_series, lines, read, usual

FRENCH = ["janv.", "févr.", "mars", "avr.", "mai", "juin", "juil.", "août", "sept.", "oct.", "nov.", "déc."]
SPANISH = [
    "enero",
    "febrero",
    "marzo",
    "abril",
    "mayo",
    "junio",
    "julio",
    "agosto",
    "septiembre",
    "octubre",
    "noviembre",
    "diciembre",
]


@pytest.mark.parametrize(
    ("pattern", "start", "freq"),
    [
        ("{t:%b-%y}", "2003-01-01", "MS"),
        ("{t:%b-%y}", "1949-01-01", "MS"),
        ("{t:%y-%b}", "1999-01-01", "MS"),
        ("{t:%Y}", "2019-01-01", "YS"),
        ("{t:%Y%m%d}", "2019-01-31", "D"),
        ("{t:%Y%m}", "2021-03-01", "MS"),
        ("{t:%Y%m%d%H}", "2021-03-15 14:00", "h"),
        ("{t:%Y%m%d%H%M}", "2021-03-15 14:00", "10min"),
        ("{t:%Y%m%d:%H%M}", "2021-03-15 14:10", "h"),
        ("{t:%YM%m}", "2021-03-01", "MS"),
        ("{t:%m/%Y}", "2021-03-01", "MS"),
        ("{t:%Y年%m月}", "2021-03-01", "MS"),
        ("Q{t.quarter} {t.year}", "2001-01-01", "QS"),
        ("{t.quarter}Q{t:%y}", "1998-01-01", "QS"),
        ("{t.year}-T{t.quarter}", "2001-01-01", "QS"),
        ("{t.year}KW0{t.quarter}", "2001-01-01", "QS"),
        ("FY{t:%y}", "1991-01-01", "YS"),
        ("{t:%G-W%V}", "2020-11-02", "W-MON"),
        ("KW {t:%V/%G}", "2020-11-02", "W-MON"),
        ("{t:%G%V}", "2020-11-02", "W-MON"),
        ("{t:%Y-%m-%d} - 2030-01-01", "2020-11-01", "W-SUN"),
        ("{t:%d/%m/%y}", "1999-12-20", "D"),
        ("{t:%y-%m-%d}", "2021-03-20", "D"),
        ("{t:%d%b%Y}", "2021-03-20", "D"),
        ("{t:%a %b %d %H:%M:%S %Y}", "2021-03-20", "h"),
        ("{t.month}/{t.day}/{t.year} {t:%I %p}", "2021-03-20", "h"),
        ("{t:%y%m%d}", "2021-03-01", "D"),
        ("{t:%d%m%y}", "2019-12-20", "D"),
        ("{t:%d-%b-%y %I.%M.%S}.000 {t:%p}", "2021-03-20", "h"),
        ("{t:%b %d %Y @ %H:%M}", "2021-03-20", "h"),
        ("{t.year}년 {t.month}월 {t.day}일", "2021-03-20", "D"),
        ("{t:%Y%m%d %H%M%S}", "2021-03-20", "min"),
        ("{t:%Y-%m-%d %I-%p}", "2021-03-20", "h"),
        ("{t:%d.%m.%Y %H:%M} (CET) - {t:%d.%m.%Y %H}:59 (CET)", "2021-03-20", "h"),
        ("{t.quarter}. Vj {t.year}", "2001-01-01", "QS"),
        ("{t:%d-%m-%Y %H.%M.%S}", "2021-03-20", "min"),
    ],
)
def test_each_way_to_write_a_time_gives_that_time(pattern, start, freq):
    assert_series(read("when;y\n" + lines(pattern + ";{v}", start, freq)), start, freq, usual())


@pytest.mark.parametrize("names", [FRENCH, SPANISH])
def test_month_names_are_read_in_other_languages(names):
    text = "".join(f"{names[i % 12]} {2020 + i // 12},{value}\n" for i, value in enumerate(usual()))
    assert_series(read("p,y\n" + text), "2020-01-01", "MS", usual())


@pytest.mark.parametrize("scale", [1, 1_000, 10**9])
def test_epoch_times_are_read_in_any_unit(scale):
    text = "".join(f"{(1_614_556_800 + 3_600 * i) * scale},{value}\n" for i, value in enumerate(usual()))
    assert_series(read("t,y\n" + text), "2021-03-01", "h", usual())


def test_a_week_53_that_iso_lacks_means_us_weeks():
    text = "YEAR,WEEK,ILI\n2014,52,1\n2014,53,2\n2015,1,3\n2015,2,4\n"
    assert_series(read(text), "2014-12-21", "W-SUN", [1, 2, 3, 4])


def test_years_before_nanoseconds_reach_are_kept():
    data = read("Year,Temp\n" + "".join(f"{1659 + i},9.{i}\n" for i in range(40)))
    assert data.summary()["first"] == "1659-01-01T00:00:00"


def test_one_late_day_decides_the_order_for_the_whole_column():
    data = read("d,y\n03/04/2021,1\n05/04/2021,2\n06/04/2021,3\n13/04/2021,4\n")
    assert data.summary()["first"] == "2021-04-03T00:00:00"


@pytest.mark.parametrize("pattern", ["{t:%d/%m/%Y}", "{t:%m/%d/%Y}"])
def test_regular_spacing_decides_the_order_when_no_day_does(pattern):
    assert_series(read("d,y\n" + lines(pattern + ",{v}", "2020-01-01", "MS")), "2020-01-01", "MS", usual())


def test_the_hours_decide_the_order_of_two_days():
    assert_series(read("d,y\n" + lines("{t:%m/%d/%Y %H:%M},{v}", "2021-03-01", "h")), "2021-03-01", "h", usual())


def test_a_mistyped_first_date_is_not_taken_for_a_heading():
    with pytest.raises(Question, match="Row 2 has '2021-02-30'"):
        read("d,y\n2021-02-30,5\n" + lines("{t:%Y-%m-%d},{v}", "2021-03-01", "D"))


def test_when_both_orders_fit_the_user_is_asked_and_each_answer_opens_the_file():
    text = "d,y\n" + lines("{t:%d/%m/%Y},{v}", "2021-01-01", "MS", 12)
    with pytest.raises(Question, match="'01/02/2021' in row 3 is 1 February 2021 or 2 January 2021") as asked:
        read(text)
    assert [read(text, **answer).timeline.name for answer in asked.value.answers.values()] == ["month", "day"]


def test_an_order_that_the_dates_contradict_is_refused():
    with pytest.raises(LagwiseError, match="'13/03/2021'"):
        read("d,y\n" + lines("{t:%d/%m/%Y},{v}", "2021-03-01", "D"), date_order="month_first")


def test_days_with_no_year_are_not_taken_for_years():
    with pytest.raises(NoTime):
        read("d,y\n" + lines("{t:%b %d},{v}", "2021-01-10", "D", 40))


def test_measures_that_look_like_years_or_serials_are_not_a_time():
    with pytest.raises(NoTime):
        read("a,b\n" + "".join(f"{1900 + 37 * i % 101},{40_000 + 313 * i % 997}\n" for i in range(40)))


def test_a_start_and_a_step_date_a_file_with_no_time():
    text = "Sales\n" + lines("{v}", "2000", "D")
    assert_series(read(text, start="2020-01-31", step="month"), "2020-01-31", "ME", usual())


def test_a_blank_in_a_file_with_no_time_keeps_its_step():
    series = read("Sales\n1\n2\n\n4\n5\n", start="2020-01-01", step="day").series().dropna()
    assert list(series.index.day) == list(series) == [1, 2, 4, 5]


@pytest.mark.parametrize("typed", ["2204-03-01 00:20:00", "2021-13-45 00:20:00"])
def test_a_mistyped_time_is_named_by_its_row_and_can_be_skipped(typed):
    text = "t,y\n" + lines("{t},{v}", "2021-03-01", "min", 200).replace("2021-03-01 00:20:00", typed)
    with pytest.raises(Question, match=f"Row 22.*{typed}"):
        read(text)
    data = read(text, skip_bad_times=True)
    assert (data.summary()["count"], data.timeline.name) == (199, "minute")
    assert "22" in " ".join(data.notes)


AUTUMN = pd.date_range("2021-10-29", periods=120, freq="h", tz="Europe/Berlin")


def test_offsets_keep_the_doubled_hour_apart_and_the_last_one_continues():
    data = read("t,y\n" + "".join(f"{time.isoformat()},5\n" for time in AUTUMN))
    assert list(data.series().index) == list(AUTUMN)
    assert data.summary()["last"].endswith("+01:00")
    assert list(data.timeline.clock(data.series().index).hour) == list(AUTUMN.hour)


def test_a_named_zone_is_kept():
    buffer = io.BytesIO()
    pd.DataFrame({"t": AUTUMN, "y": range(120)}).to_parquet(buffer)
    assert str(read(buffer.getvalue()).series().index.tz) == "Europe/Berlin"


def test_a_doubled_hour_with_no_offset_is_averaged_even_for_sales():
    data = read("t,Sales\n" + "".join(f"{time:%Y-%m-%d %H:%M},{i}\n" for i, time in enumerate(AUTUMN[40:60])))
    assert (data.about.merge, data.timeline.name, data.summary()["count"]) == ("mean", "hour", 20)


def test_hours_worked_are_not_added_to_the_date():
    text = "Date,Hours\n" + lines("{t:%Y-%m-%d},{v}", "2021-03-01", "D", value=lambda i: i % 9)
    assert_series(read(text), "2021-03-01", "D", [i % 9 for i in range(30)])


def test_the_order_date_wins_over_the_shipping_date():
    data = read("Ship Date,Order Date,Sales\n" + lines("2022-01-{t:%d},{t:%Y-%m-%d},{v}", "2021-03-01", "D"))
    assert data.about.time_name == "Order Date"


@pytest.mark.parametrize("freq", ["MS", "ME"])
def test_months_typed_as_text_among_monthly_dates_are_kept(freq):
    times = enumerate(pd.date_range("2021-01-01", periods=30, freq=freq))
    rows = "".join(f"{time:{'%Y-%m-%d' if i % 9 else '%b %Y'}},{i}\n" for i, time in times)
    assert_series(read(f"Month,Sales\n{rows}"), "2021-01-01", "MS", list(range(30)))
