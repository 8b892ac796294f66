"""Transforms that are fitted on a history and undone in its forecast."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..models.paths import sample_paths
from ..models.prediction import MEDIAN, PROBABILITIES, SCORES, Prediction

Undo = Callable[[Prediction], Prediction]


def monotone(inverse: Callable[[Floats], Floats], linear: bool = False) -> Undo:
    """Undoing a rising function, which keeps quantiles. Each part becomes what it adds to those before it."""

    def undo(prediction: Prediction) -> Prediction:
        totals = inverse(np.cumsum(list(prediction.parts.values()), axis=0))
        return replace(
            prediction,
            point=inverse(prediction.point),
            quantiles=inverse(prediction.quantiles),
            fitted=None if prediction.fitted is None else inverse(prediction.fitted),
            paths=None if prediction.paths is None else inverse(prediction.paths),
            parts=dict(zip(prediction.parts, np.diff(totals, axis=0, prepend=0), strict=False)),
            is_mean=prediction.is_mean and linear,
        )

    return undo


def box_cox(values: Floats, power: float) -> tuple[Floats, Undo]:
    """Box and Cox (1964). A power of 0 is the logarithm."""
    if power == 0:
        return np.log(values), monotone(np.exp)
    # In units of the mean, so that very small values do not all round to -1 / power.
    unit = values.mean()
    return ((values / unit) ** power - 1) / power, monotone(
        lambda z: unit * np.maximum(power * z + 1, 0) ** (1 / power)
    )


def guerrero(values: Floats, period: int) -> float:
    """The power from 0 to 1 that makes the spread most alike from cycle to cycle (Guerrero, 1993)."""
    size = max(2, period)
    cycles = values[len(values) % size :].reshape(-1, size) / values.mean()
    if len(cycles) < 2 or not (spreads := cycles.std(axis=1, ddof=1)).any():
        return 1.0
    powers = np.linspace(0, 1, 101)
    ratios = (spreads / cycles.mean(axis=1) ** (1 - power) for power in powers)
    return float(powers[np.argmin([ratio.std() / ratio.mean() for ratio in ratios])])


def standardised(values: Floats) -> tuple[Floats, Undo]:
    centre, scale = values.mean(), values.std() or 1.0
    return (values - centre) / scale, monotone(lambda z: centre + scale * z, linear=True)


@dataclass(frozen=True)
class Differences:
    """Differences of a history at each of some lags in turn."""

    history: Floats
    lags: tuple[int, ...]

    @property
    def stages(self) -> list[Floats]:
        stages = [self.history]
        for lag in self.lags:
            stages.append(stages[-1][lag:] - stages[-1][:-lag])
        return stages

    def undo(self, prediction: Prediction) -> Prediction:
        """Errors add up from step to step, so the bands come from summed sample paths, never from summed bounds."""
        stages, fitted = self.stages, prediction.fitted
        point, paths = prediction.point[None], sample_paths(prediction, count=2_000)
        for lag, before in reversed(list(zip(self.lags, stages, strict=False))):
            point, paths = _summed(point, before, lag), _summed(paths, before, lag)
        quantiles = np.quantile(paths, PROBABILITIES, axis=0).T
        if not prediction.is_mean:
            quantiles += (point[0] - quantiles[:, MEDIAN])[:, None]
        if fitted is not None:
            fitted = fitted[-len(stages[-1]) :] + self.history[sum(self.lags) :] - stages[-1]
            fitted = np.concatenate([np.full(sum(self.lags), np.nan), fitted])
        return replace(prediction, point=point[0], quantiles=quantiles, fitted=fitted, parts={}, paths=paths)


def _summed(changes: Floats, before: Floats, lag: int) -> Floats:
    count, horizon = changes.shape
    lag_used = min(lag, horizon)
    padded = np.pad(changes, ((0, 0), (0, -horizon % lag_used))).reshape(count, -1, lag_used)
    return np.asarray((padded.cumsum(axis=1) + before[-lag:][:lag_used]).reshape(count, -1)[:, :horizon])


def with_noise(spread: float) -> Undo:
    """Undoing a smoother: the bands are for raw values, so they widen by the noise that it took out."""

    def undo(prediction: Prediction) -> Prediction:
        middle = prediction.quantiles[:, [MEDIAN]]
        reach = np.hypot(prediction.quantiles - middle, spread * SCORES)
        return replace(prediction, quantiles=middle + np.sign(SCORES) * reach)

    return undo
