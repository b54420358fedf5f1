"""X's recent search, which is paid for by the post, and so never runs past a spending cap."""

from calendar import monthrange
from collections.abc import Generator, Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from citeworthy.connectors.http.client import Query, error_message
from citeworthy.connectors.http.tokens import load_token
from citeworthy.connectors.tasks import Batch, StoredSource, Task, TaskContext
from citeworthy.formats.readers.x import reply_events
from citeworthy.model.batching import batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import (
    CiteworthyError,
    InputError,
    NetworkError,
    StatusError,
    UnreachedError,
)
from citeworthy.model.records import HOUR, Document, Event
from citeworthy.model.sources import Source

# Money is counted in thousandths of a dollar.
_POST_PRICE = 5
_USER_PRICE = 10
_SMALLEST_PAGE = 10
_LARGEST_PAGE = 100
_FIRST_POLL_PAGES = 5
_PAGES_A_BATCH = 20
_RECHECK_AFTER = 20 * HOUR
# At most half of the cap goes on rechecks.
_RECHECK_DAYS = 62
_USER_FIELDS = {
    "expansions": "author_id",
    "user.fields": "created_at,description,protected,public_metrics,verified",
}
# X's guides use the first names and its OpenAPI file the second, which give a reply's parent only
# as a paid expansion. So those are used only once X refuses the first.
_TWEET_FIELDS = {
    "tweet.fields": "author_id,conversation_id,created_at,edit_history_tweet_ids,entities,lang,"
    "note_tweet,public_metrics,referenced_tweets"
}
_POST_FIELDS = {"post.fields": "conversation_id,created_at,entities,lang,note_post,public_metrics"}
_WITHDRAWN = ("resource-not-found", "not-authorized-for-resource", "resource-unavailable")


class _Cursor(msgspec.Struct, frozen=True, omit_defaults=True):
    """`newest_id` becomes `since_id` once `next_token` has led through all the pages between."""

    since_id: str = ""
    newest_id: str = ""
    next_token: str = ""
    day: str = ""
    spent_this_month: int = 0
    rechecked_today: int = 0
    post_fields: bool = False


class _Meta(msgspec.Struct):
    newest_id: str = ""
    next_token: str = ""


class _Page(msgspec.Struct):
    data: list[dict[str, Any]] = []
    includes: dict[str, list[dict[str, Any]]] = {}
    errors: list[dict[str, Any]] = []
    meta: _Meta | None = None

    @property
    def price(self) -> int:
        users = len(self.includes.get("users", ()))
        posts = len(self.data) + sum(len(self.includes.get(k, ())) for k in ("tweets", "posts"))
        return _POST_PRICE * posts + _USER_PRICE * users


