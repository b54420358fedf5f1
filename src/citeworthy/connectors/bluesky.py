"""Bluesky: the Jetstream in either dialect, and the profiles and follows of authors that matter."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from urllib.parse import urlencode

import msgspec
from msgspec.structs import replace

from citeworthy.connectors.http.client import Client
from citeworthy.connectors.http.sockets import (
    LARGEST_MESSAGE,
    ClosedError,
    WebSocket,
    open_websocket,
)
from citeworthy.connectors.tasks import Batch, Edge, FollowList, StoredSource, Task, TaskContext
from citeworthy.formats.readers import bluesky
from citeworthy.formats.readers.validation import Json, reads
from citeworthy.model.batching import batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, StatusError
from citeworthy.model.records import HOUR, Account, Document, Event, Follow, Like
from citeworthy.model.sources import Source

_MICRO = 1_000_000
# Servers have delivered events out of order, so a time is asked for from a little earlier.
_REWIND = 5 * _MICRO
_GAP = 120 * _MICRO
_REPLAY_REACH = 36 * HOUR
# More would make an address too long for common proxies, so they are picked out here instead.
_ACCOUNTS_IN_ADDRESS = 150

GATHER_SECONDS = 1.0
FIRST_LISTEN = 5.0
SILENCE = 30.0
SILENCE_ONCE = 5.0
# Chosen accounts may be quiet for long, and the server says nothing while it scans for their posts.
SILENCE_WITH_ACCOUNTS = 600.0
SILENCE_WITHOUT_MARKER = 45.0
_HEARTBEAT = 60.0
_OLDEST_MARKER = 600 * _MICRO
# A resync repeats all of an account's posts. Recent ones may have been missed, and are taken in.
_OLDEST_RESENT = 6 * HOUR * _MICRO
_RESYNCS_KNOWN = 50

_PROFILES_A_REQUEST = 25
_PROFILES_A_RUN = 250
_FOLLOW_LISTS_A_RUN = 20
_FOLLOW_PAGES = 5


class _Cursor(msgspec.Struct, frozen=True, omit_defaults=True):
    """The latest event, and when the server was last heard. A `seq` holds for one server only.

    `resynced` lists the accounts whose records the server last sent again.
    """

    time_us: int = 0
    seq: int | None = None
    heard: float = 0.0
    resynced: tuple[str, ...] = ()


class _Marker(msgspec.Struct, frozen=True):
    """Anybody's event from the live end of the stream. A replay that brings it has caught up."""

    did: str
    time_us: int


