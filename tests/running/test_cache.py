import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.running import cache
from tests.support import dataset, dated

LONG = dataset(dated(np.arange(60_000), "h"), heat=np.zeros(60_000))


@given(row=st.integers(0, 59_999), column=st.sampled_from(["value", "heat"]))
def test_one_changed_cell_changes_the_fingerprint(row, column):
    frame = LONG.frame.copy()
    frame.loc[row, column] += 1
    assert replace(LONG, frame=frame).fingerprint != LONG.fingerprint == replace(LONG).fingerprint


def test_the_zone_the_name_and_the_roles_are_in_the_fingerprint():
    series = dated([1, 2, 3], "h")
    variants = [
        dataset(series, heat=[1, 1, 2]),
        dataset(series.tz_localize("UTC"), heat=[1, 1, 2]),
        dataset(series.rename("other"), heat=[1, 1, 2]),
        dataset(series, {"heat": "known"}, heat=[1, 1, 2]),
    ]
    assert len({data.fingerprint for data in variants}) == 4


def test_the_cache_stays_within_its_bytes():
    @cache.cached
    def block(number):
        return np.broadcast_to(np.uint8(number), cache.MAX_BYTES // 5)

    first = block(0)
    assert block(0) is first
    for number in range(1, 10):
        block(number)
    assert cache.RESULTS.currsize <= cache.MAX_BYTES
    assert block(0) is not first


def test_callers_at_the_same_moment_share_one_computation():
    calls, together = [], threading.Barrier(8)

    @cache.cached
    def slow():
        calls.append(1)
        threading.Event().wait(0.1)
        return 1

    threads = [threading.Thread(target=lambda: (together.wait(), slow())) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(calls) == 1


def test_errors_are_not_kept():
    outcomes = [1, 0]

    @cache.cached
    def flaky():
        return 1 / outcomes.pop()

    with pytest.raises(ZeroDivisionError):
        flaky()
    assert flaky() == 1
