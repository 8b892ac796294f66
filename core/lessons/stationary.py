"""Lesson 2: stationarity."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..charts.theme import PALETTE, line
from ..diagnostics.stationarity import Stationarity, stationarity
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, side_by_side
from .processes import arma

LONGEST = 1_000


class StayOrWander(Lesson):
    """A stationary series keeps coming back to the same level. Two tests ask about that from opposite sides: a small
    p-value from ADF is evidence that it comes back, and a small one from KPSS is evidence that it does not.
    """

    name = "stationarity"
    title = "Stationarity"
    terms = ("Stationary", "White noise", "Random walk", "Unit root", "ADF", "KPSS", "p-value")
    opens = ("explore", "Stationarity")
    guide = (
        "White noise forgets each shock at once, a random walk keeps each for ever, and a trend climbs regardless.",
        "Above each series are the two p-values, and the verdict that they give together at 5%.",
        "Each test is wrong now and then. Press New noise a few times to see how often.",
    )

    around: Literal["A level", "A trend"] = Field(default="A level", title="Stationary around")
    memory: float = slider("Share of a shock kept", 1, 0.5, 1, 0.01, "In the middle series, from one step to the next.")
    rise: float = slider("Rise of the trend", 6, 0, 10, 0.5)
    length: int = slider("Values", 200, 50, LONGEST, 50)

    def series(self) -> dict[str, Floats]:
        white, shocks, noise = self.random().standard_normal((3, LONGEST))[:, : self.length]
        return {
            "White noise": white,
            "Random walk" if self.memory == 1 else "Fading shocks": arma(shocks, [self.memory]),
            "Trend and noise": self.rise * np.linspace(0, 1, self.length) + noise,
        }

    def tested(self, values: Floats) -> Stationarity:
        return stationarity(values, "level" if self.around == "A level" else "trend")

    def scene(self) -> Scene:
        panels, meanings = [], []
        for (name, values), colour in zip(self.series().items(), PALETTE, strict=False):
            tests = self.tested(values)
            outcomes = (("ADF", tests.adf), ("KPSS", tests.kpss))
            p_values = ", ".join(f"{test} {outcome.p_text}" for test, outcome in outcomes if outcome)
            trace = line(np.arange(self.length), values, name, colour)
            panels.append([Panel(f"<b>{tests.verdict}</b><br>{p_values}", [trace], "Step")])
            meanings.append(f"{name}: {tests.meaning}")
        return Scene(side_by_side(*panels), meanings[1])

    def quiz(self) -> Quiz:
        return Quiz(
            "Keep 0.95 of each shock, which is stationary, and take 50 values. Will ADF notice?",
            ("Nearly always", "Half the time", "Seldom"),
            "Seldom",
            "In a short stretch, a slow return looks like a walk. A large p-value means too little evidence, and "
            "proves nothing. With 1,000 values ADF nearly always notices.",
        )
