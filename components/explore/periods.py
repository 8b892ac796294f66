"""The seasonal periods, and the user's say on them."""

from functools import partial

import streamlit as st

from core.diagnostics.periods import period_name
from core.errors import LagwiseError
from core.wording import listed

from ..controls import action, bound
from ..text import plain
from ..workspace import current
from .state import subject


def periods_line() -> None:
    """One line that names the periods, with a control to overrule them."""
    workspace, series = current(), subject()
    given = workspace.recipe.periods
    periods = series.periods if given is None else given

    def described(period: float) -> str:
        return f"{period_name(period, series.timeline)} ({period:,.5g} steps)"

    def save(typed: list[str]) -> None:
        try:
            chosen = sorted({float(text) for text in typed})
        except ValueError:
            raise LagwiseError("A period is a number of steps, such as 7 or 365.25. Type it in digits.") from None
        workspace.change("periods", chosen)

    with st.container(horizontal=True, vertical_alignment="center"):
        source = "found in the data" if given is None else "set by you"
        st.markdown(
            f"**Seasonal periods**, {source}: {plain(listed(map(described, periods)) or 'none')}.", width="content"
        )
        with st.popover("Change", icon=":material/edit:", type="tertiary"):
            offered = {str(p): described(p) for p in sorted({*series.timeline.cycles.values(), *periods})}
            bound(
                st.multiselect,
                "Periods, in steps",
                [str(period) for period in periods],
                save,
                key="periods",
                options=list(offered),
                format_func=lambda text: offered.get(text, text),
                accept_new_options=True,
                placeholder="No season. Choose or type one",
                help="Every page and every model uses these.",
                width=380,
            )
            reset = partial(workspace.change, "periods", None)
            action("Find them in the data", reset, key="periods_found", disabled=given is None)
    if unused := [described(period) for period in periods if period not in series.periods]:
        st.caption(plain(f"Left out here for lack of two full cycles: {listed(unused)}."))
