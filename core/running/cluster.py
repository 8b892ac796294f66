"""The same tasks, on a Dask cluster."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from ..errors import LagwiseError, needs_extra, reason
from ..version import VERSION
from .executor import CANCELLED, Call, Executor
from .tasks import Tables


class Cluster(Executor):
    """Sends tasks to a Dask scheduler, which runs again those of a worker that dies.

    Dask cannot stop a task that has begun: Cancel drops its result, and there is no time limit.
    """

    def __init__(self, address: str) -> None:
        super().__init__()
        if find_spec("distributed") is None:
            raise LagwiseError(needs_extra("Dask", "cluster"))
        from distributed import Client

        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except OSError, ValueError:
            raise LagwiseError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or correct the address."
            ) from None
        self._futures: dict[Call, Any] = {}

    def close(self) -> None:
        self._client.close()

    def _begin(self, call: Call) -> None:
        future = self._client.submit(_entry(), VERSION, *call.task.pack(), pure=False, priority=-call.priority)
        self._futures[call] = future
        future.add_done_callback(lambda _: self._collect(call))

    def _stop(self, call: Call) -> None:
        if (future := self._futures.pop(call, None)) is not None:
            future.cancel()

    def _collect(self, call: Call) -> None:
        future = self._futures.pop(call, None)
        if future is None:
            self.finish(call, CANCELLED)
            return
        try:
            result = future.result()
        except Exception as error:
            self.lost(call, f"The cluster could not run it ({reason(error)}).")
        else:
            self.finish(call, result)


def _entry() -> Callable[..., Tables]:
    """A local function, which Dask sends by value: a worker may know `core` by another name than this process does."""

    def lagwise(version: str, *task: Any) -> Tables:
        from importlib import import_module

        from threadpoolctl import threadpool_limits

        try:
            core = import_module("lagwise.core")
        except ModuleNotFoundError:
            core = import_module("core")
        if core.__version__ != version:
            return {"error": f"A Dask worker has Lagwise {core.__version__}, not {version}. Install the same on all."}
        with threadpool_limits(1):
            result: Tables = import_module(f"{core.__name__}.running.tasks").execute(*task)
        return result

    return lagwise
