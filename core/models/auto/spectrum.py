"""How much of a series is noise, drift and season, judged from its spectrum.

The covariance is a sum of fixed shapes with unknown sizes. The sizes maximise the debiased Whittle likelihood of the
changes (Sykulski and others, Biometrika, 2019), which costs a few Fourier transforms.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats

LEVEL, SWINGS = "Level and trend", "Short-term swings"
EVIDENCE = 7.0
"""The gain in log likelihood that a season has to bring."""


@dataclass(frozen=True)
class Shapes:
    """Candidate covariances, by lag."""

    groups: tuple[str, ...]
    """The part of the series that each shape describes."""
    covariances: Floats
    spectra: Floats
    """The expected periodogram of the changes, under each shape."""

    def of(self, *groups: str) -> Floats:
        """1 for the shapes in `groups`, 0 for the rest."""
        return np.isin(self.groups, groups).astype(float)


def shapes_for(length: int, lags: int, seasons: Mapping[str, float]) -> Shapes:
    """Shapes for `length` values with these seasons, out to `lags`."""
    groups, rows = zip(*_covariances(np.arange(max(lags, length + 1), dtype=float), length, seasons), strict=True)
    covariances, count = np.array(rows), length - 1
    changes = 2 * covariances[:, :count] - covariances[:, 1:length] - covariances[:, np.abs(np.arange(count) - 1)]
    # The window of a tapered periodogram, so that a strong season does not leak into the frequencies around it.
    window = np.fft.irfft(np.abs(np.fft.rfft(_taper(count), 2 * count)) ** 2)[:count]
    spectra = 2 * np.fft.rfft(changes * window).real - changes[:, :1]
    return Shapes(groups, covariances, np.maximum(spectra, 1e-12 * spectra.max(axis=1, keepdims=True)))


def _taper(count: int) -> Floats:
    edge = np.minimum(np.arange(count), np.arange(count)[::-1]) + 0.5
    taper = np.sin(np.pi / 2 * np.minimum(edge / (0.06 * count), 1))
    return np.asarray(taper / np.sqrt(taper @ taper))


def _covariances(lags: Floats, length: int, seasons: Mapping[str, float]) -> Iterator[tuple[str, Floats]]:
    yield SWINGS, (lags == 0).astype(float)
    slow = max(10.0, min(seasons.values(), default=0))
    for life in np.geomspace(1, length, round(np.log(length) / np.log(3)) + 1):
        yield (SWINGS if life < slow else LEVEL), np.exp(-lags / life)
        if life < length / 4:
            yield (SWINGS if life < slow else LEVEL), (1 + lags / life) * np.exp(-lags / life)
    yield LEVEL, np.exp(-lags / (20 * length))
    yield LEVEL, (1 + lags / length) * np.exp(-lags / length)
    for name, period in seasons.items():
        inner = [period / other for other in seasons.values() if other < period and not period % other]
        for detail in np.geomspace(0.5, max(period / 2, 1), 2 if period < 10 else 4):
            wave = _wave(lags, period, detail, min(inner, default=0))
            for cycles in (1.5, 5, 25, 1_000):
                if cycles > 10 or length > 5 * cycles * period:
                    yield name, wave * np.exp(-lags / (cycles * period))


def _wave(lags: Floats, period: float, detail: float, skip: float) -> Floats:
    """A periodic covariance whose harmonics fade over `detail` of them. Every `skip`-th is a shorter season's."""

    def series(ratio: float, angles: Floats) -> Floats:
        cosines = ratio * np.cos(angles)
        return np.asarray((cosines - ratio**2) / (1 - 2 * cosines + ratio**2))

    ratio, angles = np.exp(-1 / detail), 2 * np.pi * lags / period
    wave = series(ratio, angles) - (series(ratio**skip, angles * skip) if skip else 0)
    if not period % 1 and not skip:
        wave -= ratio**period / (1 - ratio**period)
    return np.asarray(wave / wave[0])


def transformed(values: Floats) -> NDArray[np.complex128]:
    """The tapered Fourier transform of the changes, along the last axis."""
    return np.fft.rfft(np.diff(values) * _taper(values.shape[-1] - 1))


def fit_sizes(values: Floats, shapes: Shapes, start: Floats, rounds: int = 25) -> tuple[Floats, float]:
    """The size of each shape, and the log likelihood. A shape whose `start` is zero stays out.

    The multiplicative update is that of Itakura-Saito factorisation (Févotte, Bertin and Durrieu, 2009).
    """
    power = np.abs(transformed(values)) ** 2
    power += 1e-9 * power.mean() + 1e-30
    sizes = start * np.mean(power / (start @ shapes.spectra))
    for _ in range(rounds):
        inverse = 1 / (sizes @ shapes.spectra)
        sizes = sizes * (shapes.spectra @ (power * inverse**2)) / (shapes.spectra @ inverse)
    expected = sizes @ shapes.spectra
    return sizes, -float(np.sum(np.log(expected) + power / expected))


def covariance_of(sizes: Floats, shapes: Shapes) -> Floats:
    """The sum of the shapes, with a trace of noise so that it can always be factored."""
    return np.asarray(sizes @ shapes.covariances + 1e-10 * sizes.sum() * shapes.covariances[0])


def even_start(shapes: Shapes) -> Floats:
    """Sizes at which every shape is just visible above white noise."""
    return np.asarray(1 / np.quantile(shapes.spectra / shapes.spectra[0].clip(0.01), 0.98, axis=1).clip(0.01))


def seasons_and_shapes(
    values: Floats, lags: int, seasons: dict[str, float], confirmed: frozenset[str]
) -> tuple[dict[str, float], Shapes]:
    """The `confirmed` seasons and those without which the likelihood is clearly worse, and their shapes."""
    shapes = shapes_for(len(values), lags, seasons)
    doubted = [name for name in reversed(seasons) if name not in confirmed]
    if not doubted:
        return seasons, shapes
    start = even_start(shapes)
    best, kept = fit_sizes(values, shapes, start, 50)[1], dict(seasons)
    for name in doubted:
        fewer = start * (1 - shapes.of(name))
        likelihood = fit_sizes(values, shapes, fewer, 50)[1]
        if best - likelihood < EVIDENCE:
            start, best = fewer, likelihood
            del kept[name]
    return kept, shapes if kept == seasons else shapes_for(len(values), lags, kept)
