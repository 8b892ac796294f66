import contextlib
import datetime
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from html.parser import HTMLParser

import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.command.main import run
from core.export.export import export_work
from core.export.script import script
from core.running.executor import InProcess
from core.samples.catalogue import SAMPLES
from core.saving.project import Project
from core.source import Source
from tests.support import ROOT, dated, seasonal

HOSTILE = [
    "=1+1",
    "<b>x</b>",
    "![a](b)",
    "%{y}",
    'a "quote"\nand \'\'\' """ \\',
    "</script><script>x()</script>",
    "<r>&</r>",
]


def write_data(path, target="sales", column="price", shops=None, rows=slice(60)):
    price = np.random.default_rng(0).uniform(4, 8, 66).round(2)
    one = dated(seasonal(66) + 100 - 10 * price).round(2).rename_axis("month").rename(target).reset_index()
    one = one.assign(**{column: price})[rows]
    table = pd.concat([one.assign(shop=shop) for shop in shops]) if shops else one
    table.to_csv(path, index=False)
    return path


def full_recipe(target="sales", column="price", text="Spring sale"):
    plan = {"name": text, "assumptions": [{"column": column, "percent": 10, "typed": {"2005-02-01": 4.5}}]}
    forecasting = {
        "recommended": {"kind": "armax", "p": 1},
        "levels": [50, 90],
        "scenarios": [{"name": "Base"}, plan],
        "scenario": text,
        "adjustments": [{"how": "percent", "value": 5, "start": "2005-03", "reason": text}],
    }
    reading = {"target": target, "roles": {column: "known"}}
    comparing = {"models": ["naive"]}
    return core.Recipe.parse({"reading": reading, "horizon": 6, "comparing": comparing, "forecasting": forecasting})


@pytest.fixture
def file(tmp_path):
    return write_data(tmp_path / "sales.csv")


def expected(file, recipe):
    return core.forecast(core.read(file, recipe=recipe), recipe=recipe)


def printed_by(code):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, {})
    return output.getvalue()


def run_notebook(path):
    book, names = nbformat.read(path, 4), {}
    nbformat.validate(book)
    for cell in book.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    return names["forecast"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.charts, self.inside = [], [], [], None
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.inside = (tag, dict(attributes))
        self.tags.append(self.inside)

    def handle_endtag(self, tag):
        self.inside = None

    def handle_data(self, text):
        if self.inside == ("script", {"type": "application/json"}):
            self.charts.append(json.loads(text))
        elif not self.inside or self.inside[0] not in ("script", "style"):
            self.texts.append(text)


def test_the_verb_the_command_the_script_and_the_notebook_give_the_same_numbers(file, tmp_path, capsys):
    recipe = full_recipe()
    table = expected(file, recipe)
    assert list(table) == ["series", "time", "forecast", "lo_50", "hi_50", "lo_90", "hi_90", "unadjusted"]
    project = core.save(file, tmp_path / "work.lagwise", recipe=recipe)
    assert run(["forecast", str(project)]) == 0
    assert capsys.readouterr().out == core.to_csv(table)
    for suffix in (".csv", ".py", ".ipynb"):
        assert run(["forecast", str(project), "-o", str(tmp_path / f"out{suffix}")]) == 0
    assert (tmp_path / "out.csv").read_text() == core.to_csv(table)
    assert printed_by((tmp_path / "out.py").read_text()) == core.to_csv(table)
    pd.testing.assert_frame_equal(run_notebook(tmp_path / "out.ipynb"), table)


def test_the_script_is_short_and_runs_from_any_folder_in_a_process_of_its_own(file, tmp_path):
    out = core.save(file, tmp_path / "again.py", recipe=full_recipe())
    assert len(out.read_text().splitlines()) < 50
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, out], cwd=tmp_path.parent, env=environment, capture_output=True, text=True)
    assert done.stdout == core.to_csv(expected(file, full_recipe())), done.stderr


def test_a_long_run_of_typed_values_shares_lines_in_a_script():
    typed = {f"2024-05-{day:02}": day / 2 for day in range(1, 31)}
    scenario = {"name": "Base", "assumptions": [{"column": "temp", "typed": typed}]}
    recipe, names = core.Recipe.parse({"forecasting": {"scenarios": [scenario]}}), {}
    code = script(recipe, [Source("a.csv", b"")]).decode()
    exec(code.rpartition("\ndata = ")[0], names)
    assert names["recipe"].model_dump() == recipe.model_dump() and len(code.splitlines()) < 40


