"""The XML and JSON dialects of feeds, brought to one shape."""

import io
import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from datetime import datetime
from typing import Any
from xml.sax import SAXParseException

import feedparser
from msgspec import Struct

from citeworthy.formats.readers.markup import (
    Plain,
    plain,
    trusted_charset,
    web_link,
    without_controls,
)
from citeworthy.formats.readers.validation import Json, distinct, reads, time_or_none
from citeworthy.model.errors import InputError
from citeworthy.text.urls import urls_in

MOST_FROM_ENTITIES = 10_000_000

_ENTITY = re.compile(rb"<!ENTITY[^>]*")
_LONGEST_SUMMARY = 1_000
_GOES_ON = re.compile(r"(…|\.\.\.)\W{0,3}$|(read more|continue reading)\b.{0,150}$", re.IGNORECASE)
_CLOSED_ENTRY = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")
_CLOSED_FEED = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf|channel)\s*>", re.IGNORECASE)
# A weekday in any language, and a zone such as IST, which stands for several.
_WEEKDAY_OR_ZONE = re.compile(r"^[^\d,]+,|(?<=\d) (?![AP]M)[A-Z]{3,5}$")
_IN_CJK = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
_ITEMS = re.compile(r'"items"\s*:\s*\[')
_NEXT_ITEM = re.compile(r"[\s,]*(?=\{)")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_ESCAPED = re.compile(r"&#?\w+;")


class Entry(Struct, frozen=True):
    """An entry as its feed gives it."""

    guid: str
    link: str
    title: str
    text: str
    links: tuple[str, ...]
    summary_only: bool
    author: str
    language: str
    published: datetime | None
    updated: datetime | None
    html: str = ""


class Channel(Struct, frozen=True):
    """A feed as it was written. `home` is the site that it belongs to."""

    title: str
    home: str
    entries: list[Entry]
    ttl: float | None = None
    warnings: tuple[str, ...] = ()
    damage: str = ""


@reads("the feed")
def read_channel(data: bytes, content_type: str, address: str) -> Channel:
    """Raises InputError if the bytes hold no feed."""
    if (bare := data.removeprefix(BOM_UTF8).lstrip()).startswith(b"{"):
        return _json_channel(*_whole_items(bare.decode()), address)
    _check_entities(data.replace(b"\0", b""))
    charset = trusted_charset(data, content_type)
    parsed = _parsed(data, charset)
    error = parsed.get("bozo_exception")
    if isinstance(error, SAXParseException) and b"\0" not in data[:100]:
        # feedparser's way with a bare & turns "AT&T" into "AT&T;".
        mended = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
        parsed = parsed if mended == data else _parsed(mended, charset)
    if not parsed.get("version"):
        is_page = re.search(rb"<(!doctype html|html|body)", data[:4096], re.IGNORECASE)
        raise InputError(f"this is {'a web page, ' if is_page else ''}not a feed")
    feed, entries = parsed.feed, parsed.entries
    warnings, damage = [], ""
    if isinstance(error, SAXParseException):
        if _CLOSED_FEED.search(data.replace(b"\0", b"")):
            where = f"line {error.getLineNumber()}: {error.getMessage()}"
            warnings.append(f"the feed is not well-formed XML ({where}), but was read")
        else:
            entries = entries[: len(_CLOSED_ENTRY.findall(data))]
            damage = f"the feed is cut off after {len(entries):,} whole entries"
            warnings.append(damage)
    home = web_link(feed.get("link", ""), address)
    minutes = feed.get("ttl", "")
    return Channel(
        title=_title(feed),
        home=home,
        entries=[_xml_entry(entry, feed, address or home) for entry in entries],
        ttl=60.0 * int(minutes) if re.fullmatch(r"[0-9]{1,7}", minutes) else None,
        warnings=tuple(warnings),
        damage=damage,
    )


def _check_entities(data: bytes) -> None:
    """feedparser writes out a feed's own entities however long they are."""
    if max(map(len, _ENTITY.findall(data)), default=0) * data.count(b"&") > MOST_FROM_ENTITIES:
        raise InputError(f"the feed's entities could unfold to over {MOST_FROM_ENTITIES:,} bytes")


