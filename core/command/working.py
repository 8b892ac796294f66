"""Running a command's work."""

import argparse
import os
from collections.abc import Sequence

from ..running.cluster import Cluster
from ..running.executor import Executor, InProcess, Job
from ..running.tasks import Work
from .progress import progress


def add_work_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--horizon", type=int, metavar="H", help="steps to look ahead")
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        default=os.environ.get("LAGWISE_SCHEDULER"),
        help="run on this Dask scheduler, such as tcp://127.0.0.1:8786",
    )


def perform[T](works: Sequence[Work[T]], label: str, options: argparse.Namespace) -> list[T]:
    """Each work's result. On a terminal, work that takes over a second shows its progress."""
    jobs: list[Job[T]] = []
    tasks = sum(len(work.tasks) for work in works)
    with (
        progress(label, lambda: sum(job.done or job.progress for job in jobs) / len(works)),
        _executor(tasks, options.scheduler) as executor,
    ):
        jobs += [executor.start(work) for work in works]
        return [job.result() for job in jobs]


def _executor(tasks: int, scheduler: str | None) -> Executor:
    if scheduler:
        return Cluster(scheduler)
    # A worker takes longer to start than most single tasks take to run.
    if tasks <= 1:
        return InProcess()
    from ..running.pool import Pool

    return Pool()
