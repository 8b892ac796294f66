"""One series that fails or hangs is reported, gets a labelled fallback, and stops no other."""

import numpy as np
import pytest

import core
from core.export.handover import handover_work
from core.forecasting.forecast import forecast_work
from core.models.classical.baselines import Drift
from core.panels.fallbacks import fallbacks
from core.running.tasks import execute
from tests.panels.support import adding_up, panel, sales, wide


def test_one_failure_in_a_thousand_is_labelled_in_the_export(monkeypatch):
    usual = Drift.fit

    def fit(self, history, request):
        if history.name == "S500":
            raise ArithmeticError("it diverged")
        return usual(self, history, request)

    monkeypatch.setattr(Drift, "fit", fit)
    table = core.forecast(panel({f"S{seed}": sales(seed, 8) for seed in range(1_000)}), 2, "drift")
    assert len(table) == 2_000
    assert np.isfinite(table["forecast"]).all()
    labelled = table[table["fallback"] != ""]
    assert set(labelled["series"]) == {"S500"}
    assert "Seasonal naive. ArithmeticError: it diverged" in core.to_csv(labelled)


@pytest.mark.parametrize("add_up", [False, True])
def test_a_series_that_hangs_gets_a_fallback_and_the_totals_still_add_up(add_up):
    work = forecast_work(panel({name: sales(seed) for seed, name in enumerate("ABC")}), adding_up(add_up=add_up))
    *earlier, last = work.tasks
    apart = last.apart()
    pieces = [{"error": "It hung."} if task.data.names == ["B"] else execute(*task.pack()) for task in apart.tasks]
    result = work.combine([*(execute(*task.pack()) for task in earlier), apart.combine(pieces)])
    assert fallbacks(result.run) == {"B": "It hung."}
    table = wide(result.table)
    assert table[list("ABC")].notna().all(axis=None)
    if add_up:
        np.testing.assert_allclose(table["Total"], table[list("ABC")].sum(axis=1))


def test_a_panel_with_no_failure_has_no_fallback_column():
    assert "fallback" not in core.forecast(panel({"A": sales(0), "B": sales(1)}), 2, "naive")


def test_a_workbook_of_a_large_panel_costs_no_more_than_its_forecast():
    data, recipe = panel({f"S{seed}": sales(seed, 8) for seed in range(301)}), core.Recipe()
    assert handover_work(data, recipe).key == forecast_work(data, recipe).key
