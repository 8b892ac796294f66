"""Numbers and lists as people write them."""

import math
from collections.abc import Iterable


def number(value: float, digits: int = 3) -> str:
    """`value` with thousands separators and at least `digits` significant digits: 12,345 or 0.0123."""
    if not math.isfinite(value):
        return "undefined"
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 < magnitude < 15:
        return f"{value:.{digits}g}"
    text = f"{value:,.{max(0, digits - 1 - magnitude)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    """A share as a percentage: 0.123 is 12%, 0.012 is 1.2%."""
    return f"{number(100 * share, 2)}%" if math.isfinite(share) else "undefined"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: 1 day, 1,200 days."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """A list in a sentence: a, b and c. Past `most` items, the rest are counted."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
