"""The Symbols tab."""

from functools import partial

import streamlit as st

from core.charts.likeness import symbols_chart

from ..chart import download_csv, show_chart
from ..controls import view_choice
from ..date_range import ranged_chart
from ..forms import recipe_form
from ..page import section
from ..text import plain
from .state import CALL, found, show_table

GUIDE = (
    "The blue line is the series as the string alone gives it back. Narrow the dates to see the letters.",
    "An ABBA letter is a straight piece with a length and a rise. A SAX letter is a level; 1d-SAX adds a slope.",
    "Red stretches needed a rare ABBA letter that is far from every common one.",
)
CLOSE_UP, CROWDED = 60, 500
_TITLES = {"method": "Method", "symbols": "Symbols", "letters": "Letters used", "compression": "Values a symbol"}


@section
def symbols_tab() -> None:
    with st.spinner("Spelling the series", show_time=True):
        symbols = found().symbols
    st.markdown(plain(symbols.headline))
    options = {"options": list(symbols.methods), "required": True, "label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        method = view_choice(st.segmented_control, "Method", "patterns:method", "ABBA", **options)
        edges, label = symbols.methods[method].edges, f"Only the last {CLOSE_UP} symbols"
        close = len(edges) > CROWDED and view_choice(st.toggle, label, "patterns:close_up", True)
    draw, call = partial(symbols_chart, symbols, method), f"{CALL}.symbols.table"
    if close:
        show_chart(draw(slice(edges[-1 - CLOSE_UP], None)), "symbols_close_up", GUIDE, call)
    else:
        ranged_chart(draw, symbols.subject.times[symbols.first :], "symbols", GUIDE, call)
    table = symbols.table.reset_index(names="method")
    text = symbols.table.loc[method, "string"]
    st.code(text, language=None, wrap_lines=True, height=110 if len(text) > 400 else "content")
    recipe_form("patterns.symbols")
    show_table(table, _TITLES | {"error": "Typical error"}, compression="%.1f")
    download_csv("The three strings", lambda: table, "strings")
    if symbols.rare.empty:
        st.caption("No letter is both rare and far from the common ones, so no stretch stands out as unusual.")
    else:
        st.markdown("**Unusual stretches**")
        titles = {"start": "From", "end": "To", "rise": "Rise", "letter": "Letter", "uses": "Times used"}
        show_table(symbols.rare, titles)
