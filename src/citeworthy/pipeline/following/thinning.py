"""Early deletion of unmatched posts from Bluesky's full stream, which is gigabytes a day."""

import time
from math import inf

from citeworthy.model.clock import wall_clock
from citeworthy.model.records import DAY, HOUR
from citeworthy.pipeline.retention import drop_unwanted, keep_days
from citeworthy.store import Store
from citeworthy.store.sources import SourceTables

KEPT_FOR = 6 * HOUR
_SWEEP = "thinning"
_AT_ONCE = 500


def thin(store: Store, seconds: float) -> int:
    """Delete old posts that nothing refers to, for about so many seconds. Returns how many."""
    database, tables = store.database, SourceTables(store.database.connection)
    now, deadline, dropped = wall_clock.now(), time.monotonic() + seconds, 0
    with database.reading():
        whole = [s.id for s in tables.all() if s.kind == "bluesky" and not s.options.accounts]
        if not whole or keep_days(store) == inf:
            return 0
        began, reached = store.state.get(_SWEEP, tuple[float, int]) or (now, 0)
    while time.monotonic() < deadline:
        with database.reading():
            brought = tables.brought_only_by(whole, reached, _AT_ONCE)
        if not (old := [number for number, when in brought if when < now - KEPT_FOR]):
            # What its hashtag or an open story held back is free later, so each day it starts over.
            if abs(now - began) < DAY:
                break
            began, reached = now, 0
            continue
        # They never come again, and in a day would push all else out of the memory of the pruned.
        dropped += drop_unwanted(store, old, remember=False)
        reached = old[-1]
    with database.writing():
        store.state.put(_SWEEP, (began, reached))
    return dropped
