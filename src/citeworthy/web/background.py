"""The work that goes on while the desk is served, each job in a thread of its own."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from time import monotonic

from citeworthy.publishing import scheduler
from citeworthy.workspace import Workspace

_log = logging.getLogger(__name__)
_PAUSE = 3.0
_PAUSE_AFTER_FAILURE = 30.0
_PATIENCE_AT_EXIT = 5.0


@contextmanager
def working(path: Path, failures: dict[str, str], *, online: bool) -> Iterator[None]:
    """Run the jobs for the length of the block. `failures` holds the cause for each that fails."""
    stop = Event()
    jobs: dict[str, Callable[[Workspace], object]] = {"Learning": lambda w: w.desk.refresh()}
    if online:
        jobs["Reading the sources"] = lambda w: w.sources.follow(stop, on_message=_log.warning)
        jobs["Sending digests"] = lambda w: scheduler.run(path, stop)

    def repeat(name: str) -> None:
        while not stop.is_set():
            try:
                with Workspace(path, create=False) as workspace:
                    while not stop.is_set():
                        failures.pop(name, None)
                        jobs[name](workspace)
                        stop.wait(_PAUSE)
            except Exception as error:
                # A thread that died would leave a desk that looks well and never changes.
                failures[name] = str(error) or repr(error)
                _log.warning("%s failed, and will be tried again: %s", name, failures[name])
                stop.wait(_PAUSE_AFTER_FAILURE)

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