def _parsed(data: bytes, charset: str) -> Any:
    return feedparser.parse(
        # Given bare bytes, feedparser would try them as the name of a file.
        io.BytesIO(data.lstrip()),
        response_headers={"content-type": f"application/xml; charset={charset}"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )


def _xml_entry(entry: Any, feed: Any, base: str) -> Entry:
    guid = entry.get("id", "").strip()
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    # feedparser offers any GUID as the link, even "1234".
    link = web_link(link, "" if link == guid else base)
    summary = entry.get("summary_detail") or {"type": "html", "value": entry.get("summary", "")}
    detail = max(entry.get("content", ()), key=lambda each: len(each["value"]), default=summary)
    body = _plain(detail, link or base)
    if not body.text:
        detail, body = summary, _plain(summary, link or base)
    return Entry(
        guid=guid,
        link=link,
        title=_title(entry),
        text=body.text,
        links=body.links,
        summary_only=_is_summary(body.text, is_content=detail is not summary),
        author=_author(entry) or _author(feed),
        language=summary.get("language") or feed.get("language") or "",
        published=_time(entry, "published") or _time(entry, "created"),
        updated=_time(entry, "updated"),
        html=detail["value"] if "html" in detail["type"] else "",
    )


def _plain(detail: Json, base: str) -> Plain:
    if "html" in detail["type"]:
        return plain(detail["value"], base)
    return Plain(without_controls(detail["value"]).strip(), tuple(urls_in(detail["value"])))


def _title(element: Any) -> str:
    detail = element.get("title_detail") or {"type": "text", "value": element.get("title", "")}
    if _ESCAPED.search(detail["value"]):
        detail = {**detail, "type": "html"}
    return " ".join(_plain(detail, "").text.split())


def _author(element: Any) -> str:
    name = element.get("author_detail", {}).get("name") or element.get("author", "")
    return " ".join(without_controls(name).split())


def _time(entry: Any, field: str) -> datetime | None:
    """feedparser's own reading gets GMT+7 wrong, and makes up a date where it finds none."""
    if field not in entry.keys():  # noqa: SIM118 (`in` would answer for another field)
        return None
    written = entry[field].strip()[:100]
    plainer = _IN_CJK.sub(r"\1-\2-\3 ", _WEEKDAY_OR_ZONE.sub("", written))
    return time_or_none(written) or time_or_none(plainer)


def _is_summary(text: str, *, is_content: bool) -> bool:
    return bool(_GOES_ON.search(text[-200:])) or (not is_content and len(text) < _LONGEST_SUMMARY)


def _whole_items(text: str) -> tuple[Json, str]:
    """A JSON feed, or what it holds before a break, and where that is."""
    try:
        return json.loads(text, strict=False), ""
    except json.JSONDecodeError as error:
        if (opening := _ITEMS.search(text)) is None:
            raise
        damage = f"the feed is cut off or damaged on line {error.lineno:,}"
    feed, end = json.loads(text[: opening.end()] + "]}"), opening.end()
    with suppress(json.JSONDecodeError):
        while next_item := _NEXT_ITEM.match(text, end):
            item, end = json.JSONDecoder(strict=False).raw_decode(text, next_item.end())
            feed["items"].append(item)
    return feed, damage


def _json_channel(feed: Json, damage: str, address: str) -> Channel:
    if "jsonfeed.org" not in str(feed.get("version")) or "items" not in feed:
        raise InputError("this is JSON, but not a feed")
    home = web_link(feed.get("home_page_url") or "", address)
    entries, warnings = [], [damage] if damage else []
    for item in feed["items"]:
        try:
            entries.append(_json_entry(item, feed, address or home))
        except InputError as error:
            warnings.append(str(error))
    title = _title({"title": feed.get("title") or ""})
    return Channel(title, home, entries, warnings=tuple(warnings), damage=damage)


@reads("an entry")
def _json_entry(item: Json, feed: Json, base: str) -> Entry:
    link = web_link(item.get("url") or "", base)
    html, text = item.get("content_html"), item.get("content_text")
    detail = {
        "type": "html" if html else "text",
        "value": html or text or item.get("summary") or "",
    }
    body = _plain(detail, link or base)
    authors = (each.get("authors") or [each.get("author") or {}] for each in (item, feed))
    names = (", ".join(distinct(author.get("name") for author in each)) for each in authors)
    return Entry(
        guid=str(item.get("id") or ""),
        link=link,
        title=_title({"title": item.get("title") or ""}),
        text=body.text,
        links=distinct([web_link(item.get("external_url") or ""), *body.links]),
        summary_only=_is_summary(body.text, is_content=bool(html or text)),
        author=next(filter(None, names), ""),
        language=item.get("language") or feed.get("language") or "",
        published=time_or_none(item.get("date_published")),
        updated=time_or_none(item.get("date_modified")),
        html=html or "",
    )
