"""Mastodon: paging a timeline, streaming it where there is a token, and rereading kept posts."""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from citeworthy.connectors.http.client import Query, Reply
from citeworthy.connectors.http.rate_limits import exhausted_until
from citeworthy.connectors.http.sockets import WebSocket, open_websocket
from citeworthy.connectors.http.tokens import load_token
from citeworthy.connectors.tasks import Batch, StoredSource, Task, TaskContext
from citeworthy.formats.readers.mastodon import Known, status_events
from citeworthy.formats.readers.validation import Json, reads
from citeworthy.model.batching import batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, StatusError
from citeworthy.model.records import HOUR, Event
from citeworthy.model.sources import Source

GATHER_SECONDS = 1.0
_PAGE = 40
_PAGES_BACKWARDS = 25
_PAGES_FOR_LATE_STATUSES = 5
_PARENTS_KNOWN = 2_000
# A stream has no replay and can stall unseen, so the timeline is still paged now and then.
_POLL_WHILE_STREAMING = 300.0
_REQUESTS_SPARED = 5
_REREAD_A_REQUEST = 20
_REREAD_A_RUN = 200
_REREAD_SINGLY = 40


class _Cursor(msgspec.Struct, frozen=True):
    """`first_id` is where reading began, if the timeline had older statuses then."""

    min_id: str = ""
    was_empty: bool = False
    first_id: str = ""


class _MastodonTask(Task):
    """Requests to a Mastodon server, with its token and within its rate limit."""

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        self._token = load_token(self.options.token_env, self.options.token_file)
        if not self._token and (self.options.token_env or self.options.token_file):
            raise InputError(f"there is no token in {self.options.token_env or 'the token file'}")
        self._known: Known = {}

    def _get(self, path: str, query: Query | None = None) -> Reply:
        server = self.source.address
        try:
            reply = self.context.client.get(server + path, query, trusted=server, token=self._token)
        except StatusError as error:
            if error.status in (401, 422) and not self._token:
                is_public = not (self.options.tag or self.options.list)
                instead = ", or a hashtag to follow" * is_public
                raise InputError(
                    f"{error}: it wants a token{instead}", hint="see --token-file and --tag"
                ) from None
            raise
        self.rest_until = exhausted_until(reply.headers, wall_clock.now(), _REQUESTS_SPARED)
        return reply

    def _may_ask(self) -> bool:
        return self.rest_until <= wall_clock.now() and not self.context.stop.is_set()

    def _batch(self, statuses: Iterable[Any], **more: Any) -> Batch:
        events: list[Event] = []
        keys: dict[str, str] = {}
        for status in statuses:
            try:
                events += status_events(status, self._known)
                keys |= _keys(status)
            except InputError as error:
                more["notice"] = f"a post was left out: {error}"
        return Batch(events=events, keys=keys, **more)


