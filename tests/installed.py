"""Install Lagwise outside the checkout, with no extras, and use it there. CI runs `python -m tests.installed`."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.browser import driver
from tests.browser.driver import ROOT


def output(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(requirement, folder):
    folder.mkdir()
    programs, data = folder / "venv" / "bin", folder / "airline.csv"
    shutil.copy(ROOT / "core" / "samples" / "data" / data.name, data)
    output("uv", "venv", "-q", "--python", shutil.which("python"), "venv", cwd=folder)
    output("uv", "pip", "install", "-q", "--python", programs / "python", requirement, cwd=folder)

    rows = output(programs / "lagwise", "forecast", data, cwd=folder).splitlines()
    assert rows[0] == "series,time,forecast,lo_80,hi_80,lo_95,hi_95", rows[0]
    assert [row.split(",")[1] for row in rows[1:]] == [f"1961-{month:02}-01" for month in range(1, 13)], rows
    assert "theta" in output(programs / "lagwise", "compare", data, "--models", "naive,theta", cwd=folder)
    assert 'pip install ".[deep]"' in output(programs / "lagwise", "models", cwd=folder)
    output(programs / "lagwise", "forecast", data, "--model", "naive", "-o", "report.html", cwd=folder)
    script = (
        "from importlib.util import find_spec; from lagwise import core;"
        "print(len(core.forecast(core.sample('sunspots'))), find_spec('core'), find_spec('pages'))"
    )
    assert output(programs / "python", "-c", script, cwd=folder).split() == ["5", "None", "None"]

    with driver.serve(folder / "home", [programs / "lagwise"], cwd=folder) as server, driver.chromium() as browser:
        page = driver.new_page(browser)
        page.goto(server.url)
        driver.upload(page, data)
        driver.await_trace(page, "Forecast")
    print(f"ok: {folder.name}")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        output("uv", "build", "-q", "--out-dir", scratch, cwd=ROOT)
        check(next(scratch.glob("*.whl")), scratch / "wheel")
        check(f"git+{ROOT.as_uri()}", scratch / "git")


if __name__ == "__main__":
    main()
