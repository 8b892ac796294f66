"""The one contract that every model keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import ClassVar

from ..errors import LagwiseError, needs_extra, reason
from ..features.settings import FeatureSet
from ..spec import Kind
from ..wording import counted
from .history import History
from .prediction import Prediction

Panel = Sequence[History]
Outcome = Prediction | str
"""A prediction, or the reason why there is none."""


@dataclass(frozen=True)
class Request:
    """What is asked of a model, beyond the panel."""

    features: FeatureSet = field(default_factory=FeatureSet)
    seed: int = 0
    detail: bool = False
    """Also give parts, paths and tables, where the model has them. The forecast must not change."""


@dataclass(frozen=True)
class Abilities:
    """What a model can do and what it needs. Pages and the contract tests read this."""

    family: str
    complexity: int
    """From 0 for the mean to 100 for a neural network: among tied models, the simplest is recommended."""
    shortest: int = 2
    regressors: bool = False
    features: bool = False
    positive_only: bool = False
    extra: str = ""
    modules: tuple[str, ...] = ()
    """The modules that `extra` installs and this model imports."""


class Model(Kind):
    """A model's parameters and its computation. A local model defines `fit`; one that pools series, `predict`."""

    abilities: ClassVar[Abilities]

    @property
    def label(self) -> str:
        """The name, with any settings that differ from the defaults: `arima(p=2)`."""
        settings = ", ".join(f"{name}={_written(value)}" for name, value in self.changed().items())
        return f"{self.name}({settings})" if settings else self.name

    @property
    def pools_series(self) -> bool:
        """Whether one series' forecast depends on the others, so that a panel cannot be split into batches."""
        return False

    @property
    def search_seconds(self) -> float:
        """The time that the user allowed one fit for tuning or training."""
        return 0

    @classmethod
    def missing_extra(cls) -> str | None:
        """How to install this model, if it is not installed."""
        if all(find_spec(module) for module in cls.abilities.modules):
            return None
        return needs_extra(cls.title, cls.abilities.extra)

    def check_installed(self) -> None:
        """Raise a `LagwiseError` if the model cannot run on this machine, whatever the data."""
        if missing := self.missing_extra():
            raise LagwiseError(missing)

    def check(self, history: History) -> None:
        """Raise a `LagwiseError` if the model cannot apply to this history."""
        self.check_installed()
        have, need = int(history.observed.sum()), self.abilities.shortest
        if have < need:
            raise LagwiseError(
                f"{self.title} needs {counted(need, 'value')} and has {have:,}. Add history or choose a simpler model."
            )
        if self.abilities.positive_only and history.values.min() <= 0:
            raise LagwiseError(f"{self.title} needs values above zero. Choose another model.")

    def caution(self, history: History) -> str:
        """A warning for a history that passes `check`, but that the model will probably forecast badly."""
        return ""

    def fit(self, history: History, request: Request) -> Prediction:
        """Forecast one series."""
        raise NotImplementedError

    def predict(self, panel: Panel, request: Request) -> list[Outcome]:
        """Forecast every series of a panel cut at one date. One series that fails does not stop the others."""
        outcomes: list[Outcome] = []
        for history in panel:
            try:
                self.check(history)
                outcomes.append(self.fit(history, request))
            except Exception as error:
                outcomes.append(reason(error))
        return outcomes


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_written, value))}]"
    return str(getattr(value, "label", value))
