"""The work that goes on while the desk is served, each job in a thread of its own."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import TypeAlias

from citeworthy.model.backoff import backoff
from citeworthy.workspace import Workspace

_log = logging.getLogger(__name__)
_FIRST_RETRY, _LONGEST_RETRY = 10.0, 300.0
_PATIENCE_AT_EXIT = 5.0


Job: TypeAlias = Callable[[Workspace, Event], float]
"""Does some work, and tells how many seconds to wait before the next."""


def _rebuild(workspace: Workspace, stop: Event) -> float:
    workspace.upkeep.largest_repair = inf
    start = monotonic()
    workspace.upkeep.rebuild_if_due()
    # However often an editor undoes old judgments, repairs take a fraction of the machine's time.
    return 3.0 + 4 * (monotonic() - start)


def _learn(workspace: Workspace, stop: Event) -> float:
    workspace.desk.refresh(search=False)
    workspace.editions.learn_if_due()
    return 3.0


def _index(workspace: Workspace, stop: Event) -> float:
    return 0.1 if workspace.desk.index_some() else 10.0


def _follow(workspace: Workspace, stop: Event) -> float:
    workspace.sources.follow(stop, on_message=_log.warning)
    return 0.0


def _send(workspace: Workspace, stop: Event) -> float:
    for schedule, digest in workspace.publishing.digests.send_due():
        if digest is None:
            _log.warning("the digest to %s failed: %s", schedule.to, schedule.error)
    return 10.0


_LOCAL: dict[str, Job] = {"Rebuilding": _rebuild, "Learning": _learn, "Indexing": _index}
_LIVE: dict[str, Job] = {"Reading the sources": _follow, "Sending digests": _send}


@contextmanager
def working(path: Path, failures: dict[str, str], *, online: bool) -> Iterator[None]:
    """Run the jobs for the length of the block. `failures` holds the cause for each that fails."""
    stop, jobs = Event(), _LOCAL | _LIVE if online else _LOCAL

    def repeat(name: str) -> None:
        in_a_row = 0
        while not stop.is_set():
            try:
                failures.pop(name, None)
                with Workspace(path, create=False) as workspace:
                    while not stop.wait(jobs[name](workspace, stop)):
                        in_a_row = 0
            except Exception as error:
                # A thread that died would leave a desk that looks well and never changes.
                failures[name] = str(error) or repr(error)
                _log.warning("%s failed, and will be tried again: %s", name, failures[name])
                in_a_row += 1
                stop.wait(backoff(in_a_row, _FIRST_RETRY, _LONGEST_RETRY))

    threads = [Thread(target=repeat, args=(name,), name=name, daemon=True) for name in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        deadline = monotonic() + _PATIENCE_AT_EXIT
        for thread in threads:
            thread.join(max(0.0, deadline - monotonic()))
