import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.saving.project import MANIFEST, Issued, Project, read_project, write_project
from core.source import Source

SALES = Source('../=1+1 "a"\n.csv', b"day,sales\n2024-01-01,1\n2024-01-02,2\n2024-01-03,4\n")
TIMES = pd.date_range("2024-03-31", periods=4, freq="h", tz="Europe/Berlin")
TABLE = pd.DataFrame({"series": "<b>x</b>", "time": TIMES, "forecast": [0.1, 1 / 3, 1e-9, 1e12]})
RECIPE = core.Recipe(horizon=3, periods=()).set("forecasting.model", "naive")
PROJECT = Project((SALES,), RECIPE, (Issued(TABLE, "naive", facts={"mae": 1.5}),), "Plan")
WRITTEN = write_project(PROJECT)


def reopened(content):
    return read_project(io.BytesIO(content))


def with_manifest(change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(WRITTEN)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(change(json.loads(old.read(name)))) if name == MANIFEST else old.read(name))
    return buffer.getvalue()


def test_a_project_comes_back_whole_and_writes_nothing(tmp_path, monkeypatch):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    project = reopened(WRITTEN)
    assert (project.sources, project.recipe, project.name) == ((SALES,), RECIPE, "Plan")
    [issued] = project.issued
    pd.testing.assert_frame_equal(issued.table, TABLE)
    assert (issued.model, issued.made, issued.facts) == ("naive", PROJECT.issued[0].made, {"mae": 1.5})
    assert list(tmp_path.rglob("*")) == [inner]


def test_a_file_of_format_1_still_opens_whole():
    path = Path(__file__).with_name("format-1.lagwise")
    project = read_project(path)
    with zipfile.ZipFile(path) as archive:
        stored = json.loads(archive.read(MANIFEST))
    assert stored["format"] == 1
    assert project.recipe.model_dump(mode="json", exclude_defaults=True) == stored["recipe"]
    assert (project.name, [source.name for source in project.sources]) == ("Plan", ["sales.csv", "april.csv"])
    [issued] = project.issued
    assert (issued.model, issued.facts, list(issued.table["forecast"])) == ("naive", {"mae": 1.5}, [126.0, 126.0])
    # The last value is 127, and an adjustment adds 10% in the second month.
    assert list(core.forecast(project.data, recipe=project.recipe)["forecast"]) == pytest.approx([127, 139.7])


def test_a_newer_project_asks_for_an_upgrade():
    with pytest.raises(core.LagwiseError, match=r"format 2, from a newer Lagwise.*Upgrade"):
        reopened(with_manifest(lambda manifest: {**manifest, "format": 2, "surprise": 1}))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        WRITTEN[:-30],
        with_manifest(lambda manifest: []),
        with_manifest(lambda manifest: {**manifest, "files": [{"name": "a", "member": "../../elsewhere"}]}),
        with_manifest(lambda manifest: {**manifest, "recipe": {"forecasting": {"model": {"kind": "os.system"}}}}),
    ],
    ids=["empty", "cut short", "no manifest", "member outside", "unknown model"],
)
def test_a_damaged_project_says_so(content):
    with pytest.raises(core.LagwiseError, match="damaged"):
        reopened(content)


def test_an_oversized_project_is_refused_unread(monkeypatch):
    monkeypatch.setattr("core.saving.project.MOST_BYTES", 100)
    with pytest.raises(core.LagwiseError, match="the limit"):
        reopened(WRITTEN)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(WRITTEN) - 1), st.integers(0, 255)), min_size=1, max_size=4))
def test_changed_bytes_give_the_same_project_or_an_error(edits):
    content = bytearray(WRITTEN)
    for place, byte in edits:
        content[place] = byte
    try:
        project = reopened(bytes(content))
    except core.LagwiseError:
        return
    assert (project.sources, project.recipe) == ((SALES,), RECIPE)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "model", "x"]), inner),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.sampled_from(list(core.Recipe.model_fields)), JSON)
def test_any_value_in_the_recipe_gives_a_project_or_an_error(name, value):
    try:
        project = reopened(with_manifest(lambda manifest: {**manifest, "recipe": {name: value}}))
    except core.LagwiseError:
        return
    assert reopened(write_project(project)).recipe == project.recipe
