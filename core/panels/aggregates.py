"""Which series are already totals of others, and whether the values add up at all."""

import re
from contextlib import suppress
from dataclasses import dataclass
from math import comb, log2

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..preparation.lifetime import is_amount
from ..running.cache import cached
from ..wording import listed
from .grid import labels_by_series, recent

_WHOLE = re.compile(
    r"(grand |sub ?)?totals?|totale|totaal|sum|summe|(ins)?gesamt|alle?|overall|ensemble|todos|both( sexes)?"
    r"|all (ages|sexes|persons|items|races|causes)|world(wide)?|global|nationwide|bundesweit"
)
_MAYBE_WHOLE = re.compile(r"^(all|alle|total)\b|\b(total|overall|national)$")
_OF_COUNTRIES = re.compile(
    r"\b(world|(?<!south )africa|(?<!states of )americas?|asia|europe(an)?|oceania|caribbean(?! netherlands)|pacific"
    r"|middle east|euro ?(area|zone)|e[ua] ?-?\d\d|eu|oecd|opec|asean|g7|g20|ida|ibrd|income|countries|economies"
    r"|small states|dividend|fragile|total)\b"
)
_LARGE_COUNTRIES = re.compile(r"\b(germany|france|italy|spain|china|india|brazil|japan|nigeria|kenya|mexico|canada)\b")
_RANGE = re.compile(r"\D*?(\d+)\s*(?:(?:-|–|to|bis)\s*(\d+)|\+|(?:years? )?(?:and|or) (?:over|older))\D*")
_RATES = re.compile(
    r"\b(prices?|preis|close|rates?|ratio|share|index|percent\w*|pct|mean|median|average|avg|per|in[cz]iden(ce|z)"
    r"|prevalence|temp\w*|humidity|pressure|speed|yield|score|rating|cpi\w*)\b|[%°]"
)
_GROUP = "names a group of countries"
_SUM = "equals the sum of"
MOST_SEARCHED = 300
"""Among more labels than this, only a total of all the rest is looked for in the numbers."""
ROWS = 400
SURE = 16
"""Bits of evidence to spare before a series is called a sum."""


@dataclass(frozen=True)
class Aggregates:
    """What stands in the way of a plain sum."""

    series: dict[str, str]
    """Each series that repeats others, with the reason."""
    doubt: str
    """Why the values do not look like amounts; empty if nothing says so."""
    check: str
    """How the other series compare with the file's own total, if it has one."""


@cached
def find_aggregates(data: Dataset) -> Aggregates:
    """Look at each key's labels, and at the numbers under them."""
    keys = labels_by_series(data)[list(data.keys.columns)].fillna("")
    keys = keys if len(keys.columns) else pd.DataFrame({"series": data.names}, data.names)
    values = pd.DataFrame(recent(data, ROWS), keys.index)
    flagged = {name: found for name in keys if (found := _totals_among(keys, name, values))}
    kept, reasons = keys, dict[str, str]()
    for name, found in flagged.items():
        is_total = kept[name].isin(list(found))
        # Where a file has only the total, as for a product with no regional split, the total is the finest there is.
        others = [kept[other] for other in keys if other not in flagged] or np.zeros(len(kept))
        repeats = is_total & ~is_total.groupby(others).transform("all")
        reasons |= {series: found[label] for series, label in kept.loc[repeats, name].items()}
        kept = kept[~repeats]
    doubt, check = _against_the_whole(keys, values, list(kept.index), flagged)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", data.target).lower()
    if _RATES.search(words) and not is_amount(data.target):
        doubt = f"By its name, {data.target} is a rate, a price or a level."
    return Aggregates({name: reasons[name] for name in keys.index if name in reasons}, doubt, "" if doubt else check)


def _totals_among(keys: pd.DataFrame, name: str, values: pd.DataFrame) -> dict[str, str]:
    """The labels of one key that stand for several others."""
    sums = values.groupby(keys[name], sort=False).sum(min_count=1)
    if len(sums) < 2:
        return {}
    largest, found = sums.abs().mean(axis=1).fillna(0).idxmax(), {}
    # A firm's few regions may be called Europe and Asia. Only in a long list of countries do such names overlap.
    countries = len(sums) >= 15 and sum(bool(_LARGE_COUNTRIES.search(label.lower())) for label in sums.index) >= 2
    for label in sums.index:
        words = label.lower()
        whole = _WHOLE.fullmatch(words) or words.startswith(f"all {name.lower()[:4]}")
        if whole or (label == largest and _MAYBE_WHOLE.search(words)):
            found[label] = f"'{label}' names a total"
        elif countries and _OF_COUNTRIES.search(words):
            found[label] = f"'{label}' {_GROUP}"
    found |= _spanning(list(sums.index), name)
    return found | _sums_of_others(sums.drop(index=list(found)))


