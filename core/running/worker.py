"""What a worker process does when it starts."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from .importing import import_for_good

_SESSION_NICENESS = Path("/proc/self/autogroup")
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def set_up(niceness: int, modules: Sequence[str]) -> None:
    """Keep to one thread, yield to the pages, die with the parent, and import `modules` ahead of need."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    if sys.platform != "win32":
        _stand_back(niceness)
    # The default action ends the worker even inside compiled code; the pool then ends its children.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    import_for_good(*modules, package=__package__)


def _stand_back(niceness: int) -> None:
    """Lead a process group, at a low priority.

    Linux may share the processor between sessions first, and a browser is in another one. To yield to it too, the
    worker needs a session of its own, with the same niceness.
    """
    os.nice(niceness)
    if not (niceness and os.access(_SESSION_NICENESS, os.W_OK)):
        os.setpgid(0, 0)
        return
    os.setsid()
    for _ in range(100):
        try:
            _SESSION_NICENESS.write_text(str(niceness))
        except BlockingIOError:
            time.sleep(0.1)  # Linux takes one such change in a tenth of a second, from all of a machine's users.
        except OSError:
            return  # Forbidden here. The worker still works, and only yields less.
        else:
            return


def end_children(worker: int) -> None:
    """End what a worker started, such as Prophet's CmdStan. On POSIX that is its process group, itself included."""
    with contextlib.suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            for child in psutil.Process(worker).children(recursive=True):
                child.kill()
        else:
            os.killpg(worker, signal.SIGKILL)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        end_children(os.getpid())
        os._exit(1)
