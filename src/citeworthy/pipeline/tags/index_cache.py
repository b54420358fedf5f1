"""Keeping an index in memory in step with the tagged posts in the store."""

from collections.abc import Iterable

import numpy as np

from citeworthy.candidates.tags.index import PostIndex
from citeworthy.store.tags import StoredTags, TaggedPost


class IndexCache:
    """An index that outlives transactions. Its post 0 is the store's number `first`."""

    def __init__(self) -> None:
        self.first = 0
        self._index = PostIndex()
        self._last: TaggedPost | None = None

    def index(self, stored: StoredTags) -> PostIndex:
        """The index, as the store stands."""
        # If this is interrupted, the next call starts afresh.
        last, self._last = self._last, None
        rows = stored.changed_since(last.revision) if last else []
        if rows[:1] == [last] and (len(rows) == 1 or stored.first() == self.first):
            self._take(sorted(rows[1:]))
            self._last = rows[-1]
        else:
            # It is new, the oldest posts were dropped, or what it last saw was rolled back.
            self._index, self.first = PostIndex(), stored.first()
            self._take(stored.all())
            self._last = stored.last_changed()
        return self._index

    def _take(self, rows: Iterable[TaggedPost]) -> None:
        index = self._index
        for row in rows:
            if row.number - self.first < len(index):
                index.remove(row.number - self.first)
            else:
                index.add(row.time, row.author, row.tags.split(), np.frombuffer(row.terms, "<i4"))
