"""Every series of a panel in one row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..dataset import Data, Dataset
from ..evaluation.cutting import repeat_lag
from ..evaluation.fairness import intermittent
from ..features.stack import shortest_period
from ..features.traits import Trait, series_traits
from ..inputs import resolve
from ..recipe import Recipe
from ..running.executor import InProcess
from ..running.tasks import Tables, Task, Work
from ..spec import Spec
from ..wording import percent
from .grid import coarser, places, recent, standardised

SPARK_POINTS = 52
JUDGED_STEPS = 500
TRAITS: dict[Trait, str] = {
    "trend_strength": "trend",
    "seasonal_strength": "season",
    "linearity": "rise",
    "entropy": "noise",
    "acf1": "smoothness",
    "diff1_acf1": "momentum",
    "skew": "upward skew",
    "level_shift": "shifting of level",
}
"""The traits that place a series on the map and in a cluster, with a word for each."""


class Describing(Spec):
    period: float | None = None


@dataclass(frozen=True)
class Overview:
    table: pd.DataFrame
    """By series: `size, growth, seasonal_strength, zeros, intermittent, forecastability, count, missing`, and `x, y`
    on the map."""
    sparks: Floats
    span: str
    """The latest stretch, which `size` averages and `growth` sets against the one before."""
    axes: tuple[str, str]
    """What each direction of the map stands for."""

    @property
    def sentence(self) -> str:
        table = self.table
        sizes, growth = table["size"].abs().dropna(), table["growth"].dropna()
        sentences = [f"There are {len(table):,} series."]
        if sizes.any():
            sentences[0] = f"Of {len(table):,} series, {sizes.idxmax()} is the largest."
        if len(growth) > 1 and np.ptp(growth) > 0:
            best, worst = growth.idxmax(), growth.idxmin()
            sentences.append(
                f"Over the last {self.span.removeprefix('1 ')}, {(growth > 0).sum():,} rose and {(growth < 0).sum():,} "
                f"fell, from {best} ({_signed(growth[best])}) to {worst} ({_signed(growth[worst])})."
            )
        if sparse := int(table["intermittent"].sum()):
            sentences.append(f"{sparse:,} {'is' if sparse == 1 else 'are'} intermittent, with many zeros.")
        return " ".join(sentences)


def _signed(share: float) -> str:
    return f"{'up' if share >= 0 else 'down'} {percent(abs(share))}"


def overview(data: Data, *, recipe: Recipe | None = None) -> Overview:
    """Size, growth, seasonal strength, intermittency and forecastability of each series."""
    return InProcess().run(overview_work(*resolve(data, recipe)))


def overview_work(data: Dataset, recipe: Recipe) -> Work[Overview]:
    task = Task(describe, data, Describing(period=min(recipe.periods or (), default=None)))
    return task.alone().then(lambda result: Overview(**result))


def describe(data: Dataset, settings: str) -> Tables:
    values, (series, behind) = data.frame["value"].to_numpy(), places(data)
    present, span = ~np.isnan(values), _span(data)

    def count(where: Mask) -> Floats:
        return np.asarray(np.bincount(series, where), float)

    def mean(where: Mask, least: float) -> Floats:
        counts = count(where & present)
        return np.asarray(
            np.bincount(series, np.where(where & present, values, 0)) / np.where(counts >= least, counts, np.nan)
        )

    latest, earlier = behind < span, (behind >= span) & (behind < 2 * span)
    # A percentage of something that can be negative means nothing, and one over part of a season misleads.
    before = np.where(count(values < 0) > 0, np.nan, mean(earlier, 0.8 * span))
    period = Describing.parse(settings).period or shortest_period(data.timeline, data.length)
    traits = series_traits(data, period, list(TRAITS))
    points, axes = _mapped(traits)
    table = {
        "size": mean(latest, 1),
        "growth": mean(latest, 0.8 * span) / np.where(before > 0, before, np.nan) - 1,
        "seasonal_strength": traits["seasonal_strength"],
        "zeros": count(values == 0) / np.maximum(count(present), 1),
        "intermittent": intermittent(data).to_numpy(),
        "forecastability": _forecastability(data, round(period)),
        "count": count(present).astype(int),
        "missing": count(~present).astype(int),
        "x": points[:, 0],
        "y": points[:, 1],
    }
    sparks = coarser(recent(data, max(SPARK_POINTS, 3 * span)), SPARK_POINTS)
    return {
        "table": pd.DataFrame(table, traits.index),
        "sparks": sparks,
        "span": data.timeline.span(span),
        "axes": axes,
    }


def _forecastability(data: Dataset, period: int) -> Floats:
    """The adjusted R² of each value on the one before and, where there are enough, on the pair a season earlier."""
    values = recent(data, period + JUDGED_STEPS)
    values = np.where(np.isnan(values), np.nan, standardised(values))
    plain = _explained(values, (1,))
    return np.fmax(plain, _explained(values, (1, period, period + 1))) if period > 1 else plain


def _explained(values: Floats, lags: tuple[int, ...]) -> Floats:
    """One regression for each row, on the steps where no term is missing. NaN for a constant or too few steps."""
    length = max(0, values.shape[1] - max(lags))
    terms = np.stack([values[:, max(lags) - lag :][:, :length] for lag in (0, *lags)], axis=1)
    whole = ~np.isnan(terms).any(axis=1, keepdims=True)
    counts = whole.sum(axis=(1, 2))
    terms = np.where(whole, terms, 0)
    terms -= whole * terms.sum(axis=2, keepdims=True) / np.maximum(counts, 1)[:, None, None]
    products = terms @ terms.transpose(0, 2, 1)
    weights = np.linalg.solve(products[:, 1:, 1:] + 1e-8 * np.eye(len(lags)), products[:, 1:, :1])
    total = np.where((counts >= 6 * len(lags)) & (products[:, 0, 0] > 1e-9), products[:, 0, 0], np.nan)
    left = 1 - (weights * products[:, 1:, :1]).sum(axis=(1, 2)) / total
    return np.asarray(np.clip(1 - left * (counts - 1) / np.maximum(counts - 1 - len(lags), 1), 0, 1))


def _span(data: Dataset) -> int:
    """A year if the history holds two; else whole shorter cycles that make about a quarter of it."""
    cycle, timeline = repeat_lag(data, data.length // 2), data.timeline
    if timeline.unit == "year" or cycle > 0.9 * timeline.cycles.get("year", np.inf):
        return cycle
    return cycle * max(1, data.length // 4 // cycle)


def scaled_traits(traits: pd.DataFrame) -> Floats:
    """Each trait in standard deviations, capped at 3 so that one odd series cannot set the scale. NaN becomes 0."""
    # A trait that barely varies, such as a strength of 0.98 against 0.99, must not be blown up into a difference.
    return np.asarray(((traits - traits.mean()) / traits.std().clip(lower=0.05)).clip(-3, 3).fillna(0), float)


def _mapped(traits: pd.DataFrame) -> tuple[Floats, tuple[str, ...]]:
    """The first two principal components, each named for the traits that weigh most in it."""
    scaled, words = scaled_traits(traits), list(TRAITS.values())
    directions = np.linalg.eigh(scaled.T @ scaled)[1][:, :-3:-1]
    directions = directions * np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
    titles = tuple(
        ", ".join(f"{'more' if weights[at] > 0 else 'less'} {words[at]}" for at in np.argsort(-np.abs(weights))[:2])
        for weights in directions.T
    )
    return scaled @ directions, tuple(f"{title.capitalize()} →" for title in titles)
