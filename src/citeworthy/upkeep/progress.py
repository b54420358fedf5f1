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
        self._started = monotonic()
        self._due = _FIRST_PAUSE

    def __call__(self, documents: int) -> None:
        self._read += documents
        spent, left = monotonic() - self._started, self._documents - self._read
        if spent >= self._due and self._read and left > 0:
            self._due = spent + min(spent, _LONGEST_PAUSE)
            minutes = ceil(spent / self._read * left / 60)
            _log.warning(f"{self._read:,} of {self._documents:,} read; about {minutes} min to go")
