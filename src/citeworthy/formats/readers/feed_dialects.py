"""The XML and JSON dialects of feeds, brought to one shape."""

import io
import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import Any
from xml.sax import SAXParseException

import feedparser
import ijson
from feedparser.encodings import convert_to_utf8
from msgspec import Struct

from citeworthy.formats.readers.markup import (
    Plain,
    plain,
    trusted_charset,
    web_link,
    without_controls,
)
from citeworthy.formats.readers.validation import Json, distinct, reads, stated_time
from citeworthy.model.errors import InputError
from citeworthy.text.bylines import split_byline
from citeworthy.text.folding import fold
from citeworthy.text.publications import visible
from citeworthy.text.urls import urls_in

MOST_FROM_ENTITIES = 10_000_000
LEADS_ON = re.compile(r"(read more|continue reading|the post .* appeared first on)\b", re.I)

_ENTITY = re.compile(rb"<!ENTITY[^>]*")
# A podcast's subtitle, and where many Russian feeds have the whole article.
_OTHER_TEXTS = ("subtitle", "yandex_full-text")
_LONGEST_SUMMARY = 1_000
_GOES_ON = re.compile(r"(…|\.\.\.)\W{0,3}$|(read more|continue reading)\b.{0,150}$", re.IGNORECASE)
_CLOSED_ENTRY = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>")
_CLOSED_FEED = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf|channel)\s*>", re.IGNORECASE)
_CAPTION = re.compile(rb"<(/?)media:description(?:\s[^<>]*?)?(/?)>")
_IMAGE = re.compile(rb"<image(?:\s[^<>]*)?>(?:[^<]++|<(?!/?(?:image|item|entry)\b))*+</image>")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_ESCAPED = re.compile(r"&#?\w+;")
_STILL_HTML = re.compile(r"\A<(?:p|div|img|figure)\b.*>|&(?:#\d+|amp|nbsp|quot|[lr][sd]quo);")
_OPENING = 30
_MOST_TEASERS = 20


class Entry(Struct, frozen=True):
    """An entry as its feed gives it. `origin` is the site that it says it was taken from.

    `aggregators.attributed` tells whether it `is_discussion`, and of which `article`.
    """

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
    date_note: str = ""
    comments: str = ""
    permalink: str = ""
    origin: str = ""
    origin_name: str = ""
    is_discussion: bool = False
    article: str = ""
    likes: int | None = None
    replies: int | None = None


class Channel(Struct, frozen=True):
    """A feed as it was written. `home` is the site that it belongs to."""

    title: str
    home: str
    entries: list[Entry]
    ttl: float | None = None
    warnings: tuple[str, ...] = ()
    damage: str = ""
    older: str = ""
    generator: str = ""


