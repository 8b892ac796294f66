"""A bank of structural models, filtered side by side and averaged by their likelihood.

Each is level + drift + damped slope + cycle + season + noise (Harvey, Forecasting, Structural Time Series Models and
the Kalman Filter, 1989). Variances lie on a grid, so the Kalman gains do not depend on the data and are computed once.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats

LEVEL, DRIFT, SLOPE, CYCLE, SEASON = range(5)


class Family(NamedTuple):
    """One kind of trend. Variances are relative to that of the noise and the level's shocks together."""

    damping: float
    persistence: float
    variances: tuple[tuple[float, float, float], ...]
    """Choices of the drift's prior variance and the variances of the slope's and the cycle's shocks."""


FAMILIES = {
    "a level with no trend": Family(0, 0.5, ((0, 0, 0), (0, 0, 0.5), (0, 0, 3))),
    "a steady trend": Family(0, 0, ((0.003, 0, 0), (0.1, 0, 0), (10, 0, 0))),
    "a changing trend": Family(0.98, 0, ((0, 0.0005, 0), (0, 0.02, 0), (10, 0.5, 0))),
    "a fading trend": Family(0.85, 0, ((0, 0.005, 0), (0, 0.1, 0), (0, 3, 0))),
    "a trend with momentum": Family(0.5, 0, ((0.01, 0.2, 0), (0.5, 1, 0), (20, 10, 0))),
    "swings around a trend": Family(0, 0.8, ((0.003, 0, 0.3), (0.2, 0, 2), (20, 0, 20))),
}
_LEVEL_SHARES = (0.002, 0.03, 0.15, 0.5, 0.95)
_SEASONS = ((0, 0), (0.3, 0.0005), (2, 0.001), (2, 0.02), (30, 0.002), (30, 0.04), (300, 0.3))
"""The season's prior variance and that of its shocks. The first choice is no season."""
_BLOCK = 16
"""Times that are worked on together. Series of any length share these blocks' gains."""


@dataclass(frozen=True)
class Bank:
    """Each family's forecasts from every origin. Those from an origin use no later value, even in the weights."""

    trend: Floats
    """Families × origins × steps ahead."""
    season: Floats
    evidence: Floats
    """Each family's log marginal likelihood, up to a constant."""
    seasonal_odds: float
    """The log odds of a season against none."""


def run_bank(values: Floats, period: int, steps: int) -> Bank:
    """Filter `values` (no gaps) through every model, and forecast `steps` ahead from each time."""
    mean, likelihood = _filtered(values, period)
    ahead = np.arange(1, steps + 1)
    damping, persistence = np.array([family[:2] for family in FAMILIES.values()]).T[..., None]
    loadings = np.broadcast_arrays(1.0, ahead, np.cumsum(damping**ahead, axis=1), persistence**ahead)
    origins = np.arange(len(values))[:, None]
    last = likelihood.reshape(len(FAMILIES), -1, len(_SEASONS) if period > 1 else 1)
    return Bank(
        trend=mean[..., :SEASON] @ np.stack(loadings, axis=1),
        season=mean[:, origins, SEASON + (origins + ahead) % period],
        evidence=np.logaddexp.reduce(likelihood, axis=1),
        seasonal_odds=_log_mean(last[..., 1:]) - _log_mean(last[..., 0]) if period > 1 else -np.inf,
    )


def _log_mean(logs: Floats) -> float:
    return float(np.logaddexp.reduce(logs.ravel()) - np.log(logs.size))


def _filtered(values: Floats, period: int) -> tuple[Floats, Floats]:
    """Each family's average state (family × time × state), and each model's log likelihood at the end."""
    moves, _, _, prior = _system(period)
    state = np.zeros_like(prior[:, LEVEL])
    state[:, LEVEL] = values[0]
    squares, logs, means = 1e-20, 0.0, []
    room = np.empty((_BLOCK, *state.shape))
    for start in range(0, len(values), _BLOCK):
        times = np.arange(start, min(start + _BLOCK, len(values)))
        gains, variances = (table[: len(times)] for table in _gains(period, start)[:2])
        states, errors = room[: len(times)], np.empty(variances.shape)
        for row, time in enumerate(times.tolist()):
            state[:, :SEASON] = moves @ state[:, :SEASON]
            errors[row] = values[time] - state[:, LEVEL] - state[:, CYCLE] - state[:, SEASON + time % period]
            state += gains[row] * errors[row][:, None]
            states[row] = state
        running = squares + np.cumsum(errors**2 / variances, axis=0), logs + np.log(variances).cumsum(axis=0)
        likelihood = -0.5 * (times[:, None, None] * np.log(running[0]) + running[1])
        squares, logs = running[0][-1], running[1][-1]
        weights = np.exp(0.7 * (likelihood - likelihood.max(axis=2, keepdims=True)))
        means.append((states @ (weights / weights.sum(axis=2, keepdims=True))[..., None])[..., 0])
    return np.concatenate(means).transpose(1, 0, 2), likelihood[-1]


