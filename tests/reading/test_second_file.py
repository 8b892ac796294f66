import pandas as pd
import pytest

from core.errors import LagwiseError

from .files import assert_series, lines, read, usual, workbook

FIRST = "Date,Sales\n" + lines("{t:%d/%m/%Y},{v}", "2021-03-01", "D")


def test_appended_rows_win_an_overlap_which_is_reported():
    data = read(FIRST, append=f"date; SALES \n2021-03-29;{usual()[28]}\n2021-03-30;7\n2021-03-31;8\n".encode())
    assert_series(data, "2021-03-01", "D", [*usual(29), 7, 8])
    assert "Both files have 2 times; the added file is used, and differs on 1." in " ".join(data.notes)


def test_one_appended_row_takes_its_date_order_from_the_first_file():
    assert read(FIRST, append=b"Date,Sales\n01/04/2021,5\n").summary()["last"] == "2021-04-01T00:00:00"


def test_appended_numbers_take_the_first_files_decimal_mark():
    files = [b"d;y\n2021-01-01;1.100,5\n2021-01-02;1.150,5\n", b"d;y\n2021-01-03;1.200\n"]
    assert list(read(files).series()) == [1_100.5, 1_150.5, 1_200]


def test_a_file_without_the_target_cannot_be_appended():
    with pytest.raises(LagwiseError, match="has no column 'Sales'"):
        read(FIRST, append=b"Date,Rain\n2021-04-01,5\n")


def test_joined_columns_match_on_time_and_their_later_rows_are_the_future():
    data = read(FIRST, join=("day,Price\n" + lines("{t:%Y-%m-%d},{i}", "2021-03-03", "D", 35)).encode())
    assert list(data.frame["Price"].fillna(-1)) == [-1, -1, *range(28)]
    assert list(data.future["Price"]) == list(range(28, 35))
    assert "28 of 30 rows match" in " ".join(data.notes)


def test_finer_rows_are_averaged_over_the_step():
    data = read(FIRST, join=("t,Temp\n" + lines("{t},{t.hour}", "2021-03-01", "h", 720)).encode())
    assert set(data.frame["Temp"]) == {11.5}


def test_coarser_rows_are_not_spread_over_earlier_steps():
    data = read(FIRST, join=b"t,Price\n2021-03-08,1\n2021-03-15,2\n")
    assert list(data.frame["Price"].dropna().index) == [7, 14]


def test_a_list_of_dates_marks_events_in_the_week_that_holds_them():
    weekly = "Week,Sales\n" + lines("{t:%Y-%m-%d},{v}", "2021-03-01", "W-MON", 5)
    data = read(weekly, join=b"Date,Name\n2021-03-12,Fair\n2021-04-14,Fair\n")
    assert (list(data.frame["data"]), list(data.future["data"])) == ([0, 1, 0, 0, 0], [0, 1])
    assert data.about.roles == {"data": "known"}


def test_a_join_uses_the_keys_that_both_files_have():
    first = (
        "d,shop,y\n"
        + lines("{t:%Y-%m-%d},A,{v}", "2021-03-01", "D", 4)
        + lines("{t:%Y-%m-%d},B,{v}", "2021-03-01", "D", 4)
    )
    data = read(first, join=b"d,shop,x\n2021-03-02,B,5\n2021-03-03,A,6\n")
    assert list(data.frame["x"].fillna(0)) == [0, 0, 6, 0, 0, 5, 0, 0]


def test_a_join_that_matches_nothing_is_refused():
    with pytest.raises(LagwiseError, match="No time in 'data' matches"):
        read(FIRST, join=b"d,x\n1990-01-01,1\n1990-01-02,2\n")


PLAN = "Date,Sales,Promo,Fair\n" + lines("{t:%Y-%m-%d},{v},{i},f{i}", "2021-03-01", "D", 9)
PLAN += "2021-03-10,,0,a\n2021-03-11,,2,b\n2021-03-12,,0,c\n"


def test_appended_future_rows_revise_the_plan():
    data = read(PLAN, append=b"Date,Sales,Promo,Fair\n2021-03-10,5,0,\n2021-03-11,,,z\n2021-03-12,,1,\n")
    assert data.future[["Promo", "Fair"]].to_numpy().tolist() == [[2, "z"], [1, "c"]]


