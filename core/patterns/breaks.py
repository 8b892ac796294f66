"""Steps and kinks in a regression whose noise has memory: the best set of them, and their posterior.

A term is a number: a step at each of the n positions, then perhaps a kink at each, and last one smooth bend, which
lets a gradual change be explained without any break. The noise is ARMA(1, 1), from a grid, and is chosen along with
the terms, so that wandering does not pass for a staircase.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats

Noise = tuple[float, float]
"""φ and θ in (1 − φB) x = (1 − θB) ε."""
MOST_TERMS = 16
_BEND_DISCOUNT = 5.0
"""A bend has no position to choose, so it costs less than a break."""
_SECOND_PARAMETER = 3.0


@dataclass(frozen=True, eq=False)
class Problem:
    values: Floats
    """With a spread of about 1."""
    fixed: Floats
    """Orthonormal columns that are always in the regression."""
    bend: Floats
    kinks: bool
    bend_or_kinks: bool
    """Not both. Over a few cycles, a bend less some kinks can imitate a season, at absurd slopes."""
    shortest: int
    """The least distance between two terms of a kind, and from the ends."""
    penalty: float
    """What a term must take off −2 log likelihood."""
    noises: Sequence[Noise]
    weights: Floats
    """One over the relative spread of the shocks at each position."""
    gaps: int = 0
    """How many positions have next to no weight, because their values were filled in."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def bend_term(self) -> int:
        return len(self) * (1 + self.kinks)

    def column(self, term: int) -> Floats:
        if term == self.bend_term:
            return self.bend
        since = np.maximum(np.arange(len(self)) - term % len(self) + 1.0, 0)
        return np.asarray(since if term >= len(self) else np.sign(since))

    @cached_property
    def penalties(self) -> Floats:
        """Each term's; infinite where it may not go."""
        places = np.arange(self.bend_term) % len(self)
        # A few odd values at either end would pass for a slope, so a kink keeps further off.
        margins = self.shortest * (1 + np.arange(self.bend_term) // len(self))
        inside = (places >= margins) & (places <= len(self) - margins)
        return np.append(np.where(inside, self.penalty, np.inf), max(2.0, self.penalty - _BEND_DISCOUNT))

    @cached_property
    def spectra(self) -> np.ndarray:
        """The transforms of the fixed columns, the bend and the values, which every noise model filters."""
        size = 2 ** math.ceil(math.log2(2 * len(self)))
        return np.fft.rfft(np.vstack([self.fixed.T, self.bend, self.values]), size)


class Regression:
    """Generalised least squares under one noise model, with the exact restricted likelihood.

    Whitened steps are shifted copies of one another, and so are kinks, so one FFT tries every position at once.
    """

    def __init__(self, problem: Problem, noise: Noise) -> None:
        self.problem, self.noise = problem, noise
        (phi, theta), count, weights = noise, len(problem), problem.weights
        self._size = 2 * (problem.spectra.shape[1] - 1)
        decay = theta ** np.arange(count)
        impulse = np.append(1, (theta - phi) * decay[:-1])
        self._shapes = np.array([impulse.cumsum(), impulse.cumsum().cumsum()][: 1 + problem.kinks])
        self._matched = np.fft.rfft(self._shapes, self._size).conj()
        whitened = np.fft.irfft(problem.spectra * np.fft.rfft(impulse, self._size))[:, :count] * weights
        *fixed, self._bend, values = whitened
        # The noise's state before the first value is one more regressor, and an extra row holds its prior.
        design = np.zeros((count + 1, len(fixed) + 1))
        design[:-1] = np.column_stack([decay * (phi - theta) / math.sqrt(1 - phi**2) * weights / weights[0], *fixed])
        design[-1, 0] = 1
        self._basis, triangle = np.linalg.qr(design)
        self._constant = 2 * float(np.log(np.abs(triangle.diagonal())).sum()) + _SECOND_PARAMETER * (theta != 0)
        self._state = 2 * math.log(abs(triangle[0, 0])) + _SECOND_PARAMETER * (theta != 0)
        self._freedom = count - len(fixed) - problem.gaps
        self._left = self._unexplained(values)
        self._error = float(self._left @ self._left)
        self._columns: dict[int, Floats] = {}
        self._rows: dict[int, Floats] = {}

    def sizes(self, terms: Sequence[int]) -> Floats:
        """The terms' coefficients."""
        columns = self._stacked(terms)
        return np.asarray(np.linalg.solve(columns @ columns.T, columns @ self._left))

    def cost(self, terms: Sequence[int]) -> float:
        """−2 log likelihood, up to a constant, plus the penalties."""
        left = self._left - self.sizes(terms) @ self._stacked(terms)
        return float(self._deviance(left @ left) + self.problem.penalties[list(terms)].sum())

    def plain_cost(self, terms: Sequence[int]) -> float:
        """`cost` by the unrestricted likelihood, which can be compared between different fixed columns."""
        left = self._left - self.sizes(terms) @ self._stacked(terms)
        fit = (len(self.problem) - self.problem.gaps) * math.log(max(float(left @ left), 1e-7 * self._freedom))
        return float(fit + self._state + self.problem.penalties[list(terms)].sum())

    def additions(self, terms: list[int]) -> tuple[Floats, float]:
        """The cost with each further term, and the cost with none."""
        problem, (products, lengths, least), error = self.problem, self._scan, self._error
        if terms:
            rows = np.array([self._row(term) for term in terms])
            inverse = np.linalg.inv(np.linalg.cholesky(rows[:, terms]))
            rows, explained = inverse @ rows, inverse @ products[terms]
            products, lengths = products - explained @ rows, lengths - np.einsum("ij,ij->j", rows, rows)
            error -= float(explained @ explained)
        paid = problem.penalties[terms].sum()
        costs = self._deviance(error - products**2 / np.maximum(lengths, least)) + problem.penalties + paid
        costs[lengths <= least] = np.inf
        for term in terms:
            if term != problem.bend_term:
                costs[term - problem.shortest + 1 : term + problem.shortest] = np.inf
            if problem.bend_or_kinks and term >= len(problem):
                costs[slice(len(problem), None) if term == problem.bend_term else -1] = np.inf
        costs[terms] = np.inf
        return costs, float(self._deviance(error) + paid)

    def search(self) -> list[int]:
        """Add terms greedily, moving their neighbours, until three in a row have not paid. Then drop what is idle."""
        terms: list[int] = []
        best, least, count = terms, math.inf, len(self.problem)
        while True:
            costs, cost = self.additions(terms)
            if cost < least:
                best, least = terms, cost
            if len(terms) >= min(len(best) + 3, MOST_TERMS, self._freedom // 5) or np.isinf(costs.min()):
                return min((self._settled(found) for found in (best, terms)), key=self.cost)
            new = int(costs.argmin())
            near = sorted(terms, key=lambda term: abs(term % count - new % count))[:2]
            terms = self._moved([*terms, new], near, drop=False)

    def _settled(self, terms: list[int]) -> list[int]:
        for _ in range(4):
            before, terms = terms, self._moved(terms, terms, drop=True)
            if set(before) == set(terms):
                break
        return terms

    def _moved(self, terms: list[int], movers: list[int], drop: bool) -> list[int]:
        for mover in movers:
            terms = [term for term in terms if term != mover]
            costs, without = self.additions(terms)
            if costs.min() < (without if drop else math.inf):
                terms.append(int(costs.argmin()))
        return terms

    def _deviance(self, error: Floats | float) -> Floats:
        # The floor keeps rounding from paying for a term once the fit is perfect.
        return np.asarray(self._freedom * np.log(np.maximum(error, 1e-7 * self._freedom)) + self._constant)

    def _unexplained(self, column: Floats) -> Floats:
        padded = np.append(column, 0)
        return np.asarray(padded - self._basis @ (padded @ self._basis))

    def _column(self, term: int) -> Floats:
        if term not in self._columns:
            kind, at = divmod(term, len(self.problem))
            if term == self.problem.bend_term:
                whitened = self._bend
            else:
                whitened = np.append(np.zeros(at), self._shapes[kind, : len(self.problem) - at]) * self.problem.weights
            self._columns[term] = self._unexplained(whitened)
        return self._columns[term]

    def _stacked(self, terms: Sequence[int]) -> Floats:
        return np.array([self._column(term) for term in terms]).reshape(len(terms), len(self._left))

    def _row(self, term: int) -> Floats:
        if term not in self._rows:
            self._rows[term] = self._against_all(self._column(term)[None])[0]
        return self._rows[term]

    def _against_all(self, columns: Floats) -> Floats:
        """Each column's inner product with every whitened term."""
        columns = columns[:, :-1]
        spectra = np.fft.rfft(columns * self.problem.weights, self._size)[:, None] * self._matched
        products = np.fft.irfft(spectra)[..., : len(self.problem)].reshape(len(columns), -1)
        return np.column_stack([products, columns @ self._bend])

    @cached_property
    def _scan(self) -> tuple[Floats, Floats, Floats]:
        """Each term's product with the values, its squared length, and the length below which it is redundant."""
        squares = self.problem.weights[::-1] ** 2
        whole = [np.convolve(squares, shape**2)[: len(squares)][::-1] for shape in self._shapes]
        lengths = np.append(whole, self._bend @ self._bend)
        products = self._against_all(np.vstack([self._left, self._basis.T]))
        return products[0], lengths - (products[1:] ** 2).sum(0), 1e-9 * lengths


def best_fit(problem: Problem) -> tuple[Regression, list[int]]:
    """The noise model and the terms of least cost, by improving each in turn from little memory and from much."""
    models = [Regression(problem, noise) for noise in problem.noises]

    def suited(terms: list[int]) -> Regression:
        return min(models, key=lambda model: model.cost(terms))

    searched: dict[Noise, tuple[Regression, list[int]]] = {}
    for model in (suited([]), models[0]):
        while model.noise not in searched:
            terms = model.search()
            searched[model.noise] = model, terms
            model = suited(terms)
    return min(searched.values(), key=lambda found: found[0].cost(found[1]))


def posterior(problem: Problem, noise: Noise, terms: Sequence[int], slots: int, sweeps: int) -> Floats:
    """Each term's probability, by Gibbs sampling from a fit. A set of terms has a likelihood of exp(−cost / 2).

    Each of `slots` holds a term or nothing, with a prior weight of 1 / `slots` on each term against 1 on nothing.
    The exact conditional probabilities are averaged instead of the draws, which makes few sweeps enough.
    """
    rng, models = np.random.default_rng(0), [Regression(problem, one) for one in problem.noises]
    current, held = problem.noises.index(noise), dict(enumerate(terms))
    total = np.zeros(problem.bend_term + 1)
    for _ in range(sweeps):
        for slot in range(slots):
            held.pop(slot, None)
            costs, without = models[current].additions(list(held.values()))
            chances = _chances(np.append(costs + 2 * math.log(slots), without))
            total += chances[:-1]
            if (drawn := int(chances.cumsum().searchsorted(rng.random()))) < len(costs):
                held[slot] = drawn
        offered = list({current, *rng.choice(len(models), min(6, len(models)), replace=False).tolist()})
        costs = np.array([models[place].cost(list(held.values())) for place in offered])
        current = int(rng.choice(offered, p=_chances(costs)))
    return total / sweeps


def _chances(costs: Floats) -> Floats:
    weights = np.exp((costs.min() - costs) / 2)
    return np.asarray(weights / weights.sum())
