"""Ways to turn one number or category into columns."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from ..arrays import Floats

Encoding = Literal["integer", "one_hot", "sine_cosine", "fourier", "periodic_spline", "natural_spline", "b_spline"]
Basis = dict[str, Callable[[Floats], Any]]
"""Functions of the raw value, by the end of their column's name."""

MOST_LEVELS = 200


def basis(encoding: Encoding, seen: Floats, size: int, cycle: float | None = None, start: float = 0) -> Basis:
    """An encoding fitted to the values `seen`. One that needs a cycle falls back to its nearest without."""
    if encoding == "integer" or (encoding in ("sine_cosine", "fourier") and cycle is None):
        return {"": lambda values: values}
    levels = np.unique(seen[~np.isnan(seen)])
    if len(levels) <= 2:
        return {"": lambda values: values}
    if encoding == "one_hot":
        if len(levels) <= MOST_LEVELS:
            return one_hot(levels[1:], [f"{level:g}" for level in levels[1:]])
        encoding = "periodic_spline"
    if cycle is not None and encoding in ("sine_cosine", "fourier"):
        return fourier(cycle, 1 if encoding == "sine_cosine" else min(size, len(levels) // 2), start)
    size = min(size, len(levels))
    if cycle is not None and encoding == "periodic_spline":
        return periodic_splines(cycle, max(size, 4), start)
    low, high = float(levels[0]), float(levels[-1])
    return b_splines(low, high, max(size, 4)) if encoding == "b_spline" else natural_splines(low, high, size)


def one_hot(codes: Any, labels: Sequence[str]) -> Basis:
    def mark(code: float) -> Callable[[Floats], Any]:
        return lambda values: values == code

    return {f" = {label}": mark(code) for code, label in zip(codes, labels, strict=True)}


def fourier(period: float, order: int, start: float = 0) -> Basis:
    """Sines and cosines of 1 to `order` turns a period, as far as whole steps can tell them apart."""

    def wave(shape: Any, turns: int) -> Callable[[Floats], Any]:
        return lambda values: shape(2 * np.pi * turns / period * ((values - start) % period))

    return {
        f" {shape.__name__} {turns}": wave(shape, turns)
        for turns in range(1, min(order, int(period / 2)) + 1)
        for shape in (np.sin, np.cos)
        if shape is np.cos or 2 * turns != period
    }


def periodic_splines(cycle: float, size: int, start: float = 0) -> Basis:
    """`size` cubic B-splines on evenly spaced knots that wrap around the cycle. They add up to 1."""

    def bump(peak: int) -> Callable[[Floats], Any]:
        def height(values: Floats) -> Any:
            away = np.abs(((values - start) * (size / cycle) - peak + size / 2) % size - size / 2)
            wide, narrow = np.maximum(2 - away, 0), np.maximum(1 - away, 0)
            return (wide * wide * wide - 4 * narrow * narrow * narrow) / 6

        return height

    return {f" spline {peak + 1}": bump(peak) for peak in range(size)}


def b_splines(low: float, high: float, size: int) -> Basis:
    """`size` cubic B-splines on evenly spaced knots, held constant outside the range seen."""
    from scipy.interpolate import BSpline

    knots = low + (high - low) / (size - 3) * np.arange(-3, size + 1)

    def held(spline: Any) -> Callable[[Floats], Any]:
        return lambda values: spline(np.clip(values, low, high))

    return {f" B-spline {place + 1}": held(BSpline(knots, weights, 3)) for place, weights in enumerate(np.eye(size))}


def natural_splines(low: float, high: float, size: int) -> Basis:
    """Cubic splines that are 1 at one of `size` even knots and 0 at the rest, and straight outside the range."""
    from scipy.interpolate import CubicSpline

    def extended(spline: Any) -> Callable[[Floats], Any]:
        def height(values: Floats) -> Any:
            inside = np.clip(values, low, high)
            return spline(inside) + (values - inside) * np.where(values < low, spline(low, 1), spline(high, 1))

        return height

    knots = np.linspace(low, high, size)
    return {
        f" natural spline {place + 1}": extended(CubicSpline(knots, heights, bc_type="natural"))
        for place, heights in enumerate(np.eye(size))
    }
