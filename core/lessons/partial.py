"""Lesson 4: the ACF and the PACF."""

import numpy as np

from ..arrays import Floats
from ..charts.theme import ACCENT, FORECAST, faded, line
from ..diagnostics.correlation import acf, pacf
from ..diagnostics.profiles import least_squares
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, correlations, dots, side_by_side
from .processes import settled

LENGTH = 500
LAGS = 8
DRAWN_EVERY = 8
"""A browser takes too long over a dot for every day."""


class DirectOrPassedOn(Lesson):
    """If today resembles yesterday, it also resembles the day before, if only through yesterday. The ACF counts all
    of that resemblance. The PACF first takes out what the days in between explain, and counts what is left.
    """

    name = "acf_pacf"
    title = "ACF against PACF"
    terms = ("Lag", "Correlation", "Autocorrelation", "Partial autocorrelation", "Correlogram")
    opens = ("explore", "Autocorrelation")
    guide = (
        "Every eighth day is a dot, set against the day that lies the chosen lag before it. The tilt is the red bar.",
        "On the right, both days have first had the days between them regressed out.",
        "At lag 1 nothing lies between, so the two sides agree. Step through the lags from there.",
    )

    lag: int = slider("Lag to look at", 1, 1, LAGS)
    first: float = slider("Resemblance to yesterday", 0.8, -0.9, 0.9, 0.1)
    second: float = slider("Direct link to two days ago", 0, -0.8, 0.8, 0.1)

    def series(self) -> Floats:
        """The AR(2) whose first two partial autocorrelations are the sliders, so that any setting is stationary."""
        return settled(self.random(), LENGTH, [self.first * (1 - self.second), self.second])

    def pairs(self) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """The earlier and the later values: as they are, then less what the values between them explain."""
        values = self.series()
        now, *between, then = (values[self.lag - back : LENGTH - back] for back in range(self.lag + 1))
        known = [np.ones(len(now)), *between]
        return (then, now), (least_squares(known, then)[2], least_squares(known, now)[2])

    def scene(self) -> Scene:
        values, (whole, rest) = self.series(), self.pairs()
        plain, partial = acf(values, LAGS), pacf(values, LAGS)
        between = {1: "nothing", 2: "lag 1"}.get(self.lag, f"lags 1 to {self.lag - 1}")
        chart = side_by_side(
            [_cloud(f"Today against lag {self.lag}", *whole), correlations("ACF", plain, self.lag)],
            [_cloud(f"The same, with {between} taken out", *rest), correlations("PACF", partial, self.lag)],
        )
        return Scene(
            chart,
            f"At lag {self.lag} the correlation is {plain.values[self.lag]:z.2f}. With {between} taken out it is "
            f"{partial.values[self.lag]:z.2f}, {'outside' if self.lag in partial.significant else 'inside'} the band.",
        )

    def quiz(self) -> Quiz:
        return Quiz(
            "Resemblance 0.8, and no direct link. What are the ACF and the PACF at lag 2?",
            ("0.64 and 0.64", "0.64 and 0", "0 and 0"),
            "0.64 and 0",
            "The resemblance is passed on twice, and 0.8 × 0.8 is 0.64. Yesterday explains all of it, so the PACF has "
            "nothing left to count. A sample lands near these values, not on them.",
        )


def _cloud(title: str, earlier: Floats, later: Floats) -> Panel:
    ends = np.array([earlier.min(), earlier.max()])
    fit = line(ends, np.polyval(np.polyfit(earlier, later, 1), ends), "Best line", ACCENT, width=3)
    return Panel(title, [dots(earlier[::DRAWN_EVERY], later[::DRAWN_EVERY], "Days", faded(FORECAST, 0.6), 5), fit])
