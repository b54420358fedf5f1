"""Delivering a digest so that no document is lost, and none is sent again under another key."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from hashlib import sha256
from typing import Protocol

from msgspec import Struct

from citeworthy.formats.exports.citations import Item, Listing, one_line
from citeworthy.model.errors import InputError, StatusError, UnreachedError
from citeworthy.model.publishing import Which
from citeworthy.model.records import Grade
from citeworthy.store import Store
from citeworthy.store.publishing import Delivery, Published

_TARGETS_IN_TITLE = 3


class Destination(Protocol):
    """Where a digest goes."""

    def fits(self, listing: Listing) -> bool:
        """Whether one message can hold this."""

    def session(self) -> AbstractContextManager[Callable[[Listing], object]]:
        """A function that delivers one message, or raises."""


class Callback(Struct, frozen=True):
    """A destination that is a function of the caller's."""

    deliver: Callable[[Listing], object]

    def fits(self, listing: Listing) -> bool:
        return True

    def session(self) -> AbstractContextManager[Callable[[Listing], object]]:
        return nullcontext(self.deliver)


class Unconfirmed(Struct, frozen=True):
    """A message that may have arrived, and the choice of documents that it was made from."""

    key: str
    documents: list[str]
    footer: str
    target: str | None
    at_least: Grade


class Outbox:
    """One reader's record of what was sent. A reader is a destination, for one kind of digest."""

    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._published = Published(store.database.connection)
        self._delivery = delivery
        to = delivery.to if "://" in delivery.to else delivery.to.lower()
        self.reader = _hash(delivery.which, to)
        self._state_key = f"unconfirmed digest {self.reader}"

    def unsent(self, items: list[Item]) -> list[Item]:
        """Those that the reader has not had, nor a copy of."""
        with self._store.database.reading():
            was_sent = self._published.was_sent
            return [item for item in items if not was_sent(self.reader, item.citation.document)]

    def has_had(self, documents: Iterable[str]) -> bool:
        """Whether the reader has had any of some documents."""
        with self._store.database.reading():
            return any(self._published.was_sent(self.reader, each) for each in documents)

    def listing(self, items: list[Item], more: int = 0) -> Listing:
        """The items under a title, with a key that only they have."""
        key = _hash(self.reader, *sorted(item.citation.document for item in items))
        footer = f"{more:,} more did not fit, and wait for the next digest." if more else ""
        return Listing(_title(items, self._delivery.which), items, key, footer=footer)

    def messages(self, items: list[Item], more: int, to: Destination) -> Iterator[Listing]:
        """The digest in as few messages as the destination allows."""
        if items and to.fits(whole := self.listing(items, more)):
            yield whole
            return
        part: list[Item] = []
        for item in items:
            if part and not to.fits(self.listing([*part, item], more)):
                yield self.listing(part)
                part = []
            part.append(item)
        if part:
            yield self.listing(part, more)

    def unconfirmed(self) -> Unconfirmed | None:
        """The last message, if its answer was lost or the process was killed."""
        with self._store.database.reading():
            return self._store.state.get(self._state_key, Unconfirmed)

    def resend(
        self, former: Unconfirmed, items: list[Item], deliver: Callable[[Listing], object]
    ) -> list[Item]:
        """Send that message again under its key, with those of its documents still in `items`."""
        by_document = {item.citation.document: item for item in items}
        again = [by_document[each] for each in former.documents if each in by_document]
        if again:
            title = _title(again, self._delivery.which)
            deliver(Listing(title, again, former.key, footer=former.footer))
        self._confirm(again)
        return again

    def send(self, message: Listing, deliver: Callable[[Listing], object]) -> None:
        """Deliver a message, and record its documents as sent."""
        delivery, documents = self._delivery, [item.citation.document for item in message.items]
        if delivery.to:
            pending = Unconfirmed(
                message.key, documents, message.footer, delivery.target, delivery.at_least
            )
            with self._store.database.writing():
                self._store.state.put(self._state_key, pending)
        try:
            deliver(message)
        except (InputError, UnreachedError, StatusError) as error:
            # After a 5xx, which may be a proxy's, the receiver may have it all the same.
            if not isinstance(error, StatusError) or error.status < 500:
                self._confirm([])
            raise
        self._confirm(message.items)

    def _confirm(self, items: list[Item]) -> None:
        with self._store.database.writing():
            sent = (id for item in items for id in (item.citation.document, *item.covers))
            self._published.note_sent(self.reader, sent)
            self._store.state.drop(self._state_key)


def _title(items: list[Item], which: Which) -> str:
    title = f"{len(items):,} {'newly cited' if which == 'cited' else 'new to cite'}"
    names = list(dict.fromkeys(one_line(item.target.name) for item in items))
    others = " and others" * (len(names) > _TARGETS_IN_TITLE)
    return f"{title}: {', '.join(names[:_TARGETS_IN_TITLE])}{others}" if names else title


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]
