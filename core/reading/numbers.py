"""From text to numbers, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .settings import Mark
from .table import Cells, as_mask, encoded, is_numeric, sample_of, unadorned

_MISSING = (
    r"[-–—−.:…*?x_/ ]+( @?[a-z]{1,3})?|n[./ ]?[ad]\.?|nan|nat|null|none|nil|missing|m|mm|s|c|f|k\.? ?a\.?|<na>|"
    r"#.*[!?a]|[-+]?inf(inity)?|\((na|x|d|s)\)|\[[a-z]\]|not available|n/e|s/o|\\n|[$€£] *-|t|tr|trace"
)
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺]|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|Rs\.?|kr\.?|R) ?"
_NUMBER = (
    rf"^(?P<before>(?:[-+(<>~?*'≈≤≥ ]|{_CURRENCY})*)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?P<power>[eE][-+]?\d{1,3})?"
    r"(?P<after>(?:[^\d]{0,12}| ?[a-zA-Zµμ/]{1,6}[23]| ?[(\[]\d[)\]]| \d\)))$"
)
_VALID = {
    "point": r"^(\d*|[1-9]\d{0,2}(,\d{2})*(,\d{3})+)(\.\d*)?$",
    "comma": r"^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$",
}
_SCALES = {
    r"^( ?k|K| K\b| ?Tsd\.?)": 1e3,
    r"^( ?M|m| ?mn| ?Mio\.?| million)": 1e6,
    r"^(B| ?bn| ?Mrd\.?| billion)": 1e9,
}
_NOTHING = r"(?i)^([$€£] *-|- *[$€£]|t|tr|trace)$"
"""Zero in accounts, and rain too slight to measure."""
_SWITCHES = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_NEGATIVE_CODES = (-9.99, -99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999, -999999, -32768, -200)
_POSITIVE_CODES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 99999.9, 999999, 1e20, 9.96921e36)
_LARGEST = 1e100
"""Anything larger is a program's filler, and would overflow a sum of squares."""
_DASHES = str.maketrans("−–—", "---")


@dataclass(frozen=True)
class Numbers:
    """A column as floats, with the rows that needed a decision."""

    values: np.ndarray
    unreadable: Sequence[int] = ()
    below: int = 0
    """How many cells gave only an upper bound, such as `<1`. Each counts as half of it."""
    doubtful: int | None = None
    """A row such as `1.234` that the other decimal mark would read differently, if the column doesn't settle it."""


def is_missing(cell: str) -> bool:
    return bool(re.fullmatch(_MISSING, cell, re.IGNORECASE))


def is_number(cell: str) -> bool:
    parts = re.match(_NUMBER, unicodedata.normalize("NFKC", cell).translate(_DASHES), re.ASCII)
    if not parts or re.search(r"[;|\t]|^,|\w{3} +\w{3}", parts["after"]):
        return False
    return any(re.match(valid, re.sub("[ '’]", "", parts["digits"])) for valid in _VALID.values())


def holds_numbers(cells: Cells) -> bool:
    """Whether a column is numbers, give or take missing-value codes and a few slips."""
    if is_numeric(cells):
        return True
    sample = sample_of(cells)
    if sample and not re.search(r"[^\d.\n]|\.\d*\.|(^|\n)\.", "\n".join(sample)):
        return True
    given = [cell for cell in sample if not is_missing(cell)]
    if not given:
        given = [cell for cell in sample_of(pc.unique(cells)) if not is_missing(cell)]
    return bool(given) and sum(is_number(cell) or cell.lower() in _SWITCHES for cell in given) >= 0.66 * len(given)


def mark_shown(cells: Iterable[str]) -> Mark | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    digits = [found[0] for cell in cells if (found := re.search(r"[\d.,]*\d", cell))]
    point, comma = (sum(bool(re.match(valid, cell)) for cell in digits) for valid in _VALID.values())
    return "point" if point > comma else "comma" if comma > point else None


def parse_numbers(cells: Cells, mark: Mark | None = None, usual: Mark | None = None) -> Numbers:
    """Read a column. `mark` is the user's decimal mark; `usual` is the file's, for a column that shows none."""
    if is_numeric(cells):
        return Numbers(_floats(cells))
    sample = sample_of(cells)
    shown = mark or mark_shown(sample[:20]) or mark_shown(sample)
    if shown == "point" or (shown is None and not any("." in cell for cell in sample)):
        try:
            values = _floats(cells)
            if shown or not (values % 1 > 0).any():
                return Numbers(values)
        except pa.ArrowInvalid:
            pass
    return _parse_text(cells, mark, usual)


