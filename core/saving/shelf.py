"""Saved work: one unzipped project in a folder named by an unguessable id."""

import contextlib
import hashlib
import json
import os
import re
import secrets
import shutil
import threading
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import platformdirs

from ..errors import LagwiseError
from .project import MANIFEST, Project, from_members, members

_ID = re.compile(r"[0-9a-f]{32}")
_WRITING = threading.Lock()


def new_id() -> str:
    return secrets.token_hex(16)


def is_id(text: object) -> bool:
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def data_folder() -> Path:
    return Path(os.environ.get("LAGWISE_HOME") or platformdirs.user_data_dir("lagwise", appauthor=False))


@dataclass(frozen=True)
class Receipt:
    """Which saved work a tab holds, and the state that the tab last saw it in."""

    id: str
    revision: str


@dataclass(frozen=True)
class Listed:
    id: str
    name: str
    saved: datetime


class Shelf:
    """The saved work that one visitor made or opened. Nothing here lists anyone else's."""

    def __init__(self, visitor: str, folder: Path | None = None) -> None:
        self._home = folder or data_folder()
        # Hashed, so that a listing of the folder gives nobody's cookie away.
        self._own = self._home / "visitors" / _digest(visitor.encode())

    def listing(self) -> list[Listed]:
        """The work last used comes first."""
        found = []
        for mark in self._own.glob("*"):
            manifest = self._home / "work" / mark.name / MANIFEST
            with contextlib.suppress(OSError):
                saved = datetime.fromtimestamp(manifest.stat().st_mtime).astimezone()
                found.append((mark.stat().st_mtime_ns, Listed(mark.name, _name_in(manifest), saved)))
        return [entry for _, entry in sorted(found, key=lambda pair: -pair[0])]

    def open(self, work: str) -> tuple[Project, Receipt]:
        folder = self._folder(work)
        with _WRITING:
            revision = _revision(folder)
            if revision is None:
                raise LagwiseError("That saved work is not here. It was deleted, or the link is cut short.")
            project = from_members(lambda name: (folder / name).read_bytes())
        # Work still opens on a full disk.
        with contextlib.suppress(OSError):
            self._mark(work)
        return project, Receipt(work, revision)

    def save(self, project: Project, receipt: Receipt | None) -> Receipt:
        """Save over the work on the receipt; or under a new id, if there is none or someone has changed it since.

        The manifest is replaced last and in one step, so a failure at any point leaves the last good save.
        """
        contents = members(project)
        with _WRITING:
            kept = receipt is not None and _revision(self._folder(receipt.id)) == receipt.revision
            work = receipt.id if receipt and kept else new_id()
            folder = self._folder(work)
            try:
                self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._mark(work)
                for name, content in contents.items():
                    if name == MANIFEST or not (folder / name).exists():
                        _write(folder / name, content)
            except OSError as error:
                if not kept:
                    shutil.rmtree(folder, ignore_errors=True)
                raise LagwiseError(
                    f"Your latest changes are not saved: {error.strerror or 'the disk refused them'}. The last good "
                    "save is kept. Free some disk space, or download the project from the Forecast page."
                ) from None
            for path in folder.iterdir():
                if path.name not in contents:
                    path.unlink(missing_ok=True)
        return Receipt(work, _digest(contents[MANIFEST]))

    def delete(self, work: str) -> None:
        with _WRITING:
            shutil.rmtree(self._folder(work), ignore_errors=True)
            (self._own / work).unlink(missing_ok=True)

    def _folder(self, work: str) -> Path:
        if not is_id(work):
            raise LagwiseError("That is not a link to saved work. Check that it was copied whole.")
        return self._home / "work" / work

    def _mark(self, work: str) -> None:
        self._own.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._own / work).touch()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _revision(folder: Path) -> str | None:
    try:
        return _digest((folder / MANIFEST).read_bytes())
    except OSError:
        return None


def _name_in(manifest: Path) -> str:
    try:
        described = json.loads(manifest.read_bytes())
        return str(described["name"] or described["files"][0]["name"])
    except ValueError, LookupError, TypeError:
        return "Damaged work"


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{path.name}.{new_id()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
