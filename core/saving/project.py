"""A project: the original files, the recipe and the issued forecasts. docs/projects.md gives the format."""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from os import PathLike
from typing import IO, Annotated, Any

import pandas as pd
from pydantic import Field

from ..dataset import Dataset
from ..errors import LagwiseError, reason
from ..reading.read import load, to_source
from ..recipe import Recipe
from ..source import Source
from ..spec import Spec
from ..version import VERSION

FORMAT = 1
MANIFEST = "lagwise.json"
MOST_BYTES = 1_000 * 2**20
MOST_MANIFEST_BYTES = 20 * 2**20
MOST_ISSUED_CELLS = 50_000_000

Member = Annotated[str, Field(pattern=r"^[0-9a-f]{64}(\.parquet)?$")]
"""Members are named by their content, so no name in a project can point anywhere else."""


@dataclass(frozen=True, eq=False)
class Issued:
    """A forecast as it was handed over, kept so that it can be scored later."""

    table: pd.DataFrame
    """`series, time, forecast` and any bounds."""
    model: str
    made: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    facts: dict[str, Any] = field(default_factory=dict)
    """JSON values that later scoring needs, such as the typical miss in backtests."""

    @cached_property
    def source(self) -> Source:
        return Source("issued", self.table.to_parquet(index=False))


@dataclass(frozen=True)
class Project:
    sources: tuple[Source, ...]
    recipe: Recipe = field(default_factory=Recipe)
    issued: tuple[Issued, ...] = ()
    name: str = ""

    @property
    def data(self) -> Dataset:
        """The data, read as the recipe says."""
        return load(self.sources, self.recipe.reading)


class _FileEntry(Spec):
    name: str
    member: Member


class _IssuedEntry(Spec):
    model: str
    made: datetime
    facts: dict[str, Any]
    member: Member


class _Manifest(Spec):
    format: int
    lagwise: str
    name: str
    files: tuple[_FileEntry, ...] = Field(min_length=1, max_length=1_000)
    recipe: dict[str, Any]
    issued: tuple[_IssuedEntry, ...] = Field(max_length=10_000)


def members(project: Project) -> dict[str, bytes]:
    """A project's contents by name, with the manifest last."""
    files = [_FileEntry(name=source.name, member=source.fingerprint) for source in project.sources]
    issued = [
        _IssuedEntry(model=one.model, made=one.made, facts=one.facts, member=f"{one.source.fingerprint}.parquet")
        for one in project.issued
    ]
    recipe = project.recipe.model_dump(mode="json", exclude_defaults=True)
    manifest = _Manifest(
        format=FORMAT, lagwise=VERSION, name=project.name, files=tuple(files), recipe=recipe, issued=tuple(issued)
    )
    return {
        **{entry.member: source.content for entry, source in zip(files, project.sources, strict=True)},
        **{entry.member: one.source.content for entry, one in zip(issued, project.issued, strict=True)},
        MANIFEST: manifest.model_dump_json(indent=2).encode(),
    }


def from_members(member: Callable[[str], bytes]) -> Project:
    """The project whose contents `member` gives by name. Whatever is wrong with them raises a `LagwiseError`."""
    try:
        described = json.loads(member(MANIFEST))
        newer = described["format"] > FORMAT
        if not newer:
            manifest = _Manifest.parse(described)
            contents = {name: member(name) for name in {entry.member for entry in manifest.files}}
            sources = tuple(Source(entry.name, contents[entry.member]) for entry in manifest.files)
            issued = tuple(Issued(_table(member(e.member)), e.model, e.made, e.facts) for e in manifest.issued)
            return Project(sources, Recipe.parse(manifest.recipe), issued, manifest.name)
    except Exception as error:
        raise _damaged(error) from None
    raise LagwiseError(
        f"This project has format {described['format']}, from a newer Lagwise; this one opens up to format {FORMAT}. "
        "Upgrade Lagwise to open it."
    )


def write_project(project: Project) -> bytes:
    """The bytes of a `.lagwise` file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members(project).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def is_project(source: Source) -> bool:
    """Whether a file is a project, or is named as one."""
    zipped = source.content.startswith(b"PK") and MANIFEST.encode() in source.content[-200_000:]
    return zipped or source.name.lower().endswith(".lagwise")


def read_project(path_or_buffer: str | PathLike[str] | IO[Any] | Source) -> Project:
    """Open a `.lagwise` file. Nothing in it is run, and nothing is written."""
    content = to_source(path_or_buffer).content
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    except Exception as error:
        raise _damaged(error) from None
    if sum(sizes.values()) > MOST_BYTES or sizes.get(MANIFEST, 0) > MOST_MANIFEST_BYTES:
        raise LagwiseError(f"This project unpacks to over {MOST_BYTES // 2**20:,} MB, the limit. Save a smaller one.")

    def member(name: str) -> bytes:
        with archive.open(name) as packed:
            # One byte more than declared, so that the checksum is tested and an understated size costs nothing.
            return packed.read(sizes[name] + 1)

    return from_members(member)


def _table(content: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(content))
    if file.metadata.num_rows * file.metadata.num_columns > MOST_ISSUED_CELLS:
        raise ValueError("an issued forecast is too large")
    table = file.read().to_pandas()
    if "series" not in table or table["time"].dtype.kind != "M" or table["forecast"].dtype.kind != "f":
        raise ValueError("an issued forecast lacks its series, times or values")
    return table


def _damaged(error: Exception) -> LagwiseError:
    return LagwiseError(
        f"This project is damaged, or is not a Lagwise project ({reason(error).rstrip('.')}). "
        "Open another copy of it, or start again from the data file."
    )
