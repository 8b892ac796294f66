"""Lesson 1: trend, season and noise."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..charts.theme import FORECAST, line
from ..diagnostics.decomposition import stl_parts
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, side_by_side
from .processes import YEAR, yearly_shape

MONTHS = 8 * YEAR
START = 100


class BuildASeries(Lesson):
    """Many series are three things at once: a slow trend, a season that repeats, and noise. Here you mix them, and
    a decomposition that sees only the mixture tries to get them back.
    """

    name = "parts"
    title = "Trend, season and noise"
    terms = ("Trend", "Season", "Noise", "Additive", "Multiplicative", "Decomposition", "STL")
    opens = ("explore", "Decomposition")
    guide = (
        "On the left is the series that you built. On the right are its three parts.",
        "Grey is what you put in. Blue is what STL found from the series alone.",
        "Additive parts are in the series' units. A multiplicative season and noise are factors around 1.",
    )

    form: Literal["Additive", "Multiplicative"] = Field(default="Additive", title="Form")
    growth: int = slider("Trend, % in eight years", 200, -40, 300, 10)
    swing: int = slider("Season, % of the start", 25, 0, 50, 5)
    noise: int = slider("Noise, % of the start", 4, 0, 20)

    def built(self) -> tuple[Floats, dict[str, Floats]]:
        """The series, and the parts that went into it."""
        trend = START + self.growth * np.linspace(0, 1, MONTHS)
        season, noise = self.swing * yearly_shape(MONTHS), self.noise * self.random().standard_normal(MONTHS)
        if self.form == "Additive":
            return trend + season + noise, {"Trend": trend, "Season": season, "Noise": noise}
        season, noise = np.exp(season / START), np.exp(noise / START)
        return trend * season * noise, {"Trend": trend, "Season": season, "Noise": noise}

    def recovered(self, values: Floats) -> dict[str, Floats]:
        """STL's parts. A log turns a product into a sum, so multiplicative parts are found on logs."""
        adds = self.form == "Additive"
        found = stl_parts(values if adds else np.log(values), [YEAR])
        parts = {"Trend": found.trend, "Season": found.seasonal, "Noise": found.remainder}
        # Rounded, or the axis of a flat part would zoom in on floating-point error.
        return {name: np.round(part if adds else np.exp(part), 6) for name, part in parts.items()}

    def scene(self) -> Scene:
        values, true = self.built()
        found, years = self.recovered(values), np.arange(MONTHS) / YEAR
        sign = " + " if self.form == "Additive" else " × "
        whole = Panel(sign.join(true), [line(years, values, "Put in", width=2)], "Years")
        parts = [
            Panel(name, [line(years, true[name], "Put in", width=3), line(years, found[name], "Recovered", FORECAST)])
            for name in true
        ]
        swings = true["Season"] if self.form == "Additive" else true["Trend"] * (true["Season"] - 1)
        reading = (
            f"The recovered trend is off by {np.abs(found['Trend'] - true['Trend']).mean():.1f} on average. From low "
            f"to high, your season spans {np.ptp(swings[:YEAR]):.0f} in the first year and "
            f"{np.ptp(swings[-YEAR:]):.0f} in the last."
        )
        return Scene(side_by_side([whole], parts), reading)

    def quiz(self) -> Quiz:
        return Quiz(
            "The level triples, and the form is multiplicative. What do the seasonal swings do?",
            ("Stay the same", "Triple", "Shrink"),
            "Triple",
            "A multiplicative season is a percentage of the level, so it grows with it. Swings that widen as a series "
            "rises are the sign to take logs.",
        )
