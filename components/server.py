"""What starts and stops with the server."""

import os
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from threading import Event
from typing import TYPE_CHECKING

import streamlit as st

from core.running.importing import import_for_good

if TYPE_CHECKING:
    from core.running.executor import Executor
    from core.running.tasks import Priority

_starting: list[Future[Executor]] = []
_imported, workers_due, _stopping = Event(), Event(), Event()


def executor(priority: Priority) -> Executor:
    """Where work of this priority runs. With no server, as under AppTest, that is this process."""
    if not _starting:
        from core.running.executor import InProcess

        return InProcess()
    workers_due.set()
    scheduler = os.environ.get("LAGWISE_SCHEDULER")
    # A first forecast never waits for a cluster.
    return _cluster(scheduler) if scheduler and priority > 0 else _starting[0].result()


@cache
def _cluster(scheduler: str) -> Executor:
    from core.running.cluster import Cluster

    return Cluster(scheduler)


def _start_pool() -> Executor:
    try:
        import_for_good("components.data.overview", "core.running.pool")
        from core.models.registry import MODELS

        list(MODELS)  # Imports every model now, rather than in several pages' threads at once.
    finally:
        _imported.set()
    from core.running.pool import Pool

    # The first page has the processor to itself, if a browser asks for it in time.
    workers_due.wait(2)
    return Pool(int(os.environ.get("LAGWISE_WORKERS", "0")), serving=True)


def await_engine() -> None:
    """Wait for the imports under way. Two threads that import the same packages can see them half loaded."""
    if _starting:
        _imported.wait()


def _warm_up() -> None:
    """Import what the pages need, in the order that a user meets it, so that no first view pays for it."""
    # The first page and the first forecast's worker have the processor to themselves until then.
    if not _stopping.wait(2):
        for module in ("statsmodels.tsa.seasonal", "components.explore.findings", "components.forecast.overview"):
            import_module(module)


def own_up(error: Exception) -> bool:
    """What a page shows for an error that nobody foresaw. Streamlit has already logged its traceback."""
    st.error(
        f"Lagwise could not draw this part ({type(error).__name__}). Your work is saved: press Undo, or go on with "
        "another page. The server's log has the details.",
        icon=":material/bug_report:",
    )
    return True


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Load the engine and start the workers in the background, while the browser loads the page."""
    with ThreadPoolExecutor(1) as background:
        _starting.append(background.submit(_start_pool))
        background.submit(_warm_up)
        try:
            yield
        finally:
            _stopping.set()
            workers_due.set()
            _starting.pop().result().close()
