"""What every page begins and ends with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps

import streamlit as st

from core.errors import LagwiseError
from core.recipe import Recipe
from core.samples.catalogue import SAMPLES

from .controls import action, bound
from .navigation import STEPS, STOPS, link_to
from .plotting import style_charts
from .saved_work import keep_informed, sidebar
from .text import plain
from .workspace import Workspace, current


@contextmanager
def guarded() -> Iterator[None]:
    """Show an error that the user can put right in place, and carry on below it."""
    try:
        yield
    except LagwiseError as error:
        st.error(plain(error), icon=":material/error:")


def show(page: st.Page) -> None:
    """Run a page inside the frame that all pages share."""
    style_charts()
    sidebar()
    with st.sidebar:
        keep_informed(page.url_path)
    before = current().receipt
    with guarded():
        page.run()
    if current().receipt != before or current().news:
        keep_informed(page.url_path)


def section[**P](draw: Callable[P, None]) -> Callable[P, None]:
    """A guarded fragment: a control inside it redraws this part alone. Read the recipe inside, not from arguments."""

    @wraps(draw)
    def inside(*args: P.args, **kwargs: P.kwargs) -> None:
        if current().news:
            keep_informed()
        with guarded():
            draw(*args, **kwargs)

    return st.fragment(inside)


def begin(name: str, needs_data: bool = True, one_series: bool = True) -> Workspace:
    """The page's title, and a picker if the data is a panel. With no data, offer the samples and stop."""
    workspace, stop = current(), STOPS[name]
    st.set_page_config(page_title=f"{stop.title} · Lagwise")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(stop.title, anchor=False)
        if one_series and workspace.sources and len(names := workspace.panel.names) > 1:
            save = partial(workspace.change, "shown_series")
            label = f"Series, of {len(names):,}"
            shown, totals = (
                (workspace.forecast_name, workspace.totals) if name == "forecast" else (workspace.shown_name, [])
            )
            bound(st.selectbox, label, shown, save, key="shown_series", options=[*totals, *names], width=380)
    if needs_data and not workspace.sources:
        st.write("There is no data yet. Try a sample, or open a file of your own.")
        offer_samples()
        link_to("data", "Open a file")
        st.stop()
    return workspace


def offer_samples() -> None:
    """A button for each sample."""
    with st.container(horizontal=True):
        for sample in SAMPLES.values():
            action(sample.title, partial(open_sample, sample.name), key=f"sample:{sample.name}", help=sample.about)


def open_sample(name: str) -> None:
    current().open((SAMPLES[name].source,), Recipe(reading=SAMPLES[name].reading))


def end(name: str) -> None:
    """Links to the next step and, past the optional ones, to the forecast."""
    names = [stop.name for stop in STEPS]
    following = names[names.index(name) + 1 :] if name in names else names[-1:]
    with st.container(horizontal=True):
        if len(following) > 1:
            link_to(following[0], f"Next: {STOPS[following[0]].title}")
        if following:
            link_to("forecast", "Skip to Forecast" if len(following) > 1 else "Next: Forecast")
