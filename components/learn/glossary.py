"""The glossary, with a search box."""

from collections.abc import Sequence

import streamlit as st

from core.glossary.search import search
from core.glossary.terms import Term
from core.wording import counted

from ..page import section
from ..text import plain


@section
def glossary() -> None:
    hint = "A term, or words from its meaning: MASE, band, unit root"
    query = st.text_input(
        "Search the glossary", key="term", bind="query-params", placeholder=hint, type="search", live=True
    )
    found = search(query)
    if not found:
        st.info("No entry holds all of those words. Try fewer, or the start of a word.", icon=":material/search_off:")
        return
    st.caption(counted(len(found), "entry", "entries"))
    definitions(found)


def definitions(terms: Sequence[Term]) -> None:
    def written(term: Term) -> str:
        others = f" ({plain(', '.join(term.names[1:]))})" if term.names[1:] else ""
        return f"**{plain(term.name)}**{others} :gray[:small[· {term.topic}]]  \n{plain(term.meaning)}"

    st.markdown("\n\n".join(map(written, terms)))
