"""Times that a file only implies: numbered periods, weekdays across, folded years and a 12-hour clock."""

import calendar

import pandas as pd
import pytest

from core.errors import LagwiseError
from core.reading.questions import Question

from .files import assert_series, lines, read, usual

YEARS = range(2018, 2022)
WEEK = list(calendar.day_abbr)
MONTHS = calendar.month_abbr[1:]
FIRST, SECOND = ",".join(MONTHS[:6]), ",".join(MONTHS[6:])


def grid(labels, width):
    """The usual values in rows of `width`, each after its label."""
    values = usual(len(labels) * width)
    rows = (",".join(f"{value:g}" for value in values[at * width : (at + 1) * width]) for at in range(len(labels)))
    return "".join(f"{label},{row}\n" for label, row in zip(labels, rows, strict=True))


def halves(first, second):
    return grid([label.format(year) for year in YEARS for label in (first, second)], 6)


def weeks(start, width):
    return grid([f"{day:%Y-%m-%d}" for day in pd.date_range(start, periods=6, freq="7D")], width)


def counted_days(numbers):
    return grid([f"2021-03-{day},{number}" for day in range(15, 20) for number in numbers], 1)


@pytest.mark.parametrize(("numbers", "freq"), [(range(1, 49), "30min"), (range(1, 25), "h"), (range(24), "h")])
def test_an_unnamed_count_within_each_day_is_asked_about_and_both_answers_work(numbers, freq):
    text = counted_days(numbers)
    with pytest.raises(Question, match="could number hours or periods, or series") as asked:
        read(text)
    times, series = asked.value.answers.values()
    assert_series(read(text, **times), "2021-03-15", freq, usual(5 * len(numbers)))
    assert read(text, **series).summary()["n_series"] == len(numbers)


def test_a_named_count_within_each_day_is_what_its_name_says():
    text = counted_days(range(1, 49))
    assert_series(read("Date,HH,Load\n" + text), "2021-03-15", "30min", usual(240))
    assert read("Date,Store,Sales\n" + text).summary()["n_series"] == 48


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("Year,Period", "{},{}"),
        ("Year,Period", "{},P{:02}"),
        ("Period", "{}-P{:02}"),
        ("Period", "FY{} P{}"),
        ("Period", "P{1:02} {0}"),
    ],
)
def test_thirteen_periods_are_four_weeks_each(header, label):
    data = read(f"{header},Sales\n" + grid([label.format(y, p) for y in YEARS for p in range(1, 14)], 1))
    assert_series(data, "2018-01-01", "28D", usual(52))
    assert any("period 1 of 2018 is dated 1 January 2018" in note for note in data.notes)


@pytest.mark.parametrize("heading", ["P{:02}", "{}", "Period {}"])
def test_thirteen_periods_can_run_across(heading):
    header = ",".join(map(heading.format, range(1, 14)))
    assert_series(read(f"Year,{header}\n" + grid(YEARS, 13)), "2018-01-01", "28D", usual(52))


def test_twelve_periods_are_months():
    text = "Period,Sales\n" + grid([f"{y} P{p:02}" for y in YEARS for p in range(1, 13)], 1)
    assert_series(read(text), "2018", "MS", usual(48))


def test_a_packed_thirteenth_period_is_left_out_only_if_it_sums_up_its_year():
    months = "Period,Sales\n" + lines("{t:%Y%m},{v}", "2018", "MS", 24)
    assert_series(read(months + f"201813,{sum(usual(12))}\n"), "2018", "MS", usual(24))
    with pytest.raises(LagwiseError, match="201813 could be the last of 13 four-week periods"):
        read(months + "201813,130\n")


@pytest.mark.parametrize(
    ("heading", "date", "days", "first", "freq"),
    [
        ("Week starting", "2021-03-01", WEEK, "2021-03-01", "D"),
        ("Week ending", "2021-03-07", WEEK, "2021-03-01", "D"),
        ("Week", "2021-03-07", WEEK, "2021-03-01", "D"),
        ("Week", "2021-02-28", WEEK[-1:] + WEEK[:-1], "2021-02-28", "D"),
        ("W/E", "2021-03-07", WEEK[:5], "2021-03-01", "B"),
        ("Semana", "2021-03-01", ["Lun", "Mar", "Mié", "Jue", "Vie", "Sáb", "Dom"], "2021-03-01", "D"),
    ],
)
def test_weekdays_across_are_the_days_of_each_rows_week(heading, date, days, first, freq):
    assert_series(read(f"{heading},{','.join(days)}\n" + weeks(date, len(days))), first, freq, usual(6 * len(days)))


