"""A comparison's recommendation holds only for what was compared."""

from ..recipe import Recipe


def without_stale(recipe: Recipe, before: Recipe) -> Recipe:
    """`recipe`, less a recommendation that it carries over from `before` to another forecasting problem."""
    recommended = recipe.forecasting.recommended
    if recommended is None or recommended != before.forecasting.recommended or _problem(recipe) == _problem(before):
        return recipe
    return recipe.set("forecasting.recommended", None)


def _problem(recipe: Recipe) -> tuple[object, ...]:
    """Newer rows and the fiscal year are no part of it, so that a project keeps its model when it rolls forward."""
    reading, preparation = recipe.reading.changed(), recipe.preparation.changed()
    reading.pop("attached", None)
    preparation.pop("fiscal_start", None)
    return reading, preparation, recipe.periods, recipe.events, recipe.horizon, recipe.shown_series
