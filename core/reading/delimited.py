"""From text to cells: with a separator, or lined up with spaces."""

import csv
import io
import re
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ..errors import LagwiseError
from .kinds import Kind, kind_of
from .limits import MAX_COLUMNS, check_shape
from .table import Grid, Row, tidied

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
_GAPS = (re.compile(r"\S+(?: \S+)*"), re.compile(r'"[^"]*"|\S+'))
_RUN_TOGETHER = re.compile(r"(?=-\d+\.\d+(?![\d.]))(?:(?<=\.\d)|(?<=\.\d\d)|(?<=\d)(?=-99))")
"""Where a negative number fills its fixed width and touches the one before, as in `1.2-999.9`."""
_SAMPLE = 60


def split_text(text: str, separator: str | None) -> Grid:
    if '="' in text[:5_000]:
        # Exports write ="007" so that a spreadsheet keeps it as text.
        text = re.sub(r'(?m)(?<![^,;\t\n])=(?="[^"\n]*"(?![^,;\t\r\n]))', "", text)
    lines = _sample(text)
    separator = separator or _separator(lines)
    if separator == "spaces":
        apart = partial(_RUN_TOGETHER.sub, " ")
        grid = Grid.of_rows(_aligned(apart(text.expandtabs()).splitlines(), list(map(apart, lines))))
    else:
        grid = _delimited(text, SEPARATORS[separator], lines)
    return Grid(grid.columns, {"separator": separator})


