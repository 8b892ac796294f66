"""The `prepare` verb."""

from dataclasses import replace

import numpy as np

from ..dataset import Data, Dataset
from ..inputs import as_read
from ..recipe import Recipe
from .arrange import arrange
from .fitted import fit_steps


def prepare(data: Data, *, recipe: Recipe | None = None) -> Dataset:
    """The data as a model would be given it: on a regular timeline, filled, cleaned and transformed."""
    source, recipe = as_read(data, recipe)
    arranged = arrange(source, recipe.preparation)
    each = (arranged.series(name) for name in arranged.names)
    fits = [fit_steps(s.index, s.to_numpy(), arranged.timeline, recipe.preparation, recipe.periods) for s in each]
    frame = arranged.frame.assign(value=np.concatenate([fit.values for fit in fits]))
    return replace(arranged, frame=frame, origin=(source, recipe.preparation))
