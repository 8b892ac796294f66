"""Every way to read one date. The column decides among them."""

import datetime
import re
from functools import lru_cache
from typing import NamedTuple

from .words import MONTHS, WEEKDAYS, folded

ANY = "any"
"""The style of a date that can be read in only one way."""
GRAINS = ("year", "half", "quarter", "month", "week", "day", "clock")
PERIODS = 13
"""The four-week periods in a year."""

CLOCK = (
    r"^(?P<date>.*?)(?:^|[ t_,:]+|[ ,]+(?:at|um|a|-|@) )"
    r"(?:(?P<hour>\d{1,2})(?::|h)(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"|(?P<bare>\d{1,2}) ?(?P<half>[ap])\.?m\.?)"
    r" ?(?:(?P<noon>[ap])\.? ?m\.?|h|uhr)? ?(?P<zone>z|[a-z]{2,4}t|utc|mes?z)? ?(?P<offset>[-+]\d\d(?::?\d\d)?)?"
    r"(?: ?\(.*\)|\[.*\]| [a-z]{3,4})?(?:(?: ?[-/–] ?| to | bis ).*\d:\d\d.*)?$"
)
"""A date, then a time of day with its zone. The end of a range is ignored."""

SPELLINGS = (
    (r"^(\d{8})[t _-]?(\d\d)(\d\d)(\d\d)(z|[-+]\d{4})?$", r"\1 \2:\3:\4\5"),
    (r"^(\d{8})[t _:-](\d\d)(\d\d)(z)?$", r"\1 \2:\3\4"),
    (r"^(\d{8}|\d+[-/.]\d+[-/.]\d+)[t _](\d\d?)(z|[-+]\d\d)?$", r"\1 \2:00\3"),
    (r"^(\d+[-/.]\w+[-/.]\d+)[ -](\d\d?)\.(\d\d)\.(\d\d(?:\.\d+)?(?: [ap]m)?)$", r"\1 \2:\3:\4"),
    (r"^(\d+[-/.]\d+[-/.]\d+) (\d\d?)\.(\d\d)$", r"\1 \2:\3"),
    (r"^(.* \d\d?)-([ap]m)$", r"\1 \2"),
    (r"^(.*) (\d\d:\d\d:\d\d)( [a-z]+| [-+]\d{4})? (\d{4})$", r"\1 \4 \2\3"),
)
"""Rarer ways to write a time of day, and the usual way."""

_NOISE = {"st", "nd", "rd", "th", "er", "de", "del", "of", "the", "ending", "commencing", "ended", "cy", "r", "p", "e"}
_NOISE |= {"o", "eme", *map(folded, "년월일г")}
_UNITS = {
    **dict.fromkeys(["q", "qtr", "quarter", "quartal", "t", "trim", "trimestre", "k", "kwartaal", "vj"], "quarter"),
    **dict.fromkeys(["w", "wk", "week", "kw", "woche", "semaine", "semana", "v", "u"], "week"),
    **dict.fromkeys(["m", "mm", "month"], "month"),
    **dict.fromkeys(["h", "s", "half", "semester"], "half"),
}
_PLAIN_NUMBER = r"[-+]?[\d ]*[.,]?\d*( ?[a-z*])?|\d{1,3}([.,]\d{3})+([.,]\d+)?"
_RANGE = r" (?:-|to|bis|au) | ?– ?|(?<=\d{4}-\d\d-\d\d)/|(?<=[/.]\d{4})-|(?<=[a-z]{3} \d)-|(?<=[a-z]{3} \d\d)-"
_MONTHS_IN = {"half": 6, "quarter": 3, "month": 1}
ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


class Date(NamedTuple):
    """A year below 100 is still to be given its century. For a week, `day` holds the week's number."""

    year: int
    month: int = 1
    day: int = 1
    grain: str = "day"

    def in_year(self, year: int) -> datetime.date | None:
        try:
            if self.grain == "week":
                return datetime.date.fromisocalendar(year, 1, 1) + datetime.timedelta(weeks=self.day - 1)
            return datetime.date(year, self.month, self.day)
        except ValueError, OverflowError:
            return None


def is_time(cell: str) -> bool:
    """Whether text is a date, a time of day or both. Plain numbers don't count."""
    text = folded(cell)
    if len(text) > 80 or not re.search(r"\d", text):
        return False
    if re.fullmatch(_PLAIN_NUMBER, text) and not re.fullmatch(r"\d{8} \d{4,6}|\d{4} \dq", text):
        return False
    for pattern, spelled in SPELLINGS:
        text = re.sub(pattern, spelled, text)
    if clock := re.match(CLOCK, text):
        return not clock["date"] or bool(readings(clock["date"]))
    return bool(readings(text)) and not re.fullmatch(r"\d\d?-\d\d", text)


@lru_cache(maxsize=4096)
def readings(text: str) -> dict[str, Date]:
    """The valid readings of lower-case text, by style."""
    text = re.sub(r"\[.*?\]|\(.*?\)|\*| \d\)$", "", text).strip()
    found = _readings(text) | _four_week_period(text)
    if not found and (ends := re.split(_RANGE, text))[1:]:
        found = _start_of(ends[0], ends[1])
    return {style: date for style, date in found.items() if _is_valid(date)}


def _four_week_period(text: str) -> dict[str, Date]:
    """`2021 P13`, with the period's number in place of a week's."""
    if not re.search(r"(?<![a-z])(p|period) ?\d", text):
        return {}
    tokens = re.findall(r"[0-9]+|[^\W\d]+", text)
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    date = _period("week", numbers, tokens).get(ANY) if set(tokens) <= {*numbers, "p", "period", "fy"} else None
    return {"period": date} if date and date.day <= PERIODS and len(text) <= 60 else {}


