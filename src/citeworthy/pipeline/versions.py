"""Whether a workspace's models were worked out the way that this release does it."""

import logging
from math import ceil
from time import monotonic

from citeworthy.store import Store

VERSION = 3
"""Raise it when a release computes a feature or keeps history otherwise under the same names."""

_KEY = "models version"
_log = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 60.0


def is_outdated(store: Store) -> bool:
    """Whether the stored version, or the stored names of the features, are another release's."""
    with store.database.reading():
        version, layouts = store.state.get(_KEY, int), store.assessments.layouts()
    if version is None:
        with store.database.writing():
            mark_current(store)
    elif version != VERSION:
        return True
    if not layouts:
        return False
    # Imported late: it needs NumPy.
    from citeworthy.ranking.features import NAMES

    return set(layouts.values()) != {NAMES}


def mark_current(store: Store) -> None:
    """Note that all in the store comes from this release."""
    store.state.put(_KEY, VERSION)


def mark_outdated(store: Store) -> None:
    """Ask for a rebuild."""
    store.state.put(_KEY, 0)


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
