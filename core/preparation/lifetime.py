"""Launches and ends: when a series of amounts is 0 because the product is not on sale."""

import re

import numpy as np

from ..arrays import Floats, runs
from ..timeline import Timeline
from ..timeline.clock import WEEK

_AMOUNTS = re.compile(
    r"\b(sales?|sold|units?|qty|quantity|quantities|demand|orders?|revenue|turnover|amount|volume|count|cnt|shipments?"
    r"|bookings?|visits?|visitors|sessions|calls|passengers|umsatz|menge|absatz|ventas|ventes|products?|sku|items?)\b"
)
_LEVELS = re.compile(r"\b(price|rate|ratio|share|index|percent|pct|mean|average|avg|per|stock|inventory|gross|id)\b|%")
LATE_STEPS = 3
"""A series this many steps, or two weeks, behind the others may only be late to report."""


def is_amount(*names: str) -> bool:
    """Whether names say that values are amounts, which add up over time, such as sales, and not levels."""
    words = [re.sub(r"[\W_]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", n)).lower() + "%" * ("%" in n) for n in names]
    return any(map(_AMOUNTS.search, words)) and not _LEVELS.search(words[0])


def after_the_end(values: Floats, timeline: Timeline) -> int:
    """How many missing steps end a series, if they are more than late reports or its earlier gaps would explain."""
    if not np.isnan(values[-1]):
        return 0
    lengths = np.diff(runs(np.isnan(values))).ravel()
    late = max(LATE_STEPS, _steps_in(2, timeline))
    return int(lengths[-1]) if lengths[-1] > lengths[:-1].max(initial=late) else 0


def _steps_in(weeks: int, timeline: Timeline) -> int:
    return round(weeks * timeline.cycles.get("week", WEEK / timeline.seconds))


def unsold(values: Floats, timeline: Timeline) -> tuple[int, int]:
    """How many zeros come before the launch, and after the end.

    A run counts if it is three times any run of zeros between sales, and at least six steps and six weeks.
    """
    if values[0] != 0 and values[-1] != 0:
        return 0, 0
    spans = runs(values == 0)
    lengths, first, last = np.diff(spans).ravel(), spans[:, 0] == 0, spans[:, 1] == len(values)
    # With only a few sales, the spaces between them say nothing about how long a wait is normal.
    if np.count_nonzero(values[~np.isnan(values)]) < 8:
        return 0, 0
    least = max(6, _steps_in(6, timeline), 3 * lengths[~first & ~last].max(initial=0))
    return int(lengths[first & (lengths >= least)].sum()), int(lengths[last & (lengths >= least)].sum())


def is_over(zeros: int, sold: int, timeline: Timeline) -> bool:
    """Whether final `zeros`, after `sold` steps on sale, are too long for a closure or an off season.

    That takes over a year, or half a year if the series has been through a whole year without one.
    """
    year = _steps_in(52, timeline)
    return zeros > year or (2 * zeros >= year and sold >= year)
