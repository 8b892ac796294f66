"""Labels that are written once for a group of rows: as a caption above it, or in its first row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .kinds import Kind, kind_of
from .numbers import holds_numbers
from .table import Cells, Row, is_filled, sample_of

_MOST_CAPTIONS = 20_000


def captions(columns: list[Cells], above: list[Row]) -> dict[str, Cells]:
    """The caption over each row as a column, if the first group has one `above` and a later group has one too."""
    first = [cells[0] for row in above[-3:] if len(cells := [cell for cell in row if cell]) == 1]
    if not first or len(columns) < 2 or sum(cells.null_count == 0 for cells in columns) > 1:
        return {}
    lone = np.sum([is_filled(cells) for cells in columns], axis=0) == 1
    if not 0 < lone.sum() <= min(_MOST_CAPTIONS, len(lone) / 2):
        return {}
    kind = kind_of(first[-1])
    if kind not in (Kind.TEXT, Kind.YEAR) or Kind.YEAR in map(kind_of, sample_of(columns[0].filter(~lone), 5)):
        return {}
    labels = [first[-1], *pc.coalesce(*(cells.filter(lone) for cells in columns)).to_pylist()]
    labels = pa.array([label if kind_of(label) == kind else None for label in labels], pa.string())
    if len(labels) - labels.null_count < 2:
        return {}
    return {"Year" if kind == Kind.YEAR else "Section": pc.fill_null_forward(labels).take(np.cumsum(lone))}


def with_labels_repeated(cells: dict[str, Cells], clock: np.ndarray) -> dict[str, Cells]:
    """The columns, with a label on every row if it is written only where the times start again."""
    sparse = [name for name, column in cells.items() if len(column) / 2 <= column.null_count < len(column) - 1]
    if not sparse:
        return cells
    moves = np.sign(np.diff(clock).view("i8"))
    starts = np.append(True, moves == -np.sign(moves.sum()))
    heads = [name for name in sparse if cells[name][0].is_valid and starts[is_filled(cells[name])].all()]
    labels = [name for name in heads if not holds_numbers(cells[name]) or name == next(iter(cells))]
    return cells | {name: pc.fill_null_forward(cells[name]) for name in labels}
