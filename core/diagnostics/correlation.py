"""Autocorrelation and partial autocorrelation, with their bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

Z95 = 1.959963984540054
MOST_LAGS = 400


@dataclass(frozen=True)
class Correlogram:
    """Correlations at lags 0, 1, 2…, and the half-width of the 95% band around zero at each."""

    values: Floats
    band: Floats

    @property
    def significant(self) -> list[int]:
        """The lags, from 1, outside the band."""
        return [int(lag) + 1 for lag in np.flatnonzero(np.abs(self.values[1:]) > self.band[1:])]


def lag_count(length: int, periods: Sequence[float] = (), asked: int | None = None) -> int:
    """How many lags to show: enough for two cycles where that is readable, and always under half the length."""
    seasonal = [round(cycles * period) + 2 for period in periods for cycles in (1, 2, 3 if period <= 12 else 2)]
    usual = max([24, int(10 * np.log10(max(length, 1))), *(lags for lags in seasonal if lags <= MOST_LAGS / 2)])
    return max(0, min(asked or usual, (length - 1) // 2))


def lagged_products(first: Floats, second: Floats, lags: int) -> Floats:
    """The sum of first[t] × second[t − k] for each k from 0 to `lags`."""
    count = len(first)
    if lags <= MOST_LAGS:
        return np.array([first[lag:] @ second[: max(count - lag, 0)] for lag in range(lags + 1)])
    size = 2 ** int(np.ceil(np.log2(count + lags)))
    return np.fft.irfft(np.fft.rfft(first, size) * np.fft.rfft(second, size).conj())[: lags + 1]


def acf(values: Floats, lags: int | None = None) -> Correlogram:
    """The sample autocorrelations, with Bartlett's band. A gap (NaN) keeps its place and adds nothing."""
    present = ~np.isnan(values)
    count = max(int(present.sum()), 1)
    centred = np.where(present, values - np.nansum(values) / count, 0)
    products = lagged_products(centred, centred, lag_count(len(values), asked=lags))
    varies = products[0] > 1e-28 * np.nansum(values**2)
    correlations = products / products[0] if varies else np.eye(1, len(products))[0]
    earlier = np.concatenate([[0, 0], np.cumsum(correlations[1:-1] ** 2)])[: len(products)]
    return Correlogram(correlations, Z95 * np.sqrt((1 + 2 * earlier) / count))


def pacf(values: Floats, lags: int | None = None) -> Correlogram:
    """The partial autocorrelations from the sample ACF, which keeps them within ±1 (statsmodels' `ywm`)."""
    plain = acf(values, lags)
    return Correlogram(durbin_levinson(plain.values)[0], np.full(len(plain.values), plain.band[0]))


def durbin_levinson(correlations: Floats) -> tuple[Floats, Floats]:
    """The partial autocorrelations, and the coefficients of the autoregression on all the lags."""
    partial, weights, unexplained = np.eye(1, len(correlations))[0], np.zeros(0), 1.0
    for lag in range(1, len(correlations)):
        step = (correlations[lag] - weights @ correlations[lag - 1 : 0 : -1]) / max(unexplained, 1e-300)
        partial[lag] = step = min(1.0, max(-1.0, step))
        weights = np.append(weights - step * weights[::-1], step)
        unexplained *= 1 - step**2
    return partial, weights


def reading(correlogram: Correlogram, periods: Sequence[float] = ()) -> str:
    """What an ACF shows, in a sentence or two."""
    values, outside = correlogram.values, correlogram.significant
    lags = len(values) - 1
    # About one lag in twenty is outside by chance, though seldom by half the band again.
    if len(outside) <= 0.05 * lags + 2 * np.sqrt(0.0475 * lags) and np.all(
        np.abs(values) < 1.5 * correlogram.band, where=np.arange(lags + 1) > 0
    ):
        return f"Lags outside the band: {len(outside)} of {lags}, about what pure noise would give."
    sentences = [f"Lags outside the band: {len(outside)} of {lags}. At lag 1 the correlation is {values[1]:.2f}."]
    if lags >= 10 and values[1:11].min() > 0.3:
        sentences.append("It fades slowly, the mark of a trend or a wandering level.")
    for lag in (round(period) for period in periods):
        if lag in outside and values[lag] > values[lag // 2 + 1 : lag].min(initial=1):
            sentences.append(f"It rises again to {values[lag]:.2f} at lag {lag}, one cycle back.")
    return " ".join(sentences)
