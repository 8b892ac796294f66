"""Names for the kinds of array that `core` passes around, and the runs in a mask."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def runs(mask: Mask) -> Ints:
    """The start and stop of each run of True, a row each."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
