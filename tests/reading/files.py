"""Made-up files, and what reading them must give."""

import io

import numpy as np
import pandas as pd
import xlsxwriter

import core


def read(content, target=None, **overrides):
    return core.read(content.encode() if isinstance(content, str) else content, target, **overrides)


def lines(pattern, start, freq, count=30, value=lambda i: 100 + 7 * i % 23):
    """A line for each time, from a pattern with the time `t`, the value `v` and the row's index `i`."""
    times = pd.date_range(start, periods=count, freq=freq)
    return "".join(pattern.format(t=t, v=value(i), i=i) + "\n" for i, t in enumerate(times))


def usual(count=30):
    """The values that `lines` writes."""
    return [100.0 + 7 * i % 23 for i in range(count)]


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return buffer.getvalue()


def assert_series(data, start, freq, values, name=None):
    series = data.series(name).dropna()
    assert list(series.index) == list(pd.date_range(start, periods=len(values), freq=freq))
    np.testing.assert_allclose(series.to_numpy(), values)
