"""Finding a site's feed, and polling it politely."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import urljoin

import msgspec
from msgspec.structs import replace

from citeworthy.connectors import articles
from citeworthy.connectors.http.client import Client, Reply
from citeworthy.connectors.http.rate_limits import http_date
from citeworthy.connectors.tasks import Batch, GoneError, StoredSource, Task, TaskContext
from citeworthy.formats.readers.feeds import LARGEST_FEED, Feed, parse_feed
from citeworthy.formats.readers.full_text import with_page
from citeworthy.formats.readers.subscriptions import discover_feeds
from citeworthy.model.batching import BATCH_SIZE, batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, PrivateAddressError, StatusError
from citeworthy.model.records import DAY, HOUR, Document
from citeworthy.model.sources import Source
from citeworthy.text.revisions import wording
from citeworthy.text.urls import site_of

_ACCEPT = "application/atom+xml,application/rss+xml,application/feed+json,*/*;q=0.8"
_USUAL_PLACES = ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml")
_ANNOUNCED_TRIED = 3
_MAX_AGE = re.compile(r"\bmax-age=\"?(\d{1,10})", re.IGNORECASE)
_ARTICLES_A_POLL = 50
_ARTICLES_A_BATCH = 10
_ARTICLE_TRIES = 3


class FeedCursor(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the last poll saw. `owed` counts the failed tries at each article still to fetch.

    While `searching`, the address may be a site's and not yet its feed's.
    """

    searching: bool = False
    etag: str = ""
    modified: str = ""
    ttl: float = 0.0
    identities: dict[str, str] = {}
    wordings: dict[str, int] = {}
    owed: dict[str, int] = {}


def locate(client: Client, address: str) -> tuple[str, Reply, Feed]:
    """The feed at an address, or else of the site there. Raises InputError if it has none."""
    page = _fetch(client, address, address)
    try:
        return (page.url if page.moved else address, page, _parsed(page))
    except InputError:
        announced = [each.url for each in discover_feeds(page.content, page.url)]
    usual = [urljoin(page.url, place) for place in _USUAL_PLACES]
    for url in announced[:_ANNOUNCED_TRIED] or usual:
        try:
            reply = _fetch(client, url, address)
            return (reply.url if reply.moved else url, reply, _parsed(reply))
        except (InputError, NetworkError) as error:
            if articles.is_transient(error) or isinstance(error, PrivateAddressError):
                raise
    raise InputError(f"found no feed at {site_of(address)}; look for its address on the site")