@lru_cache(maxsize=36)
def _gains(period: int, start: int) -> tuple[Floats, Floats, Floats, Floats]:
    """For one block: each time's gain (family × state × model) and error variance, and the covariance after it.

    That comes as the trend's rows and the season's corner, which no transition moves. Once the first block has
    replaced the level's vast prior, single precision gives the same forecasts to five digits, in half the time.
    """
    *system, prior = _system(period)
    before = _gains(period, start - _BLOCK)[2:] if start else (prior[:, :SEASON], prior[:, SEASON:, SEASON:])
    precision: Any = np.float32 if start else np.float64
    moves, noise, shocks, trend, season = (each.astype(precision) for each in (*system, *before))
    gains, variances = (np.empty((_BLOCK, *each.shape), precision) for each in (trend[:, LEVEL], noise))
    for row in range(_BLOCK):
        slot = (start + row) % period
        shared = trend[:, LEVEL] + trend[:, CYCLE]
        shared[:, :SEASON] += trend[:, :, SEASON + slot]
        shared[:, SEASON:] += season[:, slot] + row * shocks[:, SEASON + slot, SEASON:]
        variances[row] = shared[:, LEVEL] + shared[:, CYCLE] + shared[:, SEASON + slot] + noise
        gains[row] = gain = shared / variances[row][:, None]
        season -= gain[:, SEASON:, None] * shared[:, None, SEASON:]
        trend -= gain[:, :SEASON, None] * shared[:, None]
        trend = (moves @ trend.reshape(len(moves), SEASON, -1)).reshape(trend.shape)
        trend[:, :, :SEASON] = moves[:, None] @ trend[:, :, :SEASON] + shocks[:, :SEASON, :SEASON]
    if not start:
        variances[0] = 1  # The first value only sets the level.
    return gains, variances.astype(float), trend, season + _BLOCK * shocks[:, SEASON:, SEASON:]


@lru_cache(maxsize=4)
def _system(period: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Each family's transition, and each model's noise variance and covariances of the shocks and the first state."""
    seasons = _SEASONS if period > 1 else _SEASONS[:1]
    grid = [
        [(share, *trend, *season) for share, trend, season in product(_LEVEL_SHARES, family.variances, seasons)]
        for family in FAMILIES.values()
    ]
    share, drift, slope, cycle, prior, change = np.moveaxis(np.array(grid, float), 2, 0)
    moves = np.array(
        [[[1, 1, fade, 0], [0, 1, 0, 0], [0, 0, fade, 0], [0, 0, 0, keep]] for fade, keep, _ in FAMILIES.values()],
        float,
    )
    size, pattern = SEASON + period, _season_covariance(period)[:, :, None]
    shocks = np.zeros((len(FAMILIES), size, size, share.shape[1]))
    shocks[:, LEVEL, LEVEL], shocks[:, SLOPE, SLOPE], shocks[:, CYCLE, CYCLE] = share, slope, cycle
    shocks[:, SEASON:, SEASON:] = pattern * change[:, None, None] * 12 / max(period, 4) / 3
    spread = np.zeros_like(shocks)
    spread[:, LEVEL, LEVEL], spread[:, DRIFT, DRIFT] = 1e8, drift
    spread[:, SLOPE, SLOPE] = slope / (1 - moves[:, SLOPE, SLOPE, None] ** 2)
    spread[:, CYCLE, CYCLE] = cycle / (1 - moves[:, CYCLE, CYCLE, None] ** 2)
    spread[:, SEASON:, SEASON:] = pattern * prior[:, None, None]
    return moves, 1 - share, shocks, spread


def _season_covariance(period: int) -> Floats:
    """Seasons sum to zero, and neighbouring ones are somewhat alike: slow harmonics get more of the variance."""
    harmonics, slots = np.arange(1, period // 2 + 1), np.arange(period)
    waves = np.cos(2 * np.pi * (slots[:, None] - slots)[..., None] * harmonics / period)
    return np.asarray(waves @ (harmonics**-1.0 / np.sum(harmonics**-1.0)))
