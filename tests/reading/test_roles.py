import numpy as np
import pandas as pd
import pytest

import core
from core.reading.describe import facts
from core.reading.questions import Question
from core.samples.catalogue import SAMPLES

from .files import assert_series, lines, read, usual

DAYS = pd.date_range("2021-03-01", periods=40)


def panel(**columns):
    keys = {"date": np.tile(DAYS, 3), "store": np.repeat([30, 4, 12], 40)}
    return pd.DataFrame(keys | {"sales": np.arange(120) % 17 + 0.5} | columns)


def till(count=400, seed=0):
    rng = np.random.default_rng(seed)
    table = {"Invoice": 5_000 + np.arange(count), "Date": rng.choice(DAYS, count)}
    table |= {"Payment": rng.choice(["Cash", "Card"], count), "Item": rng.choice(list("ABCDEFGH"), count)}
    return pd.DataFrame(table | {"Amount": rng.integers(1, 900, count) / 10})


def test_a_key_that_makes_times_unique_gives_series_in_the_files_order():
    data = core.read(panel(region=np.repeat(["N", "N", "S"], 40), price=np.arange(120) % 5 + 0.1))
    assert data.names == ["store 30", "store 4", "store 12"]
    assert data.about.roles == {"region": "static", "price": "past"}
    assert "told apart by 'store'" in " ".join(data.notes)


def test_a_label_typed_another_way_is_the_same_series():
    table = panel().assign(store=np.repeat(["Café", "a", "A"], 40))
    table.loc[[3, 4], "store"] = ["CAFE.", "Cafe\u0301"]
    assert core.read(table).names == ["Café", "a", "A"]


@pytest.mark.parametrize("key", ["sku", "article"])
@pytest.mark.parametrize("odd", [["X4", "X5"], ["101a", "101c"], ["web", "other"]])
@pytest.mark.parametrize("named", [False, True])
def test_lettered_codes_among_numbered_ones_are_series_of_their_own(key, odd, named):
    rows = (lines(f"{{t:%Y-%m}},{code},{{v}}", "2020", "MS") for code in (*range(101, 121), *odd))
    data = read(f"date,{key},sales\n" + "".join(rows), keys=[key.upper()] if named else None)
    assert data.names == [*(f"{key} {code}" for code in range(101, 121)), *odd]
    assert_series(data, "2020", "MS", usual(), odd[1])


def test_a_measure_with_stray_text_stays_numeric_in_a_panel():
    table = panel(faults=np.random.default_rng(0).integers(0, 2, 120).astype(str).astype(object))
    table.loc[[5, 50], "faults"] = ["closed", "tbd"]
    assert read(table.to_csv(index=False), "sales").frame["faults"].isna().sum() == 2


def test_naming_the_target_does_not_turn_transactions_into_series():
    assert core.read(till()[["Date", "Payment", "Amount"]], "Amount").names == ["Amount"]


def test_series_that_start_late_or_end_early_are_still_series():
    assert len(core.read(panel().drop(index=[*range(25), *range(60, 80)])).names) == 3


def test_an_invoice_number_is_no_key_and_transactions_are_summed():
    data = core.read(till())
    assert (data.names, data.about.merge, data.summary()["step"]) == (["Amount"], "sum", "irregular")
    assert "transactions" in " ".join(data.notes)
    np.testing.assert_allclose(core.prepare(data).series(), till().groupby("Date")["Amount"].sum())


def test_the_span_of_transactions_counts_the_days_that_they_fall_in():
    table = till().assign(Date=lambda rows: rows["Date"] + pd.to_timedelta(rows["Invoice"] * 37 % 1_440, "min"))
    assert facts(core.read(table))["Span"] == "1 Mar 2021 to 9 Apr 2021, 40 days"


def test_repeated_readings_are_averaged():
    data = core.read(till().rename(columns={"Amount": "Temperature"})[["Date", "Temperature"]])
    assert data.about.merge == "mean"
    assert "averaged" in " ".join(data.notes)


def test_rows_pasted_twice_are_not_doubled():
    rows = lines("{t:%Y-%m-%d},{v}", "2021-03-01", "D")
    assert list(core.prepare(read("Date,Sales\n" + rows + rows)).series()) == usual()


def test_keys_and_merging_can_be_overruled():
    assert sorted(core.read(till(), keys="Payment").names) == ["Card", "Cash"]
    together = core.prepare(core.read(panel(), keys=[], merge="sum"))
    np.testing.assert_allclose(together.series(), panel().groupby("date")["sales"].sum())


