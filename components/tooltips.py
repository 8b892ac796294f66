"""Tooltips, which take their definitions from the glossary."""

from collections.abc import Iterable
from typing import Any

from core.glossary.terms import Term, named, terms_in

from .text import plain

MOST_OPTIONS = 8


def tooltip(label: str, note: str | None = None, options: Iterable[str] = ()) -> str | None:
    """The definitions of the terms in a label and among its options, then the control's own `note`."""
    terms = dict.fromkeys([*terms_in(label), *filter(None, map(named, options))])
    paragraphs = [defined(term) for term in terms if term.meaning not in (note or "")]
    return "\n\n".join([*paragraphs, *([note] if note else [])]) or None


def widget_tooltip(label: str, settings: dict[str, Any]) -> str | None:
    """`tooltip` for a widget's arguments. Options without a `format_func` are the user's own names, and no terms."""
    options, title = settings.get("options", ()), settings.get("format_func")
    titles = [str(title(option)) for option in options] if title and len(options) <= MOST_OPTIONS else []
    return tooltip(label, settings.get("help"), titles)


def defined(term: Term) -> str:
    return f"**{plain(term.name)}.** {plain(term.meaning)}"
