"""What every verb does first with its arguments."""

from typing import Any

from .dataset import Data, Dataset
from .preparation.arrange import arrange
from .recipe import Recipe


def as_read(data: Data, recipe: Recipe | None = None, **choices: Any) -> tuple[Dataset, Recipe]:
    """The data as read, and the recipe with those of `choices` that are not None.

    Prepared data gives back its source, and lends its steps to a recipe that has none.
    """
    given = {name: value for name, value in choices.items() if value is not None}
    recipe = (recipe or Recipe()).replace(**given) if given else recipe or Recipe()
    dataset = data if isinstance(data, Dataset) else Dataset.from_series(data)
    if dataset.origin:
        dataset, steps = dataset.origin
        if not recipe.preparation.changed():
            recipe = recipe.replace(preparation=steps)
    return dataset, recipe


def resolve(data: Data, recipe: Recipe | None = None, **choices: Any) -> tuple[Dataset, Recipe]:
    """The data on its regular timeline, gaps still open, and the recipe with `choices`."""
    dataset, recipe = as_read(data, recipe, **choices)
    return arrange(dataset, recipe.preparation), recipe


def horizon_of(data: Dataset, recipe: Recipe) -> int:
    """The recipe's horizon, or the default for this arranged data."""
    return recipe.horizon or data.timeline.default_horizon(data.length)


def shown_name(data: Dataset, recipe: Recipe) -> str:
    """The series that the recipe shows, or else the first."""
    return recipe.shown_series if recipe.shown_series and recipe.shown_series in data.rows else data.names[0]
