"""Finding a site's feed, polling it, and paging back when it has turned over."""

import re
from collections.abc import Generator, Iterator, Mapping
from datetime import UTC, datetime
from urllib.parse import urljoin

import httpx
import msgspec
from msgspec.structs import replace

from citeworthy.connectors import articles
from citeworthy.connectors.feed_pace import Pace
from citeworthy.connectors.http.client import Client, Reply, with_login_of
from citeworthy.connectors.http.rate_limits import http_date
from citeworthy.connectors.tasks import Batch, GoneError, StoredSource, Task, TaskContext
from citeworthy.formats.readers.feeds import LARGEST_FEED, Feed, parse_feed
from citeworthy.formats.readers.full_text import with_page
from citeworthy.formats.readers.subscriptions import discover_feeds
from citeworthy.model.backoff import backoff
from citeworthy.model.batching import BATCH_SIZE, batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, PrivateAddressError, StatusError
from citeworthy.model.records import DAY, HOUR, Document
from citeworthy.model.sources import Source
from citeworthy.text.revisions import wording
from citeworthy.text.secrets import link_without, secrets_in, text_without
from citeworthy.text.urls import site_of

_ACCEPT = "application/atom+xml,application/rss+xml,application/feed+json,*/*;q=0.8"
_USUAL_PLACES = ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml")
_ANNOUNCED_TRIED = 3
_MAX_AGE = re.compile(r"\bmax-age=\"?(\d{1,10})", re.IGNORECASE)
_ARTICLES_A_POLL = 50
_ARTICLES_A_BATCH = 10
_ARTICLE_TRIES = 3
_WHY_NOT_FETCHED = {
    False: "the feed's, which is taken to be whole",
    True: "the feed's summary; its page was not fetched",
}
_WHY_FETCHED = {
    False: "the feed's summary, since its page added nothing to it",
    True: "its page's, since the feed has only a summary",
}
_OLDER_PAGES = 20
_GAP_SHOWN_FOR = 7 * DAY