class FeedPoll(Task):
    """Hands on the entries that are new or changed since the last poll."""

    first_retry = 300.0
    longest_retry = 6 * HOUR

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        super().__init__(source, stored, context)
        self._cursor = msgspec.json.decode(stored.cursor(self.name), type=FeedCursor)
        listed = self._cursor.wordings if self.options.full_text else {}
        kept = [each for each in map(stored.document, listed) if each]
        self._articles = {each.id: each for each in kept if wording(each) != listed[each.id]}
        self._summaries = {each.id: each for each in kept if each.id in self._cursor.owed}
        self._owed = {id: self._cursor.owed[id] for id in self._summaries}
        self._fetches_left = _ARTICLES_A_POLL
        self._hosts_down: set[str] = set()
        self._notices: list[str] = []

    def run(self) -> Iterator[Batch]:
        """Poll once. The validators are saved last, when all that they stand for is stored."""
        address = self.source.address
        if self._cursor.searching:
            address, reply, _ = locate(self.context.client, address)
            self._cursor = FeedCursor()
            yield Batch(address=address, cursor=self._cursor)
        else:
            reply = self._poll(address)
        if reply.status != 304:
            feed = _parsed(reply, self._cursor.identities)
            self._notices += [*filter(None, [feed.damage]), *feed.warnings[:1]]
            yield from self._changes(feed)
            # A feed that broke off has to be fetched whole again.
            validators = {} if feed.damage else reply.headers
            self._cursor = replace(
                self._cursor,
                etag=validators.get("etag", ""),
                modified=validators.get("last-modified", ""),
                ttl=feed.ttl or 0.0,
            )
        else:
            self._cursor = replace(
                self._cursor,
                etag=reply.headers.get("etag", self._cursor.etag),
                modified=reply.headers.get("last-modified", self._cursor.modified),
            )
        self.rest_until = wall_clock.now() + min(
            DAY, max(self._cursor.ttl, _fresh_for(reply.headers))
        )
        made_up = [
            _as_revision(summary, whole)
            for summary in self._summaries.values()
            if (whole := self._whole(summary)) is not summary
        ]
        yield Batch(
            events=made_up,
            cursor=replace(self._cursor, owed=self._owed),
            address=reply.url if reply.moved else "",
            notice="; ".join(self._notices) if self._notices or reply.status != 304 else None,
        )

    def _poll(self, address: str) -> Reply:
        known = {"If-None-Match": self._cursor.etag, "If-Modified-Since": self._cursor.modified}
        try:
            validators = {name: value for name, value in known.items() if value}
            return _fetch(self.context.client, address, self.options.server, validators)
        except StatusError as error:
            if error.status == 410:
                raise GoneError(f"{error}: the feed has ended, and was paused") from None
            raise

    def _changes(self, feed: Feed) -> Iterator[Batch]:
        before = self._cursor.wordings
        current = {item.document.id: wording(item.document) for item in feed.items}
        done = {id: before[id] for id in current if id in before}
        changed = [i for i in feed.items if before.get(i.document.id) != current[i.document.id]]
        short = [i.document.id for i in changed if i.summary_only and self.options.full_text]
        # The newest are fetched before they are graded, and the rest on later polls.
        at_once, later = set(short[-_ARTICLES_A_POLL:]), set(short[:-_ARTICLES_A_POLL])
        self._cursor = replace(self._cursor, identities=feed.identities, wordings=done)
        groups = batches(changed, BATCH_SIZE, weigh=lambda item: len(item.document.text))
        for group in groups:
            documents, fetched = [], 0
            for item in group:
                document = item.document
                if document.id in before:
                    document = replace(document, edited=wall_clock.utc())
                self._summaries.pop(document.id, None)
                self._owed.pop(document.id, None)
                if document.id in later:
                    self._owed[document.id] = 0
                elif document.id in at_once:
                    document, fetched = self._whole(document), fetched + 1
                former = self._articles.get(document.id)
                if former and item.summary_only and document.text == item.document.text:
                    # A new headline must not cost the article, if that cannot be had again.
                    document = replace(former, title=document.title, edited=document.edited)
                if document.text or not item.needs_page:
                    documents.append(document)
                done[document.id] = current[document.id]
                if fetched == _ARTICLES_A_BATCH or item is group[-1]:
                    yield Batch(events=documents, cursor=replace(self._cursor, owed=self._owed))
                    documents, fetched = [], 0

    def _whole(self, summary: Document) -> Document:
        """The entry with its article's text, or as it is if that cannot be had now."""
        tries, host = self._owed.pop(summary.id, 0), site_of(summary.url)
        if not self._fetches_left or host in self._hosts_down or self.context.stop.is_set():
            self._owed[summary.id] = tries
            return summary
        self._fetches_left -= 1
        trusted = self.options.server if self.options.local_links else ""
        try:
            return with_page(summary, self.context.articles.fetch(summary.url, trusted))
        except (InputError, NetworkError) as error:
            if articles.is_transient(error):
                if not isinstance(error, StatusError) or error.retry_at:
                    self._hosts_down.add(host)
                if tries + 1 < _ARTICLE_TRIES:
                    self._owed[summary.id] = tries + 1
            if not any(notice.startswith("only a summary") for notice in self._notices):
                self._notices.append(f"only a summary of some articles, since {error}")
            return summary


def _as_revision(summary: Document, whole: Document) -> Document:
    """A stored entry is known by its time, so the page's date can only date its reference."""
    day = whole.local_date or (whole.time.date() if summary.undated > whole.undated else None)
    # Only a later edit replaces a document that is marked as edited.
    edited = whole.edited and wall_clock.utc()
    return replace(whole, time=summary.time, undated=summary.undated, local_date=day, edited=edited)


def _fetch(
    client: Client, url: str, trusted: str, validators: Mapping[str, str] | None = None
) -> Reply:
    headers = {"Accept": _ACCEPT, **(validators or {})}
    return client.get(
        url, trusted=trusted, headers=headers, most=LARGEST_FEED, pause=articles.PAUSE
    )


def _parsed(reply: Reply, known: Mapping[str, str] | None = None) -> Feed:
    return parse_feed(reply.content, reply.headers, reply.url, known=known)


def _fresh_for(headers: Mapping[str, str]) -> float:
    """The seconds for which the publisher says that nothing will change."""
    if max_age := _MAX_AGE.search(headers.get("cache-control", "")):
        return float(max_age[1])
    expires = http_date(headers.get("expires", ""))
    return expires - (http_date(headers.get("date", "")) or wall_clock.now()) if expires else 0.0