def test_a_samples_script_needs_no_file():
    recipe = core.Recipe.parse({"reading": {"target": "casual"}, "forecasting": {"model": "naive"}})
    printed = printed_by(script(recipe, [SAMPLES["bikes"].source]))
    assert printed == core.to_csv(expected(SAMPLES["bikes"].source, recipe))


@settings(max_examples=12)
@given(st.text(min_size=1, max_size=60))
def test_any_text_survives_a_script(text):
    recipe, names = full_recipe(text, text, f"_{text}"[:60]), {}
    exec(script(recipe, [Source("a.csv", b"")]).decode().rpartition("\ndata = ")[0], names)
    parts = {"reading", "forecasting"}  # As values: where Lagwise is installed, the script's classes are others.
    assert names["recipe"].model_dump(include=parts) == recipe.model_dump(include=parts)


def test_the_workbook_has_real_dates_and_numbers_a_native_chart_and_every_sheet(file, tmp_path):
    recipe = full_recipe()
    book = openpyxl.load_workbook(core.save(file, tmp_path / "out.xlsx", recipe=recipe))
    assert book.sheetnames == ["Forecast", "Chart", "Totals", "Leaderboard", "Assumptions", "Known ahead"]
    heading, *rows = book["Forecast"].values
    assert rows[0][1] == datetime.datetime(2005, 1, 1)
    pd.testing.assert_frame_equal(pd.DataFrame(rows, columns=heading), expected(file, recipe), check_dtype=False)
    assert len(book["Chart"]._charts[0].series) == 5
    assert {row[0] for row in book["Leaderboard"].values} == {"model", "naive", "armax(p=1)"}
    assert book["Leaderboard"]["C1"].comment.text.startswith("Mean absolute error")
    assert ("Adjustment", "+5% from 2005-03 (Spring sale).") in book["Assumptions"].values
    totals = pd.read_excel(tmp_path / "out.xlsx", "Totals")
    assert totals["forecast"].sum() == pytest.approx(expected(file, recipe)["forecast"].sum())


def test_a_workbook_keeps_the_local_clock_and_writes_early_dates_as_text(tmp_path):
    hourly = pd.Series(seasonal(100, 24), pd.date_range("2024-03-26", periods=100, freq="h", tz="Europe/Paris"))
    book = openpyxl.load_workbook(core.save(hourly, tmp_path / "a.xlsx", horizon=30, model="naive"))
    assert [row[1].hour for row in list(book["Forecast"].values)[21:24]] == [0, 1, 3]
    book = openpyxl.load_workbook(core.save(dated(seasonal(30), "YS", "1800"), tmp_path / "b.xlsx", model="naive"))
    assert book["Forecast"]["B2"].value == "1830-01-01"


def test_the_report_has_every_section_and_refers_to_nothing_outside_itself(file, tmp_path):
    page = Page(core.save(file, tmp_path / "out.html", recipe=full_recipe()))
    assert {"Forecast", "Scenarios", "Data", "Findings", "Comparison", "Assumptions", "Method"} < set(page.texts)
    assert not [tag for tag, attributes in page.tags if tag in ("link", "img") or {"src", "href"} & set(attributes)]
    assert len(page.charts) == 7
    assert "plotly.js v" in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("values", [[3, 5, 4, 6, 7], [0] * 30, [1, 2]], ids=["five", "constant", "two"])
def test_reports_and_workbooks_cope_with_very_little_data(values, tmp_path):
    assert "is expected to" in " ".join(Page(core.save(dated(values), tmp_path / "out.html")).texts)
    assert openpyxl.load_workbook(core.save(dated(values), tmp_path / "out.xlsx"))["Forecast"]["C2"].data_type == "n"


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text_in_every_export(text, tmp_path):
    name = re.sub(r'[/\\\n"<>]', "_", text) + ".csv"
    file = write_data(tmp_path / name, f"{text} t".replace("<r>&</r> t", text), f"{text} c")
    target, column = (found := core.read(file)).columns()[0], found.target
    target, column = (column, target) if target.endswith(" c") else (target, column)
    recipe = full_recipe(target, column, text).set("forecasting.model", "armax")
    table = expected(file, recipe)
    out = {s: core.save(file, tmp_path / f"out{s}", recipe=recipe) for s in (".csv", ".xlsx", ".html", ".py", ".ipynb")}

    assert pd.read_csv(out[".csv"])["series"][0] == ("'" if text.startswith("=") else "") + target
    assert printed_by(out[".py"].read_text(encoding="utf-8")) == core.to_csv(table)
    pd.testing.assert_frame_equal(run_notebook(out[".ipynb"]), table)

    book = openpyxl.load_workbook(out[".xlsx"])
    assert book["Forecast"]["A2"].value == target
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink]
    formulas = re.findall(r"<c:f>(.*?)</c:f>", zipfile.ZipFile(out[".xlsx"]).read("xl/charts/chart1.xml").decode())
    assert all(formula.startswith("Chart!$") for formula in formulas)

    page = Page(out[".html"])
    assert f"Forecast of {target}" in page.texts
    assert "b" not in dict(page.tags) and [tag for tag, _ in page.tags].count("script") == len(page.charts) + 2
    assert not re.search(r"<b>x|<script|%\{y\} [tc]|\"%\{y\}\"", json.dumps(page.charts))


