"""Keeping an index in memory in step with the tagged posts in the store."""

import numpy as np

from citeworthy.store.tags import StoredTags, TaggedPost
from citeworthy.tags.index import PostIndex


class Memory:
    """An index that outlives transactions. Its post 0 is the store's number `first`."""

    def __init__(self) -> None:
        self.first = 0
        self._index = PostIndex()
        self._last: TaggedPost | None = None

    def index(self, stored: StoredTags) -> PostIndex:
        """The index, as the store stands."""
        rows = stored.changed_since(self._last.revision if self._last else 0)
        if self._last is not None:
            if rows == [self._last]:
                return self._index
            if rows[:1] == [self._last] and stored.first() == self.first:
                del rows[0]
            else:
                # The oldest posts were dropped, or what it last saw was rolled back.
                self._index, rows = PostIndex(), stored.changed_since(0)
        if not len(self._index):
            self.first = stored.first()
        # If this is interrupted, the next call starts afresh.
        index, last = self._index, rows[-1] if rows else None
        self._index, self._last = PostIndex(), None
        for row in sorted(rows):
            if row.number - self.first < len(index):
                index.remove(row.number - self.first)
            else:
                index.add(row.time, row.author, row.tags.split(), np.frombuffer(row.terms, "<i4"))
        self._index, self._last = index, last
        return index
