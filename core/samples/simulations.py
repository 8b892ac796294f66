"""Seeded simulations that serve as samples."""

import numpy as np
import pandas as pd


def hourly_load(days: int = 182, seed: int = 1) -> pd.DataFrame:
    """Electricity load with daily and weekly cycles, which rises in cold and in hot weather.

    The last week has a temperature but no load, as a file with a weather forecast would.
    """
    rng = np.random.default_rng(seed)
    times = pd.date_range("2024-01-01", periods=24 * (days + 7), freq="h")
    hour, count = times.hour.to_numpy(), len(times)

    def drifting(memory: float, spread: float) -> np.ndarray:
        shocks = pd.Series(rng.normal(0, spread * np.sqrt((1 + memory) / (1 - memory)), count + 1_000))
        return np.asarray(shocks.ewm(alpha=1 - memory).mean())[-count:]

    season = 13 - 10 * np.cos(2 * np.pi * (np.arange(count) / 24 - 20) / 365.25)
    temperature = season - 4 * np.cos(2 * np.pi * (hour - 3) / 24) + drifting(0.985, 3.5)
    peaks = 150 * np.exp(-((hour - 9) ** 2) / 14) + 210 * np.exp(-((hour - 18.5) ** 2) / 16)
    weather = 13 * np.maximum(15 - temperature, 0) + 20 * np.maximum(temperature - 21, 0)
    load = 620 + peaks * np.where(times.dayofweek < 5, 1.25, 0.75) + weather + drifting(0.9, 14)
    load[24 * days :] = np.nan
    return pd.DataFrame({"Time": times, "Temperature (°C)": temperature.round(1), "Load (MW)": load.round(1)})


def retail_panel(weeks: int = 182, seed: int = 2) -> pd.DataFrame:
    """Weekly sales of three products in four stores, with a yearly season and promotions.

    The last 13 weeks have planned promotions but no sales.
    """
    rng = np.random.default_rng(seed)
    times = pd.date_range("2021-01-04", periods=weeks + 13, freq="W-MON")
    year, age = times.dayofyear.to_numpy() / 365.25, np.arange(len(times)) / 52
    seasons = {
        "Coffee": 0.15 * np.cos(2 * np.pi * year),
        "Ice cream": -0.6 * np.cos(2 * np.pi * (year - 0.04)),
        "Chocolate": 0.8 * np.exp(-(((year - 0.95) / 0.04) ** 2)),
    }
    tables = []
    for region, store in (("North", "Harbour"), ("North", "Station"), ("South", "Market"), ("South", "Park")):
        size, growth = rng.uniform(150, 500), rng.normal(0.05, 0.04)
        for product, season in seasons.items():
            promotion = (rng.random(len(times)) < 0.12).astype(int)
            level = season + growth * age + 0.35 * promotion + rng.normal(0, 0.05, len(times))
            sales = pd.array(rng.poisson(size * rng.uniform(0.6, 1.4) * np.exp(level)), "Int64")
            sales[weeks:] = pd.NA
            columns = {"Region": region, "Store": store, "Product": product, "Promotion": promotion, "Sales": sales}
            tables.append(pd.DataFrame({"Week": times, **columns}))
    return pd.concat(tables, ignore_index=True)