def test_a_panel_is_exported_whole_or_one_series_at_a_time(tmp_path):
    shops = ["=A1", "<i>North</i>", "South"]
    file = write_data(tmp_path / "shops.csv", shops=shops)
    recipe = full_recipe()
    book = pd.read_excel(core.save(file, tmp_path / "all.xlsx", recipe=recipe), None)
    assert set(book["Forecast"]["series"]) == set(book["Totals"]["series"]) == set(shops)
    assert set(shops) < set(Page(core.save(file, tmp_path / "all.html", recipe=recipe)).texts)
    one = InProcess().run(export_work(".xlsx", Project((Source("a.csv", file.read_bytes()),), recipe), "South"))
    for sheet in ("Forecast", "Totals"):
        whole = book[sheet][book[sheet]["series"] == "South"].reset_index(drop=True)
        pd.testing.assert_frame_equal(pd.read_excel(io.BytesIO(one), sheet), whole)


def test_the_command_rolls_a_project_forward_and_scores_its_last_forecast(file, tmp_path, capsys):
    first, second = core.save(file, tmp_path / "a.lagwise", recipe=full_recipe()), tmp_path / "b.lagwise"
    newer = write_data(tmp_path / "newer.csv", rows=slice(60, 64))
    assert run(["forecast", str(first), "--append", str(newer), "-o", str(second)]) == 0
    assert "Against 4 actual values" in capsys.readouterr().err
    earlier, later = core.read_project(second).issued
    assert [str(each.table["time"].min().date()) for each in (earlier, later)] == ["2005-01-01", "2005-05-01"]
    assert run(["forecast", str(first), "--append", str(newer), "-o", str(tmp_path / "b.py")]) == 0
    assert printed_by((tmp_path / "b.py").read_text()) == core.save(second, tmp_path / "b.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "out.pdf"], "names no format"),
        (["-o", "nowhere/out.csv"], "There is no folder"),
        (["-o", "sales.csv"], "is the data file"),
        (["--scenario", "Boom"], "Choose Base"),
        (["--levels", "80,100"], "levels"),
    ],
)
def test_the_command_refuses_what_it_cannot_do_and_loses_nothing(options, message, file, capsys, monkeypatch):
    monkeypatch.chdir(file.parent)
    before = file.read_bytes()
    assert run(["forecast", "sales.csv", *options]) == 2
    assert message in capsys.readouterr().err
    assert file.read_bytes() == before


@pytest.mark.parametrize("suffix", [".py", ".ipynb", ".lagwise"])
def test_data_with_no_file_is_told_what_to_pass(suffix, tmp_path):
    with pytest.raises(core.LagwiseError, match=f"Pass its path.*forecast{suffix}.*to_parquet"):
        core.save(dated(seasonal(30)), tmp_path / f"out{suffix}")


def test_a_pandas_table_is_saved_like_the_file_written_from_it(tmp_path):
    (table := dated(seasonal(30)).to_frame()).to_parquet(path := tmp_path / "y.parquet")
    direct, by_file = (core.save(data, tmp_path / "out.csv", model="theta").read_text() for data in (table, path))
    assert direct == by_file


def test_a_script_tells_files_of_one_name_apart():
    sources = [Source("sales.csv", content) for content in (b"old", b"new")]
    assert 'files = ["sales.csv", "sales (2).csv"]' in script(core.Recipe(), sources).decode()


def test_the_report_describes_hourly_data_with_a_gap(tmp_path):
    series = dated(seasonal(96, 24), "h")
    recipe = core.Recipe(horizon=2).set("forecasting.model", "naive").set("comparing.models", ["naive"])
    text = " ".join(Page(core.save(series.drop(series.index[40]), tmp_path / "out.html", recipe=recipe)).texts)
    assert "95 values, and 1 missing, one per hour from" in text
    assert "The analysis fills them in." in text
