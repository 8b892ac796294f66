"""Long memory: ARMA after a fractional difference (Granger and Joyeux, 1980; Hosking, 1981)."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arima import ArOrder, MaOrder, check_length
from .arma import TINY, Orders, Process
from .window import Estimate, Statistical, Window, linear_errors

LOWEST, HIGHEST = -0.49, 1.0


def difference(values: Floats, order: float) -> Floats:
    """(1 − B) to any power, taking values before the first as zero. A negative power undoes the positive one."""
    from scipy.signal import convolve

    lags = np.arange(1, len(values))
    return np.asarray(convolve(values, np.cumprod(np.append(1, (lags - 1 - order) / lags)))[: len(values)])


def _centred_changes(values: Floats, order: float) -> tuple[Floats, float]:
    """The differences around the mean that makes them smallest, and that mean. The plain mean fails past d = 0.5."""
    changes, ones = difference(values, order), difference(np.ones_like(values), order)
    mean = float(changes @ ones / (ones @ ones))
    return changes - mean * ones, mean


class Arfima(Statistical):
    """ARMA with a fractional difference, for a series whose memory fades very slowly."""

    name = "arfima"
    title = "ARFIMA"
    abilities = Abilities("ARIMA", complexity=34, shortest=12)

    p: ArOrder = None
    d: float | None = Field(
        None,
        ge=LOWEST,
        le=HIGHEST,
        title="Fractional difference (d)",
        description="0 is short memory, and 1 a random walk.",
    )
    q: MaOrder = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.without_seasons(history)
        check_length(window, (self.p or 0) + (self.q or 0))
        values, horizon = window.values, history.horizon
        fit = cache(lambda orders: self._fit(values, orders))
        tried = [
            Orders(p=p, q=q) for p, q in product(*(range(3) if own is None else [own] for own in (self.p, self.q)))
        ]
        d, process, _ = fit(history.remember(self.label, lambda: min(tried, key=lambda orders: fit(orders)[2])))

        changes, mean = _centred_changes(values, d)
        extended = process.extend(changes[:, None], horizon)[:, 0]
        errors = changes - extended[: window.length]
        point = difference(np.append(changes, extended[window.length :]), -d)[window.length :]
        sigma, freedom = window.spread_of(errors, len(process.free) + 2)
        spread, deviations = linear_errors(sigma * difference(process.response(horizon), -d), request)
        memory = "soon fade" if d < 0.1 else "fade slowly" if d < 0.5 else "last so long that there is no steady mean"
        estimate = Estimate(
            np.append(values - errors, mean + point),
            spread,
            freedom,
            f"ARFIMA({process.orders.p},{d:.2f},{process.orders.q}): the effects of a surprise {memory}.",
            {"Fractional difference": d, **process.coefficients, "Mean": window.shift + window.scale * mean},
            deviations=deviations,
        )
        return window.prediction(estimate, request)

    def _fit(self, values: Floats, orders: Orders) -> tuple[float, Process, float]:
        """The most likely difference and process, and their BIC: by AIC, spare ARMA terms often pass for memory."""
        from scipy.optimize import least_squares

        start = Process.start(orders)

        def unpack(free: Floats) -> tuple[float, Process]:
            return float(free[0]) if self.d is None else self.d, replace(start, free=free[1:])

        def errors(free: Floats) -> Floats:
            d, process = unpack(free)
            return process.errors(_centred_changes(values, d)[0])

        room = np.full(len(start.free), 5.0)
        limits = (np.append(LOWEST, -room), np.append(HIGHEST, room))
        found = least_squares(errors, np.append(0.25, start.free), bounds=limits, ftol=1e-6, max_nfev=30)
        length = len(values)
        return *unpack(found.x), float(length * np.log(max(found.cost, TINY)) + len(room) * np.log(length))
