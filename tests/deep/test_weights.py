import shutil

import pytest

import core
from core.command.main import run
from core.errors import LagwiseError
from core.models.deep.weights import FILES, FOLDER_SETTING, Download, weights_of
from core.models.registry import MODELS
from tests.support import dataset, dated, eventually, seasonal

from .helpers import TINY_BOLT, needs_extra

pytestmark = needs_extra
SERIES, WEIGHTS = dated(seasonal(48)), TINY_BOLT.weights
IN_RECIPE = core.Recipe().set("forecasting.model", TINY_BOLT)


def test_a_recipe_never_downloads_but_naming_the_model_does_once(hub):
    with pytest.raises(LagwiseError, match=r"needs its weights \(35 MB\)"):
        core.forecast(SERIES, recipe=IN_RECIPE)
    assert not hub.asked
    named = core.forecast(SERIES, model=TINY_BOLT)
    assert set(hub.asked) == set(FILES)
    assert (WEIGHTS.found() / FILES[1]).stat().st_size / 1e6 == pytest.approx(WEIGHTS.megabytes, abs=0.5)
    hub.asked.clear()
    assert core.forecast(SERIES, model=TINY_BOLT).equals(named) and not hub.asked


def test_offline_the_command_says_what_to_copy_where(no_weights, tmp_path, capsys):
    SERIES.rename_axis("month").to_csv(tmp_path / "sales.csv")
    assert run(["forecast", str(tmp_path / "sales.csv"), "--model", "auto-max"]) == 2
    message = " ".join(capsys.readouterr().err.split())
    assert all(word in message for word in ("could not be downloaded", "amazon/chronos-2", FOLDER_SETTING, *FILES))


def test_offline_the_rest_of_a_comparison_finishes(no_weights):
    status = core.compare(SERIES, 3, ["naive", TINY_BOLT]).leaderboard["status"]
    assert status[0] == "ok" and FOLDER_SETTING in status[1]


def test_a_panel_does_not_fall_back_for_want_of_weights(no_weights):
    with pytest.raises(LagwiseError, match="needs its weights"):
        core.forecast(dataset({"a": SERIES, "b": 2 * SERIES}), recipe=IN_RECIPE)


def test_the_users_own_folder_needs_no_hub(hub, tmp_path, monkeypatch):
    shutil.copytree(hub.folder, tmp_path / "chronos-bolt-tiny")
    monkeypatch.setenv(FOLDER_SETTING, str(tmp_path))
    assert len(core.forecast(SERIES, 3, TINY_BOLT)) == 3 and not hub.asked


def test_weights_that_were_copied_in_part_are_named(hub, tmp_path, monkeypatch):
    folder = shutil.copytree(hub.folder, tmp_path / "chronos-bolt-tiny")
    (folder / FILES[1]).write_bytes((folder / FILES[1]).read_bytes()[:100_000])
    monkeypatch.setenv(FOLDER_SETTING, str(tmp_path))
    with pytest.raises(LagwiseError, match="chronos-bolt-tiny' could not be read"):
        core.forecast(SERIES, recipe=IN_RECIPE)


def test_a_cancelled_download_leaves_no_weights_and_can_be_started_again(hub):
    hub.flowing.clear()
    download = Download(WEIGHTS)
    assert 1 < eventually(lambda: download.megabytes > 1 and download.megabytes) <= 15.1
    download.cancel()
    hub.flowing.set()
    download._thread.join()
    assert WEIGHTS.folder is None and not download.failure
    again = Download(WEIGHTS)
    eventually(lambda: not again.running)
    assert (WEIGHTS.found() / FILES[1]).read_bytes() == (hub.folder / FILES[1]).read_bytes()


def test_a_blend_needs_its_members_weights_each_once():
    blend = MODELS.parse({"kind": "blend", "members": ["ets", "chronos2", "auto-max"]})
    assert [weights.repository for weights in weights_of([blend])] == ["amazon/chronos-2"]
