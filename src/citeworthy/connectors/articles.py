"""Fetching the whole article behind a feed's summary, where the site's robots.txt allows it."""

from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from protego import Protego

from citeworthy.connectors.http.client import Client
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, PrivateAddressError, StatusError
from citeworthy.model.records import DAY, Document
from citeworthy.text.urls import clean_url

PAUSE = 0.5
"""Seconds between two requests to one site."""

_ROBOT = "Citeworthy"
_LARGEST_RULES = 5_000_000
_LONGEST_PAUSE = 30.0
_PAGE_TYPES = {"Accept": "text/html,application/xhtml+xml"}


def is_transient(error: Exception) -> bool:
    """Whether the same request could succeed later."""
    if isinstance(error, StatusError):
        return error.status >= 500 or error.status in (408, 429)
    return isinstance(error, NetworkError) and not isinstance(error, PrivateAddressError)


class ArticleFetcher:
    """Fetches pages, and keeps each site's rules for a day. Threads may share it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._rules = lru_cache(maxsize=256)(self._fetch_rules)

    def fetch(self, url: str, trusted: str) -> Document:
        """Raises InputError if it is forbidden or no article, and NetworkError if it fails."""
        # Imported late: the extractor is slow to load, and many feeds carry whole articles.
        from citeworthy.formats.readers.pages import LARGEST_PAGE, parse_page

        url = clean_url(url)
        delay = self._check_robots(url, trusted).crawl_delay(_ROBOT) or 0.0
        reply = self._client.get(
            url,
            trusted=trusted,
            headers=_PAGE_TYPES,
            most=LARGEST_PAGE,
            pause=min(max(PAUSE, delay), _LONGEST_PAUSE),
            before_redirect=lambda onward: self._check_robots(onward, trusted),
        )
        kind = reply.headers.get("content-type", "")
        if kind and "html" not in kind.lower():
            raise InputError("the link leads to no web page")
        return parse_page(reply.content, reply.url, content_type=kind)

    def _check_robots(self, url: str, trusted: str) -> Protego:
        rules = self._rules(urljoin(url, "/robots.txt"), trusted, wall_clock.now() // DAY)
        if not rules.can_fetch(url, _ROBOT):
            raise InputError(f"the robots.txt of {urlsplit(url).hostname} forbids it")
        return rules

    def _fetch_rules(self, url: str, trusted: str, _day: float) -> Protego:
        """By RFC 9309, a missing file allows everything, and one that cannot be had nothing."""
        try:
            content = self._client.get(url, trusted=trusted, most=_LARGEST_RULES).content
        except StatusError as error:
            if is_transient(error):
                raise
            content = b""
        return Protego.parse(content.decode("utf-8-sig", "replace"))