def test_a_list_of_events_can_be_counted():
    events = till()[["Date", "Payment"]]
    with pytest.raises(Question, match="No column holds numbers") as asked:
        core.read(events)
    counted = core.prepare(core.read(events, **asked.value.answers["Count the rows"]))
    assert list(counted.series()) == list(events.groupby("Date").size())


def test_empty_future_rows_hold_the_future_regressors():
    table = panel(promo=np.arange(120) % 2, weather=np.arange(120) / 7)
    table.loc[table["date"] > DAYS[-6], ["sales", "weather"]] = np.nan
    data = core.read(table)
    assert data.about.roles == {"promo": "known", "weather": "past"}
    assert data.frame["time"].max() == DAYS[-6]
    assert list(data.future) == ["series", "time", "promo"]
    assert list(data.future["time"]) == list(DAYS[-5:]) * 3


def test_a_measure_that_is_one_step_ahead_of_the_target_is_not_known_ahead():
    table = pd.DataFrame({"date": DAYS, "sales": [*usual(39), np.nan], "visitors": usual(40)})
    assert core.read(table).about.roles == {"visitors": "past"}


def test_the_target_is_never_an_id_a_row_number_a_date_part_or_a_coordinate():
    header = ",station_id,lat,year,weekday,date,ozone\n"
    data = read(header + lines("{i},7{i},52.{i},{t.year},{t.dayofweek},{t:%Y-%m-%d},{v}", "2021-12-20", "D"))
    assert data.target == "ozone"
    assert not {"Column 1", "year"} & set(data.columns())


def test_the_sum_of_other_columns_is_the_target():
    data = read("d,a,b,c\n" + "".join(f"{day},{i},{i * i},{i + i * i}\n" for i, day in enumerate(DAYS)))
    assert data.notes[0] == "'c' is the target, since it is the sum of 'a' and 'b'."


def test_a_row_of_a_wide_table_can_be_the_target():
    text = "Item,2001,2002,2003\nSales,1,2,3\nCosts,4,5,6\n"
    assert_series(read(text, "costs"), "2001", "YS", [4, 5, 6])


def test_side_by_side_columns_can_be_read_as_a_panel():
    data = read("Year,North,South\n2001,1,4\n2002,2,5\n2003,3,6\n", stack=True)
    assert data.names == ["North", "South"]
    assert_series(data, "2001", "YS", [4, 5, 6], "South")


def test_the_target_can_be_named_by_any_of_its_headings():
    text = "Title,Cash rate,Bills\nUnits,%,%\nSeries ID,A1,B2\n" + lines("{t:%Y-%m-%d},1.{i},{v}", "2021-03-01", "D")
    assert read(text, "B2").target == "Bills"


def test_roles_can_be_set_and_a_misspelt_column_is_reported():
    table = panel(a=np.arange(120) / 3, b=np.arange(120) / 7)
    assert core.read(table, roles={"A": "known", "b": "ignore"}).about.roles == {"a": "known"}
    assert "A role is set for 'c', but there is no such column." in core.read(table, roles={"c": "known"}).notes


def test_other_columns_make_way_for_the_datasets_own_names():
    data = read("d,y,value,series\n" + lines("{t:%Y-%m-%d},{v},1.{i},s{i}", "2021-03-01", "D"), "y")
    assert data.columns() == ["value (2)", "series (2)"]
    assert list(data.frame["value"]) == usual()


@pytest.mark.parametrize("index", [DAYS, DAYS.to_period("D"), pd.Index(DAYS.date, name="day")])
def test_a_dataframes_index_can_be_its_time(index):
    assert_series(core.read(pd.DataFrame({"y": usual(40)}, index)), "2021-03-01", "D", usual(40))


def test_each_sample_has_its_target_and_step():
    found = {name: (data.target, data.timeline.name) for name in SAMPLES for data in [core.sample(name)]}
    assert found == {
        "airline": ("Passengers", "month"),
        "bikes": ("cnt", "day"),
        "co2": ("CO2 (ppm)", "week"),
        "sunspots": ("Sunspots", "year"),
        "macro": ("Real GDP", "quarter"),
        "load": ("Load (MW)", "hour"),
        "retail": ("Sales", "week"),
        "oscillators": ("Signal", "minute"),
    }


def test_one_later_value_of_a_planned_column_is_known_ahead_and_a_measures_is_mentioned():
    data = read("Month,Sales,Price,Heat\n" + lines("{t:%Y-%m},{v},3.{i},{i}.5", "2020", "MS", 24) + "2022-01,,4.5,3\n")
    assert data.about.roles == {"Price": "known", "Heat": "past"}
    assert data.future["Price"].tolist() == [4.5]
    assert any("later values of 'Heat'" in note for note in data.notes)
