"""The stepwise search for ARIMA orders (Hyndman and Khandakar, 2008), on exact likelihoods."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from ...arrays import Floats
from .arma import Orders, Process, Regression

LONGEST_SEARCH = 1_000
MOST_MODELS = 60
_STARTS = ((2, 2, 1, 1), (0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1))
_TERMS = ("p", "q", "seasonal_p", "seasonal_q")

Given = Mapping[str, int | None]
"""Orders and `constant` by name; one that is missing or None is chosen."""


def choose_differences(values: Floats, design: Floats, period: int, given: Given) -> Orders:
    """A seasonal difference if the season's strength passes 0.64, then differences until KPSS accepts a level."""
    from statsforecast.arima import ndiffs, nsdiffs

    if design.shape[1]:
        values = _less_regressors(values, design, Orders(p=1, constant=True))
    values = values[-LONGEST_SEARCH:]
    seasonal_d, d = given.get("seasonal_d"), given.get("d")
    if seasonal_d is None:
        seasonal_d = int(nsdiffs(values, period=period)) if 1 < period < len(values) / 2 else 0
    if d is None:
        changes = Orders(seasonal_d=seasonal_d, period=period).difference(values)
        d = int(ndiffs(changes, max_d=max(2 - seasonal_d, 1))) if np.ptp(changes) > 1e-9 else 0
    return Orders(d=d, seasonal_d=seasonal_d, period=period)


def search(values: Floats, design: Floats, differences: Orders, given: Given) -> Process:
    """From the best of four usual models, move to any neighbour with a lower AICc until none has."""
    constant = given.get("constant")
    may_drift = differences.d + differences.seasonal_d < 2
    constants = [may_drift, False][: 1 + may_drift] if constant is None else [bool(constant) and may_drift]
    if design.shape[1]:
        values = _less_regressors(values, design, differences._replace(p=1, constant=constants[0]))
    changes = differences.difference(values)[-LONGEST_SEARCH:]
    period, length = differences.period, len(changes)
    seasonal = 0 if period == 1 else min(2 if period <= 12 else 1, length // period)
    usual = (min(5, length // 4),) * 2 + (seasonal,) * 2
    limits = [
        (0, most) if (own := given.get(name)) is None else (own, own) for name, most in zip(_TERMS, usual, strict=True)
    ]
    tried: dict[Orders, tuple[float, Process]] = {}

    def attempt(sizes: tuple[int, ...], constant: bool, near: Process | None = None) -> tuple[float, Process]:
        p, q, seasonal_p, seasonal_q = (
            min(max(size, low), high) for size, (low, high) in zip(sizes, limits, strict=True)
        )
        orders = differences._replace(p=p, q=q, seasonal_p=seasonal_p, seasonal_q=seasonal_q, constant=constant)
        if orders not in tried:
            process = Process.start(orders, near)
            if len(process.free) < length:
                process = process.fitted_to(changes, tolerance=0.02 / length)
            tried[orders] = (process.aicc(changes) + 1e6 * process.near_unit_root, process)
        return tried[orders]

    score, best = min((attempt(sizes, constants[0]) for sizes in _STARTS), key=lambda found: found[0])
    moved = True
    while moved and len(tried) < MOST_MODELS:
        moved = False
        for sizes, with_constant in _neighbours(best.orders, constants):
            if (found := attempt(sizes, with_constant, best))[0] < score:
                (score, best), moved = found, True
                break
    return best


def _neighbours(orders: Orders, constants: list[bool]) -> Iterator[tuple[tuple[int, ...], bool]]:
    p, q, seasonal_p, seasonal_q = orders.sizes
    moves = sorted(product((-1, 0, 1), repeat=2), key=lambda move: (abs(move[0]) + abs(move[1]), sum(move)))[1:]
    yield from (((p, q, seasonal_p + ar, seasonal_q + ma), orders.constant) for ar, ma in moves)
    yield from (((p + ar, q + ma, seasonal_p, seasonal_q), orders.constant) for ar, ma in moves)
    yield from ((orders.sizes, constant) for constant in constants)


def _less_regressors(values: Floats, design: Floats, orders: Orders) -> Floats:
    slopes = Regression.fit(values, design, Process.start(orders)).slopes
    return values - design[: len(values)] @ slopes[: design.shape[1]]
