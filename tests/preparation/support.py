"""Builders for the preparation tests."""

from dataclasses import replace

import pandas as pd

from core.dataset import Dataset
from core.preparation.arrange import arrange
from core.preparation.settings import Preparation
from core.recipe import Recipe
from core.timeline import gathering_timeline
from tests.support import dataset


def recipe(**steps):
    return Recipe(preparation=Preparation.parse(steps))


def arranged(data, **steps):
    return arrange(data if isinstance(data, Dataset) else Dataset.from_series(data), Preparation.parse(steps))


def transactions(series, **columns):
    data = dataset(series, **columns)
    timeline = gathering_timeline(pd.DatetimeIndex(data.frame["time"]))
    return replace(data, about=data.about.replace(timeline=timeline, merge="sum", irregular=True))


def panel(series, target="y", key="store", **options):
    data = dataset(series, **options)
    keys = pd.DataFrame({key: list(series)}, index=list(series))
    return replace(data, keys=keys, about=data.about.replace(target=target))
