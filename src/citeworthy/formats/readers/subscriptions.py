"""The feeds that an OPML file lists, or that a page announces."""

import re
from collections.abc import Iterable

from feedparser.encodings import convert_to_utf8
from lxml import etree
from msgspec import Struct

from citeworthy.formats.readers.feeds import check_size
from citeworthy.formats.readers.markup import nests_deeper, web_link
from citeworthy.model.errors import InputError

DEEPEST = 250
"""The parser drops, without a word, whatever lies much deeper."""

_FEED_TYPES = re.compile(r"application/((rss|atom|rdf)\+xml|feed\+json)", re.IGNORECASE)


class Subscription(Struct, frozen=True):
    """A feed that an OPML file lists or a page announces."""

    url: str
    title: str = ""


def parse_opml(data: bytes) -> list[Subscription]:
    """Every feed in an OPML file, or the home page that stands for it, in folders too, each once.

    An address is as the file has it, and may be none at all. Raises InputError for other files.
    """
    check_size(data)
    data = convert_to_utf8({}, data, {})
    if nests_deeper(data, DEEPEST):
        raise InputError(f"the OPML file is nested over {DEEPEST} levels deep")
    # Exports often hold a bare &, which only the HTML parser leaves in an address.
    elements = _elements(data, "opml", "outline")
    if not elements or elements[0][0] != "opml":
        raise InputError("this is not an OPML file")
    return _subscriptions(
        (re.sub(r"^feed://", "http://", url).removeprefix("feed:"), outline)
        for _, outline in elements
        if (url := _address_in(outline)) or outline.get("type", "").lower() in ("rss", "atom")
    )


def _address_in(outline: dict[str, str]) -> str:
    given = (outline.get(name, "").strip() for name in ("xmlurl", "htmlurl", "url"))
    return next(filter(None, given), "")


def discover_feeds(page: bytes, address: str) -> list[Subscription]:
    """The feeds that a web page announces, in its order."""
    elements = _elements(page, "base", "link")
    bases = (web_link(each.get("href", ""), address) for tag, each in elements if tag == "base")
    base = next(bases, "") or address
    return _subscriptions(
        (url, link)
        for _, link in elements
        if "alternate" in link.get("rel", "").lower().split()
        and _FEED_TYPES.match(link.get("type", "").strip())
        and (url := web_link(link.get("href", ""), base))
    )


def _elements(data: bytes, *tags: str) -> list[tuple[str, dict[str, str]]]:
    root = etree.fromstring(data, etree.HTMLParser(huge_tree=True, encoding="utf-8"))
    return [] if root is None else [(each.tag, dict(each.attrib)) for each in root.iter(*tags)]


def _subscriptions(found: Iterable[tuple[str, dict[str, str]]]) -> list[Subscription]:
    distinct: dict[str, Subscription] = {}
    for url, attributes in found:
        title = (attributes.get("title") or attributes.get("text", "")).strip()
        distinct.setdefault(url or title, Subscription(url, title))
    return list(distinct.values())
