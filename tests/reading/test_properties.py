import contextlib
import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from core.errors import LagwiseError
from core.reading.numbers import parse_numbers
from core.reading.times import parse_times

from .files import assert_series, read, workbook
from .test_exports import EXPORTS

TIMES = {
    "h": [
        "{t:%Y-%m-%dT%H:%M:%S}",
        "{t:%d.%m.%Y %H:%M}",
        "{t:%m/%d/%y %I:%M %p}",
        "{t:%Y%m%d%H}",
        "{t:%Y-%m-%d}\0{t.hour}",
    ],
    "D": [
        "{t:%Y-%m-%d}",
        "{t:%d/%m/%Y}",
        "{t:%m/%d/%y}",
        "{t:%d %B %Y}",
        "{t:%b %d, %Y}",
        "{t:%Y%m%d}",
        "{t:%Y/%m/%d}",
    ],
    "W-MON": ["{t:%Y-%m-%d}", "{t:%G-W%V}", "{t:%d-%b-%y}"],
    "MS": ["{t:%Y-%m}", "{t:%b-%y}", "{t:%YM%m}", "{t:%B %Y}", "{t:%Y%m}", "{t.year}\0{t:%b}"],
    "QS": ["{t.year}Q{t.quarter}", "Q{t.quarter} {t.year}", "{t.year}\0Q{t.quarter}"],
}
NUMBERS = [
    "{:.2f}".format,
    "{:,.2f}".format,
    "${:,.2f}".format,
    "{:.2f} e".format,
    lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", " ,")),
    lambda value: f"({-value:.2f})" if value < 0 else f"{value:.2f}",
]


def written(rng, times, values, freq):
    """A series as a file, in a random choice of every form."""
    pattern, number = rng.choice(TIMES[freq]), rng.choice(NUMBERS)
    header = (["Date", "Hour"] if freq == "h" else ["Year", "Period"]) if "\0" in pattern else ["Period"]
    body = [[*pattern.format(t=t).split("\0"), number(v)] for t, v in zip(times, values, strict=True)]
    body = rng.choice([body, body[::-1], rng.sample(body, len(body))])
    above = rng.choice([[], [["Ventes détaillées"], []], [["# exported 2024-05-01"], ["Source:", "Bureau"], []]])
    units = rng.choice([[], [[""] * len(header) + ["EUR"]]])
    below = rng.choice([[], [["Total", *[""] * (len(header) - 1), number(values.sum())]], [[], ["Source: a bureau"]]])
    case, pad = rng.choice([str, str.upper, str.lower]), rng.choice(["{}", " {} "])
    rows = [[pad.format(case(c)) for c in row] for row in (*above, [*header, "Recette"], *units, *body, *below)]
    if rng.random() < 0.15:
        return workbook(Sheet=rows)
    buffer = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ends = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(buffer, delimiter=rng.choice(",;\t|"), lineterminator=ends, quoting=quoting).writerows(rows)
    content = buffer.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if rng.random() < 0.15 else content


@pytest.mark.parametrize("seed", range(120))
def test_a_series_written_in_any_mix_of_forms_reads_back_the_same(seed):
    rng = random.Random(seed)
    freq = rng.choice(list(TIMES))
    times = pd.date_range(f"{rng.randint(1975, 2020)}-{rng.randint(1, 12)}-13", periods=rng.randint(30, 60), freq=freq)
    values = np.random.default_rng(seed).normal(2_000, 3_000, len(times)).round(2)
    data = read(written(rng, times, values, freq))
    assert_series(data, times[0], freq, values)
    assert data.target.lower() == "recette"


PIECES = [
    *"0123456789" * 3,
    *"-/.,:;\t\n\"' ()[]{}%$#+eTZWQM",
    "2021",
    "12",
    "Jan",
    "pm",
    "\0",
    "−",
    "²",
    "٣",
    "9" * 25,
    "é",
]


def noise(rng, most):
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def damaged(rng, text):
    for _ in range(rng.choice([1, 3, 20])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + noise(rng, 3) + text[at + rng.choice([0, 1, 5, 60]) :]
    return text[: rng.choice([len(text), len(text), rng.randrange(len(text) + 1)])]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_gives_a_result_or_a_message(seed):
    rng = random.Random(seed)
    texts = [content for content, _, _ in EXPORTS.values() if isinstance(content, str)]
    results = 0
    for text in [*(damaged(rng, text) for text in texts), *(noise(rng, 200) for _ in range(20))]:
        with contextlib.suppress(LagwiseError):
            results += read(text).summary()["count"] > 0
    assert results > 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_the_parsers_give_a_value_or_a_gap_for_any_cell(seed):
    rng = random.Random(seed)
    for _ in range(40):
        cells = pa.array([noise(rng, rng.choice([3, 8, 20])) or None for _ in range(rng.choice([1, 40]))], pa.string())
        assert len(parse_times(cells).clock) == len(cells)
        assert not np.isinf(parse_numbers(cells).values).any()
