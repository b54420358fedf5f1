"""Retention: a sweep over the documents that have been here long enough, in short transactions."""

import time
from collections.abc import Sequence
from math import inf
from typing import get_args

from msgspec import Struct

from citeworthy.model.batching import batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.records import DAY
from citeworthy.model.results import Pruning
from citeworthy.store import Store
from citeworthy.store.derived import UNGRADED
from citeworthy.store.pruned import Pruned
from citeworthy.store.retention import Retention, StrayKind, Training

KEEP_DAYS = "keep days"
PRUNE_IMPORTS = "prune imports"
_PRUNED = "pruned so far"
_USUAL_DAYS = 30.0
_SWEEP = "sweep"
_AT_ONCE = 500
# Long enough for a waiting writer to take its turn.
_PAUSE = 0.005


class _Sweep(Struct):
    """What was kept may be unwanted later, so each day a sweep starts from the first document."""

    began: float = -inf
    reached: int = 0
    tidied: bool = False


def keep_days(store: Store) -> float:
    """For how long a document that matched nothing is kept; infinity is for ever."""
    return store.state.get(KEEP_DAYS, float) or _USUAL_DAYS


def prunes_imports(store: Store) -> bool:
    """Whether retention applies to what the editor imported, as it does to what was fetched."""
    return bool(store.state.get(PRUNE_IMPORTS, bool))


def pruned_so_far(store: Store) -> Pruning:
    """What retention has deleted."""
    return store.state.get(_PRUNED, Pruning) or Pruning()


def prune(store: Store, *, afresh: bool = False, seconds: float = inf) -> int:
    """Go on with the sweep for about so many seconds at most, and tell how many documents went."""
    database, retention = store.database, Retention(store.database.connection)
    now, deadline = wall_clock.now(), time.monotonic() + seconds
    with database.reading():
        lacks_receipt, cutoff = retention.lacks_receipt(), now - keep_days(store) * DAY
        last, saved = retention.received_by(cutoff), store.state.get(_SWEEP, _Sweep) or _Sweep()
    if lacks_receipt:
        with database.writing():
            retention.note_receipt(now)
    is_over = saved.tidied and abs(now - saved.began) >= DAY
    sweep = _Sweep(now) if afresh or is_over or saved == _Sweep() else saved
    if cutoff == -inf or (sweep.tidied and sweep.reached >= last):
        return 0
    dropped = 0
    while sweep.reached < last and time.monotonic() < deadline:
        with database.reading():
            numbers = retention.numbers(
                sweep.reached, last, _AT_ONCE, imported=prunes_imports(store)
            )
        dropped += drop_unwanted(store, numbers, remember=True)
        sweep.reached = max(numbers, default=last)
    if sweep.reached >= last and not sweep.tidied:
        _tidy(store, retention, now, cutoff)
        sweep.tidied = True
    with database.writing():
        store.state.put(_SWEEP, sweep)
    return dropped


def drop_unwanted(store: Store, numbers: Sequence[int], *, remember: bool) -> int:
    """Apply retention to a few documents, in a transaction of its own, and tell how many went."""
    database, retention = store.database, Retention(store.database.connection)
    with database.reading():
        # Until a restored dump is graded, nothing in it seems to have matched.
        if store.state.get(UNGRADED, bool) or not retention.any_unwanted(numbers, _training(store)):
            return 0
    with database.writing():
        expiring = numbers if prunes_imports(store) else retention.fetched(numbers)
        dropped = retention.drop_unwanted(expiring, _training(store))
        if dropped:
            total = pruned_so_far(store).documents + len(dropped)
            store.state.put(_PRUNED, Pruning(total, wall_clock.utc()))
        if remember:
            Pruned(database.connection).add(dropped)
    time.sleep(_PAUSE)
    return len(dropped)


def _training(store: Store) -> Training:
    # Imported late: it needs NumPy.
    from citeworthy.ranking.examples import MOST_EXAMPLES

    settled = store.state.position().silent_until
    if settled is None or store.state.settings().unjudged != "negative":
        settled = inf
    return Training(MOST_EXAMPLES, settled)


def _tidy(store: Store, retention: Retention, now: float, cutoff: float) -> None:
    database = store.database
    with database.reading():
        stories = retention.spent_stories()
        strays = {
            kind: retention.strays(kind, imported=prunes_imports(store))
            for kind in get_args(StrayKind)
        }
    for some in batches(stories, _AT_ONCE):
        with database.writing():
            retention.drop_stories(some)
        time.sleep(_PAUSE)
    for kind, keys in strays.items():
        for some in batches(keys, _AT_ONCE):
            with database.writing():
                retention.drop_strays(kind, some, now, cutoff)
            time.sleep(_PAUSE)
    with database.writing():
        retention.forget(now, cutoff)
