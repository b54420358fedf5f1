"""The period that an edition covers, and the editions that came before it."""

from math import inf

from msgspec import Struct

from citeworthy.model.clock import BEGINNING, wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import DAY
from citeworthy.store import Store
from citeworthy.store.editions import ANY, ClosedEdition, Contents, StoredEditions
from citeworthy.store.periods import Periods

FIRST_PERIOD = 7 * DAY
# An item can be held over from so many editions.
_HELD_OVER = 3


class Period(Struct, frozen=True):
    """From `since` to `until`, with what is held over from `start` on. Times are in seconds.

    What the editor did before `known_until` counts. `earlier` are all the editions before it, and
    `recent` those that have passed over some of its documents.
    """

    start: float
    since: float
    until: float
    known_until: float
    last_document: int
    everything: bool
    earlier: list[ClosedEdition]
    recent: list[ClosedEdition]


def next_period(store: Store, wanted: Contents) -> Period:
    """The period that a draft asks for: by default, from the last edition until now."""
    closed = StoredEditions(store.database.connection).closed()
    if wanted.until is not None:
        earlier = [each for each in closed if each.deadline < wanted.until]
        return _period(store, wanted, wanted.until, wanted.until, earlier, ANY)
    # An archive's present is its last document.
    clock, now = store.state.position().clock.now, wall_clock.now()
    until = clock + 1 if clock > BEGINNING else now
    if closed and until < closed[-1].deadline <= now:
        until = closed[-1].deadline
    if wanted.since is not None:
        until = max(until, wanted.since + 1)
    earlier = [each for each in closed if each.deadline <= until]
    return _period(store, wanted, until, inf, earlier, ANY)


def period_of(store: Store, edition: ClosedEdition) -> Period:
    """The period that a closed edition had before it."""
    stored = StoredEditions(store.database.connection)
    closed, contents = stored.closed(), stored.contents(edition.number)
    earlier = closed[: closed.index(edition)]
    end = edition.deadline
    return _period(store, contents, end, end, earlier, edition.last_document)


def _period(
    store: Store,
    wanted: Contents,
    until: float,
    known_until: float,
    earlier: list[ClosedEdition],
    last_document: int,
) -> Period:
    if wanted.since is not None:
        if wanted.since >= until:
            raise InputError("the period must begin before it ends")
        start = since = wanted.since
        recent = [each for each in earlier if each.deadline > since]
    elif earlier:
        since, recent = earlier[-1].deadline, earlier[-_HELD_OVER:]
        before = earlier[: -len(recent)]
        start = before[-1].deadline if before else _start_of_first(store, recent[0])
    else:
        start = since = max(until - FIRST_PERIOD, BEGINNING)
        recent = []
    everything = wanted.everything or not Periods(store.database.connection).has_own_targets()
    return Period(start, since, until, known_until, last_document, everything, earlier, recent)


def _start_of_first(store: Store, edition: ClosedEdition) -> float:
    chosen = StoredEditions(store.database.connection).contents(edition.number).since
    return edition.deadline - FIRST_PERIOD if chosen is None else chosen
