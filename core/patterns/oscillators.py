"""A simulation whose answer is known, to show topological change detection on."""

import numpy as np
import pandas as pd


def oscillators(count: int = 12, steps: int = 1_200, seed: int = 3) -> pd.DataFrame:
    """Noisy readings, a minute apart, of Kuramoto's oscillators. Each runs at its own pace until the coupling
    begins, 40% of the way through. It is too weak to hold them all until it grows again, at 70%."""
    rng = np.random.default_rng(seed)
    paces = 2 * np.pi / 14 * rng.permutation(1 + 0.3 * np.sinh(np.linspace(-1.5, 1.5, count)))
    phases = np.tile(rng.uniform(0, 2 * np.pi, count), (steps, 1))
    for step, coupling in enumerate(
        np.interp(np.arange(1, steps) / steps, [0.4, 0.45, 0.7, 0.75], [0, 0.31, 0.32, 0.8])
    ):
        pull = np.sin(phases[step] - phases[step][:, None]).mean(1)
        phases[step + 1] = phases[step] + paces + coupling * pull + rng.normal(0, 0.08, count)
    signals = np.sin(phases) + rng.normal(0, 0.1, phases.shape)
    times = pd.date_range("2024-01-01", periods=steps, freq="min", name="Time")
    table = pd.DataFrame(signals.round(3), times, [f"Oscillator {number + 1:02}" for number in range(count)])
    return table.melt(var_name="Oscillator", value_name="Signal", ignore_index=False).reset_index()
