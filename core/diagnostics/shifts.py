"""Sudden, lasting changes of level, told apart from trends and from wandering."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, waves
from .profiles import block_means, least_squares

MOST_POINTS = 600
_MEMORIES = (0.0, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)


@dataclass(frozen=True)
class Shift:
    at: int
    """The first step at the new level."""
    size: float


def find_shifts(values: Floats, most: int = 5, strictness: float = 1) -> list[Shift]:
    """Steps in a model of a line, steps and AR(1) noise, in time order. `values` have no gaps and no season.

    Steps are added greedily, and their number is chosen by a penalised likelihood, whose penalty is multiplied by
    `strictness`. Fitting the noise's memory along with them keeps a random walk from passing for a staircase.
    """
    if len(values) < 16 or not np.ptp(values) > 1e-12 * np.abs(values).max():
        return []
    levels, block = block_means((values - values.mean()) / values.std(), MOST_POINTS)
    count, shortest = len(levels), max(4, len(levels) // 50)
    levels = _without_blips(levels, max(7, shortest))
    penalty = strictness * (2 * math.log(count) + 8)
    fits = [fit for memory in _MEMORIES for fit in _staircases(levels, memory, most, shortest)]
    _, steps = min(fits, key=lambda fit: count * math.log(fit[0] + 1e-9) + penalty * len(fit[1]))
    times = np.arange(count, dtype=float)
    wander = least_squares([np.ones(count), times, *((times >= at) * 1.0 for at in steps)], levels)[2].std()
    edges, shifts = [0, *sorted(steps), count], []
    for start, at, stop in zip(edges, edges[1:], edges[2:], strict=False):
        lasting = levels[at:stop].mean() - levels[start:at].mean()
        reach = max(30, count // 3)
        start, stop = max(start, at - reach), min(stop, at + reach)
        size = _abrupt_size(levels[start:stop], at - start)
        # Many steps that a steep slope keeps undoing are the teeth of a saw, not new levels.
        if abs(size) > 1.5 * wander and (len(steps) <= 2 or lasting / size > 0.5):
            shifts.append(Shift(_exactly(values, at * block, block, size), size * float(values.std())))
    return shifts


def without_echoes(shifts: list[Shift], adjusted: Floats, seasons: Mapping[float, Floats]) -> list[Shift]:
    """A season of under three cycles takes in half of any step, and leaves its opposite a cycle away. Only a real step
    shows again under a smooth season that is fitted beside the steps."""
    thin = {period: season for period, season in seasons.items() if 12 <= period > len(adjusted) / 3}
    if not shifts or not thin:
        return shifts
    steps, seen = np.arange(len(adjusted)), adjusted + sum(thin.values())
    smooth = np.hstack([waves(steps, period, (1, 2, 3, 4)) for period in thin])
    near, places = len(adjusted) / 100 + 1, [shift.at for shift in shifts]
    for echo in [at + way * period for at in places for period in thin for way in (-1, 1)]:
        if near < echo < len(adjusted) - near and all(abs(echo - at) > near for at in places):
            places.append(round(echo))
    others = [np.ones(len(adjusted)), steps / len(adjusted), *((steps >= at) * 1.0 for at in places)]
    weights, _, left = least_squares([*smooth.T, *others], seen)
    back = round(min(thin))
    if left[back:] @ left[:-back] > 0.3 * (left @ left) * (1 - back / len(left)):
        kept = _by_their_jumps(shifts, seen)  # What is left repeats, so the season is too sharp for the waves.
    else:
        again = find_shifts(seen - smooth @ weights[: smooth.shape[1]])
        kept = [shift for shift in again if any(abs(shift.at - at) <= near for at in places)]
    return [shift for shift in kept if not _recurs(shift, seen, max(thin))]


def _recurs(shift: Shift, values: Floats, period: float) -> bool:
    """Whether the values step in much the same way a cycle earlier or later, as they do at a season's edge."""
    cycle, reach = round(period), max(3, round(period / 6))
    changes = values[cycle:] - values[:-cycle]
    own = [
        way * (np.median(changes[at : at + reach]) - np.median(changes[max(0, at - reach) : at]))
        for at, way in ((shift.at - cycle, 1), (shift.at, -1))
        if 2 < at < len(changes) - 2
    ]
    return bool(own and np.mean(own) / shift.size < 0.4)


