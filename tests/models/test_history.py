import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core.models.prediction import PROBABILITIES, bands, normal_quantiles, student_quantiles

from .helpers import history, noise


def remembered(lengths):
    memo = {}
    return [history(noise(length), memo=memo).remember("key", lambda length=length: length) for length in lengths]


def test_a_search_is_reused_until_the_history_has_grown_by_half():
    assert remembered([40, 50, 60, 61, 70]) == [40, 40, 40, 61, 61]


@given(st.lists(st.integers(5, 60), min_size=1, max_size=6))
def test_a_search_from_a_later_origin_is_never_reused(lengths):
    assert all(searched <= length for searched, length in zip(remembered(lengths), lengths, strict=True))


def test_regressors_drop_the_commonest_label_and_whatever_the_past_never_varied():
    known = {"sky": ["sun", "sun", "rain", "sun", "snow"], "new": [0, 0, 0, 0, 1], "price": [1, 2, 3, 4, 5]}
    table = history(noise(4), 1, known=known).regressors
    assert table.to_dict("list") == {"sky: rain": [0, 0, 1, 0, 0], "price": [1, 2, 3, 4, 5]}


def test_seasons_are_named_by_the_calendar():
    hourly = history(noise(10), freq="h")
    assert [hourly.season_name(period) for period in (24, 168)] == ["Daily season", "Weekly season"]
    assert history(noise(10), freq="YS").season_name(11) == "Season of about 11 years"


@given(st.floats(1, 99.9))
def test_any_level_of_normal_bands_is_exact(level):
    found = bands(normal_quantiles(np.array([3.0]), 2.0), [level])
    np.testing.assert_allclose(np.ravel(list(found.values())), stats.norm(3, 2).interval(level / 100), atol=1e-7)


def test_student_quantiles_agree_with_scipy():
    np.testing.assert_allclose(student_quantiles(np.array([3.0]), 2.0, 4)[0], stats.t(4, 3, 2).ppf(PROBABILITIES))
