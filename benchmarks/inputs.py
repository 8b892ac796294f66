"""Seeded inputs that nothing was tuned on."""

from pathlib import Path

import numpy as np
import pandas as pd


def series(length: int, step: str, periods: tuple[float, ...], seed: int = 0) -> pd.DataFrame:
    """A wandering level times some seasons, with noise."""
    rng = np.random.default_rng(seed + length)
    steps = np.arange(length)
    waves = sum(
        rng.uniform(0.04, 0.15) / order * np.sin(2 * np.pi * order * steps / period + rng.uniform(0, 6))
        for period in periods
        for order in (1, 2)
    )
    level = np.cumsum(rng.normal(0.2 / length, 0.2 / np.sqrt(length), length))
    sales = 500 * np.exp(level + waves + rng.normal(0, 0.04, length))
    return pd.DataFrame({"date": pd.date_range("2009-01-01", periods=length, freq=step), "sales": sales.round(2)})


def panel(count: int, length: int = 96) -> pd.DataFrame:
    tables = [series(length, "MS", (12,), seed).assign(store=f"store {seed}") for seed in range(count)]
    return pd.concat(tables)[["store", "date", "sales"]]


INPUTS = {
    "150 months": lambda: series(150, "MS", (12,)),
    "730 days": lambda: series(730, "D", (7, 365.25)),
    "17,500 hours": lambda: series(17_500, "h", (24, 168)),
    "100,000 points": lambda: series(100_000, "5min", (288, 2016)),
    "1,000,000 points": lambda: series(1_000_000, "5min", (288, 2016)),
    "100 series": lambda: panel(100),
    "1,000 series": lambda: panel(1_000),
}


def written(name: str, folder: str | Path) -> Path:
    """One of `INPUTS` as a CSV file."""
    path = Path(folder, f"{name.replace(',', '').replace(' ', '_')}.csv")
    INPUTS[name]().to_csv(path, index=False)
    return path
