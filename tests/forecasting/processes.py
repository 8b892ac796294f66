"""Seeded processes, each giving one history and many futures that could follow it."""

import numpy as np
from scipy.signal import lfilter

LENGTH, HORIZON, BURN = 150, 12, 50
_STEPS = np.arange(-BURN, LENGTH + HORIZON)
_WAVE = np.sin(2 * np.pi * _STEPS / 12)

PROCESSES = {
    "noise": lambda a, b: 100 + a,
    "autoregression": lambda a, b: 100 + lfilter([1], [1, -0.7], a),
    "walk": lambda a, b: 100 + a.cumsum(axis=1),
    "trend and season": lambda a, b: 100 + 0.2 * _STEPS + 8 * _WAVE + lfilter([1], [1, -0.5], a),
    "wandering season": lambda a, b: 100 + 8 * _WAVE + 0.4 * a.cumsum(axis=1) + b,
    "multiplicative": lambda a, b: 100 * np.exp(0.3 * _WAVE + 0.02 * a.cumsum(axis=1) + 0.02 * b),
}


def history_and_futures(process, seed, futures=200):
    shocks = np.random.default_rng(seed).normal(size=(2, futures, len(_STEPS)))
    shocks[:, :, :-HORIZON] = shocks[:, :1, :-HORIZON]
    values = PROCESSES[process](*shocks)[:, BURN:]
    return values[0, :LENGTH], values[:, LENGTH:]
