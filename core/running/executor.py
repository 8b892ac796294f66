"""What every executor does: reuse cached results, share identical tasks, and stop those that nobody waits for."""

import itertools
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Self

from .cache import recall, remember
from .tasks import Priority, Tables, Task, Work, execute

CANCELLED: Tables = {"error": "Cancelled."}


@dataclass(eq=False)
class Call:
    """One task under way, and the number of jobs that wait for it."""

    task: Task
    priority: Priority
    outcome: Future[Tables]
    waiting: int = 1
    pieces: Job[Tables] | None = None


class Job[T]:
    """Work under way. Dropping it, as a closed tab does, cancels it."""

    def __init__(self, work: Work[T], calls: list[Call], executor: Executor) -> None:
        self.work = work
        self.cancelled = False
        self._outcomes = [call.outcome for call in calls]
        self._release = weakref.finalize(self, executor.release, calls)

    @property
    def progress(self) -> float:
        return sum(outcome.done() for outcome in self._outcomes) / len(self._outcomes)

    @property
    def done(self) -> bool:
        return all(outcome.done() for outcome in self._outcomes)

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for the end, or for `seconds`; say whether it ended."""
        return not wait(self._outcomes, seconds).not_done

    def cancel(self) -> None:
        """Stop waiting. Tasks that another job shares go on."""
        if not self.done:
            self.cancelled = True
            self._outcomes = [outcome if outcome.done() else _finished(CANCELLED) for outcome in self._outcomes]
        self._release()

    def when_done(self, callback: Callable[[], None]) -> None:
        """Call `callback` once the last task has ended."""
        left = itertools.count(len(self._outcomes) - 1, -1)
        for outcome in self._outcomes:
            outcome.add_done_callback(lambda _: None if next(left) else callback())

    def result(self) -> T:
        return self.work.combine([outcome.result() for outcome in self._outcomes])


class Executor(ABC):
    """Runs tasks somewhere. A subclass begins and stops calls, and reports each result to `finish`."""

    def __init__(self) -> None:
        self._calls: dict[str, Call] = {}
        self._lock = threading.RLock()

    def start[T](self, work: Work[T], priority: Priority = Priority.ASKED) -> Job[T]:
        return Job(work, [self._call(task, priority) for task in work.tasks], self)

    def run[T](self, work: Work[T], priority: Priority = Priority.ASKED) -> T:
        return self.start(work, priority).result()

    def finish(self, call: Call, result: Tables) -> None:
        """Hand a result to those who wait. Failures, whole or in part (`"partial": True`), are not cached."""
        if "error" not in result and not result.get("partial"):
            remember(call.task.key, result)
        with self._lock:
            if self._calls.get(call.task.key) is call:
                del self._calls[call.task.key]
            if not call.outcome.done():
                call.outcome.set_result(result)

    def lost(self, call: Call, why: str) -> None:
        """The task hung or killed its worker. Try its series one by one if it has several; otherwise it fails."""
        with self._lock:
            if call.task.divisible and len(call.task.data.rows) > 1 and not call.outcome.done():
                job = call.pieces = self.start(call.task.apart(), call.priority)
                job.when_done(lambda: self.finish(call, job.result()))
            else:
                self.finish(call, {"error": why})

    def release(self, calls: list[Call]) -> None:
        """One job fewer waits for each of `calls`."""
        with self._lock:
            for call in calls:
                call.waiting -= 1
            unwanted = [call for call in calls if call.waiting == 0 and not call.outcome.done()]
            for call in unwanted:
                self.finish(call, CANCELLED)
        for call in unwanted:
            self._stop(call)
            if call.pieces is not None:
                call.pieces.cancel()

    def close(self) -> None:  # noqa: B027
        """Stop all work and end any processes."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, task: Task, priority: Priority) -> Call:
        key = task.key
        with self._lock:
            call = self._calls.get(key)
            if call is not None:
                call.waiting += 1
                if priority < call.priority:
                    call.priority = priority
                    self._hurry(call)
                return call
            if (known := recall(key)) is not None:
                return Call(task, priority, _finished(known))
            call = self._calls[key] = Call(task, priority, Future())
        self._begin(call)
        return call

    @abstractmethod
    def _begin(self, call: Call) -> None: ...

    def _hurry(self, call: Call) -> None:  # noqa: B027
        """The call's priority has risen."""

    def _stop(self, call: Call) -> None:  # noqa: B027
        """Nobody waits for the call any more."""


class InProcess(Executor):
    """Runs each task at once, in the caller's thread. It cannot stop a task that hangs."""

    def _begin(self, call: Call) -> None:
        result = CANCELLED
        try:
            result = execute(*call.task.pack())
        finally:
            self.finish(call, result)


def _finished(result: Tables) -> Future[Tables]:
    outcome: Future[Tables] = Future()
    outcome.set_result(result)
    return outcome