class Jetstream(Task):
    """Listens from the cursor on, and reconnects for as long as that gets it any further."""

    first_retry = 1.0
    longest_retry = 300.0

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        self.interval = 1.0
        self._cursor = msgspec.json.decode(stored.cursor(self.name), type=_Cursor)
        self._is_v2 = "/xrpc/" in source.address
        self._accounts = frozenset(self.options.accounts)
        self._is_filtered = 0 < len(self._accounts) <= _ACCOUNTS_IN_ADDRESS
        if self._is_filtered:
            self._cursor = replace(self._cursor, seq=None)
        self._caught_up_at = wall_clock.now() + (0 if self._cursor.time_us else FIRST_LISTEN)
        self._marker: _Marker | None = None
        self._is_done = False
        self._notice: str | None = None
        self._is_first = True
        self._events: list[Event] = []
        self._edges: list[Edge] = []

    def run(self) -> Iterator[Batch]:
        """Without `once`, this ends only by failing or being stopped."""
        while not self.context.stop.is_set():
            before = self._cursor
            try:
                if self._is_filtered and self._cursor.time_us:
                    self._marker = self._find_marker()
                with self._connect(self._query()) as socket:
                    yield from self._listen(socket)
                if self._has_caught_up() or not self._has_moved(before):
                    return
            except NetworkError as error:
                is_too_old = isinstance(error, StatusError) and b"CursorTooOld" in error.body
                if is_too_old and self._cursor.seq is not None:
                    self._cursor = replace(self._cursor, seq=None)
                elif self._has_moved(before):
                    self.context.stop.wait(GATHER_SECONDS)
                elif self.context.once and isinstance(error, ClosedError) and not self._marker:
                    return
                else:
                    raise

    def _connect(self, query: dict[str, object]) -> AbstractContextManager[WebSocket]:
        address = self.source.address
        encoded = urlencode(query | {"maxMessageSizeBytes": LARGEST_MESSAGE // 2}, True, safe=":")
        url = f"{address}{'&' if '?' in address else '?'}{encoded}"
        return open_websocket(url, trusted=address, subprotocols=["xrpc.v1.json"] * self._is_v2)

    def _filters(self, collections: list[str], dids: list[str]) -> dict[str, object]:
        names = ("collections", "dids") if self._is_v2 else ("wantedCollections", "wantedDids")
        return dict(zip(names, (collections, dids), strict=True))

    def _query(self) -> dict[str, object]:
        query = self._filters([bluesky.POST], [])
        if self._is_filtered:
            dids = [*self.options.accounts, *([self._marker.did] if self._marker else [])]
            collections = [bluesky.POST, bluesky.REPOST, bluesky.LIKE, bluesky.FOLLOW]
            query = self._filters(collections, list(dict.fromkeys(dids)))
        if self._cursor.time_us:
            query["cursor"] = self._cursor.seq or self._cursor.time_us - _REWIND
        return query

    def _find_marker(self) -> _Marker | None:
        """Listen to everybody for a moment. The server has no other way to say how far it is."""
        deadline = wall_clock.now() + FIRST_LISTEN
        with suppress(ClosedError), self._connect(self._filters([bluesky.POST], [])) as socket:
            while wall_clock.now() < deadline and not self.context.stop.is_set():
                for raw in reversed(socket.receive(GATHER_SECONDS)):
                    with suppress(InputError):
                        if marker := _marker_in(raw):
                            return marker
        return None

    def _listen(self, socket: WebSocket) -> Iterator[Batch]:
        once, start = self.context.once, self._cursor
        connected = last_frame = wall_clock.now()
        silence = SILENCE_ONCE if once else SILENCE
        if self._is_filtered and (self._marker or not once):
            silence = SILENCE_WITH_ACCOUNTS
        elif self._is_filtered and start.time_us:
            silence = SILENCE_WITHOUT_MARKER
        if self._is_filtered and 0 < start.heard < connected - _REPLAY_REACH:
            self._tell_of_gap(start.heard, connected - _REPLAY_REACH)
        self._is_first = True
        while not self.context.stop.is_set() and not self._has_caught_up():
            frames = socket.receive(GATHER_SECONDS)
            now = wall_clock.now()
            if frames:
                last_frame = now
                yield from self._read(frames)
            elif self._is_filtered and not self._marker and now - self._cursor.heard > _HEARTBEAT:
                since = self._cursor.time_us or int(connected * _MICRO)
                self._cursor = replace(self._cursor, time_us=since)
                yield self._batch(healthy=True)
            elif now - last_frame > silence:
                if self._marker or not (self._is_filtered or (once and last_frame > connected)):
                    raise NetworkError(f"the stream stalled: nothing came for {silence:g} seconds")
                self._is_done = self._is_filtered
                return

    def _read(self, frames: Sequence[bytes]) -> Iterator[Batch]:
        before = self._cursor
        for raw in frames:
            try:
                self._take(raw)
            except InputError as error:
                self._notice = f"an event was left out: {error}"
            except NetworkError:
                yield self._batch(healthy=False)
                raise
        # A server that sends only repeats and hangs up is failing.
        yield self._batch(healthy=self._has_moved(before))

    @reads("a Jetstream event")
    def _take(self, raw: bytes) -> None:
        frame = msgspec.json.decode(raw)
        if frame.get("$type") == "error":
            raise NetworkError(f"the server ended the stream: {frame.get('error')!s:.100}")
        if (position := bluesky.jetstream_position(frame)) is None:
            return
        self._advance(position)
        body = frame.get("payload", frame)
        if self._accounts and body.get("did") not in self._accounts:
            return
        if body.get("$type", "").endswith("#sync"):
            resynced = (*self._cursor.resynced, body["did"])[-_RESYNCS_KNOWN:]
            self._cursor = replace(self._cursor, resynced=resynced)
        events, commit = bluesky.jetstream_events(frame), body.get("commit", body)
        if commit.get("collection") in (bluesky.FOLLOW, bluesky.LIKE):
            # An unfollow names its record, and not whom that was about.
            edge = next((each for each in events if isinstance(each, Follow | Like)), None)
            self._edges.append((f"{body['did']}/{commit['collection']}/{commit['rkey']}", edge))
        elif commit.get("operation") == "create" and body["did"] in self._cursor.resynced:
            oldest = (position.time_us - _OLDEST_RESENT) / _MICRO
            documents = (each for each in events if isinstance(each, Document))
            self._events += (each for each in documents if each.time.timestamp() >= oldest)
        else:
            self._events += events

    def _advance(self, position: bluesky.Position) -> None:
        cursor = self._cursor
        if self._is_first and 0 < cursor.time_us < position.time_us:
            self._check_for_gap(position)
        self._is_first = False
        # One event dated in the future must not make the next connection skip the present.
        latest = max(cursor.time_us, min(position.time_us, int(wall_clock.now() * _MICRO)))
        # A number is trusted only if its event comes again, which a marker's would not.
        seq = position.seq if self._is_v2 and not self._is_filtered else None
        self._cursor = replace(cursor, time_us=latest, seq=seq)
        if self._marker and position.time_us >= self._marker.time_us:
            self._marker, self._is_done = None, True

    def _check_for_gap(self, first: bluesky.Position) -> None:
        """The cursor is inclusive, so a first event that is new may mean that some were skipped."""
        cursor = self._cursor
        is_far = first.time_us > cursor.time_us + _GAP
        if cursor.seq and first.seq:
            if first.seq < cursor.seq or (is_far and first.seq != cursor.seq + 1):
                # Another machine has taken over the address, but times hold on all of them.
                self._cursor = replace(cursor, seq=None)
                raise NetworkError("the server numbers its events anew")
        elif is_far and not self._is_filtered:
            self._tell_of_gap(cursor.time_us / _MICRO, first.time_us / _MICRO)

    def _batch(self, *, healthy: bool) -> Batch:
        """All that has been taken since the last one."""
        self._cursor = replace(self._cursor, heard=wall_clock.now())
        events, edges, notice = self._events, self._edges, self._notice
        self._events, self._edges, self._notice = [], [], None
        return Batch(
            events=events, edges=edges, cursor=self._cursor, notice=notice, healthy=healthy
        )

    def _tell_of_gap(self, start: float, end: float) -> None:
        since, until = (
            f"{datetime.fromtimestamp(min(each, wall_clock.now()), UTC):%Y-%m-%d %H:%M}"
            for each in (start, end)
        )
        self._notice = f"the server no longer had the posts from {since} to {until} UTC"

    def _has_moved(self, before: _Cursor) -> bool:
        return (self._cursor.time_us, self._cursor.seq) != (before.time_us, before.seq)

    def _has_caught_up(self) -> bool:
        is_current = self._cursor.time_us >= self._caught_up_at * _MICRO
        return self.context.once and (self._is_done or (is_current and not self._marker))


@reads("a Jetstream event")
def _marker_in(raw: bytes) -> _Marker | None:
    frame = msgspec.json.decode(raw)
    position = bluesky.jetstream_position(frame)
    if position is None or position.time_us < wall_clock.now() * _MICRO - _OLDEST_MARKER:
        return None
    return _Marker(frame.get("payload", frame)["did"], position.time_us)


class _Profiles(msgspec.Struct):
    profiles: list[Json]


def look_up(client: Client, appview: str, actors: Sequence[str]) -> dict[str, Account]:
    """The profiles of handles or DIDs, by DID. Unknown ones are left out."""
    found = {}
    for some in batches(actors, _PROFILES_A_REQUEST):
        url = f"{appview}/xrpc/app.bsky.actor.getProfiles"
        for profile in client.get(url, {"actors": some}, trusted=appview).json(_Profiles).profiles:
            with suppress(InputError):
                found[str(profile.get("did"))] = bluesky.account(profile)
    return found


class Authors(Task):
    """Looks up the authors of candidates, and whom the best of them follow."""

    name = "authors"
    interval = 60.0

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        self._wanted = stored.authors_to_look_up(_PROFILES_A_RUN)

    def run(self) -> Iterator[Batch]:
        """The profiles come first, since they say who wants to stay out of public pages."""
        found: dict[str, Account] = {}
        for authors in batches(self._wanted, _PROFILES_A_REQUEST):
            found |= look_up(self.context.client, self.options.appview, authors)
            yield Batch(accounts={author: found.get(author) for author in authors})
        for author in [each for each in self._wanted if each in found][:_FOLLOW_LISTS_A_RUN]:
            yield self._follows(author)

    def _follows(self, author: str) -> Batch:
        """Only a list that was read to its end shows whom the author has unfollowed."""
        appview, now = self.options.appview, wall_clock.utc()
        query: dict[str, str | int] = {"actor": author, "limit": 100}
        follows: list[Follow] = []
        for _ in range(_FOLLOW_PAGES):
            try:
                url = f"{appview}/xrpc/app.bsky.graph.getFollows"
                page = self.context.client.get(url, query, trusted=appview).json(Json)
            except StatusError as error:
                if error.status == 400:  # The account has gone since its profile was read.
                    break
                raise
            listed = (each for each in bluesky.reply_events(page) if isinstance(each, Follow))
            follows += (replace(each, time=now) for each in listed)
            if not page.get("cursor"):
                follow_list = FollowList(
                    author, [each.followee for each in follows], now.timestamp()
                )
                return Batch(events=follows, follow_list=follow_list)
            query["cursor"] = str(page["cursor"])
        return Batch(events=follows)
