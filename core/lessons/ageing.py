"""Lesson 11: bands, and a model that ages."""

import numpy as np

from ..arrays import Floats, Mask
from ..charts.theme import ACCENT, FORECAST, PALETTE, band, line
from ..models.prediction import bands, student_quantiles
from ..models.regression.learners import least_squares
from ..smoothing.averages import MovingAverage
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, dots, side_by_side
from .processes import arma

TRAINING, DAYS, CHANGE = 400, 400, 200
WINDOW, EVERY = 60, 10


class BandsAndAge(Lesson):
    """An 80% band promises that about 8 values in 10 will fall inside it, as long as the process stays as it was. This
    model was fitted once, before day 0, and forecasts each next day. Change the process on day 200, and watch it age.
    """

    name = "bands"
    title = "Bands, and models that age"
    terms = ("Band", "Coverage", "Ageing", "Level shift", "Quantile")
    opens = ("forecast", "Ageing")
    guide = (
        "Above is the band of the model that was fitted once. Red dots are the days that fell outside it.",
        "Below is the share of the last 60 days inside the band. It wobbles around the promise by chance alone.",
        "The green model is fitted again every 10 days on the last 60, so it recovers after a change.",
    )

    level: int = slider("Band, %", 80, 50, 95, 5)
    shift: float = slider("Level shift on day 200", 0, 0, 8, 0.5)
    noise: float = slider("Noise from day 200, times", 1, 0.5, 3, 0.25)

    def series(self) -> Floats:
        """The training span, then the days shown."""
        changed = np.arange(TRAINING + DAYS) >= TRAINING + CHANGE
        shocks = self.random().standard_normal(len(changed)) * np.where(changed, self.noise, 1)
        return np.asarray(20 + arma(shocks, [0.5]) + self.shift * changed)

    def bounds(self, refit: bool) -> tuple[Floats, Floats]:
        """The band for each day shown, from a regression on the day before."""
        values, points, spreads = self.series(), [], []
        window, stride = (WINDOW, EVERY) if refit else (TRAINING - 1, DAYS)
        for origin in range(TRAINING, len(values), stride):
            before, after = values[origin - window - 1 : origin - 1, None], values[origin - window : origin]
            model = least_squares(before, after)
            points.append(model(values[origin - 1 : origin - 1 + stride, None]))
            spreads.append(np.std(after - model(before), ddof=2))
        quantiles = student_quantiles(np.concatenate(points), np.repeat(spreads, stride), window - 2)
        low, high = bands(quantiles, [self.level]).values()
        return low, high

    def inside(self, refit: bool) -> Mask:
        (low, high), actual = self.bounds(refit), self.series()[TRAINING:]
        return (low <= actual) & (actual <= high)

    def scene(self) -> Scene:
        days, actual = np.arange(DAYS, dtype=float), self.series()[TRAINING:]
        once, again = self.inside(refit=False), self.inside(refit=True)
        traces = [
            band(days, *self.bounds(refit=False), f"{self.level}% band", FORECAST, 0.3),
            line(days, actual, "Actual", width=1),
            dots(days[~once], actual[~once], "Outside", ACCENT),
        ]
        recent, coverage = MovingAverage(window=WINDOW, align="trailing"), []
        for name, hits, colour in (("Fitted once", once, FORECAST), ("Refitted", again, PALETTE[2])):
            held = recent.apply(days, np.where(hits, 100.0, 0.0))
            coverage.append(line(days[WINDOW:], held[WINDOW:], name, colour, width=2.5))
        coverage.append(line([0, DAYS], [self.level] * 2, "Promise", dash="dot"))
        span = {"range": [0, DAYS]}
        below = Panel("Inside the band in the last 60 days, %", coverage, "", span, {"range": [0, 104]})
        return Scene(
            side_by_side([Panel("Each day, and its band", traces, xaxis=span), below]),
            f"The band held {once[:CHANGE].mean():.0%} of the values before day {CHANGE}, and "
            f"{once[CHANGE:].mean():.0%} since. Refitted, it has held {again[CHANGE:].mean():.0%} since.",
        )

    def quiz(self) -> Quiz:
        return Quiz(
            "The noise doubles, and nobody refits. How much will the 80% band hold?",
            ("Still 80%", "About half", "Almost nothing"),
            "About half",
            "The band still reaches 1.28 old standard deviations each way, which is now only 0.64, and that holds 48%. "
            "The forecast looks as sure as ever, so only keeping score shows it.",
        )
