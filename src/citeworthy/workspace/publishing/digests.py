"""`Workspace.publishing.digests`. A document counts as sent only once it is delivered."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec.structs import replace

from citeworthy.formats.exports import format_named
from citeworthy.formats.exports.citations import Item, Listing, once_each
from citeworthy.model.backoff import backoff
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, NotFoundError, WorkspaceError
from citeworthy.model.publishing import Digest, Schedule, Which
from citeworthy.model.records import DAY, HOUR, Grade
from citeworthy.store import Store
from citeworthy.store.publishing import Delivery, Planned, Published
from citeworthy.workspace.publishing import selection
from citeworthy.workspace.publishing.outbox import Callback, Destination, Outbox
from citeworthy.workspace.publishing.schedules import Period

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

# A suggestion that had not yet been graded highly enough gets this long to make a digest.
_SECOND_CHANCE = 7 * DAY
_MOST_CONSIDERED = 5_000
_LONGEST_DELIVERY = 600.0
_FIRST_RETRY, _LONGEST_RETRY = 60.0, HOUR


class Digests:
    """What is new for a reader. Each destination has its own record of what it was sent."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._database = store.database
        self._published = Published(store.database.connection)

    def preview(
        self,
        target: str | None = None,
        *,
        to: str = "",
        format: str = "markdown",
        which: Which = "suggested",
        at_least: Grade = "useful",
        limit: int = 50,
    ) -> Digest:
        """What the next digest would hold. Nothing is sent or noted."""
        delivery = self._checked(Delivery(to, target, which, at_least, limit))
        outbox = Outbox(self._store, delivery)
        items, more = self._new(delivery, outbox)
        return _summary(outbox.listing(items, more), more, format)

    def write(
        self,
        out: Callable[[bytes], object],
        *,
        format: str = "markdown",
        target: str | None = None,
        which: Which = "suggested",
        at_least: Grade = "useful",
        limit: int = 50,
    ) -> Digest:
        """Give what is new, if anything is, to `out`. If that raises, it all stays new."""
        write = format_named(format).write
        delivery = self._checked(Delivery("", target, which, at_least, limit))
        return self._run(delivery, Callback(lambda listing: out(write(listing).encode())))

    def send(
        self,
        to: str,
        *,
        target: str | None = None,
        which: Which = "suggested",
        at_least: Grade = "useful",
        limit: int = 50,
        smtp: str = "",
        sender: str = "",
    ) -> Digest:
        """Send what is new to a mail address or a webhook. What is not delivered stays new."""
        delivery = self._checked(Delivery(to, target, which, at_least, limit, smtp, sender))
        return self._run(delivery, _destination(delivery))

    def add(
        self,
        to: str,
        *,
        every: str = "daily",
        at: str | None = None,
        target: str | None = None,
        which: Which = "suggested",
        at_least: Grade = "useful",
        limit: int = 50,
        smtp: str = "",
        sender: str = "",
    ) -> Schedule:
        """Schedule a digest, for `send_due` to send. Adding the same one again changes nothing."""
        delivery = Delivery(to, target, which, at_least, limit, smtp, sender, every, at or "")
        delivery = self._checked(delivery)
        _destination(delivery)
        due = Period(delivery.every, delivery.at).first(wall_clock.now())
        with self._database.writing():
            number = self._published.schedule(delivery, due)
        return self._schedule(self._planned(number))

    def schedules(self) -> list[Schedule]:
        """The scheduled digests, each with its last error."""
        with self._database.reading():
            planned = self._published.schedules()
        return list(map(self._schedule, planned))

    def remove(self, number: int) -> Schedule:
        """Stop a scheduled digest."""
        planned = self._planned(number)
        with self._database.writing():
            self._published.unschedule(number)
        return self._schedule(planned)

    def send_now(self, number: int) -> Digest:
        """Send a scheduled digest ahead of its time. A failure is raised, and noted too."""
        return self._attempt(self._planned(number), wall_clock.now())

    def send_due(self, now: datetime | None = None) -> list[tuple[Schedule, Digest | None]]:
        """Send each digest whose time has come. One that fails gives None, and is tried again."""
        moment = wall_clock.now() if now is None else now.timestamp()
        with self._database.reading():
            due = [each for each in self._published.schedules() if each.due <= moment]
        results = []
        for planned in due:
            try:
                digest = self._attempt(planned, moment)
            except CiteworthyError:
                digest = None
            results += [(s, digest) for s in self.schedules() if s.number == planned.number]
        return results

    def _attempt(self, planned: Planned, now: float) -> Digest:
        delivery, is_due = planned.delivery, planned.due <= now
        period = Period(delivery.every, delivery.at)
        try:
            digest = self._run(delivery, _destination(delivery))
        except CiteworthyError as error:
            wait = backoff(planned.failures + 1, _FIRST_RETRY, _LONGEST_RETRY)
            retry = max(now + wait, getattr(error, "retry_at", None) or 0.0)
            due = retry if is_due else planned.due
            self._save(replace(planned, due=due, failures=planned.failures + 1, error=str(error)))
            raise
        due = period.after(planned.due, now) if is_due else planned.due
        last_sent = now if digest.count else planned.last_sent
        self._save(replace(planned, due=due, last_sent=last_sent, failures=0, error=""))
        return digest

    def _run(self, delivery: Delivery, destination: Destination) -> Digest:
        outbox = Outbox(self._store, delivery)
        with self._alone(outbox.reader), destination.session() as deliver:
            # Taken first, so that what comes in meanwhile lies after the mark.
            with self._database.reading():
                clock = self._store.state.position().clock.now
            again = []
            if former := outbox.unconfirmed():
                choice = replace(delivery, target=former.target, at_least=former.at_least)
                with suppress(NotFoundError):  # Its target may have been removed.
                    again = self._items(choice, None, outbox)
                again = outbox.resend(former, again, deliver)
            items, more = self._new(delivery, outbox)
            for message in outbox.messages(items, more, destination):
                outbox.send(message, deliver)
            if items and not more:
                with self._database.writing():
                    self._published.put_mark(outbox.reader, delivery.target, clock)
        return _summary(outbox.listing([*again, *items], more), more)

    def _new(self, delivery: Delivery, outbox: Outbox) -> tuple[list[Item], int]:
        """The next digest's items, and how many more do not fit into it."""
        with self._database.reading():
            mark = self._published.mark(outbox.reader, delivery.target)
        items = self._items(delivery, mark, outbox)
        return items[: delivery.limit], max(0, len(items) - delivery.limit)

    def _items(self, delivery: Delivery, mark: float | None, outbox: Outbox) -> list[Item]:
        """What the reader has not had. Citations never grow too old: `learn` backdates them."""
        workspace, target, at_least = self._workspace, delivery.target, delivery.at_least

        def allowed(items: list[Item]) -> list[Item]:
            is_public = _is_webhook(delivery.to)
            return [i for i in once_each(items) if not (is_public and i.citation.members_only)]

        if delivery.which == "cited":
            return outbox.unsent(allowed(selection.cited(workspace, target, at_least, None, None)))
        # Imported late: NumPy takes a while to load.
        from citeworthy.workspace.publishing.digest_items import DigestItems

        since = None
        if mark is not None and mark > _SECOND_CHANCE:
            since = datetime.fromtimestamp(mark - _SECOND_CHANCE, UTC)
        entries = workspace.inbox(
            target, limit=_MOST_CONSIDERED, at_least=at_least, arrived_since=since
        )
        suggestions = outbox.unsent(allowed([selection.suggestion(workspace, e) for e in entries]))
        # A story's own digest is there to list its posts.
        if target is not None and workspace.target(target).kind == "story":
            return suggestions
        shortlist = DigestItems(workspace, self._store, since)
        wants_stories = target is None and at_least != "vital"
        stories = shortlist.stories(suggestions, outbox) if wants_stories else []
        # A chat message has a line to an item, and could not show the others of a thread.
        grouped = suggestions if _is_webhook(delivery.to) else shortlist.grouped(suggestions)
        return [*grouped, *allowed(stories)]

    @contextmanager
    def _alone(self, reader: str) -> Iterator[None]:
        """Keep `serve` and a command from sending the same documents at the same time."""
        now = wall_clock.now()
        with self._database.writing():
            if not self._published.claim(reader, now, now + _LONGEST_DELIVERY):
                raise WorkspaceError(
                    "a digest to the same place is being sent; if that was killed, "
                    f"try again in {_LONGEST_DELIVERY / 60:.0f} minutes"
                )
        try:
            yield
        finally:
            with self._database.writing():
                self._published.release(reader)

    def _checked(self, delivery: Delivery) -> Delivery:
        selection.check_choice(delivery.which, delivery.at_least, delivery.limit)
        target = None if delivery.target is None else self._workspace.target(delivery.target).id
        return replace(delivery, to=delivery.to.strip().removeprefix("mailto:"), target=target)

    def _planned(self, number: int) -> Planned:
        with self._database.reading():
            for planned in self._published.schedules():
                if planned.number == number:
                    return planned
        raise NotFoundError(f"there is no scheduled digest number {number}")

    def _schedule(self, planned: Planned) -> Schedule:
        delivery, sent = planned.delivery, planned.last_sent
        with self._database.reading():
            target = self._store.targets.ever_watched(delivery.target or "")
        return Schedule(
            number=planned.number,
            to=shown(delivery.to),
            every=delivery.every + f" at {delivery.at}" * bool(delivery.at),
            target=delivery.target,
            which=delivery.which,
            due=datetime.fromtimestamp(planned.due, UTC),
            last_sent=None if sent is None else datetime.fromtimestamp(sent, UTC),
            error=planned.error,
            target_name=target.name if target else delivery.target or "",
        )

    def _save(self, planned: Planned) -> None:
        with self._database.writing():
            self._published.reschedule(planned)


def _destination(delivery: Delivery) -> Destination:
    # Imported late: the HTTP and mail libraries take a while to load.
    if _is_webhook(delivery.to):
        from citeworthy.connectors.webhook import Webhook

        return Webhook(delivery.to)
    from citeworthy.connectors.mail import Mailbox

    return Mailbox(delivery.to, delivery.smtp, delivery.sender)


def _is_webhook(to: str) -> bool:
    return "://" in to


def _summary(listing: Listing, more: int, format: str = "markdown") -> Digest:
    return Digest(len(listing.items), more, listing.title, format_named(format).write(listing))


def shown(to: str) -> str:
    """A destination without its secrets: whoever knows a webhook's path can post to it."""
    if not _is_webhook(to):
        return to
    parts = urlsplit(to)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/…"