class Timeline(_MastodonTask):
    """Pages forward from the last status, so that none is skipped however long the pause."""

    interval = 120.0
    first_retry = 30.0

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        self._cursor = msgspec.json.decode(stored.cursor(self.name), type=_Cursor)
        self._has_streamed = False
        self._known = stored.recent_threads(_PARENTS_KNOWN)

    def run(self) -> Iterator[Batch]:
        """Catch up; then, with a token and without `once`, stream for as long as that works."""
        yield from self._catch_up()
        if not self._token or self.context.once or not self._may_ask():
            return
        try:
            url = self._stream_address()
            with open_websocket(url, trusted=self.source.address, token=self._token) as socket:
                yield from self._listen(socket)
        except (InputError, NetworkError) as error:
            if self._has_streamed and isinstance(error, NetworkError):
                # The next run pages over the gap, and tells if the server itself is down.
                self.interval = 10 * GATHER_SECONDS
            else:
                yield Batch(notice=f"polled, not streamed, since {error}")

    def _catch_up(self) -> Iterator[Batch]:
        former = self._cursor.min_id
        yield from self._new_statuses()
        if former:
            yield from self._late_statuses(former)

    def _late_statuses(self, max_id: str) -> Iterator[Batch]:
        """A status that the server fetched later has an id from its creation, below `min_id`."""
        first, late = _id_order(self._cursor.first_id), []
        for _ in range(_PAGES_FOR_LATE_STATUSES):
            page = self._page(max_id=max_id) if self._may_ask() else []
            in_reach = [each for each in page if first <= _id_order(_id(each)) < _id_order(max_id)]
            late += [each for each in in_reach if _id(each) not in self._known]
            if len(in_reach) < _PAGE:
                break
            max_id = _id(page[-1])
        if late:
            yield self._batch(reversed(late))

    def _new_statuses(self) -> Iterator[Batch]:
        while self._may_ask():
            before = self._cursor
            page = self._page(min_id=before.min_id)
            if not page or _id(page[0]) == before.min_id:
                if not before.min_id:
                    self._cursor = _Cursor(was_empty=True)
                    notice = "the timeline is empty; the server may have switched it off"
                    yield Batch(cursor=self._cursor, notice=notice)
                return
            # With no status to page on from, all that came since has to be read backwards.
            for _ in range(_PAGES_BACKWARDS * before.was_empty):
                if not (older := self._page(max_id=_id(page[-1]))) or older[-1] in page:
                    break
                page += older
            is_start = not (before.min_id or before.was_empty) and len(page) >= _PAGE
            first_id = _id(page[-1]) if is_start else before.first_id
            self._cursor = _Cursor(_id(page[0]), first_id=first_id)
            first = {} if before.min_id else {"notice": ""}
            yield self._batch(reversed(page), cursor=self._cursor, healthy=True, **first)

    def _page(self, **place: str) -> list[Json]:
        options = self.options
        timeline = "tag/" if options.tag else "list/" if options.list else "public"
        path = f"/api/v1/timelines/{timeline}{quote(options.tag or options.list, safe='')}"
        query = {"limit": str(_PAGE), "local": "true" * options.local, **place}
        return self._get(path, {k: v for k, v in query.items() if v}).json(list[Json])

    @reads("the server's description")
    def _stream_address(self) -> str:
        stated = self._get("/api/v2/instance").json(Json)["configuration"]["urls"]["streaming"]
        own, theirs = urlsplit(self.source.address), urlsplit(stated)
        secure = theirs.scheme in ("wss", "https")
        if not f".{theirs.hostname}".endswith(f".{own.hostname}"):
            raise InputError(f"the token would go to another host, {theirs.hostname}")
        if own.scheme == "https" and not secure:
            raise InputError("the token would travel unencrypted")
        options, local = self.options, ":local" * self.options.local
        query = {"stream": f"public{local}"}
        if options.tag:
            query = {"stream": f"hashtag{local}", "tag": options.tag}
        elif options.list:
            query = {"stream": "list", "list": options.list}
        base = theirs._replace(scheme="wss" if secure else "ws").geturl().rstrip("/")
        return f"{base}/api/v1/streaming?{urlencode(query)}"

    def _listen(self, socket: WebSocket) -> Iterator[Batch]:
        next_poll = 0.0
        while not self.context.stop.is_set():
            if wall_clock.now() >= next_poll:
                yield from self._catch_up()
                yield Batch(healthy=True, notice=None if next_poll else "")
                next_poll = wall_clock.now() + _POLL_WHILE_STREAMING
            events = [_stream_event(frame) for frame in socket.receive(GATHER_SECONDS)]
            statuses = [payload for name, payload in events if name in ("update", "status.update")]
            gone = [str(payload) for name, payload in events if name == "delete"]
            if statuses or gone:
                self._has_streamed = True
                yield self._batch(statuses, gone=gone, healthy=True)


class Rereading(_MastodonTask):
    """Asks for kept posts again, candidates first, since a timeline shows no edit or deletion."""

    name = "rereading"
    interval = 900.0

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        now = wall_clock.now()
        matched = stored.unchecked(now - HOUR, _REREAD_A_RUN, matched=True)
        others = stored.unchecked(context.started, _REREAD_A_RUN, matched=False)
        self._keys = list(dict.fromkeys([*matched, *others]))[:_REREAD_A_RUN]

    def run(self) -> Iterator[Batch]:
        """A post that the server leaves out is gone."""
        for keys in batches(self._keys, _REREAD_A_REQUEST):
            if not self._may_ask():
                return
            try:
                statuses = self._get("/api/v1/statuses", {"id[]": keys}).json(list[Json])
            except StatusError as error:
                if error.status not in (404, 405):
                    raise
                statuses = []
            # Erasing cannot be undone, and other software may answer so for not knowing the call.
            if not statuses:
                yield from self._one_by_one(
                    self._keys[self._keys.index(keys[0]) :][:_REREAD_SINGLY]
                )
                return
            present = {str(status.get("id")) for status in statuses}
            yield self._batch(statuses, checked=keys, gone=[k for k in keys if k not in present])

    def _one_by_one(self, keys: list[str]) -> Iterator[Batch]:
        """Servers before 4.3 have no other way."""
        for key in keys:
            if not self._may_ask():
                return
            try:
                status = self._get(f"/api/v1/statuses/{quote(key, safe='')}").json(Json)
            except StatusError as error:
                # A proxy's own 404 page, during an outage, says nothing about the post.
                if error.status not in (404, 410) or b'"error"' not in error.body:
                    raise
                yield Batch(gone=[key], checked=[key])
            else:
                yield self._batch([status], checked=[key])


@reads("the status")
def _id(status: Json) -> str:
    return str(status["id"])


def _id_order(id: str) -> tuple[int, str]:
    """Ids are not always numbers, but they sort by length and then as text."""
    return len(id), id


@reads("the status")
def _keys(status: Json) -> dict[str, str]:
    return {each["uri"]: _id(each) for each in (status, status.get("reblog")) if each}


@reads("a streaming event")
def _stream_event(frame: bytes) -> tuple[str, Any]:
    """An event's name and payload: a status, which comes as JSON in a string, or a bare id."""
    event = msgspec.json.decode(frame)
    if "error" in event:
        raise InputError(f"the stream was refused: {event['error']!s:.100}")
    name, payload = event.get("event", ""), event.get("payload")
    return (name, msgspec.json.decode(payload) if name.endswith("update") else payload)
