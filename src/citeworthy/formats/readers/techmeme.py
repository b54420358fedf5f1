"""Techmeme's saved pages and its feed, as stories with their articles and cited posts."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import feedparser
from dateutil.tz import gettz
from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode
from xopen import xopen

from citeworthy.formats.readers.validation import reads, time_or_none, validate
from citeworthy.formats.readers.x import time_of_id
from citeworthy.model.errors import InputError
from citeworthy.model.records import Account, Article, Document, Judgment, Target
from citeworthy.text.urls import canonical_url, is_web_url, site_of

LARGEST_EDITION = 20_000_000

_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<|HTTP/)")
_TITLE = re.compile(rb"<title[^>]{0,200}>([^<]*)", re.IGNORECASE)
_OWN_TITLE = re.compile(rb"Techmeme(: .*| River)?")
_OWN_MARKUP = re.compile(rb"""class=["']?itc2["']? id=["']?\d{6}p\d""", re.IGNORECASE)
_FEED = re.compile(rb"<rss[\s>]")
_ID = re.compile(r"\d{6}p\d+")
_PERMALINK = re.compile(r"/(\d{6})/(p\d+)")
_PAGE_TIME = re.compile(rb"pgrdad\s*=\s*'([^']{1,50})'")
_POST = re.compile(
    r"https://(?:x\.com/i/status/(?P<tweet>\d+)|bsky\.app/profile/.+/post/.+"
    r"|threads\.(?:net|com)/@.+/post/.+|linkedin\.com/(?:posts|feed/update)/.+|[^/]+/@[^/]+/\d+)"
)
_ARTICLE_LABELS = ("more", "discussion")
_LONGEST_HEADLINE = 1_000


class Edition(Struct, frozen=True):
    """What one page or feed holds: stories, the posts that they cite, and those citations."""

    targets: list[Target]
    documents: list[Document]
    judgments: list[Judgment]


class _Line(NamedTuple):
    """A byline, as in "Author / Outlet:", and the link that it introduces."""

    author: str
    outlet: str
    url: str
    text: str


def is_techmeme(head: bytes) -> bool:
    """Whether a file that begins with these bytes is one of Techmeme's pages, or its feed."""
    if not _START.match(head):
        return False
    # Its sister sites have the same markup, so the title decides wherever there is one.
    if title := _TITLE.search(head):
        return bool(_OWN_TITLE.fullmatch(title[1].strip())) and b"techmeme.com" in head.lower()
    return bool(_OWN_MARKUP.search(head))


def open_techmeme(path: Path) -> Edition:
    """Read a saved page or feed, plain or compressed. Raises InputError for any other file."""
    try:
        with xopen(path, "rb", threads=0) as file:
            data = file.read(LARGEST_EDITION + 1)
    except Exception as error:  # Each compression library has error classes of its own.
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None
    return read_techmeme(data, str(path))


def read_techmeme(data: bytes, name: str) -> Edition:
    """Raises InputError, with the file's `name`, unless this is Techmeme's and has stories."""
    if len(data) > LARGEST_EDITION:
        raise InputError(f"{name} is over the limit of {LARGEST_EDITION:,} bytes for Techmeme")
    if not is_techmeme(data):
        raise InputError(f"{name} is not a Techmeme page or feed")
    try:
        edition = _read_feed(data) if _FEED.search(data[:1_000]) else _read_page(data)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not edition.targets:
        raise InputError(f"{name} is Techmeme's, but has no stories: save a front page or the feed")
    return edition


@reads("the Techmeme page")
def _read_page(data: bytes) -> Edition:
    page = LexborHTMLParser(data, encoding=True)
    shown = page.css_first("#thisdate span")
    written = _PAGE_TIME.search(data)
    saved = _eastern(_text(shown) if shown else written[1].decode() if written else "")
    stories: dict[str, Target] = {}
    posts: dict[str, Document] = {}
    judgments = []
    for node in page.css("div.itc2[id], div.item[id], div.heditem[id]"):
        key = node.id or ""
        lead = _lead(node) if _ID.fullmatch(key) and key not in stories else None
        if lead is None:
            continue
        announcement = next(_own(node, "span[twid]"), None)
        time = _tweet_time(announcement.attributes["twid"] or "") if announcement else None
        articles, cited = _further(node)
        story = stories[key] = _story(key, time, [lead, *articles])
        for post in (_post(line, story) for line in cited):
            posts.setdefault(post.id, post)
            judgments.append(
                Judgment(story.id, post.id, "vital", max(saved or post.time, post.time))
            )
    return Edition(list(stories.values()), sorted(posts.values(), key=lambda p: p.time), judgments)