def _spanning(labels: list[str], name: str) -> dict[str, str]:
    """Ranges, such as ages, that start where a narrower one starts and end where another ends."""
    matches = {label: match for label in labels if (match := _RANGE.fullmatch(label))}
    ranges = {label: (int(match[1]), float(match[2] or "inf")) for label, match in matches.items()}
    # Product codes can look like ranges too.
    if not (re.search(r"\bage|alter", name.lower()) or any(end == np.inf for _, end in ranges.values())):
        return {}
    found = {}
    for label, (low, high) in ranges.items() if len(ranges) <= MOST_SEARCHED else ():
        inside = {other: ends for other, ends in ranges.items() if low <= ends[0] <= ends[1] <= high}
        inside = {other: ends for other, ends in inside.items() if ends != (low, high)}
        if any(start == low for start, _ in inside.values()) and any(end == high for _, end in inside.values()):
            found[label] = f"'{label}' spans {listed(inside, most=4)}"
    return found


def _sums_of_others(sums: pd.DataFrame) -> dict[str, str]:
    """Labels whose values are the sum of some smaller ones: non-negative least squares, rounded, then verified."""
    from scipy.optimize import nnls

    table = sums.fillna(0).to_numpy()
    order = np.argsort(np.abs(table).sum(axis=1), kind="stable")
    table, labels = table[order] / (np.abs(table).max() or 1), sums.index[order]
    # Small counts agree by chance, so a match must hold more bits than it takes to say which series are summed.
    steps = np.abs(np.diff(table, prepend=0))
    bits = np.log2(1 + np.minimum(steps / steps.min(initial=1, where=steps > 1e-14), 31)).sum(axis=1)
    parts, found = list(range(min(2, len(table)))), {}
    for place in range(2, len(table)) if table.shape[1] >= 5 else ():
        trials = [parts] if place == len(table) - 1 else []
        if len(table) <= MOST_SEARCHED:
            with suppress(RuntimeError):  # The search did not converge.
                trials.append(list(np.array(parts)[nnls(table[parts].T, table[place])[0] > 0.5]))
        telling = (each for each in trials if bits[place] > SURE + log2(len(table) * comb(len(parts), len(each))))
        if members := next((trial for trial in telling if _is_sum(table[place], table[trial])), None):
            found[labels[place]] = f"'{labels[place]}' {_SUM} {listed(labels[members], most=4)}"
        else:
            parts.append(place)
    return found


def _is_sum(whole: Floats, parts: Floats) -> bool:
    """Closer than chance allows: the miss is tiny beside the wiggles of the whole, which no single part mirrors."""
    if len(parts) < 2:
        return False
    near = 0.02 * np.diff(whole, 2).std()
    largest = parts[np.abs(parts).sum(axis=1).argmax()]
    mirrored = whole - largest * (whole @ largest) / (largest @ largest or 1)
    return bool(np.sqrt(np.mean((whole - parts.sum(axis=0)) ** 2)) < near < np.sqrt(np.mean(mirrored**2)))


def _against_the_whole(
    keys: pd.DataFrame, values: pd.DataFrame, kept: list[str], flagged: dict[str, dict[str, str]]
) -> tuple[str, str]:
    """A doubt if the file's own grand total is smaller than a part; else how much of it the parts make up."""
    wholes = [keys[name].isin(list(found)) for name, found in flagged.items()]
    candidates = keys.index[np.all(wholes, axis=0)].difference(kept) if wholes else ()
    if not len(candidates) or values.min(axis=None) < 0:
        return "", ""
    sizes = values.iloc[:, -12:].mean(axis=1).fillna(0)
    whole = sizes[candidates].idxmax()
    fixed = [name for name in keys if name not in flagged]
    parts = sizes[kept][(keys.loc[kept, fixed] == keys.loc[whole, fixed]).all(axis=1)]
    if parts.empty or not sizes[whole]:
        return "", ""
    if sizes[whole] < parts.max():
        # A group of countries, or a sum of some series, need not hold the largest one.
        if any(re.search(f"{_GROUP}|{_SUM}", found[keys.at[whole, name]]) for name, found in flagged.items()):
            return "", ""
        return f"{whole} is smaller than {parts.idxmax()}, one of its parts, so these look like rates or averages.", ""
    share = parts.sum() / sizes[whole]
    return "", f"As a check, the {len(parts):,} series that count come to {share:.1%} of {whole}."
