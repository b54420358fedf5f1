"""Telling how long a rebuild that nobody asked for has yet to go."""

import logging
from math import ceil
from time import monotonic

_log = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 60.0


class Countdown:
    """Is told of the documents that are read, and now and then logs the time that is left."""

    def __init__(self, documents: int) -> None:
        self._documents = documents
        self._read = 0
        self._start: tuple[float, int] | None = None
        self._due = _FIRST_PAUSE

    def __call__(self, documents: int) -> None:
        now = monotonic()
        self._read += documents
        # The first batch waits for libraries and the matcher, and says nothing of the pace.
        started, first = self._start = self._start or (now, self._read)
        spent, left = now - started, self._documents - self._read
        if spent >= self._due and documents and left > 0:
            self._due = spent + min(spent, _LONGEST_PAUSE)
            minutes = ceil(spent * left / (self._read - first) / 60)
            _log.warning(f"{self._read:,} of {self._documents:,} read; about {minutes} min to go")
