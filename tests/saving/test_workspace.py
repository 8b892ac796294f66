import errno
import os
import subprocess
import sys

import pytest

from components.workspace import FORKED, Workspace
from core import LagwiseError
from core.saving.project import write_project
from core.saving.shelf import Shelf, data_folder, new_id
from core.source import Source
from tests.support import ROOT

SALES = Source("sales.csv", b"day,sales\n2024-01-01,1\n2024-01-02,2\n2024-01-03,4\n")


def tab(visitor="first", work=None):
    workspace = Workspace(Shelf(visitor))
    workspace.reopen(work) if work else workspace.open((SALES,))
    return workspace


def test_each_change_is_saved_and_can_be_undone_and_redone():
    one = tab()
    one.change("horizon", 2)
    one.change("horizon", 3)
    one.undo()
    assert one.recipe.horizon == tab(work=one.receipt.id).recipe.horizon == 2
    one.redo()
    assert one.recipe.horizon == tab(work=one.receipt.id).recipe.horizon == 3
    one.undo()
    one.change("horizon", 9)
    one.redo()
    assert (one.recipe.horizon, one.news) == (9, ["There is nothing to redo."])


def test_a_refused_change_or_file_loses_nothing():
    one = tab()
    before = one.project
    for attempt in (
        lambda: one.change("horizon", 0),
        lambda: one.open((Source("empty.csv", b"a,b\n1,2\n"),)),
        lambda: one.open((Source("plan.lagwise", b"PK"),)),
    ):
        with pytest.raises(LagwiseError):
            attempt()
    assert one.project == before


def test_an_uploaded_project_brings_its_choices():
    one, other = tab(), tab("second")
    one.change("horizon", 2)
    other.open((Source("renamed.zip", write_project(one.project)),))
    assert (other.sources, other.recipe.horizon) == ((SALES,), 2)


def test_work_can_be_named_reopened_and_deleted():
    one = tab()
    one.rename("January")
    january = one.receipt.id
    one.open((SALES,))
    assert {entry.name for entry in one.shelf.listing()} == {"January", "sales.csv"}
    one.reopen(january)
    assert one.project.name == "January"
    one.delete(january)
    assert one.sources == ()
    assert [entry.name for entry in one.shelf.listing()] == ["sales.csv"]
    assert not (data_folder() / "work" / january).exists()


def test_a_visitor_lists_only_what_they_made_or_opened():
    work = tab().receipt.id
    stranger = Shelf("second")
    assert stranger.listing() == []
    for guess in (new_id(), "..", f"../work/{work}", work[:-1], ""):
        with pytest.raises(LagwiseError):
            stranger.open(guess)
    stranger.open(work)
    assert [entry.id for entry in stranger.listing()] == [work]


def test_two_tabs_keep_both_changes():
    one = tab()
    two = tab(work=one.receipt.id)
    one.change("horizon", 2)
    two.change("horizon", 3)
    assert two.news == [FORKED]
    assert [tab(work=each.receipt.id).recipe.horizon for each in (one, two)] == [2, 3]


def test_a_full_disk_gives_a_message_and_keeps_the_last_good_save(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    one = tab()
    one.change("horizon", 2)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        one.change("horizon", 3)
    assert "No space left" in one.unsaved
    assert (one.recipe.horizon, tab(work=one.receipt.id).recipe.horizon) == (3, 2)
    one.save()
    assert (one.unsaved, tab(work=one.receipt.id).recipe.horizon) == ("", 3)


def test_a_server_killed_while_saving_leaves_the_last_good_save():
    one = tab()
    one.change("horizon", 2)
    script = (
        "import dataclasses, os, sys; from core.saving.shelf import Shelf; shelf = Shelf('first');"
        "project, receipt = shelf.open(sys.argv[1]); os.fsync = lambda _: os._exit(9);"
        "shelf.save(dataclasses.replace(project, recipe=project.recipe.replace(horizon=3)), receipt)"
    )
    assert subprocess.run([sys.executable, "-c", script, one.receipt.id], cwd=ROOT).returncode == 9
    again = tab(work=one.receipt.id)
    assert again.recipe.horizon == 2
    again.change("horizon", 4)
    assert not list(data_folder().rglob("*.part"))