def _floats(cells: Cells) -> np.ndarray:
    if pa.types.is_float32(cells.type):
        # Through text, 0.1 stays 0.1 and does not become 0.10000000149.
        cells = cells.cast(pa.string())
    values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def _has(text: Cells, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, pattern))


def _parse_text(cells: Cells, mark: Mark | None, usual: Mark | None) -> Numbers:
    codes, written = encoded(cells)
    text = pc.replace_substring_regex(unadorned(written), "[−–—]", "-")
    before, digits, power, after = pc.extract_regex(text, _NUMBER).flatten()
    digits = pc.replace_substring_regex(digits, "[ '’]", "")
    point, comma = (_with_mark(digits, power, name) for name in _VALID)
    differ = np.isfinite(point + comma) & (point != comma)
    lead = int(np.isfinite(point).sum() - np.isfinite(comma).sum())
    chosen = mark or ("point" if lead > 0 else "comma" if lead < 0 else _by_size(point, comma, differ) or usual)
    # With nothing else to go by, 1.234 and 1,234 are read as in English.
    first, second = (comma, point) if chosen == "comma" else (point, comma)
    values = first if mark and np.isfinite(first).mean() < 0.5 else np.where(np.isnan(first), second, first)
    for suffix, scale in () if _is_unit(after) else _SCALES.items():
        values = np.where(_has(after, suffix + r"([^a-zA-Z/\d]|$)"), values * scale, values)
    negative = _has(before, r"[-(]") | _has(after, r"^[^a-zA-Z]*-$|^ ?DR$") & ~_has(digits, "[.,]$")
    below = _has(before, "[<≤]") & np.isfinite(values)
    values = np.where(negative, -values, np.where(below, values / 2, values))
    for word, value in _SWITCHES.items():
        values[as_mask(pc.equal(pc.utf8_lower(text), word))] = value
    values[_has(text, _NOTHING)] = 0
    values[~np.isfinite(values)] = np.nan
    unreadable = np.isnan(values) & ~_has(written, f"(?i)^({_MISSING})$")
    doubt = np.flatnonzero(np.append(differ, False)[codes]) if chosen is None else np.zeros(0, int)
    return Numbers(
        np.append(values, np.nan)[codes],
        np.flatnonzero(np.append(unreadable, False)[codes]).tolist(),
        int(np.append(below, False)[codes].sum()),
        int(doubt[0]) if len(doubt) else None,
    )


def _is_unit(after: Cells) -> bool:
    """The same K or m on every value is kelvin or metres, not a multiplier."""
    return bool(pc.unique(after.drop_null()).to_pylist() in ([" K"], ["m"]))


def _with_mark(digits: Cells, power: Cells, mark: str) -> np.ndarray:
    valid = pc.if_else(pc.match_substring_regex(digits, _VALID[mark]), digits, None)
    plain = pc.replace_substring(pc.replace_substring(valid, "," if mark == "point" else ".", ""), ",", ".")
    return _floats(pc.binary_join_element_wise(plain, power, ""))


def _by_size(point: np.ndarray, comma: np.ndarray, differ: np.ndarray) -> Mark | None:
    """Beside 987, the cell 1.012 is a thousand and twelve; beside 2, it is a little over one."""
    plain = point[(point == comma) & (point > 0)]
    if not len(plain) or not differ.any():
        return None
    distance = [abs(np.log(np.median(read[differ]) / np.median(plain))) for read in (point, comma)]
    return "point" if distance[0] <= distance[1] else "comma"


def _marks_gaps(values: np.ndarray) -> bool:
    """Whether -1 is common, and the only negative, among values that are mostly far above it."""
    negative, rest = values[values < 0], values[values >= 0]
    common = len(negative) > max(2, 0.01 * len(values))
    return bool(common and (negative == -1).all() and len(rest) and np.median(rest) >= 20)


def missing_codes(values: np.ndarray) -> list[float]:
    """The stock codes, such as -999, that lie far outside the column's other values."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if low == -1 and _marks_gaps(values):
        return [-1.0]
    if low not in _NEGATIVE_CODES and high not in _POSITIVE_CODES:
        return []
    coded = np.isin(values, _NEGATIVE_CODES + _POSITIVE_CODES)
    rest = values[~coded & ~np.isnan(values)]
    if not len(rest):
        return [low] if low == high < 0 else []
    least, most = rest.min(), rest.max()
    found = []
    for code, count in zip(*np.unique(values[coded], return_counts=True), strict=True):
        if code < 0:
            far = code < least and (least >= 0 or code < 2 * least) and (code != -200 or count > 2)
        else:
            # A high value may be a true spike, so it takes more to call it a code.
            far = code > 3 * abs(most) and (count > 1 or code % 1 > 0 or code > max(999, 10 * most))
        if far:
            found.append(float(code))
    return found
