"""Frozen, validated settings, and registries of those that come in kinds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, cast

from pydantic import BaseModel, ConfigDict, ValidationError, computed_field

from .errors import LagwiseError
from .wording import listed


class Spec(BaseModel):
    """A set of choices. A field's `title`, `description` and bounds are all that its form on a page needs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any] | str | bytes) -> Self:
        """Build from a mapping or from JSON, with a `LagwiseError` that names a setting at fault."""
        try:
            return cls.model_validate_json(values) if isinstance(values, str | bytes) else cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            message = fault["msg"].removeprefix("Value error, ").rstrip(".")
            if not fault["loc"]:
                raise LagwiseError(f"{message}.") from None
            if fault["type"] == "extra_forbidden":
                message = "there is no such setting"
            where = ".".join(str(part) for part in fault["loc"])
            raise LagwiseError(f"Check the setting '{where}': {message[0].lower()}{message[1:]}.") from None

    def get(self, path: str) -> Any:
        """The value at a dotted path such as `"validation.folds"`."""
        head, _, rest = path.partition(".")
        return getattr(self, head).get(rest) if rest else getattr(self, head)

    def set(self, path: str, value: Any) -> Self:
        """A validated copy with a new value at a dotted path."""
        head, _, rest = path.partition(".")
        return self.replace(**{head: getattr(self, head).set(rest, value) if rest else value})

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.parse({**{name: getattr(self, name) for name in type(self).model_fields}, **changes})

    def changed(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        fields = type(self).model_fields.items()
        return {
            name: getattr(self, name)
            for name, field in fields
            if getattr(self, name) != field.get_default(call_default_factory=True)
        }


class Kind(Spec):
    """One kind of model, feature, smoother or preparation step. Its docstring's first paragraph is shown to users."""

    model_config = ConfigDict(defer_build=True)  # Most go unused. Other specs are built at once, for parents to reuse.

    name: ClassVar[str]
    title: ClassVar[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def kind(self) -> str:
        return self.name

    @classmethod
    def about(cls) -> str:
        return " ".join((cls.__doc__ or "").strip().split("\n\n")[0].split())


class Registry[K: Kind]:
    """An explicit list of kinds. It is read only as far as needed, so a command imports only the kinds that it uses.

    A field holds one as `Annotated[SerializeAsAny[K], BeforeValidator(registry.parse), registry]`.
    """

    def __init__(self, noun: str, kinds: Callable[[], Iterable[type[K]]]) -> None:
        self.noun = noun
        self._kinds = kinds

    def __iter__(self) -> Iterator[type[K]]:
        return iter(self._kinds())

    def __getitem__(self, name: str) -> type[K]:
        wanted = name.strip().lower()
        found = next((kind for kind in self if kind.name == wanted), None)
        if found is None:
            choices = listed([kind.name for kind in self], most=100, last="or")
            raise LagwiseError(f"There is no {self.noun} named '{name}'. Choose {choices}.")
        return found

    def parse(self, value: object) -> K:
        """An instance from a name, from a mapping with a `kind`, or as it is."""
        if isinstance(value, Kind) and any(isinstance(value, kind) for kind in self):
            return cast(K, value)
        settings = dict(value) if isinstance(value, Mapping) else {"kind": value}
        return self[str(settings.pop("kind", ""))].parse(settings)


@dataclass(frozen=True)
class Column:
    """Marks a field, through `Annotated`, as naming other columns of the data, so that its form offers them."""

    of: Literal["any", "numeric"] = "any"
