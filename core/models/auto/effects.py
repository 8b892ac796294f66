"""The effects of regressors, holidays and special days, allowing for everything else that moves the series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from .kriging import whitened
from .situation import Situation
from .spectrum import Shapes, covariance_of, even_start, fit_sizes, transformed

HOLIDAYS = "Holidays and events"


@dataclass(frozen=True)
class Term:
    """One column of the regression, over the history and the horizon."""

    part: str
    """The name under which its effect is reported."""
    values: Floats
    expected: float = 0.0
    """The coefficient that stands until the data say otherwise."""


def given_terms(situation: Situation) -> list[Term]:
    """A term for each of the user's holidays, and those of each regressor."""
    terms = [Term(HOLIDAYS, on) for on in situation.holidays.values()]
    for name, column in situation.regressors.items():
        terms += _regressor_terms(name, column, len(situation.values))
    return terms


def _regressor_terms(name: str, values: Floats, length: int) -> list[Term]:
    """A regressor's own column and, given enough distinct values, two bends: demand rises in both heat and cold."""
    values = values / (np.abs(values[:length]).max() or 1)
    seen = values[:length]
    distinct = len(np.unique(seen))
    terms = [Term(name, values - (seen.mean() if distinct > 2 else seen.min()))]
    if distinct > 20 and length >= 100:
        low, high = np.quantile(seen, [0.3, 0.7])
        # A bend is not followed beyond the values seen, where nothing is known of it.
        inside = np.clip(values, seen.min(), seen.max())
        terms += [Term(name, np.maximum(low - inside, 0)), Term(name, np.maximum(inside - high, 0))]
    return terms


def fit_effects(values: Floats, terms: Sequence[Term], shapes: Shapes) -> dict[str, Floats]:
    """Each part's effect, allowing for the level, the seasons and the swings that `shapes` describe."""
    return by_part(terms, coefficients(values, terms, shapes))


def coefficients(values: Floats, terms: Sequence[Term], shapes: Shapes, exact: bool = True) -> Floats:
    """Generalised least squares, in turn with the covariance of what is left.

    It is done on the spectrum, which is quick but all but blind to both ends of the history. With `exact`, a last
    round is done in time, so that a holiday just before the origin is not taken for a new level.
    """
    if not terms:
        return np.zeros(0)
    design, expected = np.array([term.values[: len(values)] for term in terms]), np.array([t.expected for t in terms])
    table = np.vstack([design, values - expected @ design])
    waves, sizes, found = transformed(table), even_start(shapes), np.zeros(len(terms))
    for last in (False, False, True):
        sizes = fit_sizes(table[-1] - found @ design, shapes, sizes)[0]
        if last and exact:
            shocks = whitened(table - table.mean(axis=1, keepdims=True), covariance_of(sizes, shapes))
            products = shocks @ shocks.T
        else:
            products = ((waves.conj() * 2 / (sizes @ shapes.spectra)) @ waves.T).real
        found = _shrunk(products[:-1, :-1], products[:-1, -1])
    return np.asarray(expected + found)


def by_part(terms: Sequence[Term], found: Floats) -> dict[str, Floats]:
    """The terms times their coefficients, summed under the name of each part."""
    effects: dict[str, Floats] = {}
    for term, coefficient in zip(terms, found, strict=True):
        effects[term.part] = effects.get(term.part, 0) + coefficient * term.values
    return effects


def _shrunk(information: Floats, score: Floats) -> Floats:
    """Each coefficient shrunk as far as its evidence warrants, so that a useless column does next to no harm.

    This is automatic relevance determination (MacKay, 1992).
    """
    norms = np.sqrt(np.diag(information))
    norms = np.where(norms > 0, norms, np.inf)
    information, score = information / norms / norms[:, None], score / norms
    variances = score**2 + 1
    for _ in range(12):
        posterior = np.linalg.inv(information + np.diag(1 / variances))
        mean = posterior @ score
        variances = np.clip(mean**2 / np.maximum(1 - np.diag(posterior) / variances, 1e-6), 0.05, 1e10)
    return np.asarray(mean / norms)


def total(effects: Mapping[str, Floats], size: int) -> Floats:
    """The sum of `effects`, which may be none."""
    return sum(effects.values(), np.zeros(size))
