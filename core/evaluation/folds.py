"""Where the history is cut."""

from ..errors import LagwiseError
from .plan import Fold
from .settings import Validation


def make_folds(length: int, horizon: int, validation: Validation) -> list[Fold]:
    """Up to `validation.folds` expanding folds that end with the data, earliest first."""
    backs = [validation.gap + horizon * (index + 1) for index in range(validation.folds)]
    folds = [Fold(back=back) for back in reversed(backs) if length - back >= max(2, horizon, length // 3)]
    if not folds:
        raise LagwiseError(f"{length:,} values are too few to test {horizon:,} steps ahead. Shorten the horizon.")
    return folds
