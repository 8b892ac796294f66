"""Users' text on a page."""

import re

_SPECIAL = re.compile(r"[\\`*_\[\]<>#$~|&]|^[-+]|(?<=^\d)[.)](?= )")
# Links, emoji codes and arrows are found after escapes are undone, so a word joiner has to break them up.
_JOINS = re.compile(r"(:(?=[^\s\d])|www(?=\.)|@|-(?=[->])|<(?=[-=])|>(?==))", re.IGNORECASE)


def plain(text: object) -> str:
    """Text that shows as written in anything that renders Markdown: labels, headings, alerts, metrics, options.

    Any sentence from `core` may hold a column's name, so it goes through here too.
    """
    joined = _JOINS.sub("\\1\u2060", " ".join(str(text).split()))
    return _SPECIAL.sub(r"\\\g<0>", joined)
