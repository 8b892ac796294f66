"""The recipe spelled as code: a script and a notebook. Users' text enters only as Python literals."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

from ..reading.read import to_source
from ..recipe import Recipe
from ..samples.catalogue import SAMPLES
from ..saving.project import is_project
from ..source import Source
from ..version import VERSION

WIDTH = 100
_IMPORT = """try:
    from lagwise import core
except ModuleNotFoundError:  # in a checkout of Lagwise
    import core"""
_NOT_FORECASTING = {"exploration", "smoothing", "patterns", "shown_series", "comparing"}
_FORECAST = "forecast = core.forecast(data, recipe=recipe)"


def script(recipe: Recipe, sources: Sequence[Source], paths: Sequence[Path] = ()) -> bytes:
    """A script that prints the forecast as CSV. `paths` say where the data is; else it is in the current folder."""
    blocks = [
        f'"""Print a forecast as CSV. Written by Lagwise {VERSION}."""',
        _IMPORT,
        _recipe(recipe),
        f'{_reading(sources, paths)}\n{_FORECAST}\nprint(core.to_csv(forecast), end="")',
    ]
    return ("\n\n".join(blocks) + "\n").encode()


def notebook(recipe: Recipe, sources: Sequence[Source], paths: Sequence[Path] = ()) -> bytes:
    """A notebook with the script's steps, and then the chart, the totals and the parts."""
    nbformat = import_module("nbformat")
    v4 = nbformat.v4

    steps = (
        (f"# Forecast\n\nWritten by Lagwise {VERSION}. Run every cell to get the same numbers.", _IMPORT),
        ("## The recipe\n\nEvery choice that was made. What it leaves out is chosen from the data.", _recipe(recipe)),
        ("## The data", f"{_reading(sources, paths)}\ndata.summary()"),
        ("## The forecast", f"{_FORECAST}\nforecast"),
        ("## The chart", "outlook = core.outlook(data, recipe=recipe)\noutlook.chart()"),
        ("## Totals\n\nTheir bands come from sample paths.", "outlook.totals()"),
        ("## Why these numbers\n\nThe parts add up to the forecast.", "outlook.parts().tail(outlook.horizon)"),
    )
    cells = [cell for text, code in steps for cell in (v4.new_markdown_cell(text), v4.new_code_cell(code))]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(nbformat.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))).encode()


def sample_name(sources: Sequence[Source]) -> str | None:
    """The name of the sample that these files are, if they are one. A script needs no copy of it."""
    sample = SAMPLES.get(sources[0].name.removesuffix(".csv"))
    return sample.name if sample and list(sources) == [sample.source] else None


def file_names(sources: Sequence[Source]) -> list[str]:
    """What a script calls the files. A newer one often has the name of the first, and one folder must hold both."""
    names: list[str] = []
    for source in sources:
        name, path, copy = source.name, PurePosixPath(source.name), 1
        while name in names:
            copy += 1
            name = f"{path.stem} ({copy}){path.suffix}"
        names.append(name)
    return names


def _reading(sources: Sequence[Source], paths: Sequence[Path]) -> str:
    if not paths and (sample := sample_name(sources)):
        return f"data = core.sample({_literal(sample)}, recipe=recipe)"
    files = [_literal(str(path)) for path in paths] or list(map(_literal, file_names(sources)))
    if paths and is_project(to_source(paths[0])):
        files[0] = f"*core.read_project({files[0]}).sources"
    elif len(files) == 1:
        return f"data = core.read({files[0]}, recipe=recipe)"
    renamed = not paths and file_names(sources) != [source.name for source in sources]
    remark = "# Some files had the same name. Number the later ones as shown.\n" * renamed
    return f"{remark}files = [{', '.join(files)}]\ndata = core.read(files, recipe=recipe)"


def _recipe(recipe: Recipe) -> str:
    choices = recipe.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_FORECASTING)
    if not choices:
        return "recipe = core.Recipe()  # everything is chosen from the data"
    return f"recipe = core.Recipe.parse({_literal(choices)})"


def _literal(value: Any, indent: int = 0, wrap: bool = True) -> str:
    """A JSON value as Python, one item a line where it does not fit on one."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if not isinstance(value, dict | list):
        return repr(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    items = (
        [(f"{_literal(key)}: ", item) for key, item in value.items()]
        if isinstance(value, dict)
        else [("", v) for v in value]
    )
    flat = opening + ", ".join(key + _literal(item, wrap=False) for key, item in items) + closing
    if not wrap or indent + len(flat) <= WIDTH - 30:
        return flat
    entries = [f"{key}{_literal(item, indent + 4)}," for key, item in items]
    # A long run of plain values, such as an uploaded weather forecast, shares lines.
    packed = len(entries) > 12 and not any(isinstance(item, dict | list) for _, item in items)
    across = max(1, (WIDTH + 20 - indent) // (max(map(len, entries), default=0) + 1)) if packed else 1
    lines = [f"{' ' * (indent + 4)}{' '.join(entries[at : at + across])}\n" for at in range(0, len(entries), across)]
    return f"{opening}\n{''.join(lines)}{' ' * indent}{closing}"
