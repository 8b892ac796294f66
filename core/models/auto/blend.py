"""Weights for the members and the shape of the bands, from a small network that reads the members' track records.

The idea is that of FFORMA (Montero-Manso and others, 2020). `benchmarks/train_auto.py` fits the network.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ..prediction import SCORES
from .members import NAMES, Members

NETWORK = Path(__file__).with_name("network.csv")
SPREADS = 7
_OPTIMISM = 1.03
"""In cross-validation, the network's bands were about this much too narrow on series that it had not seen."""


@dataclass(frozen=True)
class Evidence:
    """What the network is shown. Each array has a row for each step ahead."""

    features: Floats
    records: Floats
    """The log of each member's past error, over that of the members' median."""
    forecasts: Floats
    spreads: Floats
    """Several estimates of the size of the error, which the network mixes."""


def reach_of(per_year: float) -> int:
    """How many steps ahead the members are tested."""
    return 6 if per_year < 3 else 8 if per_year < 8 else 18


def gather(values: Floats, members: Members, per_year: float) -> Evidence:
    """Describe a history and its members' record in numbers that do not depend on its units."""
    length, reach = len(values), reach_of(per_year)
    forecasts = members.forecasts[:, -1].T
    ahead = np.arange(1, len(forecasts) + 1)
    origins = np.arange(min(max(members.period, 2), length - 3), length - 1)
    targets = origins[:, None] + ahead[:reach]
    actual, past = values[np.minimum(targets, length - 1)], members.forecasts[:, origins, :reach]
    middle, centre = np.median(past, axis=0), np.median(forecasts, axis=1)
    age = length - 1 - targets
    slow, fast = ((age >= 0) * 0.5 ** (np.abs(age) / life) for life in (2.0 * reach, reach / 3))
    tiny = 1e-6 * values.std()

    def mean(errors: Floats, weights: Floats) -> Any:
        return (errors * weights).sum(axis=(-2, -1)) / weights.sum()

    misses, own = np.abs(actual - past) + tiny, np.abs(actual - middle) + tiny
    first = ahead[:reach] == 1
    records, lately = (np.log(mean(misses, weights) / mean(own, weights)) for weights in (slow, fast))
    level = np.abs(values[-max(members.period, 3) :]).mean() + tiny
    positive = values.min() > 0
    shares = own / (np.maximum(middle, actual / 2) if positive else level)
    size = np.maximum(centre, 0.1 * level) if positive else np.full(len(ahead), level)
    step = mean(own, slow * first)
    spreads = np.column_stack(
        [
            _by_step(own, slow, ahead),
            _by_step(shares, slow, ahead) * size,
            step * np.sqrt(ahead),
            mean(shares, fast * first) * size * np.sqrt(ahead),
            mean(shares, slow * first) * size,
            np.abs(forecasts - centre[:, None]).mean(axis=1) + tiny,
            np.abs(np.diff(values)).mean() * ahead / np.sqrt(length) / members.period,
        ]
    )
    unit = spreads[:, :3].mean(axis=1, keepdims=True)
    errors, changes = actual[:, 0] - middle[:, 0], values[members.period :] - values[: -members.period]
    typical = np.abs(changes).mean() + tiny
    overall = [
        np.log(length / 40),
        per_year < 3,
        per_year >= 8,
        members.period > 1,
        np.log1p(max(members.seasonal_odds, 0)) / 3,
        np.log(np.clip(step / level, 0.002, 1) / 0.05) / 2,
        np.log(mean(own, fast * first) / step),
        np.log(np.abs(errors).mean() / step + 0.05),
        np.log((errors.std() + tiny) / (np.median(np.abs(errors)) + tiny) + 0.5) - 0.7,
        errors[1:] @ errors[:-1] / (errors @ errors + tiny**2) * 2,
        errors[-1] / step / 2,
        errors[-3:].mean() / step,
        mean(actual - middle, slow) / mean(own, slow),
        mean(actual - middle, fast) / mean(own, fast),
        changes.mean() / typical,
        changes[-reach // 2 :].mean() / typical / 2,
        2 * np.mean(changes > 0) - 1,
        (values[-members.period :].mean() - values.mean()) / values.std() / 2,
        (values[-members.period :].max() - values.max()) / values.std(),
        *np.log1p(members.evidence.max() - members.evidence) / 2 - 0.5,
        *records * 2,
        *lately,
    ]
    features = np.column_stack(
        [
            np.tile(np.array(overall, float), (len(ahead), 1)),
            np.log(np.minimum(ahead, 1.5 * reach) / reach * 2),
            np.minimum(ahead / reach, 1.5) - 0.5,
            np.log(np.clip(unit[:, 0] / size, 0.002, 2) / 0.1) / 2,
            np.log(spreads / unit),
            (forecasts - centre[:, None]) / unit,
        ]
    )
    return Evidence(2 * np.tanh(features / 2), np.tile(np.clip(records, -3, 3), (len(ahead), 1)), forecasts, spreads)


def _by_step(errors: Floats, weights: Floats, ahead: Ints) -> Floats:
    """The mean error at each step. Where few were seen, it grows from the step before as a random walk's would."""
    sums, counts = (errors * weights).sum(axis=0), weights.sum(axis=0)
    means = [sums[0] / counts[0]]
    for step in range(1, len(sums)):
        means.append((sums[step] + 2 * means[-1] * np.sqrt(1 + 1 / step)) / (counts[step] + 2))
    known = np.minimum(ahead, len(means))
    return np.asarray(np.array(means)[known - 1] * np.sqrt(ahead / known))


def respond(outputs: Any, records: Any, forecasts: Any, spreads: Any, scores: Any, xp: Any = np) -> tuple[Any, Any]:
    """The members' weights and the quantiles, from the network's outputs. `xp` is numpy, or torch in training."""
    count = len(NAMES)
    logits = outputs[..., :count] - 2 * xp.exp(xp.tanh(outputs[..., count : count + 1])) * records
    weights = xp.exp(logits - xp.amax(logits, -1)[..., None])
    weights = weights / weights.sum(-1)[..., None]
    spread = (xp.exp(3 * xp.tanh(outputs[..., count + 1 : -3] / 3)) * spreads).mean(-1)[..., None]
    skew, low, high = (xp.tanh(outputs[..., index, None]) for index in (-3, -2, -1))
    tail = 0.2 + 0.15 * (low * (scores < 0) + high * (scores > 0))
    offsets = scores * xp.exp(tail * abs(scores) + 0.6 * skew * xp.tanh(scores))
    return weights, (weights * forecasts).sum(-1)[..., None] + spread * offsets


def blend(evidence: Evidence) -> tuple[Floats, Floats]:
    """The weights (steps × members) and the quantiles."""
    network, inputs = _network(), evidence.features.shape[1]
    outputs = np.tanh(evidence.features @ network[:, :inputs].T + network[:, inputs]) @ network[:, inputs + 1 :]
    return respond(outputs, evidence.records, evidence.forecasts, evidence.spreads * _OPTIMISM, SCORES)


@cache
def _network() -> Floats:
    return np.loadtxt(NETWORK, delimiter=",")