def _start_of(start: str, end: str) -> dict[str, Date]:
    """The start of a range, which may leave its year, and its month too, to the end: `Dec 28 - Jan 3, 2021`."""
    year = re.search(r"\d{4}$", end)
    if not year or re.search(r"\d{4}", start):
        return _readings(start)
    if re.fullmatch(r"\d\d?\.?", start):
        return _readings(re.sub(r"^\d+\.?", start, end))
    ends = _readings(end)
    return {
        style: date._replace(year=date.year - (style in ends and date > ends[style]))
        for style, date in _readings(f"{start} {year[0]}").items()
    }


def _is_valid(date: Date) -> bool:
    if date.grain == "week" and not 1 <= date.day <= 53:
        return False
    return (0 <= date.year < 100 or 1000 <= date.year < 3000) and bool(date.in_year(2000 + date.year % 400))


def _readings(text: str) -> dict[str, Date]:
    if len(text) > 60 or re.search(r"[^\w\s./,:'’\-–年月日]", text):
        return {}
    if coded := re.fullmatch(r"(\d{4})(jj|kw|mm)(\d\d)", text):
        # Statistics Netherlands: kw is a quarter here, not a German calendar week.
        text = coded[1] + {"jj": "", "kw": f"q{coded[3]}", "mm": f"m{coded[3]}"}[coded[2]]
    tokens = re.findall(r"[0-9]+|[^\W\d_年月日]+", text)
    tokens = [t for token in tokens for t in (("q", ROMAN[token]) if token in ROMAN else (token,))]
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    words = [token for token in tokens if token not in numbers and token not in _NOISE and token not in WEEKDAYS]
    if len(numbers) > 2:
        words = [word for word in words if word not in ("week", "w", "c", "d", "m")]
    if "fy" in words:
        words.remove("fy")
        if not words and len(numbers) == 1:
            return {"fy": Date(_year(numbers[0]), grain="year")}
    if not words:
        return _numeric(numbers, text)
    months = [MONTHS[word] for word in words if word in MONTHS]
    if months and len(numbers) == 1 and all(word in MONTHS or word in ("to", "qtr", "quarter") for word in words):
        year = _year(numbers[0].zfill(2))
        # In Nov-Jan 2021, the year is January's.
        if months[0] > months[-1] and tokens[0] != numbers[0]:
            year = year - 1 if year else 99
        return {ANY: Date(year, months[0], grain="month")}
    if len(months) == len(words):
        return _named(months[0], numbers)
    if len(units := {_UNITS.get(word) for word in words}) == 1 and (unit := units.pop()):
        return _period(unit, numbers, tokens)
    return {}


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 2 or (len(digits) == 4 and digits[0] != "0") else -1


def _is_span(first: str, second: str) -> bool:
    return len(first) == 4 and len(second) in (2, 4) and (int(first) + 1) % 100 == int(second) % 100


def _numeric(numbers: list[str], text: str) -> dict[str, Date]:
    match numbers:
        case [whole] if len(whole) == 4:
            return {ANY: Date(_year(whole), grain="year")}
        case [whole] if len(whole) == 8:
            return {ANY: Date(_year(whole[:4]), int(whole[4:6]), int(whole[6:]))}
        case [year, month] if len(year) == 4:
            found = {"month": Date(_year(year), int(month), grain="month")} if len(month) <= 2 else {}
            if len(month) == 2 and "." not in text:
                found["week"] = Date(_year(year), day=int(month), grain="week")
            return found | ({"fiscal": Date(_year(year), grain="year")} if _is_span(year, month) else {})
        case [month, year] if len(month) <= 2 and (len(year) == 4 or "/" in text):
            return {"month": Date(_year(year), int(month), grain="month")}
        case [year, month, day] if len(year) == 4 and len(month + day) <= 4:
            return {ANY: Date(_year(year), int(month), int(day))}
        case [first, second, last] if len(first) <= 2 and len(second) <= 2:
            found = {"day_first": Date(_year(last), int(second), int(first))}
            found["month_first"] = Date(_year(last), int(first), int(second))
            if len(first) == len(last) == 2:
                found["year_first"] = Date(int(first), int(second), int(last))
            return found
    return {}


def _named(month: int, numbers: list[str]) -> dict[str, Date]:
    match numbers:
        case [year, day] if len(year) == 4:
            return {ANY: Date(_year(year), month, int(day))}
        case [day, year] if len(year) == 4:
            return {ANY: Date(_year(year), month, int(day))}
        case [day, year]:
            return {"named": Date(_year(year), month, int(day)), "year_first": Date(_year(day), month, int(year))}
    return {}


def _period(unit: str, numbers: list[str], tokens: list[str]) -> dict[str, Date]:
    """A numbered quarter, half, month or week, with its year on either side."""
    for at in range(len(numbers) - 1):
        if len(numbers) == 3 and _is_span(numbers[at], numbers[at + 1]):
            numbers = numbers[: at + 1] + numbers[at + 2 :]
    if unit == "week" and len(numbers) == 3 and len(numbers[2]) == 1:
        numbers = numbers[:2]
    if len(numbers) != 2:
        return {}
    first, second = numbers
    year_first = len(first) > len(second) or (len(first) == len(second) and tokens[0] == first)
    year, place = (first, int(second)) if year_first else (second, int(first))
    if unit == "week":
        return {ANY: Date(_year(year), day=place, grain=unit)}
    return {ANY: Date(_year(year), (place - 1) * _MONTHS_IN[unit] + 1, grain=unit)}
