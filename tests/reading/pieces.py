"""The pieces that made-up exports are built from. A span is a start, a step and a count."""

import pandas as pd

from .files import usual

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()  # noqa: SIM905
V = usual(400)
DAYS = [f"{day:%Y-%m-%d}" for day in pd.date_range("2021-03-01", periods=30)]
EPOCHS = [1614556800 + 86_400 * i for i in range(30)]


def rows(*table, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in table)


def years(count, width, first=2019):
    return [[first + at, *map(int, V[at * width : (at + 1) * width])] for at in range(count)]


def spaced(*table, width=8):
    return "".join("".join(f"{cell:>{width}}" for cell in row) + "\n" for row in table)


MONTHLY, QUARTERLY, YEARLY = ("2019-01-01", "MS", 36), ("2019-01-01", "QS", 12), ("2001-01-01", "YS", 12)
DAILY, TRADING, HOURLY = ("2021-03-01", "D", 30), ("2021-03-01", "B", 20), ("2021-03-01", "h", 72)
WEEKLY = ("2020-11-02", "W-MON", 30)
