"""The loop that sends scheduled digests while the desk is served."""

import logging
from pathlib import Path
from threading import Event

from citeworthy.workspace import Workspace

_log = logging.getLogger(__name__)


def run(path: Path, stop: Event, pause: float = 10.0) -> None:
    """Send what is due every `pause` seconds until `stop` is set. Meant for a thread of its own."""
    while not stop.is_set():
        try:
            with Workspace(path, create=False) as workspace:
                for schedule, digest in workspace.publishing.digests.send_due():
                    if digest is None:
                        _log.warning("the digest to %s failed: %s", schedule.to, schedule.error)
        except Exception as error:
            # Nothing was noted as sent, and a thread that died would never try again.
            _log.warning("cannot send digests: %r", error)
        stop.wait(pause)