@reads("the Techmeme feed")
def _read_feed(data: bytes) -> Edition:
    stories = []
    for entry in feedparser.parse(io.BytesIO(data), sanitize_html=False).entries:
        permalink = _PERMALINK.search(entry.get("id") or entry.get("link", ""))
        summary = LexborHTMLParser(entry.get("summary", ""))
        headline = summary.css_first("b a[href]")
        if permalink and headline and summary.body:
            byline, _, excerpt = _text(summary.body).partition(_text(headline))
            author = byline.rpartition(" / ")[0]
            lead = Article(_href(headline), _text(headline), _excerpt(excerpt), author)
            time = time_or_none(entry.get("published"))
            stories.append(_story(permalink[1] + permalink[2], time, [lead]))
    return Edition(stories, [], [])


def _story(key: str, time: datetime | None, articles: list[Article]) -> Target:
    day, place = key[:6], key[6:]
    distinct: dict[str, Article] = {}
    for article in articles:
        distinct.setdefault(canonical_url(article.url), article)
    return validate(
        Target(
            id=f"techmeme-{key}",
            kind="story",
            name=articles[0].title[:_LONGEST_HEADLINE] or key,
            url=f"https://www.techmeme.com/{day}/{place}",
            time=time or _eastern(day, "%y%m%d"),
            articles=tuple(distinct.values()),
        )
    )


def _lead(story: LexborNode) -> Article | None:
    headline = next(_own(story, "strong a[href]"), None)
    if headline is None or not is_web_url(_href(headline)):
        return None
    byline, block = next(_own(story, "cite"), None), next(_own(story, "div.ii"), None)
    author = _text(byline).rpartition(" / ")[0] if byline else ""
    excerpt = _text(block).partition(_text(headline) or " ")[2] if block else ""
    return Article(_href(headline), _text(headline), _excerpt(excerpt), author)


def _further(story: LexborNode) -> tuple[list[Article], list[_Line]]:
    """The further articles and the cited posts, from the copy of the links that has their text."""
    articles, posts, label = [], [], ""
    for node in _own(story, ".drhed, div.di, div.lnkr"):
        if "drhed" in (node.attributes.get("class") or "").split():
            label = _text(node).rstrip(":").lower()
        elif (line := _line(node)) is None:
            continue
        elif _POST.fullmatch(canonical_url(line.url)) or label not in ("", *_ARTICLE_LABELS):
            posts.append(line)
        else:
            articles.append(Article(line.url, line.text, author=line.author))
    return articles, posts


def _line(row: LexborNode) -> _Line | None:
    byline = row.css_first("cite")
    link = next((node for node in row.iter() if node.tag == "a"), None)
    if link is None or not is_web_url(_href(link)):
        return None
    author, _, outlet = (_text(byline) if byline else "").rstrip(":").rpartition(" / ")
    return _Line(author, outlet, _href(link), _text(link))


def _post(line: _Line, story: Target) -> Document:
    assert story.time
    found = _POST.fullmatch(address := canonical_url(line.url))
    tweet = found["tweet"] if found else None
    time = _tweet_time(tweet or "")
    return validate(
        Document(
            id=tweet or address,
            time=time or story.time,
            undated=time is None,
            text=line.text,
            url=line.url,
            author=line.outlet.lower(),
            account=Account(name=line.author, handle=line.outlet.removeprefix("@")),
            source="x" if tweet else site_of(address),
            story=story.id,
        )
    )


def _own(story: LexborNode, selector: str) -> Iterator[LexborNode]:
    """What a selector finds in a story, but not in the related stories inside it."""
    for node in story.css(selector):
        holder = node.parent
        while holder and not _ID.fullmatch(holder.id or ""):
            holder = holder.parent
        if holder and holder.id == story.id:
            yield node


def _text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _href(link: LexborNode) -> str:
    return (link.attributes.get("href") or "").strip()


def _excerpt(after_headline: str) -> str:
    return after_headline.lstrip(" —").rstrip()


def _tweet_time(id: str) -> datetime | None:
    with suppress(KeyError, ValueError, OverflowError):
        return time_of_id(id)
    return None


def _eastern(text: str, pattern: str = "%B %d, %Y, %I:%M %p") -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, pattern).replace(tzinfo=gettz("America/New_York"))
    return None
