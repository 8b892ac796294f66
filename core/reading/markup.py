"""Tables in HTML or in Excel's XML form, which banks and brokers often hand out under the suffix .xls."""

import re
from html import unescape

from .limits import MAX_COLUMNS, check_shape
from .table import Grid

_TAG = re.compile(r"<(/?)(?:\w+:)?([!?\w-]+)([^<>]*)>")
_ROWS, _CELLS, _HIDDEN = ("tr", "row"), ("td", "th", "cell"), ("script", "style", "sup", "comment")


def looks_like_markup(text: str) -> bool:
    return bool(re.match(r"\s*<(!doctype|html|\?xml|table|meta|head|body|div|style)\b", text[:200], re.IGNORECASE))


def markup_cells(text: str) -> Grid:
    """The rows of every table in the text, with an empty row after each table."""
    check_shape(sum(text.count(tag) for tag in ("<tr", "<TR", "<Row")) - 1)
    rows: list[list[str]] = [[]]
    inside, hidden, end, skip = False, False, 0, 0
    for tag in _TAG.finditer(text):
        if inside and not hidden:
            rows[-1][-1] += text[end : tag.start()]
        closes, name, end = bool(tag[1]), tag[2].lower(), tag.end()
        if name in _HIDDEN:
            hidden = not closes
        elif (name in _ROWS and not closes) or (name == "table" and closes):
            rows.append([])
            inside, skip = False, 0
        elif name in _CELLS and (inside := not closes):
            blanks = max(skip, _number("index", tag[3]) - 1 - len(rows[-1]))
            check_shape(0, len(rows[-1]) + blanks)
            rows[-1] += [""] * (blanks + 1)
            skip = max(_number("colspan", tag[3]) - 1, _number("mergeacross", tag[3]))
        elif name == "br" and inside:
            rows[-1][-1] += " "
    return Grid.of_rows([[unescape(cell) for cell in row] for row in rows[1:]])


def _number(attribute: str, attributes: str) -> int:
    found = re.search(rf"""[ :]{attribute}=["']?([0-9]{{1,9}})""", attributes, re.IGNORECASE) if attributes else None
    return min(int(found[1]), MAX_COLUMNS) if found else 0
