"""What the models that hold other models share."""

from dataclasses import replace
from typing import Annotated, cast

from pydantic import BeforeValidator, SerializeAsAny

from ..contract import Abilities, Model, Panel
from ..history import History


def member(value: object) -> Model:
    """A model from its name or its settings. The registry lists the combined models too, so it is looked up late."""
    from ..registry import MODELS

    return MODELS.parse(value)


Member = Annotated[SerializeAsAny[Model], BeforeValidator(member)]


class _FromMembers:
    """Abilities that follow an instance's members. The class alone, as a list of models shows it, has the plainest."""

    def __get__(self, model: Combined | None, owner: type) -> Abilities:
        if model is None:
            return Abilities("Combined", complexity=60)
        each = [inner.abilities for inner in model.inside]
        return Abilities(
            "Combined",
            complexity=min(100, max(can.complexity for can in each) + 5),
            shortest=max(can.shortest for can in each),
            regressors=any(can.regressors for can in each),
            features=any(can.features for can in each),
            positive_only=any(can.positive_only for can in each),
        )


class Combined(Model):
    """A model that can do, and needs, whatever its members do."""

    abilities = cast(Abilities, _FromMembers())

    @property
    def inside(self) -> tuple[Model, ...]:
        raise NotImplementedError

    @property
    def pools_series(self) -> bool:
        return any(inner.pools_series for inner in self.inside)

    @property
    def search_seconds(self) -> float:
        return sum(inner.search_seconds for inner in self.inside)

    def check_installed(self) -> None:
        for inner in self.inside:
            inner.check_installed()

    def check(self, history: History) -> None:
        for inner in self.inside:
            inner.check(history)


def for_member(panel: Panel, inner: Model) -> list[History]:
    """The panel with memos of the member's own, so that what one member's search found never steers another."""
    return [replace(history, memo=history.memo.setdefault(inner.label, {})) for history in panel]
