"""Extracted traits against statsmodels, scipy and naive code."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from core.diagnostics.decomposition import stl_parts
from core.errors import LagwiseError
from core.features.kinds import extracted
from core.features.traits import TRAITS, series_traits, traits_of
from tests.support import dataset, dated, seasonal

from .support import table_of, walk

NAMES = list(TRAITS)


def rescaled_range(x, width):
    tiles = [x[start : start + width] for start in range(0, len(x) - width + 1, width)]
    return np.mean([np.ptp(np.cumsum(tile - tile.mean())) / tile.std() for tile in tiles])


def reference(values, period):
    from statsmodels.stats.diagnostic import het_arch
    from statsmodels.tsa.seasonal import STL
    from statsmodels.tsa.stattools import acf, pacf

    x, length = stats.zscore(values, ddof=1), len(values)
    fit = STL(x, period, seasonal=11).fit()
    shapes = np.linalg.qr(np.vander(np.arange(length), 3, increasing=True))[0]
    shapes *= np.sign(shapes[-1])
    tiles, rolling = x[: length // period * period].reshape(-1, period), pd.Series(x).rolling(period)
    widths = [length, length // 2, length // 4, length // 8]
    found = {
        "trend_strength": 1 - fit.resid.var() / (fit.resid + fit.trend).var(),
        "seasonal_strength": 1 - fit.resid.var() / (fit.resid + fit.seasonal).var(),
        "linearity": shapes[:, 1] @ fit.trend,
        "curvature": shapes[:, 2] @ fit.trend,
        "spikiness": np.var([np.delete(fit.resid, at).var(ddof=1) for at in range(length)], ddof=1)
        * (1 - 1 / length) ** 2,
        "remainder_acf1": acf(fit.resid)[1],
        "entropy": stats.entropy(signal.periodogram(x, return_onesided=False)[1][1 : length // 2 + 1])
        / np.log(length // 2),
        "seasonal_acf1": acf(x, nlags=period)[period],
        "stability": tiles.mean(axis=1).var(ddof=1),
        "lumpiness": tiles.var(axis=1, ddof=1).var(ddof=1),
        "level_shift": rolling.mean().diff(period).abs().max(),
        "variance_shift": rolling.var().diff(period).abs().max(),
        "arch": het_arch(x, nlags=12)[0] / (length - 12),
        "hurst": np.polyfit(np.log(widths), np.log([rescaled_range(x, width) for width in widths]), 1)[0],
        "crossing_rate": np.mean(
            [(a <= np.median(x)) != (b <= np.median(x)) for a, b in zip(x, np.roll(x, -1), strict=True)][:-1]
        ),
        "skew": stats.skew(x),
        "kurtosis": stats.kurtosis(x),
        "fractal_dimension": 2 - np.log2(pd.Series(x).diff(2).abs().mean() / pd.Series(x).diff().abs().mean()),
    }
    for order, prefix in enumerate(("", "diff1_", "diff2_")):
        changes = np.diff(x, order)
        found[f"{prefix}acf1"], found[f"{prefix}acf10"] = acf(changes)[1], (acf(changes, nlags=10)[1:] ** 2).sum()
        found[f"{prefix}pacf5"] = (pacf(changes, 5, method="ldb")[1:] ** 2).sum()
    return found


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_every_trait_matches_its_reference():
    values = seasonal(120, noise=4)
    found = dict(zip(NAMES, traits_of(values[None], 12, NAMES)[0], strict=True))
    assert found == pytest.approx(reference(values, 12), rel=1e-6)


@pytest.mark.parametrize("period", [1, 12])
def test_a_large_batch_equals_its_rows_one_at_a_time(period):
    rows = np.array([walk(36, seed) for seed in range(50)])
    together = traits_of(rows, period, NAMES)
    np.testing.assert_allclose(together[:3], [traits_of(row[None], period, NAMES)[0] for row in rows[:3]], atol=1e-8)
    parts = stl_parts(rows[0], [period])
    assert together[0, 0] == pytest.approx(parts.strength(parts.trend))


def test_a_panel_gets_a_row_a_series_from_each_one_s_own_span():
    late, ended = seasonal(60), np.concatenate([seasonal(100, seed=2), np.full(20, np.nan)])
    series = {"late": dated(late, start="2005-01-01"), "ended": dated(ended), "flat": dated(np.ones(120))}
    series |= {"tiny": dated([1, 2, 4], start="2009-10-01"), "huge": dated(late * 1e12, start="2005-01-01")}
    table = series_traits(dataset(series))
    np.testing.assert_allclose(table.loc["late"], traits_of(late[None], 12, NAMES)[0])
    np.testing.assert_allclose(table.loc["ended"], traits_of(ended[None, :100], 12, NAMES)[0])
    np.testing.assert_allclose(table.loc["huge"], table.loc["late"], rtol=1e-6)
    assert table.loc[["flat", "tiny"]].isna().all(axis=None)


def test_traits_of_a_trailing_window_are_refreshed_at_intervals():
    values = walk(60)
    feature = {"kind": "tsfeatures", "traits": ["skew"], "width": 20, "every": 5}
    table = table_of(dated(values), feature, {**feature, "whole": True}, horizon=3)
    ends = [(row - 2) // 5 * 5 for row in range(60)]
    expected = [
        [stats.skew(values[end - 20 : end]), stats.skew(values[:end])] if end >= 20 else [np.nan] * 2 for end in ends
    ]
    np.testing.assert_allclose(table, expected)


def test_catch22_matches_its_library():
    pycatch22 = pytest.importorskip("pycatch22")
    values = walk(60)
    table = table_of(dated(values), {"kind": "catch22", "width": 40})
    np.testing.assert_allclose(table.iloc[-1], pycatch22.catch22_all(values[-41:-1].tolist())["values"])


def test_tsfresh_describes_the_same_window():
    pytest.importorskip("tsfresh")
    values = walk(60)
    last = table_of(dated(values), {"kind": "tsfresh", "width": 40}).iloc[-1]
    assert last["median of last 40 months"] == pytest.approx(np.median(values[-41:-1]))
    assert last["variance of last 40 months"] == pytest.approx(values[-41:-1].var())


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(extracted, "find_spec", lambda module: None)
    with pytest.raises(LagwiseError, match=r"pip install .*patterns"):
        table_of(dated(walk(60)), "catch22")
