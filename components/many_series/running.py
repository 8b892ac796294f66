"""When work on a whole panel starts."""

from collections.abc import Callable
from functools import partial

from core.panels.overview import Overview, overview_work
from core.running.executor import InProcess
from core.running.tasks import Work

from ..controls import action
from ..progress import wait
from ..workspace import Workspace

FEW_SERIES = 300
FEW_ROWS = 100_000


def is_small(workspace: Workspace) -> bool:
    """Whether forecasting every series once is quick enough to start unasked."""
    return len(workspace.panel.rows) <= FEW_SERIES and len(workspace.panel.frame) <= FEW_ROWS


def on_request[T](
    workspace: Workspace, slot: str, work: Callable[[], Work[T]], button: str, doing: str, at_once: bool = False
) -> T | None:
    """The result, with progress and Cancel, once the user has pressed `button`. It then follows the choices."""
    slot = f"many:{slot}"
    if at_once or workspace.view.get(slot):
        return wait(slot, work(), doing)
    ask = partial(workspace.view.update, {slot: True})
    action(button, ask, key=f"start:{slot}", type="primary", icon=":material/play_arrow:")
    return None


def light[T](workspace: Workspace, slot: str, work: Work[T], doing: str) -> T | None:
    """Light work on a small panel runs here, so that it never queues behind a backtest."""
    return InProcess().run(work) if is_small(workspace) else wait(f"many:{slot}", work, doing)


def overview_of(workspace: Workspace) -> Overview | None:
    return light(workspace, "overview", overview_work(workspace.panel, workspace.recipe), "Describing every series")
