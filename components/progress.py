"""Running work from a page, with progress and Cancel."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from core.running.executor import Job
from core.running.tasks import Priority, Work

from .server import executor
from .text import plain
from .workspace import current

QUIET_SECONDS = 0.3
POLL_SECONDS = 0.2


def jobs() -> dict[str, Job[Any]]:
    """This tab's jobs, by slot. They go on through a page switch, and end when the tab closes."""
    held: dict[str, Job[Any]] = st.session_state.setdefault("jobs", {})
    _until_disconnected(held)
    return held


def _cancel_all(held: dict[str, Job[Any]]) -> None:
    while held:
        held.popitem()[1].cancel()


@st.cache_resource(scope="session", on_release=_cancel_all, show_spinner=False)
def _until_disconnected(_held: dict[str, Job[Any]]) -> dict[str, Job[Any]]:
    return _held


def forget(slot: str) -> None:
    """Drop the job in `slot`, so that the next view of the page starts it afresh."""
    jobs().pop(slot, None)


def kept[T](slot: str, make: Callable[[], T], *more: object) -> T:
    """The last thing made in `slot`, until a job starts or the data, the recipe or `more` change. So a return to a page
    finds all that was worked out from it, such as scores and sample paths."""
    workspace = current()
    key = (workspace.panel.fingerprint, workspace.recipe, *more)
    held: dict[str, tuple[object, T]] = st.session_state.setdefault("kept", {})
    if slot not in held or held[slot][0] != key:
        held[slot] = key, make()
    return held[slot][1]


def start[T](slot: str, work: Work[T], priority: Priority = Priority.ASKED) -> Job[T]:
    """The job in `slot` if it does these tasks; otherwise a new one, which replaces and cancels the old."""
    old = jobs().get(slot)
    if old is not None and old.work.key == work.key:
        old.work = work
        return old
    st.session_state.pop("kept", None)
    job = jobs()[slot] = executor(priority).start(work, priority)
    if old is not None:
        old.cancel()
    return job


def wait[T](slot: str, work: Work[T], label: str, priority: Priority = Priority.ASKED) -> T | None:
    """The result of `work`, or None if the user cancelled it. Any click interrupts the wait, but not the work."""
    job = start(slot, work, priority)
    place = st.empty()
    if not job.wait(QUIET_SECONDS):
        began = time.monotonic() - QUIET_SECONDS
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.progress(0.0, plain(label))
            st.button("Cancel", key=f"cancel:{slot}", on_click=job.cancel, icon=":material/close:")
        while not job.wait(POLL_SECONDS):
            bar.progress(job.progress, f"{plain(label)} · {time.monotonic() - began:.0f} s")
        place.empty()
    if not job.cancelled:
        try:
            return job.result()
        except Exception:
            # A failure is not kept: the next view of the page tries again.
            forget(slot)
            raise
    with place.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{plain(label)}: cancelled.")
        st.button("Run again", key=f"again:{slot}", on_click=forget, args=(slot,), icon=":material/refresh:")
    return None