@reads("the feed")
def read_channel(data: bytes, content_type: str, address: str) -> Channel:
    """Raises InputError if the bytes hold no feed."""
    if (bare := data.removeprefix(BOM_UTF8).lstrip()).startswith(b"{"):
        return _json_channel(*_whole_items(bare), address)
    sent = {"content-type": f"application/xml; charset={trusted_charset(data, content_type)}"}
    data = convert_to_utf8(sent, data.lstrip(), {})
    _check_entities(data)
    # feedparser would turn "AT&T" into "AT&T;", and take a photo's words for the entry's.
    mended = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
    imageless = _IMAGE.sub(lambda found: b"\n" * found[0].count(b"\n"), mended)
    parsed = feedparser.parse(
        # Given bare bytes, feedparser would try them as the name of a file.
        io.BytesIO(_CAPTION.sub(rb"<\1caption\2>", imageless)),
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.get("version"):
        is_page = re.search(rb"<(!doctype html|html|body)", data[:4096], re.IGNORECASE)
        raise InputError(f"this is {'a web page, ' if is_page else ''}not a feed")
    feed, entries = parsed.feed, parsed.entries
    warnings, damage = [], ""
    if isinstance(error := parsed.get("bozo_exception"), SAXParseException):
        if _CLOSED_FEED.search(data):
            where = f"line {error.getLineNumber()}: {error.getMessage()}"
            warnings.append(f"the feed is not well-formed XML ({where}), but was read")
        else:
            entries = entries[: len(_CLOSED_ENTRY.findall(data))]
            damage = f"the feed is cut off after {len(entries):,} whole entries"
            warnings.append(damage)
    elif mended != data:
        warnings.append("the feed is not well-formed XML (it has a bare &), but was read")
    # In RSS, the feed's own author is whom to write to about it.
    author = _byline(feed) if parsed.version.startswith("atom") else ""
    home = web_link(feed.get("link", ""), address)
    links = {each.get("rel"): each.get("href", "") for each in feed.get("links", ())}
    minutes = feed.get("ttl", "")
    return Channel(
        title=_title(feed),
        home=home,
        entries=[_xml_entry(entry, feed, author, address or home) for entry in entries],
        ttl=60.0 * int(minutes) if re.fullmatch(r"[0-9]{1,7}", minutes) else None,
        warnings=tuple(warnings),
        damage=damage,
        older=web_link(links.get("next") or links.get("prev-archive") or "", address),
        generator=feed.get("generator", ""),
    )


def _check_entities(data: bytes) -> None:
    """feedparser writes out a feed's own entities however long they are."""
    if max(map(len, _ENTITY.findall(data)), default=0) * data.count(b"&") > MOST_FROM_ENTITIES:
        raise InputError(f"the feed's entities could unfold to over {MOST_FROM_ENTITIES:,} bytes")


def _xml_entry(entry: Any, feed: Any, author: str, base: str) -> Entry:
    guid = entry.get("id", "").strip()
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    # feedparser offers any GUID as the link, even "1234".
    link = web_link(link, "" if link == guid else base)
    summary = entry.get("summary_detail") or {"type": "html", "value": entry.get("summary", "")}
    others = [{"type": "html", "value": entry.get(name)} for name in _OTHER_TEXTS]
    details = [*entry.get("content", ()), summary]
    details += (each for each in others if isinstance(each["value"], str))
    texts = [_plain(each, link or base) for each in details]
    body = max(texts, key=lambda each: len(each.text))
    html = next((each["value"] for each in details if "html" in each["type"]), "")
    is_video = "yt_videoid" in entry
    if not body.text and isinstance(caption := entry.get("caption"), str):
        body = _plain({"type": "text" if is_video else "html", "value": caption}, link)
    title, language = _title(entry), summary.get("language") or feed.get("language") or ""
    published, note = _time(entry, language, "published", "created", "prism_publicationdate")
    updated, other_note = _time(entry, language, "updated")
    source = entry.get("source") or {}
    related = (each.get("href") for each in entry.get("links", ()) if each.get("rel") == "related")
    return Entry(
        guid=guid,
        link=link,
        title=title,
        text=_with_teasers(body.text, [each.text for each in texts if each is not body], title),
        links=body.links,
        summary_only=_is_summary(body.text) and not is_video,
        author=_byline(entry) or author,
        language=language,
        published=published,
        updated=updated,
        date_note=note or other_note,
        comments=web_link(entry.get("comments", ""), base),
        permalink=web_link(next(related, "") or ""),
        origin=web_link(source.get("href") or source.get("link") or ""),
        origin_name=_title(source),
        html=html,
    )


def _plain(detail: Json, base: str) -> Plain:
    if "html" in detail["type"]:
        read = plain(detail["value"], base)
        is_escaped_twice = "<" not in detail["value"] and _STILL_HTML.search(read.text)
        return plain(read.text, base) if is_escaped_twice else read
    return Plain(without_controls(detail["value"]).strip(), tuple(urls_in(detail["value"])))


def _with_teasers(text: str, teasers: list[str], title: str) -> str:
    """The text after those paragraphs of its teasers that are not taken from it."""
    paragraphs = [each for teaser in teasers if teaser for each in teaser.split("\n\n")]
    said, own = fold(f"{title} {text}") if paragraphs else "", []
    for paragraph in paragraphs[:_MOST_TEASERS]:
        key = fold(paragraph.rstrip("[…]"))
        if key[:_OPENING] not in said and not LEADS_ON.match(paragraph):
            own.append(paragraph)
            said += key
    return "\n\n".join([*own, text])


def _title(element: Any) -> str:
    detail = element.get("title_detail") or {"type": "text", "value": element.get("title", "")}
    if _ESCAPED.search(detail["value"]):
        detail = {**detail, "type": "html"}
    return " ".join(visible(_plain(detail, "").text).split())


def _byline(element: Any) -> str:
    names = [each.get("name", "") for each in element.get("authors", ())]
    # feedparser cuts the wrong letters out of "ada@example.museum (Ada Quill)".
    names = [name if ")" in name else name.rpartition("(")[2] for name in names]
    written = ";".join(names) if len(names) > 1 else element.get("author", "")
    return "; ".join(split_byline(without_controls(written)))


def _time(entry: Any, language: str, *fields: str) -> tuple[datetime | None, str]:
    """feedparser's own reading drops the zone, and makes up a date where it finds none."""
    # `in` and `get` would answer for another field.
    written = (dict.get(entry, field) for field in fields)
    return stated_time(next((each for each in written if each and type(each) is str), ""), language)


def _is_summary(text: str) -> bool:
    return len(text) < _LONGEST_SUMMARY or bool(_GOES_ON.search(text[-200:]))


def _whole_items(data: bytes) -> tuple[Json, str]:
    """A JSON feed, or what it holds before a break, and where that is."""
    try:
        return json.loads(data, strict=False), ""
    except json.JSONDecodeError as error:
        damage = f"the feed is cut off or damaged on line {error.lineno:,}"
    feed: Json = {"items": []}
    with suppress(ijson.JSONError):
        head = takewhile(lambda event: event[0] != "items", ijson.parse(data))
        feed |= {key: value for key, kind, value in head if kind == "string"}
        for item in ijson.items(data, "items.item"):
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
    older = web_link(feed.get("next_url") or "", address)
    return Channel(title, home, entries, warnings=tuple(warnings), damage=damage, older=older)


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
    published, note = stated_time(str(item.get("date_published") or ""))
    title, teaser = _title({"title": item.get("title") or ""}), item.get("summary") or ""
    names = ("; ".join(distinct(author.get("name") for author in each)) for each in authors)
    return Entry(
        guid=str(item.get("id") or ""),
        link=link,
        title=title,
        text=_with_teasers(body.text, [plain(teaser).text], title),
        links=distinct([web_link(item.get("external_url") or ""), *body.links]),
        summary_only=_is_summary(body.text),
        author=next(filter(None, names), ""),
        language=item.get("language") or feed.get("language") or "",
        published=published,
        date_note=note,
        updated=stated_time(str(item.get("date_modified") or ""))[0],
        html=html or "",
    )
