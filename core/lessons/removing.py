"""Lesson 3: removing trends and cycles."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..charts.theme import FORECAST, line
from ..diagnostics import bench_steps as steps
from ..diagnostics.correlation import acf, reading
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, correlations, side_by_side
from .processes import YEAR, yearly_shape

MONTHS = 15 * YEAR


class TakeAway(Lesson):
    """To see what else a series holds, take its trend and season away: fit them and subtract, filter them out, or look
    at changes. You are done when what is left has no pattern. The right tool depends on the kind of trend.
    """

    name = "removing"
    title = "Removing trends and cycles"
    terms = ("Detrend", "Difference", "Seasonal difference", "Hodrick-Prescott", "Fourier terms", "Autocorrelation")
    opens = ("explore", "Stationarity")
    guide = (
        "The series is a straight trend, a season of two waves, noise and, if you add one, a random walk.",
        "Slowly fading bars mean that trend is left. Bars that rise and fall in waves mean that season is left.",
        "A deep negative bar at lag 1 or 12 means that a difference was more than the series needed.",
    )

    trend: Literal["Leave it", "Fit a line", "Filter it out", "Difference"] = Field(
        default="Fit a line", title="Trend", description="The filter is Hodrick and Prescott's."
    )
    season: Literal["Leave it", "Monthly means", "Fourier terms", "Seasonal difference"] = Field(
        default="Fourier terms", title="Season"
    )
    pairs: int = slider("Fourier pairs", 1, 1, 6)
    wander: float = slider("Random walk in the trend", 0, 0, 4, 0.5, "The size of its steps. The noise has size 1.")

    def series(self) -> Floats:
        noise, shocks = self.random().standard_normal((2, MONTHS))
        return np.asarray(
            50 + 0.3 * np.arange(MONTHS) + 9 * yearly_shape(MONTHS) + self.wander * shocks.cumsum() + noise
        )

    def left(self) -> Floats:
        tools: dict[str, steps.Step] = {
            "Monthly means": steps.SeasonalMeans(),
            "Fourier terms": steps.FourierTerms(pairs=self.pairs),
            "Seasonal difference": steps.SeasonalDifference(),
            "Fit a line": steps.Detrend(),
            "Filter it out": steps.HodrickPrescottCycle(penalty=14_400),
            "Difference": steps.Difference(),
        }
        values = self.series()
        for choice in (self.season, self.trend):
            values = tools[choice].apply(values, [YEAR]) if choice in tools else values
        return values

    def scene(self) -> Scene:
        years, left = np.arange(MONTHS) / YEAR, self.left()
        before = Panel("The series", [line(years, self.series(), "Series")])
        after = Panel("What is left", [line(years[-len(left) :], left, "Left", FORECAST)], "Years")
        pattern = acf(left, 2 * YEAR + 2)
        chart = side_by_side([before, after], [correlations("ACF of what is left", pattern, x="Lag")], widths=(3, 2))
        return Scene(chart, reading(pattern, [YEAR]))

    def quiz(self) -> Quiz:
        return Quiz(
            "Make the trend wander, with steps of 4. What removes it now?",
            ("Fit a line", "Difference", "Either"),
            "Difference",
            "A walk strays from any line for years on end, but its steps are plain noise. On a straight trend it is "
            "the other way round: a difference adds a false echo at lag 1.",
        )
