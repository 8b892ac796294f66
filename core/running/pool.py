"""Worker processes, fed from a priority queue."""

import contextlib
import multiprocessing
import os
import threading
from concurrent.futures import CancelledError, Future
from concurrent.futures.process import BrokenProcessPool

import pebble
import psutil

from ..errors import reason
from . import worker
from .executor import CANCELLED, Call, Executor
from .tasks import Priority, Tables, Task, execute

_ENGINE = ("..evaluation.backtest", "..models.auto")
_LIBRARIES = (
    *_ENGINE,
    "..models.classical",
    "..models.regression",
    "statsforecast.models",
    "sklearn.ensemble",
    "prophet",
)
_STOPPED = "Its worker process stopped, perhaps for lack of memory. Run it again, or try a simpler model."


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Lane:
    """One worker process, in a pebble pool of its own, so that it never holds a queued task."""

    def __init__(self, express: bool, niceness: int, preload: tuple[str, ...]) -> None:
        self.express = express
        self.call: Call | None = None
        self._settings = (niceness, preload)
        self._pool: pebble.ProcessPool | None = None
        self._pid: int | None = None
        self._running: Future[Tables] | None = None

    def ready(self) -> pebble.ProcessPool:
        """The pool with a live, warm worker. One that died, even while idle, is replaced."""
        if self._pool is None or not self._pool.active or not _alive(self._pid):
            self.close()
            context = multiprocessing.get_context("spawn")
            self._pool = pebble.ProcessPool(1, initializer=worker.set_up, initargs=self._settings, context=context)
            self._pid = self._pool.schedule(os.getpid).result()
        return self._pool

    def run(self, call: Call) -> Tables | str:
        """The task's result, or why the worker was lost."""
        task: Task = call.task
        try:
            pool = self.ready()
            if call.outcome.done():
                return CANCELLED
            self._running = pool.schedule(execute, task.pack(), timeout=task.seconds)
            if call.outcome.done():
                self.interrupt()
            return self._running.result()
        except TimeoutError:
            failure = f"It was stopped after {task.seconds:g} seconds. Try a shorter history or a simpler model."
        except CancelledError:
            failure = CANCELLED["error"]
        except pebble.ProcessExpired, BrokenProcessPool:
            failure = _STOPPED
        except Exception as error:
            failure = reason(error)
        self.close()
        return failure

    def interrupt(self) -> None:
        if self._running is not None:
            self._running.cancel()

    def close(self) -> None:
        pool, pid, self._pool, self._pid = self._pool, self._pid, None, None
        if pool is not None:
            pool.stop()
            if pid is not None:
                worker.end_children(pid)
            pool.join()


class Pool(Executor):
    """One worker a core, each on one thread.

    When `serving`, workers start ahead of need, and one more takes first forecasts only, so that an upload never
    waits behind a comparison.
    """

    def __init__(self, workers: int | None = None, serving: bool = False) -> None:
        super().__init__()
        workers = workers or min(usable_cores(), 8)
        self._queue: list[Call] = []
        self._changed = threading.Condition()
        self._closed = False
        self._serving = serving
        self._express_ready = threading.Event()
        self._lanes = [_Lane(True, 0, _ENGINE)] if serving else []
        self._lanes += [_Lane(False, 10, _LIBRARIES) if serving else _Lane(False, 0, _ENGINE) for _ in range(workers)]
        self._threads = [threading.Thread(target=self._serve, args=(lane,), daemon=True) for lane in self._lanes]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for call in list(self._calls.values()):
            self.finish(call, CANCELLED)
            self._stop(call)
        for thread in self._threads:
            thread.join()

    def _begin(self, call: Call) -> None:
        with self._changed:
            self._queue.append(call)
            self._changed.notify_all()
        if self._closed:
            self.finish(call, CANCELLED)

    def _hurry(self, call: Call) -> None:
        with self._changed:
            self._changed.notify_all()

    def _stop(self, call: Call) -> None:
        for lane in self._lanes:
            if lane.call is call:
                lane.interrupt()

    def _serve(self, lane: _Lane) -> None:
        if self._serving and not lane.express:
            self._express_ready.wait()
        while not self._closed:
            if self._serving:
                # A worker that cannot start is reported by the first task that needs it.
                with contextlib.suppress(Exception):
                    lane.ready()
                self._express_ready.set()
            if (call := self._next(lane)) is not None:
                self._run(lane, call)
                lane.call = call = None
        self._express_ready.set()
        lane.close()

    def _run(self, lane: _Lane, call: Call) -> None:
        result = lane.run(call)
        if isinstance(result, str):
            self.lost(call, result)
        else:
            self.finish(call, result)

    def _next(self, lane: _Lane) -> Call | None:
        """The most urgent call that this lane may take, the oldest first; None once the pool is closed."""
        with self._changed:
            while not self._closed:
                self._queue = [call for call in self._queue if not call.outcome.done()]
                if takeable := [call for call in self._queue if self._suits(lane, call)]:
                    lane.call = min(takeable, key=lambda call: call.priority)
                    self._queue.remove(lane.call)
                    self._changed.notify_all()
                    return lane.call
                self._changed.wait()
        return None

    def _suits(self, lane: _Lane, call: Call) -> bool:
        urgent = call.priority is Priority.FIRST_FORECAST
        if lane.express:
            return urgent
        return not (urgent and self._serving and self._lanes[0].call is None)


def _alive(pid: int | None) -> bool:
    try:
        return pid is not None and bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
