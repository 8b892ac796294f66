"""JSON-stat, the form in which many statistics offices serve a cube of values."""

import math
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import LagwiseError
from .limits import check_shape
from .table import Table, distinct, tidied


def json_stat(document: Any) -> Table | None:
    """A row for each value, with a column for each dimension. None if the document is no JSON-stat dataset."""
    cube = document.get("dataset", document) if isinstance(document, dict) else None
    if not isinstance(cube, dict) or not isinstance(cube.get("dimension"), dict) or "value" not in cube:
        return None
    try:
        return _unfolded(cube)
    except LookupError, TypeError, ValueError, AttributeError:
        raise LagwiseError("The JSON-stat values do not match their dimensions. Export the file again.") from None


def _unfolded(cube: dict[str, Any]) -> Table:
    # The first version of the format lists the dimensions one level further down.
    names = cube.get("id") or cube["dimension"]["id"]
    labels = [_labels(cube["dimension"][name]["category"]) for name in names]
    shape, values = [len(each) for each in labels], cube["value"]
    check_shape(len(values), len(names) + 1)
    if isinstance(values, dict):
        places, values = np.array(list(map(int, values)), int), list(values.values())
    else:
        places = np.arange(len(values)).reshape(math.prod(shape))
    columns = [pa.array(each).take(at) for each, at in zip(labels, np.unravel_index(places, shape), strict=True)]
    columns.append(pa.array(values, pa.string()))
    named = dict(zip(distinct([*names, "value"]), map(tidied, columns), strict=True))
    return Table(named, np.arange(1, len(places) + 1), {"decimal": "point"})


def _labels(category: dict[str, Any]) -> list[str]:
    labels = category.get("label", {})
    index = category.get("index") or list(labels)
    codes = sorted(index, key=lambda code: int(index[code])) if isinstance(index, dict) else index
    return [str(labels.get(code, code)) for code in codes]
