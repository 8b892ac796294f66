"""Totals are only of amounts, over series that do not overlap."""

import numpy as np
import pytest

import core
from core.panels.aggregates import find_aggregates
from core.panels.hierarchy import totals_of
from tests.panels.support import adding_up, panel, sales, wide

PARTS = {name: sales(seed) for seed, name in enumerate("ABCDE")}
WHOLE = sum(PARTS.values())


def total_of(data, **choices):
    return totals_of(data, adding_up(**choices).many.hierarchy).series().to_numpy()


def test_nothing_is_summed_until_the_user_says_so():
    assert set(core.forecast(panel(PARTS), 3, "naive")["series"]) == set(PARTS)


@pytest.mark.parametrize("label", ["World", "All ages", "Total", "All stores", "Insgesamt"])
def test_a_total_in_the_file_is_not_counted_twice_even_if_it_holds_more_than_the_parts(label):
    data = panel({**PARTS, label: WHOLE + sales(9)})
    assert list(find_aggregates(data).series) == [label]
    np.testing.assert_allclose(total_of(data), WHOLE)


def test_totals_and_subtotals_with_plain_names_are_found_by_their_numbers():
    data = panel({"Acme": WHOLE, "Coast": PARTS["A"] + PARTS["D"], **PARTS})
    assert set(find_aggregates(data).series) == {"Acme", "Coast"}
    np.testing.assert_allclose(total_of(data), WHOLE)


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_series_are_not_taken_for_totals(seed):
    rng = np.random.default_rng(seed)
    smooth = rng.uniform(1, 30, (60, 1)) * np.exp(np.cumsum(rng.normal(0.01, 0.002, (60, 30)), axis=1))
    assert not find_aggregates(panel({f"S{place}": row for place, row in enumerate(smooth)})).series


def test_small_counts_that_agree_by_chance_are_not_taken_for_totals():
    starts = np.random.default_rng(0).integers(18, 30, (150, 2, 1))
    cases = (np.arange(30) >= starts[:, 0]) + (np.arange(150) % 2)[:, None] * (np.arange(30) >= starts[:, 1])
    assert not find_aggregates(panel({f"S{place}": row for place, row in enumerate(cases)})).series


def test_names_that_only_resemble_totals_and_mere_multiples_are_kept():
    names = ("Colgate Total", "All Purpose Flour", "Europe", "Asia", "World Foods")
    assert not find_aggregates(panel(dict(zip(names, PARTS.values(), strict=True)))).series
    assert not find_aggregates(panel({f"S{size}": size * sales(0) for size in (1, 2, 3)})).series


def test_groups_of_countries_are_left_out_of_a_list_of_countries():
    countries = ["France", "Japan", "South Africa", "Central African Republic", "American Samoa", *"KLMNOPQRST"]
    groups = ["High income", "Euro area", "Sub-Saharan Africa", "East Asia & Pacific"]
    data = panel({name: sales(seed) for seed, name in enumerate(countries + groups)}, ["Country"])
    assert set(find_aggregates(data).series) == set(groups)


def test_a_file_split_by_age_or_by_region_but_not_both_counts_one_split():
    young, middle, old, north = (sales(seed) for seed in range(4))
    series = {("0-14", "Nationwide"): young, ("15-64", "Nationwide"): middle, ("65+", "Nationwide"): old}
    series |= {("15+", "Nationwide"): middle + old, ("0+", "North"): north, ("0+", "South"): sales(5)}
    np.testing.assert_allclose(total_of(panel(series, ["Age", "Region"], "Cases")), young + middle + old)


def test_rates_raise_a_doubt_by_their_name_or_by_a_total_that_is_below_a_part():
    assert "rate" in find_aggregates(panel(PARTS, target="UnitPrice")).doubt
    assert "smaller than" in find_aggregates(panel({**PARTS, "Total": WHOLE / 5}, target="Value")).doubt
    found = find_aggregates(panel({**PARTS, "Total": WHOLE}))
    assert not found.doubt
    assert "100.0% of Total" in found.check


def test_different_units_are_kept_apart():
    series = {(unit, store): sales(seed + len(unit)) for unit in ("kg", "euro") for seed, store in enumerate("AB")}
    table = wide(core.forecast(panel(series, ["Unit", "Store"]), recipe=adding_up()))
    assert "Total" not in table
    np.testing.assert_allclose(table["Total (Unit: kg)"], table["kg / A"] + table["kg / B"])


def test_the_user_can_overrule_what_is_left_out():
    np.testing.assert_allclose(total_of(panel(PARTS), left_out=["A", "gone"]), WHOLE - PARTS["A"])
    with pytest.raises(core.LagwiseError, match="No two series"):
        total_of(panel(PARTS), left_out=list("ABCD"))
