"""The supervised table."""

import pandas as pd

from ..dataset import Data
from ..inputs import horizon_of, resolve
from ..recipe import Recipe
from .contract import Style
from .stack import Rows, Stack
from .table import columns_of, tabulate


def build_features(
    data: Data, horizon: int | None = None, recipe: Recipe | None = None, style: Style = "trees"
) -> pd.DataFrame:
    """`series, time, target` and the features: one row a time, as known `horizon` steps before it.

    Values are in the data's own units, and a feature is empty until enough history lies behind it. Features read
    a gap as the value before it; `target` keeps the gap. `style` is the kind of model that encodings should suit.
    """
    dataset, recipe = resolve(data, recipe, horizon=horizon)
    horizon = horizon_of(dataset, recipe)
    stack = Stack.of_data(dataset, recipe.events, recipe.periods)
    columns = [column for _, column in columns_of(recipe.features, stack, horizon, style)]
    values = tabulate(columns, Rows(stack, horizon + recipe.features.gap))
    table = pd.DataFrame(values, columns=[column.name for column in columns], copy=False)
    for place, (name, own) in enumerate({"series": "series", "time": "time", "target": "value"}.items()):
        table.insert(place, name, dataset.frame[own].array)
    return table