def test_an_appended_row_with_no_value_revises_the_other_cells_and_keeps_the_value():
    data = read(PLAN, append=b"Date,Sales,Promo\n2021-03-08,7,7\n2021-03-09,,1\n")
    assert data.frame[["value", "Promo"]][-2:].to_numpy().tolist() == [[7, 7], [usual()[8], 1]]


def test_appended_rows_keep_the_cells_that_only_the_first_file_has():
    data = read(PLAN, append=b"Date,Sales\n2021-03-09,4\n2021-03-10,5\n2021-03-11,6\n")
    assert data.frame[["value", "Promo", "Fair"]][-3:].to_numpy().tolist() == [[4, 8, "f8"], [5, 0, "a"], [6, 2, "b"]]


def test_a_transaction_takes_no_cell_from_another_on_its_day():
    first = "Date,Amount,Tip\n" + lines("{t:%Y-%m-%d},{v},{i}", "2021-03-01", "8h")
    data = read(first, "Amount", append=b"Date,Amount\n2021-03-10,5\n")
    assert data.frame[["value", "Tip"]][-1:].fillna(-1).to_numpy().tolist() == [[5, -1]]


def test_a_column_stays_known_ahead_when_appended_values_reach_the_end_of_the_plan():
    more = ("Date,Sales,Promo\n" + lines("{t:%Y-%m-%d},{v},1", "2021-03-10", "D", 3)).encode()
    assert read(PLAN, append=more).about.roles == {"Promo": "known", "Fair": "known"}
    assert read(PLAN, append=more, roles={"Promo": "past"}).about.roles["Promo"] == "past"
    assert read(PLAN.split("2021-03-10")[0], append=more).about.roles["Promo"] == "past"


def shops(codes, start, count, key="shop"):
    rows = (lines(f"{{t:%Y-%m-%d}},{code},{{v}}.{at}", start, "D", count) for at, code in enumerate(codes))
    return f"date,{key},sales\n" + "".join(rows)


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("shop", [101, 102, 103], [101, 102, 103, "X4", "X5"]),
        ("sku", range(20), [*range(20), "X4", "X5"]),
        ("article", range(20), [*range(20), "X4", "X5"]),
        ("shop", ["A"], ["A", "B"]),
        ("shop", [1], [1, 2]),
        ("city", ["A"], ["A", "B", "C"]),
    ],
)
def test_appended_series_are_read_as_in_one_file(old, new, count, key):
    first, more = shops(old, "2021-03-01", 30, key), shops(new, "2021-03-31", count, key)
    data = read(first, append=more.encode())
    assert data.names == [f"{key} {code}" if isinstance(code, int) else code for code in new]
    whole = read(first + more.split("\n", 1)[1])
    pd.testing.assert_frame_equal(data.frame, whole.frame)


@pytest.mark.parametrize("new", ["AB", "B"])
def test_a_new_shops_rows_replace_none_of_the_first_shops(new):
    data = read(shops("A", "2021-03-01", 30), append=shops(new, "2021-03-01", 30).encode())
    assert data.names == ["A", "B"]
    assert_series(data, "2021-03-01", "D", usual(), "A")


def test_codes_match_whether_or_not_their_leading_zeros_were_read():
    codes = [f"{code:03}" for code in range(1, 121)]
    first, more = shops(codes, "2021-03-01", 3), shops([*codes, "X4"], "2021-03-03", 2)
    assert len(read(first, append=more.encode()).names) == 121
    assert read(first, join=more.replace("sales", "price").encode()).frame["price"].count() == 120
    padded = read(shops(["01", "02"], "2021-03-01", 9), append=shops([1, 2], "2021-03-10", 1).encode())
    assert padded.names == ["01", "02"]


def test_text_in_an_appended_measure_is_missing():
    assert_series(read(FIRST, append=b"Date,Sales\n31/03/2021,pending\n"), "2021-03-01", "D", usual())


def test_a_sheet_that_brings_lettered_codes_continues_the_others():
    texts = {"a": shops(range(20), "2021-03-01", 9), "b": shops([*range(20), "X4", "X5"], "2021-03-10", 9)}
    data = read(workbook(**{name: [row.split(",") for row in text.split()] for name, text in texts.items()}))
    assert (len(data.names), data.series("shop 0").count()) == (22, 18)
