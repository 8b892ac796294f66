"""Days that move sales and traffic without being public holidays."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Literal

from dateutil.easter import easter

Occasion = Literal[
    "black_friday",
    "cyber_monday",
    "valentines_day",
    "mothers_day",
    "mothering_sunday",
    "fathers_day",
    "easter_sunday",
    "halloween",
    "singles_day",
    "christmas_eve",
    "new_years_eve",
]
_THURSDAY, _SUNDAY = 3, 6


def _nth(year: int, month: int, weekday: int, nth: int) -> date:
    first = date(year, month, 1)
    return first + timedelta((weekday - first.weekday()) % 7 + 7 * (nth - 1))


OCCASIONS: dict[Occasion, tuple[str, Callable[[int], date]]] = {
    "black_friday": ("Black Friday", lambda year: _nth(year, 11, _THURSDAY, 4) + timedelta(1)),
    "cyber_monday": ("Cyber Monday", lambda year: _nth(year, 11, _THURSDAY, 4) + timedelta(4)),
    "valentines_day": ("Valentine's Day", lambda year: date(year, 2, 14)),
    "mothers_day": ("Mother's Day (May)", lambda year: _nth(year, 5, _SUNDAY, 2)),
    "mothering_sunday": ("Mothering Sunday (UK)", lambda year: easter(year) - timedelta(21)),
    "fathers_day": ("Father's Day (June)", lambda year: _nth(year, 6, _SUNDAY, 3)),
    "easter_sunday": ("Easter Sunday", easter),
    "halloween": ("Halloween", lambda year: date(year, 10, 31)),
    "singles_day": ("Singles' Day", lambda year: date(year, 11, 11)),
    "christmas_eve": ("Christmas Eve", lambda year: date(year, 12, 24)),
    "new_years_eve": ("New Year's Eve", lambda year: date(year, 12, 31)),
}
