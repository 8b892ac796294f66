import numpy as np
import pyarrow as pa
import pytest

from core.reading.numbers import missing_codes, parse_numbers
from core.reading.questions import Question

from .files import lines, read, workbook


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1 234,5", "1\u202f000\xa0000"], [1234.5, 1e6]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["987", "1.012", "1.100"], [987, 1012, 1100]),
        (["2", "1,012", "1,999"], [2, 1.012, 1.999]),
        (["$1,200.50", "-$3", "€ 4", "5 EUR", "USD 6"], [1200.5, -3, 4, 5, 6]),
        (["(1,200.5)", "($3)", "4-", "−5", "+6"], [-1200.5, -3, -4, -5, 6]),
        (["12%", "-0.5 %"], [12, -0.5]),
        (["1.5K", "2M", "3B", "4 bn", "5 kg", "6 km", "7 MW"], [1_500, 2e6, 3e9, 4e9, 5, 6, 7]),
        (["$5", "$ -", "- €", "T"], [5, 0, 0, 0]),
        (["280 K", "281 K"], [280, 281]),
        (["1.5 p", "2.5 b", "3.5*", "4.5 (e)", "5.5 [1]", "6.5 1)", "7²"], [1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7]),
        (["1,5E+03", "2,5e-1"], [1_500, 0.25]),
        (["\uff11\uff12", "<1"], [12, 0.5]),
        (["7", ".", "..", "n/a", "NULL", "-", ": c", "#N/A", "#DIV/0!", "inf"], [7, *[np.nan] * 9]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values):
    numbers = parse_numbers(pa.array(cells))
    np.testing.assert_allclose(numbers.values, values)
    assert not numbers.unreadable


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([3, 5, -999, 4], [-999]),
        ([-3.5, 5, -99.99, -9999], [-9999, -99.99]),
        ([-800, 500, -999], []),
        ([12, 999.9, 15], [999.9]),
        ([700, 999, 800], []),
        ([120, 999, 150], []),
        ([3, 99, 12, 99], [99]),
        ([70, 99, 80, 99], []),
        ([-1, 40, -1, 0, 90, -1, 55], [-1]),
        ([-1, 4, -1, 0, 2, -1], []),
    ],
)
def test_a_stock_code_is_missing_only_when_it_lies_far_from_the_rest(values, codes):
    assert missing_codes(np.array(values, float)) == codes


def test_a_filler_near_the_largest_float_is_missing():
    assert np.isnan(parse_numbers(pa.array(["1.5", "1e308"])).values).tolist() == [False, True]


def test_the_user_can_name_the_codes_or_keep_them_all():
    text = "d,y\n2021-01-01,-999\n2021-01-02,0\n2021-01-03,4\n2021-01-04,5\n"
    assert [read(text, missing=codes).summary()["sum"] for codes in (None, 5, ["none"])] == [9, -995, -990]


def test_a_mark_that_could_be_either_is_asked_about():
    text = "d;y\n" + lines("{t:%Y-%m-%d};1.{v}", "2021-03-01", "D")
    with pytest.raises(Question, match=r"'1\.100' in row 2"):
        read(text)
    assert [read(text, decimal=mark).series().iloc[0] for mark in ("point", "comma")] == [1.1, 1_100]


@pytest.mark.parametrize("heading", ["d", "€", "#", "°", "日"])
def test_typographic_minus_signs_survive_decoding(heading):
    data = read(f"{heading},y\n" + lines("{t:%Y-%m-%d},−{i}.5", "2021-03-01", "D", 12))
    assert data.summary()["sum"] == -72


def test_another_column_settles_the_mark():
    assert read("d;y;x\n" + lines("{t:%Y-%m-%d};1.{v};0,{i}", "2021-03-01", "D")).series().iloc[0] == 1_100


def test_a_spreadsheets_own_numbers_are_never_regrouped():
    content = workbook(a=[["Year", "y"], [2001, 1.234], [2002, 987], [2003, 1.012]])
    assert list(read(content).series()) == [1.234, 987, 1.012]


def test_text_among_the_numbers_is_missing_and_named():
    data = read("d,y\n" + lines("{t:%Y-%m-%d},{v}", "2021-03-01", "D", value=lambda i: "closed" if i == 4 else i))
    assert data.summary()["count"] == 29
    assert "'closed' in row 6" in " ".join(data.notes)
