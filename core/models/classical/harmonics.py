"""Seasons as sums of sine waves, which cost the same whatever the period and need no whole number of steps."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, waves

MOST_HARMONICS = 26
MOST_NESTED_HARMONICS = 84
"""For a season that holds a shorter one, as the week holds the day: enough to give each weekday its own shape."""
KEEP_ABOVE = 6.0
"""The 5% point of a chi-squared variable with two degrees of freedom, a sine and a cosine."""
MOST_MEANS = 40_000
"""Hundreds for each wave. Older ones would add little but time and memory."""

Harmonics = dict[float, list[int]]
"""For each period, the multiples of its frequency that are used."""


def holds_a_season(period: float, periods: Sequence[float]) -> bool:
    """Whether a period is a few whole cycles of another, as the week is of the day."""
    return any(period % shorter == 0 and shorter < period <= 8 * shorter for shorter in periods)


def first_harmonics(periods: Sequence[float], most: int | None = None) -> Harmonics:
    """The first `most` harmonics of each period, less those that a shorter period already has."""
    found: Harmonics = {}
    taken: set[float] = set()
    for period in sorted(periods):
        nested = holds_a_season(period, periods)
        count = min(int(period // 2), most or (MOST_NESTED_HARMONICS if nested else MOST_HARMONICS))
        found[period] = [k for k in range(1, count + 1) if round(k / period, 9) not in taken]
        taken |= {round(k / period, 9) for k in found[period]}
    return found


def least_squares(design: Floats, values: Floats) -> tuple[Floats, Floats, int]:
    """Coefficients, their covariance for errors of variance 1, and the rank. Collinear columns share their effect."""
    sizes = np.linalg.norm(design, axis=0)
    sizes = np.where(sizes > 1e-8, sizes, np.inf)
    unit = design / sizes
    strengths, directions = np.linalg.eigh(unit.T @ unit)
    kept = strengths > 1e-9
    root = directions[:, kept] / np.sqrt(strengths[kept]) / sizes[:, None]
    covariance = root @ root.T
    return covariance @ (design.T @ values), covariance, int(kept.sum())


def choose_harmonics(values: Floats, periods: Sequence[float], others: Floats | None = None) -> Harmonics:
    """Each period's first harmonic, and the later ones that pass a Wald test."""
    candidates = first_harmonics(periods)
    coefficients, variances = _regress(values, candidates, others)
    ratios = np.divide(coefficients**2, variances, out=np.zeros_like(variances), where=variances > 0)
    chosen: Harmonics = {}
    for period, multiples in candidates.items():
        own, ratios = ratios[: 2 * len(multiples)], ratios[2 * len(multiples) :]
        wald = own.reshape(2, -1).sum(axis=0)
        chosen[period] = [k for k, score in zip(multiples, wald, strict=True) if k == 1 or score > KEEP_ABOVE]
    return chosen


def harmonic_season(values: Floats, period: float, horizon: int, block: int = 1) -> Floats:
    """One season over the history and the horizon, fitted to the latest means of `block` steps at a time."""
    skipped = max(len(values) % block, len(values) - MOST_MEANS * block)
    means = values[skipped:].reshape(-1, block).mean(axis=1)
    chosen = choose_harmonics(means, [period / block])
    multiples = chosen[period / block]
    weights = _regress(means, chosen, None)[0][: 2 * len(multiples)]
    steps: Floats = np.arange(len(values) + horizon, dtype=np.float64) - skipped - (block - 1) / 2
    if block == 1 and len(steps) < 20_000:
        return waves(steps, period, multiples) @ weights
    cycle = np.linspace(0, period, 4_097)
    return np.asarray(np.interp(steps % period, cycle, waves(cycle, period, multiples) @ weights))


def _regress(values: Floats, harmonics: Harmonics, others: Floats | None) -> tuple[Floats, Floats]:
    """Coefficients and their variances, waves first, beside a line and with AR(1) errors (Cochrane and Orcutt)."""
    steps = np.arange(len(values), dtype=float)
    seasons = [waves(steps, period, multiples) for period, multiples in harmonics.items()]
    design = np.column_stack([*seasons, np.ones_like(steps), steps / len(steps), *([] if others is None else [others])])
    errors = values - design @ least_squares(design, values)[0]
    memory = np.clip(errors[1:] @ errors[:-1] / max(errors @ errors, 1e-300), 0, 0.99)
    design, values = design[1:] - memory * design[:-1], values[1:] - memory * values[:-1]
    coefficients, covariance, rank = least_squares(design, values)
    variance = np.sum((values - design @ coefficients) ** 2) / max(len(values) - rank, 1)
    return coefficients, variance * np.diag(covariance)
