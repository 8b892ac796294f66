"""The ARIMA orders that the ACF and PACF suggest, by the rules of Box and Jenkins."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from ..arrays import Floats
from ..models.classical.window import LONGEST_NATIVE_PERIOD
from ..running.cache import cached
from ..wording import listed
from .correlation import Correlogram, acf, pacf
from .decompose import STRONG_SEASON, Decomposition
from .periods import calendar_cycle
from .stationarity import FEWEST, wanders

HIGHEST = 3


@dataclass(frozen=True)
class Suggestion:
    orders: dict[str, int]
    """As the `arima` model names them."""
    period: int
    values: Floats
    """The series whose correlations were read."""
    preparation: str
    logged: bool
    reasons: tuple[str, ...]

    @property
    def name(self) -> str:
        sizes = [str(size) for size in self.orders.values()]
        return f"ARIMA({','.join(sizes[:3])})" + (
            f"({','.join(sizes[3:])})[{self.period}]" if any(map(int, sizes[3:])) else ""
        )


@cached
def suggest_orders(split: Decomposition) -> Suggestion | None:
    """Difference until the series is stationary, then see which of the ACF and PACF cuts off first."""
    subject = split.subject
    if len(subject) < FEWEST or not subject.varies:
        return None
    parts, period, done = split.parts, 1, ["a log"] if split.multiplicative else []
    values, seasonal = parts.trend + parts.remainder, {}
    first = subject.periods[0] if subject.periods else 1
    if 1 < first <= LONGEST_NATIVE_PERIOD and float(first).is_integer() and len(values) >= first + FEWEST:
        period, values = int(first), values + parts.seasons[first]
        # A cycle off the calendar drifts in phase, and is better left to the AR terms than differenced.
        strong = calendar_cycle(first, subject.timeline) and split.seasonal_strengths[first] > STRONG_SEASON
        seasonal = {"seasonal_p": 0, "seasonal_d": 1 if strong else 0}
    if len(parts.seasons) > (period > 1):
        done.append("adjusting for long seasons")
    if seasonal.get("seasonal_d"):
        values = values[period:] - values[:-period]
        done.append(f"a seasonal difference of {period}")
    size, d = np.abs(parts.trend).max(), 0
    while d + seasonal.get("seasonal_d", 0) < 2 and np.ptp(values) > 1e-12 * size and wanders(values):
        values, d = np.diff(values), d + 1
    done += [("one difference", "two differences")[d - 1]] if d else []
    values = values if np.ptp(values) > 1e-12 * size else np.zeros(len(values))
    plain, partial = acf(values, max(10, period)), pacf(values, max(10, period))
    p, q, reason = _read(plain, partial)
    reasons = [reason]
    if seasonal:
        echo = plain.values[period] if period in plain.significant else 0
        seasonal |= {"seasonal_p": int(echo > 0), "seasonal_q": int(echo < 0)}
        if echo:
            reasons.append(f"The ACF is {echo:.2f} at lag {period}: a seasonal {'AR' if echo > 0 else 'MA'} term.")
    return Suggestion(
        {"p": p, "d": d, "q": q, **seasonal}, period, values, listed(done), split.multiplicative, tuple(reasons)
    )


def _read(plain: Correlogram, partial: Correlogram) -> tuple[int, int, str]:
    q, p = (_cut_off(correlogram) for correlogram in (plain, partial))
    if not p and not q:
        return 0, 0, "Neither the ACF nor the PACF stands out at the first lags: no AR or MA term."
    if min(p, q) > HIGHEST or not p or not q:
        return 1, 1, "Neither the ACF nor the PACF cuts off cleanly: an AR and an MA term."
    if q < p or (q == p and plain.values[1] < 0):
        return 0, q, f"The ACF cuts off after lag {q}: MA({q})."
    return p, 0, f"The PACF cuts off after lag {p}: AR({p})."


def _cut_off(correlogram: Correlogram) -> int:
    """The last lag of the opening run outside the band. In a long series, trifles under 0.05 don't count."""
    clear = [lag for lag in correlogram.significant if abs(correlogram.values[lag]) > 0.05]
    return next(lag for lag in count(2 if 2 in clear else 1) if lag not in clear) - 1
