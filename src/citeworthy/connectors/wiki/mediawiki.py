"""A client for the MediaWiki action API, within Wikimedia's rate limits."""

import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from citeworthy.connectors.http.client import Client
from citeworthy.connectors.http.rate_limits import retry_time
from citeworthy.model.backoff import backoff
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import NetworkError
from citeworthy.model.pages import PageVersion

T = TypeVar("T")

_TITLES_AT_ONCE = 50
# Each byte may take three of the 8 kB that Wikimedia allows an address.
_LONGEST_LIST = 1_700
# Together these stay within 200 requests a minute, and one entity never waits.
_UNPACED_REQUESTS = 50
_PAUSE = 0.4
_ATTEMPTS = 3
_LONGEST_WAIT = 10.0
_USUAL_WAIT = 5.0
# A long list of profiles is worth more patience than one look-up, for which somebody waits.
_BULK_ATTEMPTS = 20
_LONGEST_BULK_WAIT = 120.0
_MOST_CONTINUATIONS = 20


class Titled(Struct):
    """A page in a list."""

    title: str


class _Slot(Struct):
    content: str | None = None


class _Revision(Struct):
    slots: dict[str, _Slot] = {}
    revid: int = 0
    timestamp: datetime | None = None


class _LanguageLink(Struct):
    lang: str
    title: str


class Page(Struct):
    """A page, with whichever properties were asked for."""

    title: str
    ns: int = 0
    missing: bool = False
    invalid: bool = False
    fullurl: str = ""
    description: str = ""
    pageprops: dict[str, str] = {}
    revisions: list[_Revision] = []
    redirects: list[Titled] = []
    linkshere: list[Titled] = []
    links: list[Titled] = []
    langlinks: list[_LanguageLink] = []

    @property
    def wikitext(self) -> str | None:
        """None if no revision came, or if its text is hidden."""
        return self.revisions[0].slots.get("main", _Slot()).content if self.revisions else None

    def version(self, otherwise: datetime) -> PageVersion | None:
        """The revision that came, dated by its own time or else `otherwise`."""
        if self.wikitext is None:
            return None
        return PageVersion(self.revisions[0].timestamp or otherwise, "wikitext", self.wikitext)


class _Step(Struct):
    origin: str = msgspec.field(name="from")
    to: str
    tofragment: str = ""


class _Namespace(Struct):
    name: str = ""


class _NamespaceAlias(Struct):
    alias: str = ""


class Result(Struct):
    """One answer to a query."""

    pages: list[Page] = []
    normalized: list[_Step] = []
    converted: list[_Step] = []
    redirects: list[_Step] = []
    search: list[Titled] = []
    categorymembers: list[Titled] = []
    namespaces: dict[str, _Namespace] = {}
    namespacealiases: list[_NamespaceAlias] = []

    def followed(self, title: str) -> str | None:
        """Where a title's redirects end, or None if they go round in a loop."""
        steps = {step.origin: step.to for step in self.normalized + self.converted + self.redirects}
        for _ in range(len(steps) + 1):
            if title not in steps:
                return title
            title = steps[title]
        return None


class _Answer(Struct):
    query: Result = msgspec.field(default_factory=Result)
    more: dict[str, str | int] | None = msgspec.field(default=None, name="continue")


class _Refusal(Struct):
    code: str = ""
    info: str = ""


class _Status(Struct):
    error: _Refusal | None = None


class Api:
    """One site's API. Every failure is a NetworkError. With `maxlag`, bulk work yields to lag."""

    def __init__(self, client: Client, name: str, address: str, *, maxlag: bool = True) -> None:
        self._maxlag = maxlag
        self._client = client
        self._name = name
        self._address = address
        self._requests = 0

    def query(self, most: int = _MOST_CONTINUATIONS, /, **parameters: Any) -> Iterator[Result]:
        """The answers to a query, through at most so many continuations."""
        more: Mapping[str, str | int] | None = {}
        for _ in range(most):
            if more is not None:
                answer = self.call(_Answer, action="query", **parameters, **more)
                yield answer.query
                more = answer.more

    def about(self, titles: Sequence[str], /, **parameters: Any) -> Iterator[Result]:
        """The answers to a query on any number of pages."""
        while some := leading(titles, _LONGEST_LIST):
            yield from self.query(titles="|".join(some), **parameters)
            titles = titles[len(some) :]

    def call(self, kind: type[T], /, **parameters: Any) -> T:
        """One request. A short rate limit is waited out, and in bulk work a long one too."""
        is_bulk = self._requests >= _UNPACED_REQUESTS
        attempts = _BULK_ATTEMPTS if is_bulk else _ATTEMPTS
        longest = _LONGEST_BULK_WAIT if is_bulk else _LONGEST_WAIT
        for failures in range(1, attempts + 1):
            try:
                return self._call(kind, parameters)
            except NetworkError as error:
                if error.retry_at is None and getattr(error, "status", 0) != 429:
                    raise NetworkError(f"cannot read from {self._name}: {error}") from None
                wait = (
                    60.0 if error.retry_at is None else max(0.0, error.retry_at - wall_clock.now())
                )
                if wait > longest or failures == attempts:
                    break
                time.sleep(backoff(failures, wait, longest))
        raise NetworkError(
            f"{self._name} is limiting the rate of requests; "
            f"try again in {max(wait, _USUAL_WAIT):,.0f} seconds",
            retry_at=wall_clock.now() + wait,
        )

    def _call(self, kind: type[T], parameters: dict[str, Any]) -> T:
        self._requests += 1
        is_bulk = self._requests > _UNPACED_REQUESTS
        query = {"format": "json", "formatversion": 2, **parameters}
        reply = self._client.get(
            self._address,
            query | ({"maxlag": 5} if is_bulk and self._maxlag else {}),
            trusted=self._address,
            pause=_PAUSE * is_bulk,
        )
        # A refusal comes with status 200.
        if refusal := reply.json(_Status).error:
            now = wall_clock.now()
            is_busy = refusal.code in ("maxlag", "ratelimited")
            retry_at = (retry_time(reply.headers, now) or now + _USUAL_WAIT) if is_busy else None
            raise NetworkError(f"{refusal.info[:300]} ({refusal.code[:50]})", retry_at=retry_at)
        return reply.json(kind)


def leading(titles: Sequence[str], most_bytes: int) -> Sequence[str]:
    """The first titles, as many as one parameter of a request can hold, and at least one."""
    sizes = accumulate(len(title.encode()) + 1 for title in titles[:_TITLES_AT_ONCE])
    return titles[: max(1, sum(size <= most_bytes for size in sizes))]
