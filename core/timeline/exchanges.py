"""Exchange calendars, from the `holidays` package."""

import warnings
from functools import lru_cache

import numpy as np

from ..arrays import Ints
from ..errors import LagwiseError
from ..wording import listed

YEARS = (1950, 2100)
JUDGED_DAYS = 3 * 365


@lru_cache(1)
def exchanges() -> dict[str, str]:
    """Each exchange's market identifier code and name, New York first."""
    from holidays.registry import FINANCIAL

    names = {entry[1]: module.replace("_", " ").title() for module, entry in FINANCIAL.items()}
    return {"XNYS": "", **names} | {"XNYS": "New York Stock Exchange", "XSIF": "US bond market"}


@lru_cache(256)
def closed_days(code: str, years: tuple[int, int] = YEARS) -> Ints:
    """The days since 1970 on which an exchange is shut for a holiday."""
    import holidays

    if code not in exchanges():
        raise LagwiseError(f"There is no exchange named '{code}'. Choose {listed(exchanges(), most=40, last='or')}.")
    with warnings.catch_warnings(action="ignore"):
        dates = holidays.financial_holidays(code, years=range(years[0], years[1] + 1))
    return np.sort(np.array(list(dates), "datetime64[D]").astype(np.int64))


def exchange_that_fits(days: Ints) -> str | None:
    """The exchange whose holidays best explain the weekdays absent from the last three years of sorted `days`."""
    days = days[days >= days[-1] - JUDGED_DAYS]
    span = np.arange(days[0], days[-1] + 1)
    weekdays = span[np.is_busday(span.astype("datetime64[D]"))]
    absent = np.setdiff1d(weekdays, days)
    # Fewer than three absences fit many calendars by chance, and no exchange shuts on one weekday in six.
    if not 3 <= len(absent) <= len(weekdays) / 6:
        return None
    first, last = (span[[0, -1]].astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970).tolist()
    best, most = None, 0.7
    for code in exchanges():
        closed = np.intersect1d(closed_days(code, (first, last)), weekdays)
        explained = len(np.intersect1d(closed, absent))
        if explained >= 0.9 * len(closed) and (share := explained / len(np.union1d(closed, absent))) > most:
            best, most = code, share
            if share == 1:
                break
    return best