def _sample(text: str) -> list[str]:
    """Lines that may hold data, from all along the text."""
    if len(text) < 200_000:
        lines = text.splitlines()
    else:
        starts = range(0, len(text), len(text) // 4)
        lines = [line for at in starts for line in text[at : at + 50_000].splitlines()[1:-1]] or [text[:50_000]]
    lines = lines[:: len(lines) // (10 * _SAMPLE) + 1]
    lines = [line for line in lines if re.search(r"\d", line) and not line.startswith("#")] or lines
    return [line[:50_000] for line in lines[:: len(lines) // _SAMPLE + 1]]


def _cells(line: str, mark: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
    except csv.Error:
        return line.split(mark)


def _fit(rows: list[list[str]]) -> tuple[float, float]:
    """How many cells of a row are numbers or times, and what share of the row they are, on average."""
    typed = [sum(kind_of(cell.strip(' "')) >= Kind.NUMBER for cell in row[:40]) for row in rows]
    shares = [count / max(1, min(40, len(row))) for count, row in zip(typed, rows, strict=True)]
    return float(np.mean(typed)), float(np.mean(shares))


def _separator(lines: list[str]) -> str:
    """The separator that yields the most numbers and times."""
    if not lines:
        return "comma"
    fits = {}
    for name, mark in SEPARATORS.items():
        rows = [_cells(line, mark) for line in lines]
        if sum(len(row) > 1 for row in rows) >= 0.4 * len(rows):
            count, share = _fit(rows)
            # Commas also sit inside numbers and names, so they must do clearly better.
            fits[name] = (count * (0.6 if name == "comma" else 1), share)
    best = max(fits, key=lambda name: fits[name][0], default=None)
    if best not in (None, "comma"):
        return str(best)
    whole = _fit([[line] for line in lines])[1]
    spaced = max(_fit([gap.findall(line) for line in lines]) for gap in _GAPS)
    if best is None:
        return "spaces" if whole < 0.8 and spaced[0] >= 1 else "comma"
    count, share = _fit([_cells(line, ",") for line in lines])
    return "spaces" if spaced[0] > count and spaced[1] > max(share, 0.8) else "comma"


def _delimited(text: str, mark: str, lines: list[str]) -> Grid:
    """Arrow reads the rows of the usual width; the few others are split one by one and put back in their places."""
    width = max(1, Counter(len(_cells(line, mark)) for line in lines).most_common(1)[0][0]) if lines else 1
    check_shape(text.count("\n") - 1, width)
    if any(f'{mark} "' in line for line in (*lines, text[:1_000])):
        text = re.sub(f'{re.escape(mark)} +"', f'{mark}"', text)
    odd: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = _cells(row.text, mark)
        return "skip"

    names, content = [str(at) for at in range(width)], text.encode()
    try:
        table = arrow_csv.read_csv(
            io.BytesIO(content if content.endswith(b"\n") else content + b"\n"),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 2),
            arrow_csv.ParseOptions(
                delimiter=mark, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise LagwiseError("The text does not split into rows. Check its quotes, or choose a separator.") from None
    grid = _merged([tidied(column.combine_chunks()) for column in table.columns], odd)
    if b'"' in content and len(grid) < content.count(b"\n"):
        for column in grid.columns:
            for at in np.flatnonzero(pc.count_substring(column, "\n").fill_null(0).to_numpy()):
                _check_quotes(column[at].as_py(), int(at) + 1, mark)
    return grid


def _check_quotes(cell: str, row: int, mark: str) -> None:
    """A quote that is never closed swallows the rows below it."""
    swallowed = [line.split(mark) for line in cell[:5_000].splitlines()[1:]]
    if sum(len(cells) > 1 and Kind.TIME in map(kind_of, cells) for cells in swallowed) > len(swallowed) / 2:
        raise LagwiseError(f'Row {row:,} opens a quote (") that runs over the rows below. Close or remove it.')


def _merged(columns: list[Any], odd: dict[int, list[str]]) -> Grid:
    if not odd:
        return Grid(columns)
    others, usual = Grid.of_rows(list(odd.values())).columns, len(columns[0])
    width = max(len(columns), len(others))
    check_shape(usual + len(odd) - 1, width)
    order = np.argsort(np.concatenate([np.delete(np.arange(usual + len(odd)), list(odd)), list(odd)]), kind="stable")
    columns += [pa.nulls(usual, pa.string())] * (width - len(columns))
    others += [pa.nulls(len(odd), pa.string())] * (width - len(others))
    return Grid([pa.concat_arrays(pair).take(order) for pair in zip(columns, others, strict=True)])


def _aligned(lines: list[str], sample: list[str]) -> list[Row]:
    """Cells between runs of spaces. A line with too few or too many is placed by where its words stand."""
    check_shape(0, len(max(lines, key=len, default="").split(None, MAX_COLUMNS)))
    sample = [line.expandtabs() for line in sample] or [""]
    gap = max(_GAPS, key=lambda gap: _fit([gap.findall(line) for line in sample])[::-1])
    counts = Counter(len(gap.findall(line)) for line in sample if _is_data(gap.findall(line)))
    width = max((count for count, seen in counts.items() if seen >= counts.total() / 4), default=1)
    check_shape(len(lines) - 1, width)
    full = [line for line in sample if len(cells := gap.findall(line)) == width and _is_data(cells)]
    spans = np.array([[word.span() for word in gap.finditer(line)] for line in full]).reshape(-1, width, 2)
    edges = np.median(spans, axis=0) if full else np.zeros((1, 2))
    lined_up = len(full) > 1 and bool((np.ptp(spans, axis=0).min(axis=1) <= 2).all())

    def split(line: str) -> Row:
        comment = line.lstrip().startswith(("#", "%"))
        bare = re.sub("[#%]", " ", line, count=1) if comment else line
        for pattern in (gap, *_GAPS):
            cells: list[str] = pattern.findall(bare)
            if len(cells) == width:
                return [line] if comment and _is_data(cells) else cells
        if _is_data(cells) and not comment:
            return _placed(line, gap, edges) if lined_up and len(cells) < width else gap.findall(line)
        return _placed(bare, _GAPS[1], edges) if lined_up and "  " in bare.strip() else _short(line, cells, width)

    return [[cell and cell.strip(' "') for cell in split(line)] for line in lines]


def _short(line: str, words: list[str], width: int) -> Row:
    """A header that is one name short stands over a date and a time; any other such line is a remark."""
    return [words[0], None, *words[1:]] if len(words) == width - 1 > 1 and line[0] != "#" else [line]


def _is_data(cells: list[str]) -> bool:
    kinds = [kind_of(cell.strip('"')) for cell in cells[:12]]
    return 2 * sum(kind >= Kind.MISSING for kind in kinds) >= len(kinds) and max(kinds, default=0) >= Kind.NUMBER


def _placed(line: str, gap: re.Pattern[str], edges: np.ndarray) -> Row:
    cells = [""] * len(edges)
    for word in gap.finditer(line):
        overlap = np.minimum(edges[:, 1], word.end()) - np.maximum(edges[:, 0], word.start())
        cells[overlap.argmax()] += f" {word[0]}"
    return cells