def test_weekdays_across_can_follow_a_year_and_a_week():
    text = f"Year,Week,{','.join(WEEK)}\n" + grid([f"2021,{week}" for week in range(1, 7)], 7)
    assert_series(read(text), "2021-01-04", "D", usual(42))


def test_a_date_that_could_start_or_end_its_week_is_refused():
    with pytest.raises(LagwiseError, match="could start or end each week"):
        read(f"Week,{','.join(WEEK[:5])}\n" + weeks("2021-03-07", 5))


def test_flags_for_each_rows_weekday_stay_columns():
    days = pd.date_range("2021-03-01", periods=30)
    table = pd.DataFrame({"Sales": usual()} | {day: 1 * (days.dayofweek == at) for at, day in enumerate(WEEK)}, days)
    assert_series(read(table.to_csv(index_label="Date")), "2021-03-01", "D", usual(), "Sales")


@pytest.mark.parametrize(
    "text",
    [
        f"Year,{FIRST}\n,{SECOND}\n" + halves("{}", ""),
        f"Rain\n\nYear,{FIRST}\n,{SECOND}\n" + halves("{}", "{}") + "Mean,1,2,3,4,5,6\n,1,2,3,4,5,6\n",
        "Year," + ",".join(map("{}/{}".format, MONTHS[:6], MONTHS[6:], strict=True)) + "\n" + halves("{}", ""),
        "Year,Half,1,2,3,4,5,6\n" + halves("{},Jan-Jun", ",Jul-Dec"),
        halves(f"Year,{FIRST}\n{{}}", f"Year,{SECOND}\n{{}}"),
        "\n".join(
            f"Year,{months}\n" + "".join(halves("{}", "{}").splitlines(True)[at::2])
            for at, months in enumerate((FIRST, SECOND))
        ),
    ],
    ids=["stacked", "title and footer", "slashes", "row labels", "headings repeated", "two blocks"],
)
def test_two_rows_a_year_are_one_run_of_months(text):
    assert_series(read(text), "2018", "MS", usual(48))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (halves("{}", ""), "no heading says what they are"),
        (f"Year,{FIRST}\n" + halves("{}", "{}"), "only 6 months are named"),
        (f"Year,{FIRST}\n,{SECOND}\n2017,1,2,3,4,5,6\n" + halves("{}", ""), "months of row 3 are unclear"),
    ],
    ids=["no headings", "half the headings", "a lone half"],
)
def test_two_rows_a_year_are_refused_if_their_months_are_unclear(text, message):
    with pytest.raises(LagwiseError, match=message):
        read(text)


def test_six_measures_for_each_half_year_are_not_months():
    data = read("Half,Sales,CO2,a,b,c,d\n" + halves("Jan-Jun {}", "Jul-Dec {}"))
    assert_series(data, "2018", "6MS", usual(48)[::6], "Sales")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("header", "time", "start", "freq"),
    [
        ("Time", "%Y-%m-%d %I:%M", "2021-03-01", "h"),
        ("Time", "%Y-%m-%d %I:%M", "2021-03-01", "6h"),
        ("Date,Time", "%Y-%m-%d,%I:%M", "2021-03-01 15:00", "30min"),
        ("Date,Hour", "%Y-%m-%d,%I", "2021-03-01 07:00", "h"),
    ],
)
def test_the_order_of_the_rows_tells_morning_from_afternoon(header, time, start, freq, order):
    rows = lines(f"{{t:{time}}},{{v}}", start, freq, 120).splitlines(True)[::order]
    assert_series(read(f"{header},Load\n" + "".join(rows)), start, freq, usual(120))


def test_opening_hours_on_a_twelve_hour_clock_run_past_noon():
    times = [pd.Timestamp(2021, 3, day, hour) for day in range(1, 9) for hour in range(9, 12 if day == 6 else 18)]
    data = read("Time,Sales\n" + grid([f"{time:%Y-%m-%d %I:%M}" for time in times], 1))
    assert list(data.frame["time"]) == times


@pytest.mark.parametrize("key", [str, lambda row: row[-4:]], ids=["by text", "by value"])
def test_a_twelve_hour_clock_out_of_order_is_refused(key):
    rows = sorted(lines("{t:%Y-%m-%d %I:%M},{v}", "2021-03-01", "h", 96).splitlines(True), key=key)
    with pytest.raises(LagwiseError, match="Add AM or PM"):
        read("Time,Load\n" + "".join(rows))


def test_true_mornings_stay_mornings():
    labels = [f"2021-03-0{day} {hour:02}:00,{shop}" for day in range(1, 8) for shop in "AB" for hour in range(8, 13)]
    assert set(read("Time,Shop,Sales\n" + grid(labels, 1)).frame["time"].dt.hour) == set(range(8, 13))
