"""The `prepare` verb."""

from dataclasses import replace

import numpy as np

from ..dataset import Data, Dataset
from ..inputs import as_read
from ..recipe import Recipe
from .arrange import arrange
from .filled import prepared_series


def prepare(data: Data, *, recipe: Recipe | None = None) -> Dataset:
    """The data as a model would be given it: on a regular timeline, filled, cleaned and transformed.

    Its frame has a `filled` column, true where a value rests on an estimate, and its `changes` count each step.
    """
    source, recipe = as_read(data, recipe)
    result = arrange(source, recipe.preparation)
    fits = [prepared_series(result, name, recipe.preparation, recipe.periods) for name in result.names]
    by_step: dict[tuple[str, bool], list[tuple[int, str]]] = {}
    for fit in fits:
        for step, count, text in fit.changes:
            by_step.setdefault((step, count > 0), []).append((count, text))
    for (step, _), done in by_step.items():
        if len(fits) > 1:
            total = sum(count for count, _ in done)
            done = [(total, f"{done[0][1]} That is the first of {len(done):,} such changes, to {total:,} values.")]
        for count, text in done:
            result = result.changing(step, count, text)
    flag = "filled" if "filled" not in result.frame else "filled (by Lagwise)"
    frame = result.frame.assign(value=np.concatenate([fit.values for fit in fits]))
    frame[flag] = ~np.concatenate([fit.observed for fit in fits])
    return replace(result, frame=frame, origin=(source, recipe.preparation))