class FeedCursor(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the last poll saw. `owed` counts the failed tries at each article still to fetch.

    While `searching`, the address may be a site's and not yet its feed's. `gap` is the notice of
    the last time that entries were missed, at `gap_time`.
    """

    searching: bool = False
    etag: str = ""
    modified: str = ""
    ttl: float = 0.0
    identities: dict[str, str] = {}
    wordings: dict[str, int] = {}
    owed: dict[str, int] = {}
    retry_articles_at: float = 0.0
    pace: Pace = Pace()
    gap: str = ""
    gap_time: float = 0.0


def locate(client: Client, address: str, trusted: str) -> tuple[str, Reply, Feed]:
    """The feed at an address, or else of the site there. Raises InputError if it has none."""
    page = _fetch(client, address, trusted)
    try:
        return (page.url if page.moved else address, page, _parsed(page))
    except InputError:
        found = discover_feeds(page.content, page.url)
        announced = [with_login_of(page.url, each.url) for each in found]
    usual = [urljoin(page.url, place) for place in _USUAL_PLACES]
    for url in announced[:_ANNOUNCED_TRIED] or usual:
        try:
            reply = _fetch(client, url, trusted)
            return (reply.url if reply.moved else url, reply, _parsed(reply))
        except (InputError, NetworkError) as error:
            if articles.is_transient(error) or isinstance(error, PrivateAddressError):
                raise
    raise InputError(f"found no feed at {site_of(address)}; look for its address on the site")


class FeedPoll(Task):
    """Yields the entries that are new or changed since the last poll.

    `explanations` says for each of them where its text came from.
    """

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
        self._secrets = {*secrets_in(source.address), *secrets_in(source.options.server)}
        self._private_links: dict[str, str] = {}
        self.explanations: dict[str, str] = {}
        self.title = ""

    def run(self) -> Iterator[Batch]:
        """Poll once. The validators are saved last, when all that they stand for is stored."""
        try:
            reply = (yield from self._search()) if self._cursor.searching else self._poll()
        except StatusError as error:
            if error.status == 410:
                raise GoneError(f"{error}: the feed has ended, and was paused") from None
            raise
        pace, known, now = self._cursor.pace, self._cursor.wordings, wall_clock.now()
        entries: list[Document] = []
        if reply.status != 304:
            feed = self._read(reply)
            self.title, entries = feed.title, _entries(feed)
            self._notices += [*filter(None, [feed.damage]), *feed.warnings[:1]]
            if known and entries and not pace.is_continued_by(entries, known):
                feed = self._with_older_pages(feed, reply.url)
            yield from self._changes(replace(feed, items=feed.items[-self.context.limit :]))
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
        pace = pace.after(entries, known, now)
        if not self.options.every:
            self.interval = pace.interval(now)
        # A feed that turned over is read sooner than its publisher thinks necessary.
        wished = max(self._cursor.ttl, _fresh_for(reply.headers))
        self.rest_until = wall_clock.now() + min(wished, pace.hurried or DAY)
        late_articles = self._late_articles()
        yield Batch(
            events=late_articles,
            cursor=replace(self._cursor, owed=self._owed, pace=pace),
            address=reply.url if reply.moved else "",
            notice=self._notice(now, is_changed=reply.status != 304),
        )

    def _notice(self, now: float, *, is_changed: bool) -> str | None:
        """The next poll does not wipe out the notice of a gap."""
        cursor = self._cursor
        has_gap = now - cursor.gap_time < _GAP_SHOWN_FOR
        if not self._notices and cursor.gap_time < now and (has_gap or not is_changed):
            return None
        notices = [*[cursor.gap] * has_gap, *self._notices]
        return text_without("; ".join(notices), self._secrets)

    def _read(self, reply: Reply) -> Feed:
        """The feed, without the subscriber's key that a private one may repeat in its entries."""
        feed = _parsed(reply, self._cursor.identities)
        self._secrets.update(secrets_in(reply.url) if self._secrets else ())
        items = [replace(item, document=self._public(item.document)) for item in feed.items]
        for item, given in zip(items, feed.items, strict=True):
            self._private_links[item.document.id] = given.document.url
        return replace(feed, items=tuple(items), title=text_without(feed.title, self._secrets))

    def _public(self, document: Document) -> Document:
        if not (secrets := self._secrets):
            return document
        texts = ("title", "text", "author", "source", "publication")
        addresses = ("id", "url", "thread", "reply_to")
        return replace(
            document,
            links=tuple(link_without(link, secrets) for link in document.links),
            **{name: link_without(getattr(document, name), secrets) for name in addresses},
            **{name: text_without(getattr(document, name), secrets) for name in texts},
        )

    def _with_older_pages(self, feed: Feed, address: str) -> Feed:
        """The feed back to the last poll. If that is out of reach, the gap is recorded."""
        cursor, page, cause = self._cursor, feed, "the feed turned over between two polls"
        for number in range(2, _OLDER_PAGES + 2):
            if self.context.stop.is_set() or not (older := _older_page(page, address, number)):
                break
            try:
                page = self._read(_fetch(self.context.client, older, self.options.server))
            except (InputError, NetworkError) as error:
                cause += f", and an older page could not be read: {error}"
                break
            had = {item.document.id for item in feed.items}
            if not (more := [item for item in page.items if item.document.id not in had]):
                break
            identities = page.identities | feed.identities
            feed = replace(feed, items=(*more, *feed.items), identities=identities)
            if cursor.pace.is_continued_by(_entries(page), cursor.wordings):
                return feed
        since = cursor.pace.polled and datetime.fromtimestamp(cursor.pace.polled, UTC)
        span = f"from {since:%Y-%m-%d %H:%M} to" if since else "before"
        gap = f"entries {span} {wall_clock.utc():%Y-%m-%d %H:%M} UTC may be missing: {cause}"
        self._cursor = replace(cursor, gap=gap, gap_time=wall_clock.now())
        return feed

    def _late_articles(self) -> list[Document]:
        """The articles that earlier polls had no time for, or failed to fetch."""
        may_retry = self.context.once or self._cursor.retry_articles_at <= wall_clock.now()
        due = [each for id, each in self._summaries.items() if may_retry or not self._owed[id]]
        found = [_as_revision(s, whole) for s in due if (whole := self._whole(s)) is not s]
        if may_retry and (tries := max(self._owed.values(), default=0)):
            wait = backoff(tries, 6 * self.first_retry, self.longest_retry)
            self._cursor = replace(self._cursor, retry_articles_at=wall_clock.now() + wait)
        return found

    def _search(self) -> Generator[Batch, None, Reply]:
        address, reply, feed = locate(self.context.client, self.source.address, self.options.server)
        self._cursor = FeedCursor()
        title = text_without(feed.title, {*self._secrets, *secrets_in(address)})
        yield Batch(address=address, title=title[:200], cursor=self._cursor)
        return reply

    def _poll(self) -> Reply:
        known = {"If-None-Match": self._cursor.etag, "If-Modified-Since": self._cursor.modified}
        validators = {name: value for name, value in known.items() if value}
        return _fetch(self.context.client, self.source.address, self.options.server, validators)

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
                self.explanations[document.id] = _WHY_NOT_FETCHED[item.summary_only]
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
            link = self._private_links.get(summary.id, summary.url)
            whole = with_page(summary, self.context.articles.fetch(link, trusted))
        except (InputError, NetworkError) as error:
            self.explanations[summary.id] = f"the feed's summary, since {error}"
            if articles.is_transient(error):
                if not isinstance(error, StatusError) or error.retry_at:
                    self._hosts_down.add(host)
                if tries + 1 < _ARTICLE_TRIES:
                    self._owed[summary.id] = tries + 1
            if not any(notice.startswith("only a summary") for notice in self._notices):
                self._notices.append(f"only a summary of some articles, since {error}")
            return summary
        self.explanations[summary.id] = _WHY_FETCHED[whole.text != summary.text]
        return whole if whole is summary else self._public(whole)


def _entries(feed: Feed) -> list[Document]:
    """Without the articles that an aggregator's entries link to, which it does not date."""
    documents = [item.document for item in feed.items]
    return [each for each in documents if not each.undated] or documents


def _older_page(page: Feed, address: str, number: int) -> str:
    """By RFC 5005 or JSON Feed's `next_url`. WordPress has pages, but does not link to them."""
    if page.older:
        return with_login_of(address, page.older)
    is_wordpress = "wordpress" in page.generator.lower()
    return str(httpx.URL(address).copy_set_param("paged", number)) if is_wordpress else ""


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
