"""Lesson 7: smoothing."""

import numpy as np

from ..arrays import Floats
from ..charts.theme import ACCENT, ACTUAL, FORECAST, PALETTE, faded, line
from ..running.cache import cached
from ..smoothing.averages import MovingAverage
from ..smoothing.loess import Loess
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, dots, scores, side_by_side
from .processes import fit_arma, predictions, rmse, settled

STEPS = np.arange(100.0)
TRUTH = 3 * np.sin(STEPS / 9) + STEPS / 25
SPANS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8)
REPEATS = 6


class Neighbourhood(Lesson):
    """LOESS fits a small line around each time, and trusts near points most. A narrow span chases the noise: that is
    variance. A wide one flattens real bends: that is bias. A smoother describes the values, and is not a model of them.
    """

    name = "smoothing"
    title = "Smoothing"
    terms = ("Smoother", "LOESS", "Span", "Bias and variance", "Moving average", "MA order")
    opens = ("smooth", "")
    guide = (
        "The larger a red dot, the more it weighs in the red line. That line's height at its centre is the smooth.",
        "Top right: the smooth's error against the truth is bias squared plus variance. The dot marks your span.",
        "Bottom right: a rolling mean averages past values equally, while an MA(q) model fits weights to past "
        "surprises. They share only a name, and on a true MA(2) series the rolling mean forecasts worse.",
    )

    span: float = slider("Span", 0.3, SPANS[0], SPANS[-1], 0.05)
    centre: int = slider("Centre of the neighbourhood", 42, 0, len(STEPS) - 1)
    noise: float = slider("Noise", 1, 0.2, 3, 0.2)

    def series(self) -> Floats:
        return np.asarray(TRUTH + self.noise * self.random().standard_normal(len(STEPS)))

    def local_fit(self) -> tuple[Floats, Floats]:
        """Each value's tricube weight, and the weighted least-squares line at every step."""
        distance = np.abs(STEPS - self.centre)
        reach = np.sort(distance)[round(self.span * len(STEPS)) - 1]
        weights = np.maximum(1 - (distance / reach) ** 3, 0) ** 3
        return weights, np.polyval(np.polyfit(STEPS, self.series(), 1, w=np.sqrt(weights)), STEPS)

    def trade_off(self) -> tuple[Floats, Floats]:
        """The squared bias and the variance at each of `SPANS`."""
        bias, variance = _errors_by_span()
        return bias, self.noise**2 * variance

    def scene(self) -> Scene:
        values, (weights, local), (bias, variance) = self.series(), self.local_fit(), self.trade_off()
        near, total = weights > 0, bias + variance
        traces = [
            dots(STEPS, values, "Values", faded(ACTUAL, 0.7), showlegend=False),
            dots(STEPS[near], values[near], "Weighted", faded(ACCENT, 0.55), 4 + 10 * weights[near], showlegend=False),
            line(STEPS, TRUTH, "Truth", dash="dot"),
            line(STEPS, _smooth(values, self.span), "LOESS", FORECAST, width=3),
            line(STEPS[near], local[near], "Local line", ACCENT, width=3),
        ]
        yours = float(np.interp(self.span, SPANS, total))
        curves = [
            line(SPANS, bias, "Bias²", PALETTE[1]),
            line(SPANS, variance, "Variance", PALETTE[2]),
            line(SPANS, total, "Both", PALETTE[6], width=2.5),
            dots([self.span], [yours], "Your span", ACCENT, 11, showlegend=False),
        ]
        namesakes = scores("Forecast error on an MA(2) series", rolling_against_ma(self.draw), (ACTUAL, FORECAST))
        whole = Panel("One neighbourhood", traces, "Step")
        errors = Panel("Error by span", curves, yaxis={"range": [0, max(5 * total.min(), 1.2 * yours)]})
        return Scene(
            side_by_side([whole], [errors, namesakes], widths=(3, 2)),
            f"This line rests on {near.sum()} values, and the best span here is about {SPANS[total.argmin()]}. "
            "A rolling mean is no MA(q) model: it averages past values, and the model weighs past surprises.",
        )

    def quiz(self) -> Quiz:
        return Quiz(
            "Triple the noise. What happens to the best span?",
            ("It narrows", "It stays", "It widens"),
            "It widens",
            "Noise raises the variance and leaves the bias as it was, so it pays to average more points and accept "
            "flatter bends.",
        )


def _smooth(values: Floats, span: float) -> Floats:
    return Loess(span=span, degree=1).apply(STEPS, values)


@cached
def _errors_by_span() -> tuple[Floats, Floats]:
    """LOESS is linear, so its bias is what it does to the truth, and its variance is what it keeps of unit noise."""
    noises = np.random.default_rng(0).standard_normal((REPEATS, len(STEPS)))
    bias = [np.mean((_smooth(TRUTH, span) - TRUTH) ** 2) for span in SPANS]
    variance = [np.mean([_smooth(noise, span) ** 2 for noise in noises]) for span in SPANS]
    return np.array(bias), np.array(variance)


@cached
def rolling_against_ma(draw: int) -> dict[str, float]:
    """The one-step RMSE on the second half of an MA(2) series, of the last two values' mean and of a fitted MA(2)."""
    values, half = settled(np.random.default_rng(draw), 1_000, ma=[0.7, 0.4]), 500
    rolling = MovingAverage(window=2, align="trailing").apply(np.arange(len(values), dtype=float), values)
    model = predictions(fit_arma(values[:half], 0, 2), values, float(values[:half].mean()))
    return {"Rolling mean": rmse(values[half:] - rolling[half - 1 : -1]), "MA(2) model": rmse((values - model)[half:])}
