"""This tab's comparison: its jobs, and what other pages may ask of it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from core.errors import LagwiseError
from core.evaluation.compare import Comparison, comparison_works
from core.evaluation.run import Run
from core.models.contract import Model
from core.running.cache import recall
from core.running.executor import Job

from ..progress import forget, jobs, kept, start
from ..workspace import Workspace, current

_SLOT = "compare:"


def start_comparison(workspace: Workspace) -> dict[str, Job[Any]]:
    """A job for each model on the shown series, by label. Only what is new starts; what is no longer wanted stops."""
    works = comparison_works(workspace.shown, workspace.recipe)
    held = {slot.removeprefix(_SLOT): job for slot, job in jobs().items() if slot.startswith(_SLOT)}
    # All stale jobs go before any new one starts, or a freed worker would take up a stale one from the queue.
    for label, job in reversed(held.items()):
        if label not in works or works[label].key != job.work.key:
            job.cancel()
            forget_run(label)
    return {label: start(_SLOT + label, work) for label, work in works.items()}


def forget_run(*labels: str) -> None:
    """Have these models start afresh at the next view of the page."""
    for label in labels:
        forget(_SLOT + label)


def comparison_of(workspace: Workspace, runs: Mapping[str, Callable[[], Run]]) -> Comparison:
    """The comparison of some finished runs of the shown series."""

    def gather() -> Comparison:
        return Comparison(workspace.shown, workspace.recipe, {label: run() for label, run in runs.items()})

    return kept("comparison", gather, *runs)


def finished_comparison(workspace: Workspace) -> Comparison | None:
    """The comparison of the shown series under the present recipe, if every model has finished. It starts nothing."""
    data, recipe = workspace.shown, workspace.recipe
    try:
        works = comparison_works(data, recipe)
    except LagwiseError:
        return None
    runs: dict[str, Callable[[], Run]] = {}
    for label, work in works.items():
        job, results = jobs().get(_SLOT + label), [recall(key) for key in work.key]
        if all(result is not None for result in results):
            runs[label] = partial(work.combine, results)
        # A failure is never cached, so only the job knows of it.
        elif job is not None and job.work.key == work.key and job.done and not job.cancelled:
            runs[label] = job.result
        else:
            return None
    return comparison_of(workspace, runs)


def recommended_model(workspace: Workspace) -> Model | None:
    """The model that `finished_comparison` recommends, if there is one."""
    comparison = finished_comparison(workspace)
    return comparison.models[comparison.recommended] if comparison and comparison.recommended else None


def add_to_comparison(model: Model | str | dict[str, Any]) -> None:
    """Add a model, by itself, its name or its settings, to the recipe's comparison."""
    workspace = current()
    workspace.change("comparing", workspace.recipe.comparing.adding(model))
