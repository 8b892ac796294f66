"""Builders for the tests of panels."""

import io

import numpy as np
import pandas as pd

import core
from core.inputs import resolve
from tests.support import seasonal


def csv(series, keys=("Store",), target="Sales", freq="MS", **static):
    """A long file from `{labels: values}`. All series end together, and `static` has a value for each."""
    times = pd.date_range("2015-01-01", periods=max(map(len, series.values())), freq=freq)
    tables = []
    for place, (labels, values) in enumerate(series.items()):
        named = dict(zip(keys, [labels] if isinstance(labels, str) else labels, strict=True))
        own = {name: column[place] for name, column in static.items()}
        tables.append(pd.DataFrame({"Date": times[-len(values) :], **named, **own, target: values}))
    return pd.concat(tables).to_csv(index=False).encode()


def panel(series, keys=("Store",), target="Sales", freq="MS", **static):
    """The same, read and arranged."""
    return resolve(core.read(io.BytesIO(csv(series, keys, target, freq, **static)), target, keys=keys))[0]


def sales(seed, length=48):
    return np.round((1 + seed % 5) * seasonal(length, seed=seed, noise=4), 2)


def shops(length=48):
    """Two regions of two stores, each with two products."""
    labels = [(r, s, p) for r, pair in (("North", "AB"), ("South", "CD")) for s in pair for p in ("Tea", "Jam")]
    return {each: sales(seed, length) for seed, each in enumerate(labels)}


SHOP_KEYS = ("Region", "Store", "Product")


def adding_up(model="theta", **choices):
    hierarchy = {"add_up": True, **choices}
    return core.Recipe.parse({"horizon": 6, "forecasting": {"model": model}, "many": {"hierarchy": hierarchy}})


def wide(forecast):
    return forecast.pivot(index="time", columns="series", values="forecast")
