"""The whole glossary: the terms, with every model, smoother and feature as it describes itself."""

from functools import cache

from ..features.registry import FEATURES
from ..models.registry import MODELS
from ..smoothing.registry import SMOOTHERS
from .terms import TERMS, Term


@cache
def entries() -> tuple[Term, ...]:
    """In alphabetical order."""
    taken = {name.lower() + ending for term in TERMS for name in term.names for ending in ("", "s")}
    kinds = [
        Term((kind.title,), kind.about(), topic)
        for topic, registry in (("Smoothing", SMOOTHERS), ("Models", MODELS), ("Features", FEATURES))
        for kind in registry
        if kind.title.lower() not in taken
    ]
    return tuple(sorted([*TERMS, *kinds], key=lambda term: term.name.lower()))


def entry(name: str) -> Term:
    """The first entry of this name."""
    return next(term for term in entries() if name in term.names)


def search(query: str) -> list[Term]:
    """The entries that hold every word of the query: exact names first, then parts of names, then the rest."""
    words = _words(query)

    def rank(term: Term) -> int:
        if words in map(_words, term.names):
            return 0
        return 1 if holds(*term.names) else 2

    def holds(*texts: str) -> bool:
        text = " ".join(texts).lower()
        return all(word in text for word in words)

    return sorted((term for term in entries() if holds(*term.names, term.meaning, term.topic)), key=rank)


def _words(text: str) -> list[str]:
    return text.lower().replace("-", " ").split()
