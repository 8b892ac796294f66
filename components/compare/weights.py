"""Fetching a pretrained model's weights, at the press of a button and never otherwise."""

import itertools
from collections.abc import Iterable, Iterator

import streamlit as st

from core.models.contract import Model
from core.models.deep.weights import Download, Weights, lacking

from ..progress import forget, jobs
from ..text import plain

POLL_SECONDS = 0.5

_downloads: dict[Weights, Download] = {}
"""Shared by all tabs, as the weights are."""


def offer_downloads(models: Iterable[Model], key: str) -> bool:
    """A button or a progress bar for each set of weights that `models` lack. Says whether they lack any."""
    waited: set[Weights] = st.session_state.setdefault("awaited weights", set())
    missing = lacking(models)
    if arrived := {weights for weights in waited if weights.folder}:
        # The runs that failed for want of them start afresh. Those that succeeded are in the cache.
        waited -= arrived
        for slot in [slot for slot, job in jobs().items() if job.done and not job.cancelled]:
            forget(slot)
    waited.update(missing)
    for weights in missing:
        download, slot = _downloads.get(weights), f"{key}:{weights.repository}"
        with st.container(border=True):
            if download and download.running:
                _progress(download, slot, itertools.count())
                continue
            if download and download.failure:
                st.error(plain(download.failure), icon=":material/cloud_off:")
            else:
                st.markdown(f"{weights.title} needs its weights. They are fetched once, from Hugging Face.")
            st.button(
                f"Download {weights.megabytes:,} MB",
                key=f"weights:{slot}",
                on_click=_start,
                args=(weights,),
                icon=":material/download:",
                help=weights.offline,
            )
    return bool(missing)


def _start(weights: Weights) -> None:
    if not (weights in _downloads and _downloads[weights].running):
        _downloads[weights] = Download(weights)


@st.fragment(run_every=POLL_SECONDS)
def _progress(download: Download, slot: str, polls: Iterator[int]) -> None:
    # Never on the first draw, which is part of the page's own.
    if next(polls) and not download.running:
        st.rerun()
    title, total = download.weights.title, download.weights.megabytes
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(download.megabytes / total, 1.0), f"{title}: {download.megabytes:,.0f} of {total:,} MB")
        st.button("Cancel", key=f"cancel:{slot}", on_click=download.cancel, icon=":material/close:")
