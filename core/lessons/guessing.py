"""Lesson 6: orders from correlograms."""

import numpy as np

from ..arrays import Floats
from ..diagnostics.correlation import Correlogram, acf, pacf, reading
from .contract import Lesson, Quiz, Scene, slider
from .drawing import correlations, side_by_side
from .processes import fit_arma, predictions, settled

LENGTH = 600
LAGS = 12
PUZZLES: tuple[tuple[tuple[float, ...], tuple[float, ...]], ...] = (
    ((0.75,), ()),
    ((), (0.8,)),
    ((1.0, -0.55), ()),
    ((), (-0.75,)),
    ((0.7,), (0.7,)),
    ((), (0.9, 0.7)),
    ((-0.7,), ()),
    ((0.3, 0.5), ()),
)
"""The AR and the MA coefficients of each."""
_NAMES = {(1, 0): "AR(1)", (2, 0): "AR(2)", (0, 1): "MA(1)", (0, 2): "MA(2)", (1, 1): "ARMA(1,1)"}


class GuessTheOrder(Lesson):
    """Each process leaves a fingerprint. For an AR(p), the PACF stops after lag p while the ACF fades. For an MA(q),
    the ACF stops after lag q while the PACF fades. If both fade, it has both parts. Guess, and see what is left.
    """

    name = "orders"
    title = "Guess the order"
    terms = ("Correlogram", "AR order", "MA order", "Residual", "AICc")
    opens = ("explore", "Autocorrelation")
    guide = (
        "The first two charts come from 600 values of a hidden process. The third shows what your model misses.",
        "About one bar in twenty leaves the band by chance, so ignore a lone small one.",
        "Too many terms also leave clean residuals. Prefer the fewest that do, or the lowest AICc.",
    )

    puzzle: int = slider("Puzzle", 1, 1, len(PUZZLES))
    p: int = slider("Your AR order (p)", 0, 0, 2)
    q: int = slider("Your MA order (q)", 0, 0, 2)

    def series(self) -> Floats:
        return settled(self.random(), LENGTH, *PUZZLES[self.puzzle - 1])

    def checked(self) -> tuple[Correlogram, float]:
        """The ACF of the guessed model's residuals, and its AICc."""
        values = self.series()
        process, mean = fit_arma(values, self.p, self.q), float(values.mean())
        # `aicc` leaves out the likelihood's constant, which textbooks and other programs include.
        aicc = process.aicc(values - mean) + LENGTH * (1 + float(np.log(2 * np.pi)))
        return acf(values - predictions(process, values, mean), LAGS), aicc

    def scene(self) -> Scene:
        values, (left, aicc) = self.series(), self.checked()
        guess = f"ARMA({self.p},{self.q})"
        shown = {"ACF": acf(values, LAGS), "PACF": pacf(values, LAGS), f"ACF left by your {guess}": left}
        chart = side_by_side(*([correlations(title, bars, x="Lag")] for title, bars in shown.items()))
        return Scene(chart, f"Your {guess} has an AICc of {aicc:,.0f}, and leaves this. {reading(left)}")

    def quiz(self) -> Quiz:
        ar, ma = PUZZLES[self.puzzle - 1]
        if ar and ma:
            sign = "Both correlograms fade, and neither stops dead."
        elif ar:
            sign = f"The PACF stops after lag {len(ar)}, while the ACF fades."
        else:
            sign = f"The ACF stops after lag {len(ma)}, while the PACF fades."
        weights = "; ".join(f"{kind} {', '.join(map(str, own))}" for kind, own in (("AR", ar), ("MA", ma)) if own)
        return Quiz(
            f"Which process made puzzle {self.puzzle}?",
            tuple(_NAMES.values()),
            _NAMES[len(ar), len(ma)],
            f"{sign} The true coefficients are {weights}.",
        )
