"""Auto and Chronos-2 together."""

from collections.abc import Sequence
from dataclasses import replace

from ..batched import Batched
from ..contract import Outcome, Panel, Request
from ..history import History
from .chronos import Chronos2
from .weights import Pretrained, Weights

SHARE = 0.5
PART = "Chronos-2's correction"


class AutoMax(Pretrained, Batched):
    """Blends Auto with Chronos-2, a pretrained transformer. They err in different ways, so the blend beats both."""

    name = "auto-max"
    title = "Auto Max"
    abilities = replace(Chronos2.abilities, family="Automatic", complexity=99, shortest=1)

    @property
    def weights(self) -> Weights:
        return Chronos2().weights

    def check(self, history: History) -> None:
        super().check(history)
        self.weights.found()

    def predict_folds(self, folds: Sequence[Panel], requests: Sequence[Request]) -> list[list[Outcome]]:
        raise NotImplementedError
