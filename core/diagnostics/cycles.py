"""Cycles off the calendar, from the periodogram."""

import math

import numpy as np

from ..arrays import Floats
from .profiles import detrended, phase_means, running_mean, without_season

FALSE_ALARMS = 0.002
FEWEST_CYCLES = 4
SHORTEST = 3.0
"""Shorter cycles are mostly echoes of the calendar, such as the trading-day cycle of 2.87 months."""
LEAST_SHARE = 0.15
"""A cycle must account for this much of the movement within its own length."""


def find_cycles(rest: Floats, whole: Floats, found: list[float], calendar: list[float]) -> list[float]:
    """Up to three more periods in `rest`, which is the series `whole` less the seasons `found`."""
    cycles: list[float] = []
    while len(rest) >= 24 and len(cycles) < 3 and rest.std() > 1e-6:
        peaks = (_rounded(period, len(rest), calendar) for period in _peaks(rest))
        new = (period for period in peaks if not _explained(period, found, cycles))
        period = next((period for period in new if _share(rest, whole, period) >= LEAST_SHARE), None)
        if period is None:
            break
        cycles.append(period)
        rest = without_season(rest, period)
    return [p for p in cycles if not any(abs(other / p - k) < 0.01 for other in cycles for k in (2, 3, 4))]


def _peaks(values: Floats) -> list[float]:
    """The periods that stand out both from red noise and from the frequencies on either side, clearest first."""
    values = detrended(values)
    whitened = values[1:] - max(0.0, float(values[1:] @ values[:-1] / (values @ values))) * values[:-1]
    count = len(whitened)
    size = 2 ** math.ceil(math.log2(count * (4 if count < 10_000 else 1.5)))
    power = np.abs(np.fft.rfft(whitened - whitened.mean(), size)) ** 2
    fine = size / count
    floor = _typical(power[1:])
    # Fisher's (1929) bound for the largest of many ordinates, widened because the floor is itself an estimate.
    bar = math.log(count / FALSE_ALARMS) * (1 + 12 / count)

    def clearness(at: int) -> float:
        below = power[int(at / 2.5) : int(min(at / 1.2, at - fine)) + 1]
        above = power[int(max(at * 1.2, at + fine)) : int(at * 2.5) + 1]
        return float(power[at] / max(math.sqrt(_typical(below) * _typical(above)), 1e-9 * power[at]))

    peaks = []
    first, last = math.ceil((FEWEST_CYCLES - 0.3) * fine), int(size / SHORTEST) + 1
    for octave in range(math.ceil(math.log2(last / first))):
        start = first * 2**octave
        at = start + int(power[start : min(2 * start, last + 1)].argmax())
        left, top, right = np.sqrt(power[at - 1 : at + 2])
        if power[at] > bar * floor and left < top > right and (clear := clearness(at)) > bar:
            exact = at + (right - left) / (2 * (2 * top - left - right))
            # A spiky pattern's highest peak can be any of its harmonics.
            roots = [k for k in range(2, 9) if exact / k >= first and power[round(exact / k)] > 7 * floor]
            roots = [k for k in roots if clearness(round(exact / k)) > 12]
            peaks.append((clear, size / exact * max(roots, default=1)))
    return [float(period) for _, period in sorted(peaks, reverse=True)]


def _typical(power: Floats) -> float:
    """The mean of exponentially distributed ordinates, from their median so that peaks don't count."""
    sample = power[:: max(1, len(power) // 2_000)]
    return float(np.partition(sample, len(sample) // 2)[len(sample) // 2] / math.log(2))


def _rounded(period: float, length: int, calendar: list[float]) -> float:
    """A calendar cycle or a whole number, if that drifts by under an eighth of a cycle over the series."""
    near = (simple for simple in (*calendar, round(period)) if abs(length / simple - length / period) < 0.125)
    return float(next(near, round(period, 4)))


def _explained(period: float, seasons: list[float], cycles: list[float]) -> bool:
    """Whether a period is a harmonic or a side peak of one already known."""
    harmonics = (known / k for known in (*seasons, *cycles) for k in range(1, 9))
    return any(abs(period / harmonic - 1) < 0.04 for harmonic in harmonics) or any(
        abs(math.log(period / known)) < 0.2 for known in (*seasons, *cycles)
    )


def _share(rest: Floats, whole: Floats, period: float) -> float:
    """The share of the movement within one period that a fixed shape explains, beyond what it would by chance."""
    swings = rest - running_mean(rest, period)
    explained = phase_means(swings, period).var() - swings.var() * period / len(rest)
    return float(explained / (whole - running_mean(whole, period)).var())
