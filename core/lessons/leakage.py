"""Lesson 10: leakage."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats, Ints
from ..charts.theme import ACCENT, ACTUAL, FORECAST, SPANS, faded, line
from ..evaluation.folds import make_folds
from ..evaluation.settings import Validation
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, Trace, scores, side_by_side
from .processes import arma

DAYS, WORLDS, NEIGHBOURS = 150, 300, 2

Split = tuple[Ints, Ints]
"""The days to train on, and the days to test."""


class ShuffledOrByTime(Lesson):
    """This model answers with the mean of the two nearest days that it was trained on, much as a tree given the date
    would. A shuffled test leaves it neighbours on both sides of each test day. The real future never does.
    """

    name = "leakage"
    title = "Leakage"
    terms = ("Leakage", "Backtest", "Fold", "Expanding", "Sliding", "Blocked", "Holdout")
    opens = ("compare", "Folds")
    guide = (
        "Each row under the series is one test: grey days train the model, and coloured days score it.",
        "Expanding folds train on all that came before, sliding ones on a fixed length, and blocked ones share no day.",
        "The bars average 300 such series. An honest test gives about the same error as the real future.",
    )

    scheme: Literal["Expanding", "Sliding", "Blocked"] = Field(default="Expanding", title="Kind of folds")
    memory: float = slider("Share of a shock kept", 1, 0, 1, 0.05, "From one day to the next.")
    horizon: int = slider("Horizon, in days", 15, 5, 20)
    folds: int = slider("Folds", 3, 2, 5)

    def worlds(self) -> Floats:
        """Many series, each with its future."""
        return arma(self.random().standard_normal((DAYS + self.horizon, WORLDS)).T, [self.memory])

    def splits(self) -> dict[str, list[Split]]:
        days, shuffled = np.arange(DAYS + self.horizon), self.random().permutation(DAYS)
        by_time = []
        for fold in make_folds(
            DAYS, self.horizon, Validation.parse({"scheme": self.scheme.lower(), "folds": self.folds})
        ):
            origin = DAYS - fold.back
            by_time.append((days[origin - (fold.window or origin) : origin], days[origin : origin + self.horizon]))
        return {
            "Shuffled": [(shuffled[DAYS // 5 :], shuffled[: DAYS // 5])],
            "By time": by_time,
            "Future": [(days[:DAYS], days[DAYS:])],
        }

    def errors(self) -> dict[str, float]:
        """The mean absolute error that each kind of test reports."""
        worlds = self.worlds()

        def miss(training: Ints, test: Ints) -> float:
            nearest = training[np.abs(test[:, None] - training).argsort(axis=1)[:, :NEIGHBOURS]]
            return float(np.abs(worlds[:, test] - worlds[:, nearest].mean(axis=2)).mean())

        return {name: float(np.mean([miss(*split) for split in splits])) for name, splits in self.splits().items()}

    def scene(self) -> Scene:
        values, errors, colours = self.worlds()[0], self.errors(), (ACCENT, SPANS["Test"], FORECAST)
        days = np.arange(len(values))
        series = [line(days[:DAYS], values[:DAYS], "Training"), line(days[DAYS:], values[DAYS:], "Future", FORECAST)]
        marks, row = [], 0
        for (name, splits), colour in zip(self.splits().items(), colours, strict=True):
            for training, test in splits:
                marks += [_strip(training, row, "Training", faded(ACTUAL, 0.5)), _strip(test, row, name, colour)]
                row += 1
        span = {"range": [-2, len(days) + 1]}
        left = [Panel("One of the series", series, xaxis=span), Panel("The tests", marks, "", span, {"visible": False})]
        chart = side_by_side(left, [scores("Typical miss", errors, colours)], widths=(2, 1))
        reading = "The shuffled test promises a miss of {:.2f}, and the test by time {:.2f}. The future brings {:.2f}."
        return Scene(chart, reading.format(*errors.values()))

    def quiz(self) -> Quiz:
        return Quiz(
            "Keep none of each shock, so that the days are unrelated. Does shuffling still flatter?",
            ("Yes, as much", "Yes, more", "No"),
            "No",
            "Neighbours then give nothing away. That is why shuffling is safe for unrelated rows, and unsafe for "
            "nearly every real series.",
        )


def _strip(days: Ints, row: int, name: str, colour: str) -> Trace:
    """Some days as thick stretches of one line, which draws far faster than a mark for each."""
    runs = np.split(np.sort(days), np.flatnonzero(np.diff(np.sort(days)) > 1) + 1)
    edges = np.ravel([(run[0] - 0.5, run[-1] + 0.5, np.nan) for run in runs])
    return line(edges, np.full(len(edges), -row), name, colour, width=11)
