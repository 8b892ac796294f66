"""What starts and stops with the server."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.running.executor import Executor

_running: list["Executor"] = []


def executor() -> "Executor":
    """The server's workers. With no server, as under AppTest, work runs in this process."""
    if not _running:
        from core.running.executor import InProcess

        _running.append(InProcess())
    return _running[-1]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    from core.running.pool import Pool

    with Pool(int(os.environ.get("LAGWISE_WORKERS", "0")), serving=True) as pool:
        _running.append(pool)
        Thread(target=import_module, args=("components.page",), daemon=True).start()
        try:
            yield
        finally:
            _running.remove(pool)
