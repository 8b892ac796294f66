"""LOESS against figures from R 4.2.2, with `y <- as.numeric(AirPassengers); x <- 0:143`."""

import numpy as np
import pytest
from skmisc.loess import loess

import core
from core.smoothing.loess import Loess

X = np.arange(144.0)
AT = [0, 1, 36, 79, 142, 143]
# fitted(loess(y ~ x, span, degree, family = "symmetric" if robust))[c(1, 2, 37, 80, 143, 144)]
FROM_R = [
    ({}, [116.75526512, 118.26950824, 180.93148654, 289.40538054, 485.81950710, 489.12791298]),
    ({"span": 0.3}, [124.39200783, 124.46474839, 184.91554662, 289.47064212, 488.09637758, 490.58555528]),
    ({"span": 0.1, "degree": 1}, [120.20351397, 122.688567, 175.89393401, 300.48175837, 475.08800436, 464.17380123]),
    ({"span": 0.5, "degree": 0}, [156.19508694, 156.40389651, 182.56916702, 292.69656818, 416.86187635, 417.14706288]),
    ({"span": 1.5}, [115.13785867, 116.73444951, 182.25310808, 289.08828981, 489.17750891, 492.75874581]),
    ({"span": 0.3, "robust": True}, [124.29335291, 124.37970953, 184.56280924, 283.535191, 457.4431657, 460.2474953]),
    ({"span": 0.05}, [111.11357626, 121.28003898, 171.67516087, 349.55235351, 422.97892778, 420.93461937]),
]


@pytest.fixture
def y():
    return core.sample("airline").series().to_numpy().copy()


@pytest.mark.parametrize(("settings", "expected"), FROM_R)
def test_it_equals_r(settings, expected):
    smooth = core.smooth(core.sample("airline"), "loess", **settings)["smooth"]
    assert smooth[AT].tolist() == pytest.approx(expected, abs=1e-6)


def test_it_equals_r_on_uneven_times(y):
    # x <- x + 0.45 * sin(x^2); fitted(loess(y ~ x, span = 0.25))
    expected = [125.47505055, 125.33210644, 186.01213030, 288.36840050, 482.39250649, 482.49616692]
    assert Loess(span=0.25).apply(X + 0.45 * np.sin(X**2), y)[AT] == pytest.approx(expected, abs=1e-6)


def test_it_equals_r_inside_gaps(y):
    # y[c(1, 20:30, 100)] <- NA; predict(loess(y ~ x, span = 0.3), data.frame(x = c(1, 24, 99, 143)))
    y[[0, *range(19, 30), 99]] = np.nan
    expected = [125.64299735, 156.64416599, 362.11266613, 488.07295991]
    assert Loess(span=0.3).apply(X, y)[[1, 24, 99, 143]] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_it_equals_the_original_fortran_on_random_inputs(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 100, rng.integers(40, 1_500)))
    y = np.sin(x / 9) + rng.standard_t(3, len(x))
    span, degree = rng.uniform(0.2, 1), int(rng.integers(1, 3))
    reference = loess(x, y, span=span, degree=degree)
    reference.fit()
    assert Loess(span=span, degree=degree).apply(x, y) == pytest.approx(reference.outputs.fitted_values, abs=1e-6)


@pytest.mark.parametrize("span", [0.002, 0.9])
def test_a_series_worked_on_in_batches_equals_the_original_fortran(span):
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0, 100, 20_000))
    y = np.sin(x / 9) + rng.normal(size=len(x))
    reference = loess(x, y, span=span)
    reference.fit()
    assert Loess(span=span).apply(x, y) == pytest.approx(reference.outputs.fitted_values, abs=1e-6)


def test_the_band_follows_the_standard_errors_of_r(y):
    # predict(loess(y ~ x, span = 0.3), se = TRUE)$se.fit, which assumes independent noise.
    errors = np.array([22.486973, 19.957707, 12.005351, 12.015375, 19.957707, 22.486973])
    smoother, noise = Loess(span=0.3), np.where(X % 2, 1.0, -1.0)
    margin = smoother.margin(X, noise, np.zeros(144))[AT]
    assert margin / margin[2] == pytest.approx(errors / errors[2], rel=0.03)


@pytest.mark.parametrize("memory", [0, 0.7])
def test_the_band_holds_the_true_curve_even_in_autocorrelated_noise(memory):
    from scipy.signal import lfilter

    rng, x, smoother = np.random.default_rng(1), np.arange(600.0), Loess(span=0.4)
    truth, inside = np.sin(x / 150), []
    for _ in range(60):
        values = truth + lfilter([1], [1, -memory], rng.normal(size=600))
        smooth = smoother.apply(x, values)
        inside.append(np.mean(np.abs(smooth - truth) < smoother.margin(x, values, smooth)))
    assert 0.89 < np.mean(inside) < 0.99
