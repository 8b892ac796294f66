"""The `save` verb: a forecast as a file, in the format that its suffix names."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..forecasting.forecast import asking, forecast_work
from ..forecasting.recommendation import without_stale
from ..inputs import horizon_of, resolve
from ..models.contract import Model
from ..reading.read import read, to_source
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work
from ..saving.project import Project, is_project, read_project, write_project
from ..wording import listed
from .csv import to_csv

MEDIA_TYPES = {
    ".csv": "text/csv",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".html": "text/html",
    ".py": "text/x-python",
    ".ipynb": "application/x-ipynb+json",
    ".lagwise": "application/zip",
}


def save(
    data: Data | pd.DataFrame | Project | str | PathLike[str],
    out: str | PathLike[str],
    *,
    horizon: int | None = None,
    model: str | Model | None = None,
    recipe: Recipe | None = None,
    executor: Executor | None = None,
) -> Path:
    """Forecast every series and write `out`: `.csv`, `.xlsx`, `.html`, `.py`, `.ipynb` or `.lagwise`.

    The last three need the original file, so for them `data` is the path of a data file or of a project.
    """
    out, given, paths = Path(out), None, []
    if isinstance(data, Dataset | pd.Series | pd.DataFrame):
        given, recipe = resolve(read(data, recipe=recipe) if isinstance(data, pd.DataFrame) else data, recipe)
        project = Project(())
    elif isinstance(data, Project):
        project = data
    else:
        source, paths = to_source(data), [Path(data)] if isinstance(data, str | PathLike) else []
        project = read_project(source) if is_project(source) else Project((source,))
    recipe = asking(recipe or project.recipe, model)
    project = replace(
        project, recipe=without_stale(recipe.replace(horizon=recipe.horizon if horizon is None else horizon), recipe)
    )
    check_destination(out, paths)
    write_file(out, (executor or InProcess()).run(export_work(out.suffix, project, paths=paths, data=given)))
    return out


def export_work(
    suffix: str, project: Project, name: str | None = None, paths: Sequence[Path] = (), data: Dataset | None = None
) -> Work[bytes]:
    """The work behind one file. Tables and reports can be narrowed to the series `name`; the rest cover them all.

    `paths` tell a script where the data is. `data` stands in for the files of a project that has none.
    """
    suffix = suffix.lower()
    if suffix in (".py", ".ipynb", ".lagwise") and not project.sources:
        raise LagwiseError(
            f"A {suffix} file needs the data as a file. Pass its path instead of the data, as in "
            f'core.save("sales.csv", "forecast{suffix}"). If it has no file, first write one with pandas\' to_parquet.'
        )
    data, recipe = resolve(project.data if data is None else data, project.recipe)
    if suffix == ".csv":
        return forecast_work(data, recipe, name, detail=name is not None).then(lambda r: to_csv(r.table).encode())
    if suffix == ".lagwise":
        from ..forecasting.rolling import with_issued

        return forecast_work(data, recipe).then(lambda result: write_project(with_issued(project, result)))
    if suffix in (".py", ".ipynb"):
        from .script import notebook, script

        content = (script if suffix == ".py" else notebook)(recipe, project.sources, [p.resolve() for p in paths])
        return Work([], lambda _: content)
    from .handover import handover_work
    from .report import report
    from .workbook import check_size, workbook

    if suffix == ".xlsx":
        check_size(horizon_of(data, recipe) * (1 if name else len(data.rows)))
    work = handover_work(data, recipe, name, [source.name for source in project.sources])
    return work.then(workbook if suffix == ".xlsx" else report)


def check_destination(out: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work is done, a file that cannot be written or that holds the user's data."""
    if out.suffix.lower() not in MEDIA_TYPES:
        raise LagwiseError(f"'{out.name}' names no format. End it in {listed(MEDIA_TYPES, last='or')}.")
    if not out.parent.is_dir():
        raise LagwiseError(f"There is no folder '{out.parent}'. Make it, or choose another.")
    if out.suffix.lower() != ".lagwise" and out.exists() and any(p.exists() and out.samefile(p) for p in inputs):
        raise LagwiseError(f"'{out.name}' is the data file, and would be lost. Choose another name.")


def write_file(out: Path, content: bytes) -> None:
    """Write whole or not at all, so that a full disk leaves any earlier file as it was."""
    draft = out.with_name(f".{out.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(out)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise LagwiseError(f"'{out}' could not be written: {error.strerror}. Close it, or choose another.") from None
