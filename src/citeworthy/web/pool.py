"""Open workspaces, lent to one request at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Annotated

from fastapi import Depends, Request

from citeworthy.model.errors import InputError
from citeworthy.workspace import Workspace

_KEPT_OPEN = 3
# Reading so many documents again takes a second or two.
_REPAIRED_AT_ONCE = 2_000


class WorkspacePool:
    """The one returned last is lent first, since its inbox has the most worked out."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[Workspace] = []
        self._lock = Lock()

    @contextmanager
    def lend(self) -> Iterator[Workspace]:
        """A workspace that no other thread is using."""
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        workspace = idle or Workspace(self._path, create=False)
        # That is left to the background, so that no request waits for it.
        workspace.upkeep.rebuilds_by_itself = False
        workspace.upkeep.largest_repair = _REPAIRED_AT_ONCE
        try:
            yield workspace
        finally:
            with self._lock:
                self._idle.append(workspace)
                if len(self._idle) > _KEPT_OPEN:
                    self._idle.pop(0).close()

    def close(self) -> None:
        """Close those that are not lent."""
        with self._lock:
            while self._idle:
                self._idle.pop().close()


def _borrow(request: Request) -> Iterator[Workspace]:
    with request.app.state.pool.lend() as workspace:
        # Read first, so that a page which follows judgments from here on misses none.
        request.state.last_event = workspace.judgments.last_id()
        yield workspace


def require_network(request: Request) -> None:
    """Refuse, in the demo, whatever would reach another machine."""
    if request.app.state.is_demo:
        raise InputError("the demo stays off the network; run `citeworthy serve` for this")


Lent = Annotated[Workspace, Depends(_borrow, scope="function")]
ONLINE = [Depends(require_network)]
