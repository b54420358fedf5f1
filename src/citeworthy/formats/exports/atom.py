"""An Atom feed, after RFC 4287. All its text is of type `text`, so no reader takes it for HTML."""

from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from citeworthy.formats.exports.citations import Item, Listing, link, once_each, one_line
from citeworthy.formats.exports.markup import reasons

_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


def atom(listing: Listing) -> str:
    """An entry for each document, newest first. Ids never change, so readers show each once."""
    items = sorted(once_each(listing.flattened().items), key=_updated, reverse=True)
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _id(listing.key))
    _add(feed, "title", listing.title)
    _add(feed, "updated", _stamp(_updated(items[0]) if items else _NEVER))
    # This stands in for the entries that name no author.
    _add(SubElement(feed, "author"), "name", "Citeworthy")
    if address := link(listing.address):
        SubElement(feed, "link", rel="self", href=address)
    for item in items:
        _fill(SubElement(feed, "entry"), item, listing.key)
    indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(feed, encoding="unicode")}\n'


def _fill(entry: Element, item: Item, key: str) -> None:
    citation = item.citation
    _add(entry, "id", _id(f"{key} {citation.document}"))
    _add(entry, "title", citation.title)
    _add(entry, "updated", _stamp(_updated(item)))
    if citation.published:
        _add(entry, "published", _stamp(citation.published))
    for author in filter(None, citation.authors or [citation.agency or citation.site]):
        _add(SubElement(entry, "author"), "name", str(author))
    if citation.url:
        SubElement(entry, "link", rel="alternate", href=citation.url)
    SubElement(entry, "category", term=one_line(item.target.name))
    # An entry with no link must have content.
    _add(
        entry, "content", "\n\n".join(filter(None, (citation.passage, item.warning, reasons(item))))
    )


def _add(parent: Element, name: str, text: str) -> None:
    SubElement(parent, name).text = text


def _id(name: str) -> str:
    return uuid5(NAMESPACE_URL, f"citeworthy:{name}").urn


def _updated(item: Item) -> datetime:
    return item.judged or item.citation.seen


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")
