"""The definitions in `terms.md`, and the ways to find one. It imports nothing of Lagwise, so any module may use it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

EVERYDAY = "Basics"
"""The topic of words too common for a tooltip on every label that holds one."""


@dataclass(frozen=True)
class Term:
    names: tuple[str, ...]
    meaning: str
    topic: str

    @property
    def name(self) -> str:
        return self.names[0]


def _read() -> tuple[Term, ...]:
    terms, topic = [], ""
    for row in Path(__file__).with_suffix(".md").read_text("utf-8").splitlines():
        if row.startswith("## "):
            topic = row[3:]
        elif row.startswith("- "):
            names, meaning = row[2:].split(": ", 1)
            terms.append(Term(tuple(names.split(" | ")), meaning, topic))
    return tuple(terms)


TERMS = _read()
_BY_NAME = {name.lower(): term for term in TERMS for name in term.names}


def named(name: str) -> Term | None:
    """The technical term of exactly this name."""
    term = _BY_NAME.get(name.lower())
    return term if term and term.topic != EVERYDAY else None


def terms_in(label: str) -> list[Term]:
    """The technical terms in a label, as whole words or their plurals. Of two that overlap, the longer counts."""
    return list(dict.fromkeys(_BY_NAME[name] for name in _pattern().findall(label.lower())))


@cache
def _pattern() -> re.Pattern[str]:
    names = sorted(filter(named, _BY_NAME), key=len, reverse=True)
    return re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, names))})s?(?![\w-])")
