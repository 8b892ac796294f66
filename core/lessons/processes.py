"""The made-up series that several lessons share, and how they are fitted and scored."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..models.classical.arma import Orders, Process

YEAR = 12
WARM_UP = 200
"""Steps that a simulation runs before it is shown, so that it has forgotten its start."""


def arma(shocks: Floats, ar: Sequence[float] = (), ma: Sequence[float] = ()) -> Floats:
    """The ARMA series that these shocks drive, from a start at zero, along the last axis."""
    from scipy.signal import lfilter

    return np.asarray(lfilter([1, *ma], [1, *(-weight for weight in ar)], shocks))


def settled(random: np.random.Generator, length: int, ar: Sequence[float] = (), ma: Sequence[float] = ()) -> Floats:
    """An ARMA series with shocks of spread 1."""
    return arma(random.standard_normal(WARM_UP + length), ar, ma)[WARM_UP:]


def yearly_shape(months: int) -> Floats:
    """A season of two waves, which averages 0 and peaks at 1."""
    angles = 2 * np.pi * np.arange(months) / YEAR
    shape = np.sin(angles) - 0.5 * np.cos(2 * angles)
    return np.asarray(shape / 1.5)


def fit_arma(values: Floats, p: int, q: int) -> Process:
    """The most likely ARMA(p, q) around the values' mean."""
    return Process.start(Orders(p=p, q=q)).fitted_to(values - values.mean(), tolerance=1e-6)


def predictions(process: Process, values: Floats, mean: float, horizon: int = 0) -> Floats:
    """Each value as forecast one step before it, then the `horizon` steps after the last."""
    return mean + process.extend((values - mean)[:, None], horizon)[:, 0]


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