def _by_their_jumps(shifts: list[Shift], values: Floats) -> list[Shift]:
    """The steps at which the values themselves jump, by the size of that jump."""
    reach, kept = max(3, len(values) // 100), []
    for shift in shifts:
        before, after = values[max(0, shift.at - reach) : shift.at], values[shift.at : shift.at + reach]
        if (jump := float(np.median(after) - np.median(before))) / shift.size > 0.5:
            kept.append(Shift(shift.at, jump if jump / shift.size < 2.5 else shift.size))
    return kept


def _without_blips(levels: Floats, reach: int) -> Floats:
    """`levels` bridged over brief dips and spikes, whose edges would pass for steps.

    Those lie far beyond the medians of the `reach` levels on both sides. A level beside a real step is near one.
    """
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(levels, reach, "edge"), reach)
    medians = np.median(windows, axis=1)
    sides = medians[: len(levels)], medians[reach + 1 :]
    between = np.clip(levels, np.minimum(*sides), np.maximum(*sides))
    return np.where(np.abs(levels - between) > 5 * np.median(np.abs(np.diff(levels))), between, levels)


def _staircases(levels: Floats, memory: float, most: int, shortest: int) -> list[tuple[float, list[int]]]:
    """The squared error and the steps of the best fit with 0, 1, 2… steps, for noise with this AR(1) coefficient."""
    times = np.arange(len(levels))

    def whitened(column: np.ndarray) -> Floats:
        return np.asarray(column[1:] - memory * column[:-1], float)

    def against_steps(column: Floats) -> Floats:
        """Its inner product with each whitened step, which is 1 at the step and 1 − memory from then on."""
        return memory * column + (1 - memory) * np.cumsum(column[::-1])[::-1]

    left, basis = whitened(levels), np.zeros((0, len(levels) - 1))
    lengths = 1 + (1 - memory) ** 2 * (len(left) - 1.0 - times[:-1])
    allowed = (times[1:] >= shortest) & (times[1:] <= len(levels) - shortest)
    pending = [np.ones(len(left)), *([times[1:] * 1.0] if memory < 1 else [])]
    steps: list[int] = []
    fits = []
    while True:
        for column in pending:
            unit = column - basis @ column @ basis
            unit /= np.linalg.norm(unit)
            basis, left = np.vstack([basis, unit]), left - unit * (unit @ left)
            lengths = lengths - against_steps(unit) ** 2
        fits.append((float(left @ left), list(steps)))
        if len(steps) == most or not allowed.any():
            return fits
        steps.append(1 + int(np.where(allowed, against_steps(left) ** 2 / np.maximum(lengths, 1e-9), -1).argmax()))
        allowed &= np.abs(times[1:] - steps[-1]) >= shortest
        pending = [whitened(times >= steps[-1])]


def _abrupt_size(levels: Floats, at: int) -> float:
    """The size of a step, or 0 if a smooth bend fits as well or if it is lost in the movement around it."""
    times = np.linspace(-1, 1, len(levels))
    powers, step = [times**power for power in range(4)], (np.arange(len(levels)) >= at) * 1.0
    sizes, _, _ = least_squares([step, *powers[:2]], levels)
    stepped, bent = (least_squares(columns, levels)[2].std() for columns in ([step, *powers[:3]], powers))
    return float(sizes[0]) if stepped < bent and abs(sizes[0]) > 1.5 * stepped else 0.0


def _exactly(values: Floats, near: int, block: int, size: float) -> int:
    """The step, within a block of `near`, where the running sum turns."""
    start = max(0, near - 2 * block)
    around = values[start : near + 2 * block]
    turn = np.cumsum((around - around.mean()) * np.sign(size))[:-1].argmin()
    return near if block == 1 else start + int(turn) + 1
