"""The whole of Bluesky is gigabytes a day, so its posts cannot wait for the usual retention."""

import time
from math import inf

from citeworthy.records import HOUR
from citeworthy.store import Store
from citeworthy.store.retention import Retention
from citeworthy.store.sources import SourceTables
from citeworthy.upkeep.pruning import keep_days

KEPT_FOR = 6 * HOUR
_REACHED = "thinned up to"
_AT_ONCE = 500


def thin(store: Store, seconds: float) -> int:
    """For about so many seconds, delete such posts that nothing holds on to. Tell how many."""
    database, deadline, dropped = store.database, time.monotonic() + seconds, 0
    tables, retention = SourceTables(database.connection), Retention(database.connection)
    with database.reading():
        whole = [s.id for s in tables.all() if s.kind == "bluesky" and not s.options.accounts]
        if not whole or keep_days(store) == inf:
            return 0
    # Imported late: it needs NumPy.
    from citeworthy.grading.examples import MOST_EXAMPLES

    while time.monotonic() < deadline:
        with database.writing():
            reached, cutoff = store.state.get(_REACHED, int) or 0, time.time() - KEPT_FOR
            brought = tables.brought_only_by(whole, reached, _AT_ONCE)
            if not (old := [number for number, when in brought if when < cutoff]):
                break
            dropped += retention.drop_documents(retention.unwanted(old, MOST_EXAMPLES))
            store.state.put(_REACHED, old[-1])
    return dropped
