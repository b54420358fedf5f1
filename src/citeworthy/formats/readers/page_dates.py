"""When a page was published. Citations carry this date, so none is better than a wrong one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec
from selectolax.lexbor import LexborHTMLParser

from citeworthy.formats.readers.validation import time_or_none

_NAMES = (
    *("article:published_time", "og:published_time", "og:article:published_time", "datePublished"),
    *("publishdate", "publish-date", "publish_date", "pubdate", "publication_date"),
    *("citation_publication_date", "dc.date.issued", "dcterms.issued", "parsely-pub-date"),
    "sailthru.date",
)
_IN_METADATA = [f"meta[name='{name}' i], meta[property='{name}' i]" for name in _NAMES]
_IN_MARKUP = "[itemprop~=datePublished], time[pubdate], time.published"
_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_ARTICLE_TYPE = re.compile("Article|Posting|Report")
_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)([/-])(\d\d?)\2(\d\d?)(?!\d)")
_NUMBER = re.compile(r"\d+")
_BYLINE_CHARACTERS = 320
_BYLINE_NODES = 400
_LONGEST_DATELINE = 100


def published_time(page: LexborHTMLParser) -> datetime | None:
    """The time of publication that the page states for machines."""
    return next(filter(None, map(time_or_none, _statements(page))), None)


def date_in_address(url: str) -> datetime | None:
    """The day in a path such as /2024/02/13/."""
    found = _IN_ADDRESS.search(url)
    return time_or_none(f"{found[1]}-{found[3]:0>2}-{found[4]:0>2}") if found else None


def borne_out(guess: str | None, page: LexborHTMLParser) -> datetime | None:
    """The extractor's date, if a reader sees it just below the headline.

    Elsewhere it may be today's, a comment's, a picture's, or that of a move to new software.
    """
    if (time := time_or_none(guess)) is None:
        return None
    for line in _below_headline(page):
        numbers = {number.lstrip("0") for number in _NUMBER.findall(line)}
        if len(line) <= _LONGEST_DATELINE and {str(time.year), str(time.day)} <= numbers:
            return time
    return None


def _statements(page: LexborHTMLParser) -> Iterator[object]:
    for selector in _IN_METADATA:
        yield from (node.attributes.get("content") for node in page.css(selector))
    scripts = [node.text() for node in page.css("script[type='application/ld+json']")]
    for script in scripts:
        with suppress(ValueError, msgspec.DecodeError, RecursionError):
            yield from _of_articles(msgspec.json.decode(script))
    marked = (node.attributes for node in page.css(_IN_MARKUP))
    # Teasers, comments and videos have such dates too, so these count only if they agree.
    for stated in (
        _IN_JSON.findall(" ".join(scripts)),
        [each.get("content") or each.get("datetime") or "" for each in marked],
    ):
        if len({each[:10] for each in stated if each}) == 1:
            yield from stated


def _of_articles(value: Any) -> Iterator[object]:
    if isinstance(value, list):
        for each in value:
            yield from _of_articles(each)
    elif isinstance(value, dict):
        if _ARTICLE_TYPE.search(str(value.get("@type"))):
            yield value.get("datePublished")
        yield from _of_articles(value.get("@graph") or value.get("mainEntity"))


def _below_headline(page: LexborHTMLParser) -> Iterator[str]:
    headline = next((node for node in page.css("h1") if node.text(strip=True)), None)
    read = 0
    for node in islice(_following(headline), _BYLINE_NODES):
        if node.tag == "time":
            yield node.attributes.get("datetime") or ""
        elif node.is_text_node:
            yield (line := " ".join(node.text().split()))
            # A summary may stand above the byline, but the story does not.
            if (read := read + len(line)) > _BYLINE_CHARACTERS:
                return


def _following(node: Any) -> Iterator[Any]:
    while node is not None:
        if node.next is None:
            node = node.parent
        else:
            node = node.next
            if node.tag != "script":
                yield from node.traverse(include_text=True)
