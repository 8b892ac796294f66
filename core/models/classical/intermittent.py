"""Demand that is mostly zero. These models forecast the mean, since the median would be zero."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ...wording import number, percent
from ..contract import Abilities, Model, Request
from ..history import History
from ..prediction import PROBABILITIES, Prediction
from .window import PATHS

Rate = Annotated[float, Field(ge=0.01, le=0.99)]


def _smoothed(values: Floats, rate: float) -> Floats:
    """The exponentially smoothed level after each value.

    It starts from the mean of the first 1/`rate` values: the first alone would linger in a short, sparse history.
    """
    from scipy.signal import lfilter

    start = values[: round(1 / rate)].mean()
    return np.asarray(lfilter([rate], [1, rate - 1], values, zi=[(1 - rate) * start])[0])


def _held(levels: Floats, values: Floats) -> Floats:
    """Levels that change at each demand, spread over every step."""
    return np.append(np.nan, levels)[np.cumsum(values > 0)]


class _Intermittent(Model):
    def check(self, history: History) -> None:
        super().check(history)
        if history.values.min() < 0:
            raise LagwiseError(f"{self.title} is for demand, which is never negative. Choose another model.")

    def rates(self, values: Floats) -> tuple[Floats, float]:
        """The expected demand a step, as known after each value, and the last chance of any demand."""
        raise NotImplementedError

    def fit(self, history: History, request: Request) -> Prediction:
        # A filled gap would count as a demand.
        values = history.values[history.observed]
        rates, chance = self.rates(values) if values.any() else (np.zeros(len(values)), 0.0)
        mean = float(rates[-1])
        size = mean / chance if chance > 0 else 0.0
        sizes = values[values > 0] * size / values[values > 0].mean() if size else np.zeros(1)

        def demand(shares: Floats) -> Floats:
            """The quantile function: zero, or with `chance` a size like the past ones."""
            ranks = 1 - (1 - shares) / max(chance, 1e-12)
            knots = (np.arange(len(sizes)) + 0.5) / len(sizes)
            return np.where(ranks > 0, np.interp(ranks, knots, np.sort(sizes)), 0.0)

        random = np.random.default_rng(request.seed)
        return Prediction(
            np.full(history.horizon, mean),
            np.tile(demand(PROBABILITIES), (history.horizon, 1)),
            np.append(np.nan, rates)[np.cumsum(history.observed) - history.observed],
            is_mean=True,
            description=f"Expects a demand of about {number(size)} in {percent(chance)} of steps.",
            coefficients={"Chance of demand": chance, "Size of a demand": size},
            paths=demand(random.random((PATHS, history.horizon))) if request.detail else None,
        )


class Croston(_Intermittent):
    """Smooths the size of each demand and the time between demands, and divides one by the other."""

    name = "croston"
    title = "Croston"
    abilities = Abilities("Intermittent demand", complexity=9)

    alpha: Rate = Field(0.1, title="Smoothing", description="Higher follows the latest demands more closely.")
    corrected: bool = Field(
        False, title="Correct the bias", description="Syntetos and Boylan's factor, since Croston's method runs high."
    )

    def rates(self, values: Floats) -> tuple[Floats, float]:
        at = np.flatnonzero(values)
        intervals = np.diff(at, prepend=-1).astype(float)
        gaps = _smoothed(intervals, self.alpha)
        factor = 1 - self.alpha / 2 if self.corrected else 1.0
        return _held(factor * _smoothed(values[at], self.alpha) / gaps, values), min(factor / gaps[-1], 1.0)


class Tsb(_Intermittent):
    """Smooths the size of each demand and the chance of one, so the forecast fades when demand stops."""

    name = "tsb"
    title = "TSB"
    abilities = Abilities("Intermittent demand", complexity=10)

    alpha: Rate = Field(0.1, title="Size smoothing", description="Higher follows the latest demands more closely.")
    beta: Rate = Field(0.05, title="Chance smoothing", description="Higher fades faster through a run of zeros.")

    def rates(self, values: Floats) -> tuple[Floats, float]:
        chances = _smoothed((values > 0).astype(float), self.beta)
        return chances * _held(_smoothed(values[values > 0], self.alpha), values), min(float(chances[-1]), 1.0)


class Adida(_Intermittent):
    """Adds the demand up into buckets long enough to hold some, smooths those, and shares the result out again."""

    name = "adida"
    title = "ADIDA"
    abilities = Abilities("Intermittent demand", complexity=11)

    bucket: int | None = Field(
        None,
        ge=1,
        le=1_000,
        title="Bucket",
        description="Steps in a bucket. Empty is the average time between demands.",
    )
    alpha: Rate | None = Field(None, title="Smoothing", description="Empty is the best fit from 0.1 to 0.3.")

    def rates(self, values: Floats) -> tuple[Floats, float]:
        at = np.flatnonzero(values)
        width = min(self.bucket or round((at[-1] + 1) / len(at)), len(values))
        skipped = len(values) % width
        means = values[skipped:].reshape(-1, width).mean(axis=1)
        tried = [_smoothed(means, rate) for rate in ([self.alpha] if self.alpha else np.linspace(0.1, 0.3, 21))]
        levels = min(tried, key=lambda levels: np.sum((means[1:] - levels[:-1]) ** 2))
        rates = np.append(np.full(skipped + width - 1, np.nan), np.repeat(levels, width))[: len(values)]
        return rates, min(float(levels[-1] / values[at].mean()), 1.0)
