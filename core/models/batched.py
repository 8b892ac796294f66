"""Models that are quicker when they take several origins at once."""

from collections.abc import Sequence

from ..errors import LagwiseError
from .contract import Model, Outcome, Panel, Request
from .history import History


class Batched(Model):
    """The backtest gives such a model many folds in one call."""

    def predict_folds(self, folds: Sequence[Panel], requests: Sequence[Request]) -> list[list[Outcome]]:
        """What `predict` gives for each fold, earliest first. A later fold holds an earlier one's future, so nothing
        may pass between them."""
        raise NotImplementedError

    def predict(self, panel: Panel, request: Request) -> list[Outcome]:
        return self.predict_folds([panel], [request])[0]


def refusal(model: Model, history: History) -> str:
    """Why `model` cannot apply to `history`; empty if it can."""
    try:
        model.check(history)
    except LagwiseError as error:
        return str(error)
    return ""
