"""The result cache: keyed on fingerprints and settings, bounded in bytes, shared by everyone in the process."""

import dataclasses
import os
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, cast

import cachetools
import numpy as np
import pandas as pd

from ..spec import Spec
from ..version import VERSION

MAX_BYTES = int(os.environ.get("LAGWISE_CACHE_MB", "512")) * 2**20


def size_of(value: object) -> int:
    """Roughly the bytes that a result keeps alive."""
    if isinstance(value, pd.DataFrame):
        # Quicker than `memory_usage`, which builds a Series and costs as much as a short fit.
        return sum(_column_size(column) for _, column in value.items()) + int(value.index.nbytes) + 2_000
    if isinstance(value, pd.Series | pd.Index):
        return int(value.memory_usage(deep=True)) + 1_000
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    if isinstance(value, Mapping):
        return sys.getsizeof(value) + sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return sys.getsizeof(value) + sum(map(size_of, value))
    if dataclasses.is_dataclass(value):
        return 128 + sum(size_of(getattr(value, field.name)) for field in dataclasses.fields(value))
    return sys.getsizeof(value)


def _column_size(column: pd.Series) -> int:
    return int(column.nbytes if column.dtype.kind != "O" else column.memory_usage(index=False, deep=True))


def key_of(value: object) -> Hashable:
    """What identifies an argument: a fingerprint, a setting's JSON, or a plain value."""
    if isinstance(value, Spec):
        return type(value).__name__, value.model_dump_json()
    if isinstance(value, list | tuple):
        return tuple(map(key_of, value))
    return cast(Hashable, getattr(value, "fingerprint", value))


RESULTS: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(MAX_BYTES, getsizeof=size_of)
GUARD = threading.Condition()


def cached[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Keep a pure function's results. Callers share them, so none may change one. Errors are not kept.

    Arguments are datasets, sources, specs, hashable values and tuples of those. Pass only the part of the recipe
    that the result depends on. A second caller with the same arguments waits for the first.
    """

    def key(*args: object, **kwargs: object) -> Hashable:
        return VERSION, function.__module__, function.__qualname__, key_of(args), key_of(sorted(kwargs.items()))

    return cast(Callable[P, T], cachetools.cached(RESULTS, key=key, condition=GUARD)(function))


def recall(key: Hashable) -> Any:
    """The result kept under `key`, or None."""
    with GUARD:
        return RESULTS.get(key)


def remember(key: Hashable, result: object) -> None:
    """Keep a result, unless it alone is larger than the cache."""
    if size_of(result) <= MAX_BYTES:
        with GUARD:
            RESULTS[key] = result
