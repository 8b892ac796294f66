"""Lesson 8: exponential smoothing."""

import numpy as np

from ..arrays import Floats
from ..charts.theme import ACCENT, FORECAST, PALETTE, line
from ..recipe import Recipe
from ..smoothing.exponential import HoltWinters
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, bars, side_by_side
from .processes import YEAR, yearly_shape

MONTHS, AHEAD = 14 * YEAR, 2 * YEAR
STRETCHES = {
    "while calm": slice(2 * YEAR, 5 * YEAR),
    "after the jump": slice(5 * YEAR, 6 * YEAR),
    "on the climb": slice(8 * YEAR, 11 * YEAR),
    "in the new season": slice(12 * YEAR, MONTHS),
}


class ThreeWeights(Lesson):
    """Exponential smoothing keeps a level, a slope and a season, and corrects each by a share of its latest miss.
    Large shares learn fast, but also learn the noise. This series jumps in year 5, climbs from year 7, and doubles
    its season in year 11.
    """

    name = "exponential"
    title = "Exponential smoothing"
    terms = ("Exponential smoothing", "Holt-Winters", "Level", "Alpha", "Beta", "Gamma")
    opens = ("smooth", "")
    guide = (
        "Blue is each month as forecast the month before. Red is the forecast for two more years. The first year "
        "has no noise, so the smoother starts from the true level and season.",
        "The bars show how much each past month, or each past year's season, counts in the latest estimate.",
        "Each weight helps after one kind of change. Set near its top, it only chases noise while nothing changes.",
    )

    alpha: float = slider("Level weight (alpha)", 0.2, 0.05, 0.95, 0.05)
    beta: float = slider("Trend weight (beta)", 0, 0, 0.5, 0.05)
    gamma: float = slider("Season weight (gamma)", 0.1, 0, 0.9, 0.05)

    @property
    def smoother(self) -> HoltWinters:
        return HoltWinters(alpha=self.alpha, beta=self.beta, gamma=self.gamma)

    def series(self) -> Floats:
        months = np.arange(MONTHS)
        level = 100 + 30 * (months >= 5 * YEAR) + 1.2 * np.maximum(months - 7 * YEAR, 0)
        season = 15 * (1 + (months >= 11 * YEAR)) * yearly_shape(MONTHS)
        # The first year is the smoother's starting season. Noise there would be an error that a high gamma repairs.
        return np.asarray(level + season + self.random().normal(0, 3, MONTHS) * (months >= YEAR))

    def forecasts(self) -> Floats:
        """Each month as forecast a month before, then the months ahead."""
        values = self.series()
        # A gap updates nothing, so the smooth over trailing gaps is the forecast.
        smooth = self.smoother.apply(np.arange(MONTHS + AHEAD, dtype=float), np.append(values, [np.nan] * AHEAD), YEAR)
        # The update leaves (1 − α)(1 − γ) of each miss, from which the miss itself follows.
        misses = (values - smooth[:MONTHS]) / ((1 - self.alpha) * (1 - self.gamma))
        return np.append(values - misses, smooth[MONTHS:])

    def misses(self) -> dict[str, float]:
        errors = np.abs(self.series() - self.forecasts()[:MONTHS])
        return {name: float(errors[months].mean()) for name, months in STRETCHES.items()}

    def scene(self) -> Scene:
        years, forecasts = np.arange(MONTHS + AHEAD) / YEAR, self.forecasts()
        traces = [
            line(years[:MONTHS], self.series(), "Actual", width=2.5),
            line(years[YEAR:MONTHS], forecasts[YEAR:MONTHS], "A month ahead", FORECAST),
            line(years[MONTHS:], forecasts[MONTHS:], "Forecast", ACCENT, width=2),
        ]
        weights = [
            _memory("Level, by months back", self.alpha, FORECAST),
            _memory("Slope, by months back", self.beta, PALETTE[1]),
            _memory("Season, by years back", self.gamma, PALETTE[2]),
        ]
        misses = ", ".join(f"{miss:.1f} {name}" for name, miss in self.misses().items())
        chart = side_by_side([Panel("Holt-Winters", traces, "Years")], weights, widths=(5, 2))
        return Scene(chart, f"Typical miss: {misses}.")

    def quiz(self) -> Quiz:
        return Quiz(
            "With only a level weight, of 0.2, how long until nine tenths of a jump is learned?",
            ("2 months", "5 months", "11 months"),
            "11 months",
            "Each month closes a fifth of what is left of the gap, and it takes 11 months for less than a tenth to "
            "remain. A weight of 0.7 needs 2, but passes on far more noise.",
        )

    def applied(self, recipe: Recipe) -> Recipe:
        return recipe.set("smoothing.smoothers", (self.smoother,))


def _memory(title: str, weight: float, colour: str) -> Panel:
    back = np.arange(YEAR)
    trace = bars(back, weight * (1 - weight) ** back, title, colour, showlegend=False)
    return Panel(title, [trace], yaxis={"range": [0, max(0.3, weight)]})