class Search(Task):
    """Checks stored posts for deletions, then searches for new ones."""

    interval = 900.0

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        self._token = load_token(self.options.token_env, self.options.token_file)
        if not self._token:
            raise InputError(f"there is no token in {self.options.token_env or 'the token file'}")
        self._cap = round(1000 * (self.options.cap or 0))
        self._cursor = _as_of(
            msgspec.json.decode(stored.cursor(self.name), type=_Cursor), wall_clock.utc()
        )
        self._daily_rechecks = max(1, self._cap // _RECHECK_DAYS // _POST_PRICE)
        now = wall_clock.now()
        most = self._daily_rechecks + 1
        due = (
            stored.unchecked(now - _RECHECK_AFTER, most, matched=matched)
            for matched in (True, False)
        )
        self._due = list(dict.fromkeys(key for keys in due for key in keys))
        self._notice: str | None = None
        self._kept = len(stored.unchecked(now, self._daily_rechecks, matched=False))

    def run(self) -> Iterator[Batch]:
        """Pages come newest first, so they are gathered and handed on together."""
        yield from self._recheck()
        events: list[Event] = []
        position = self._cursor
        try:
            for number in range(1, _PAGES_A_BATCH + 1):
                page = yield from self._search(position)
                events += self._documents(page)
                meta = page.meta or _Meta()
                newest = position.newest_id or meta.newest_id
                is_enough = not position.since_id and number >= _FIRST_POLL_PAGES
                if not meta.next_token or is_enough:
                    position = _Cursor(since_id=newest or position.since_id)
                    break
                position = replace(position, newest_id=newest, next_token=meta.next_token)
            else:
                self.interval = 0.0
        except CiteworthyError as error:
            complaint = (
                error.body if isinstance(error, StatusError) and error.status == 400 else b""
            )
            if b"tweet.fields" in complaint and not self._cursor.post_fields:
                self._cursor = replace(self._cursor, post_fields=True)
                yield self._batch(events, position)
                yield from self.run()
                return
            if position.since_id and b"since_id" in complaint:
                self._notice = "posts may be missing: X searches only the last seven days"
                yield self._batch(events, _Cursor())
                yield from self.run()
                return
            if complaint:  # A token for the next page does not last for ever.
                position = _Cursor(since_id=position.since_id)
            yield self._batch(events, position)
            raise
        yield self._batch(events, position)

    def _search(self, position: _Cursor) -> Generator[Batch, None, _Page]:
        today = wall_clock.utc()
        days_left = monthrange(today.year, today.month)[1] - today.day
        left = self._cap - self._cursor.spent_this_month - days_left * self._kept * _POST_PRICE
        size = min(_LARGEST_PAGE, left // (_POST_PRICE + _USER_PRICE))
        if size < _SMALLEST_PAGE:
            renewal = (today + timedelta(days=days_left + 1)).date()
            raise InputError(
                f"the spending cap of ${self._cap / 1000:,.2f} a month allows no more searches "
                f"until {renewal} (${self._cursor.spent_this_month / 1000:,.2f} spent)"
            )
        paging = {"since_id": position.since_id, "next_token": position.next_token}
        fields = (_POST_FIELDS if self._cursor.post_fields else _TWEET_FIELDS) | _USER_FIELDS
        query = {"query": self.options.query, "max_results": str(size), **fields, **paging}
        given = {name: value for name, value in query.items() if value}
        page = yield from self._paid_request(
            "/search/recent", given, size * (_POST_PRICE + _USER_PRICE)
        )
        if page.meta is None and not page.data:
            raise InputError("X sent no results, not even empty ones")
        return page

    def _recheck(self) -> Iterator[Batch]:
        affordable = (self._cap - self._cursor.spent_this_month) // _POST_PRICE
        most = max(0, min(affordable, self._daily_rechecks - self._cursor.rechecked_today))
        due, self._due = self._due, []
        for keys in batches(due[:most], _LARGEST_PAGE):
            page = yield from self._paid_request(
                "", {"ids": ",".join(keys)}, len(keys) * _POST_PRICE
            )
            gone = [
                str(error.get("resource_id") or error.get("value"))
                for error in page.errors
                if str(error.get("type")).endswith(_WITHDRAWN)
            ]
            done = self._cursor.rechecked_today + len(keys)
            self._cursor = replace(self._cursor, rechecked_today=done)
            yield Batch(cursor=self._cursor, checked=keys, gone=gone)
        if len(due) > most:
            yield Batch(notice="the cap is too low to check all kept posts daily for deletions")

    def _paid_request(self, path: str, query: Query, at_most: int) -> Generator[Batch, None, _Page]:
        """The most that a request can cost is booked first, so that no crash can hide it."""
        self._spend(at_most)
        yield Batch(cursor=self._cursor)
        server = self.source.address
        try:
            reply = self.context.client.get(
                f"{server}/2/tweets{path}", query, trusted=server, token=self._token
            )
        except NetworkError as error:
            if isinstance(error, StatusError | UnreachedError):
                self._spend(-at_most)
                yield Batch(cursor=self._cursor)
            if isinstance(error, StatusError) and (
                cause := error_message(error.body, [self._token])
            ):
                message = f"{error}: {cause}"
                raise StatusError(
                    message, error.status, error.body, retry_at=error.retry_at
                ) from None
            raise
        page = reply.json(_Page)
        self._spend(page.price - at_most)
        return page

    def _spend(self, amount: int) -> None:
        spent = self._cursor.spent_this_month + amount
        self._cursor = replace(self._cursor, spent_this_month=spent)

    def _documents(self, page: _Page) -> list[Event]:
        """One odd post must not hold up the rest, whose page would be paid for again and again."""
        events: list[Event] = []
        for post in page.data:
            try:
                reply = {"data": [post], "includes": page.includes}
                events += reply_events(reply, learn=self.options.learn)
            except InputError as error:
                self._notice = f"a post was left out: {error}"
        return events

    def _batch(self, events: list[Event], position: _Cursor) -> Batch:
        self._cursor = replace(
            self._cursor,
            since_id=position.since_id,
            newest_id=position.newest_id,
            next_token=position.next_token,
        )
        keys = {each.id: each.id for each in events if isinstance(each, Document)}
        return Batch(events=events, keys=keys, cursor=self._cursor, notice=self._notice)


def _as_of(cursor: _Cursor, now: datetime) -> _Cursor:
    day = now.date().isoformat()
    return replace(
        cursor,
        day=day,
        spent_this_month=cursor.spent_this_month if cursor.day[:7] == day[:7] else 0,
        rechecked_today=cursor.rechecked_today if cursor.day == day else 0,
    )
