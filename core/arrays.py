"""Names for the kinds of array that `core` passes around, the runs in a mask, and sine waves."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def runs(mask: Mask) -> Ints:
    """The start and stop of each run of True, a row each."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def waves(steps: Floats | Ints, period: float, multiples: ArrayLike) -> Floats:
    """A cosine column for each multiple of the period's frequency, then a sine column for each."""
    angles = np.outer(steps % period, np.asarray(multiples) * (2 * np.pi / period))
    # Rounded, so that the sine at half a cycle a step is exactly zero rather than noise that a fit could magnify.
    return np.round(np.hstack([np.cos(angles), np.sin(angles)]), 12)
