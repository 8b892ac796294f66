"""Lesson 12: simple against fancy."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from ..arrays import Floats
from ..charts.theme import ACCENT, FORECAST, PALETTE, line
from ..models.regression.learners import least_squares
from ..recipe import Recipe
from ..running.cache import cached
from ..wording import percent
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, dots, side_by_side
from .processes import rmse

FILTERS = {"Step": (-1, -1, -1, 1, 1, 1), "Spike": (-1, -1, 4, -1, -1), "Zigzag": (1, -1, 1, -1, 1, -1)}
PLANTED = {"Step": 20, "Spike": 45, "Zigzag": 70}
SIZES = (25, 50, 100, 200, 400, 800, 1600)
WIDTH, BANK, TEST, REPEATS = 4, 32, 1_000, 4


class SimpleOrFancy(Lesson):
    """A convolution filter is a short row of weights that slides along a series and responds to its own shape. A
    network of many filters can learn rules that a linear model cannot, but it needs far more data to find them.
    """

    name = "fancy"
    title = "Simple against fancy"
    terms = ("Convolution", "Neural network", "Linear regression", "Overfitting", "Learning curve")
    opens = ("compare", "Errors in detail")
    guide = (
        "On the left, one filter slides along a series that holds a step, a spike and a zigzag.",
        "On the right is another series, with a hidden rule: after a sharp move, up or down, it tends to fall.",
        "Both models see its last 4 values. The network adds 32 random filters, and learns how much to trust each.",
    )

    shape: Literal["Step", "Spike", "Zigzag"] = Field(default="Step", title="Convolution filter")
    rule: float = slider("Strength of the hidden rule", 0.3, 0, 0.8, 0.1)
    size: Literal[25, 50, 100, 200, 400, 800, 1600] = Field(default=50, title="Values to learn from")

    def response(self) -> tuple[Floats, Floats]:
        """A series with one of each shape, and the filter's output centred on each of its steps."""
        values = self.random().normal(0, 0.25, 90)
        values[PLANTED["Step"] :] += 4
        values[PLANTED["Spike"]] += 5
        values[PLANTED["Zigzag"] - 3 : PLANTED["Zigzag"] + 3] += 2 * np.array(FILTERS["Zigzag"])
        weights = np.array(FILTERS[self.shape])
        padded = np.pad(values, (len(weights) // 2, (len(weights) - 1) // 2), mode="edge")
        return values, np.correlate(padded, weights / np.linalg.norm(weights))

    def scene(self) -> Scene:
        (values, output), (simple, fancy) = self.response(), learning_curves(self.rule, self.draw)
        steps, peak, at = np.arange(len(values)), int(output.argmax()), SIZES.index(self.size)
        found = [line(steps, output, "Output", PALETTE[2]), dots([peak], [output[peak]], "Best match", ACCENT, 10)]
        left = [
            Panel("A series", [line(steps, values, "Series", showlegend=False)]),
            Panel(f"Through the filter {', '.join(map(str, FILTERS[self.shape]))}", found),
        ]
        curves = [
            line(SIZES, simple, "Linear", PALETTE[1], width=2.5),
            line(SIZES, fancy, "Network", FORECAST, width=2.5),
            dots([self.size] * 2, [simple[at], fancy[at]], "Your size", [PALETTE[1], FORECAST], 12, showlegend=False),
        ]
        sizes = {"type": "log", "tickvals": SIZES, "range": np.log10([SIZES[0] / 1.2, SIZES[-1] * 1.4])}
        right = Panel("RMSE on new data", curves, "Values to learn from", sizes)
        winner = "network" if fancy[at] < simple[at] else "linear model"
        gain = percent(1 - min(simple[at], fancy[at]) / max(simple[at], fancy[at]))
        reading = f"The filter responds most at step {peak}. With {self.size:,} values, the {winner} wins by {gain}."
        return Scene(side_by_side(left, [right]), reading)

    def quiz(self) -> Quiz:
        return Quiz(
            "Turn the hidden rule off. With 1,600 values, does the network win?",
            ("Yes, clearly", "No"),
            "No",
            "The series is then linear, so the filters have only noise to learn. More data lets a fancy model catch "
            "up, but it pulls ahead only if there is something that the simple one misses.",
        )

    def applied(self, recipe: Recipe) -> Recipe:
        return recipe.replace(comparing=recipe.comparing.adding("linear").adding("mlp"))


@cached
def learning_curves(rule: float, draw: int) -> tuple[Floats, Floats]:
    """The one-step test RMSE of the linear model and of the network at each of `SIZES`, over a few training spans."""
    random, values = np.random.default_rng(draw), [0.0, 0.0]
    for shock in random.standard_normal(2 * SIZES[-1] + TEST).tolist():
        values.append(0.4 * values[-1] - rule * min(abs(values[-1] - values[-2]), 4) + shock)
    rows = sliding_window_view(np.array(values), WIDTH + 1)
    lags, target = rows[:, :-1], rows[:, -1]
    filters = random.standard_normal((WIDTH, BANK))
    outputs = np.maximum(lags @ (filters - filters.mean(axis=0)), 0)

    def error(table: Floats, size: int) -> float:
        starts = np.linspace(0, len(target) - TEST - size, REPEATS).astype(int)
        models = (least_squares(table[at : at + size], target[at : at + size], 0.01) for at in starts)
        return float(np.mean([rmse(target[-TEST:] - model(table[-TEST:])) for model in models]))

    simple, fancy = (np.array([error(table, size) for size in SIZES]) for table in (lags, np.hstack([lags, outputs])))
    return simple, fancy
