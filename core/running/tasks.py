"""Work, described as data."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from importlib import import_module
from typing import Any

from ..dataset import Dataset
from ..errors import LagwiseError, reason
from ..spec import Spec
from ..version import VERSION

Tables = dict[str, Any]
"""What a task returns: DataFrames, arrays and JSON values by name, and never one of our own classes."""

_CORE = __name__.rsplit(".", 2)[0]


class Priority(IntEnum):
    """Lower goes first."""

    FIRST_FORECAST = 0
    """By `auto`, which is quick and imports little, so it may use the worker that is kept free."""
    FORECAST = 1
    ASKED = 2


@dataclass(frozen=True, eq=False)
class Task:
    """A call of `function(data, settings as JSON)`, a module-level function in `core`."""

    function: Callable[[Dataset, str], Tables]
    data: Dataset
    settings: Spec
    divisible: bool = False
    """Each series can be run alone. If the task hangs or kills its worker, they are, so that one cannot take the
    others with it; the result is then `{"pieces": {series: result}}`."""

    @property
    def seconds(self) -> float:
        """How long a worker may take before the task counts as hung."""
        return float(os.environ.get("LAGWISE_TASK_SECONDS", "300")) * max(1, len(self.data.frame) / 100_000)

    def alone(self) -> Work[Tables]:
        """This task as a whole piece of work, whose failure is raised."""

        def answer(results: Sequence[Tables]) -> Tables:
            if "error" in results[0]:
                raise LagwiseError(results[0]["error"])
            return results[0]

        return Work([self], answer)

    def apart(self) -> Work[Tables]:
        """The same work, a series at a time."""
        names = self.data.names
        tasks = [Task(self.function, self.data.select(name), self.settings) for name in names]
        return Work(tasks, lambda results: {"pieces": dict(zip(names, results, strict=True)), "partial": True})

    @cached_property
    def key(self) -> str:
        described = (VERSION, self._path, self.data.fingerprint, self.settings.model_dump_json())
        return hashlib.sha256(repr(described).encode()).hexdigest()

    def pack(self) -> tuple[str, dict[str, Any], str]:
        """The arguments of `execute`."""
        return self._path, self.data.pack(), self.settings.model_dump_json()

    @property
    def _path(self) -> str:
        return f"{self.function.__module__.removeprefix(_CORE)}:{self.function.__name__}"


def execute(path: str, data: Mapping[str, Any], settings: str) -> Tables:
    """Run a packed task. A failure comes back as `{"error": reason}`."""
    module, name = path.split(":")
    try:
        result: Tables = getattr(import_module(module, _CORE), name)(Dataset.unpack(data), settings)
    except MemoryError:
        return {"error": "It ran out of memory. Try a shorter history, a coarser step or a simpler model."}
    except Exception as error:
        return {"error": reason(error)}
    return result


@dataclass(frozen=True)
class Work[T]:
    """Some tasks, and how their results, in the same order, make one answer."""

    tasks: Sequence[Task]
    combine: Callable[[Sequence[Tables]], T]

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(task.key for task in self.tasks)

    def then[U](self, step: Callable[[T], U]) -> Work[U]:
        """The same tasks, with `step` applied to the answer."""
        return Work(self.tasks, lambda results: step(self.combine(results)))
