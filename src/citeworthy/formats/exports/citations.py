"""Documents reduced to what a reference needs, so that every format is given the same facts."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Literal
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.formats.exports.authors import Author, author_named, credited
from citeworthy.model.clock import wall_clock
from citeworthy.model.publishing import DateStyle
from citeworthy.model.records import Document, Grade, Target, is_post
from citeworthy.text.bylines import agency_named
from citeworthy.text.languages import detect_language
from citeworthy.text.namesakes import labels_of
from citeworthy.text.newspapers import newspaper_at
from citeworthy.text.passages import opening
from citeworthy.text.publications import is_host, platform_name, visible, without_site
from citeworthy.text.urls import clean_url, is_web_url, site_of, without_login

# XML forbids some of these; the others break a line, a header, or the direction of what follows.
_BREAKS = re.compile("[\\s\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
# Each of these ends or opens something in Markdown, wikitext or a chat message.
_UNSAFE_IN_LINK = re.compile(r"""[^!-~]|["'<>\[\]\\^`{|}]|~(?=~~)""")
LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_TITLE_LENGTH, _OPENING_LENGTH, _PASSAGE_LENGTH = 300, 100, 260
_LANGUAGE_SHOWS_FROM = 80
_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)


class Citation(Struct, frozen=True):
    """One document. Its texts are single lines, and its addresses http(s) links or empty.

    `site` is the publication's name, and `via` the aggregator that `url` leads through.
    `day` is the publisher's calendar day; it and `published` are None if the document claims no
    date, or one yet to come. `seen` is always there, for ordering.
    """

    document: str
    kind: Literal["news", "page", "post"]
    title: str
    url: str
    authors: tuple[Author, ...]
    agency: str
    site: str
    via: str
    lang: str
    day: date | None
    published: datetime | None
    seen: datetime
    passage: str
    members_only: bool
    archive_url: str = ""
    archive_day: date | None = None

    @property
    def author(self) -> str:
        """The authors as a reader would list them, or else the agency."""
        *others, last = map(str, self.authors or [self.agency])
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def date(self) -> str:
        """The day of publication as in ISO 8601, or nothing."""
        return written_date(self.day)

    @property
    def byline(self) -> str:
        """Who, where and when, as far as that is known."""
        return self.byline_in("iso")

    def byline_in(self, dates: DateStyle) -> str:
        """The byline, with its date in a given style."""
        agency = self.agency if self.authors else ""
        facts = (self.author, agency, self.site, written_date(self.day, dates))
        return ", ".join(dict.fromkeys(filter(None, facts)))


class Item(Struct, frozen=True):
    """A citation for a target: `judged` by the editor, or else suggested with a `score`.

    `warning` says why its source is not to be cited, and what could be cited instead. In a digest,
    `related` are others of its thread or story, and sending it `covers` those documents too.
    """

    target: Target
    citation: Citation
    grade: Grade
    judged: datetime | None = None
    score: float | None = None
    reasons: tuple[str, ...] = ()
    dates: DateStyle = "iso"
    warning: str = ""
    related: tuple[Citation, ...] = ()
    covers: tuple[str, ...] = ()


class Listing(Struct, frozen=True):
    """What a format is asked to write. `key` names it for good; `address` is where it is served."""

    title: str
    items: list[Item]
    key: str = ""
    address: str = ""
    footer: str = ""

    def flattened(self) -> "Listing":
        """For formats with a row to a document: each related one follows as an item of its own."""
        rows = [
            replace(item, citation=each, related=(), reasons=(), warning="") if place else item
            for item in self.items
            for place, each in enumerate((item.citation, *item.related))
        ]
        return replace(self, items=rows)

    def by_target(self) -> list[tuple[str, list[Item]]]:
        """Each target's name and items, in order of their first item."""
        groups: dict[str, list[Item]] = {}
        for item in self.items:
            groups.setdefault(item.target.id, []).append(item)
        labels = labels_of(items[0].target for items in groups.values())
        return [
            (one_line(labels.get(id, each[0].target.name)), each) for id, each in groups.items()
        ]


def once_each(items: Iterable[Item]) -> list[Item]:
    """The first item for each document, where several targets share one."""
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.citation.document, item)
    return list(first.values())


def cite(document: Document, passage: str = "", publication: str = "") -> Citation:
    """A document's citation. One with no headline goes by its opening words, or by its link.

    A `publication` replaces the name that the document gives.
    """
    # A private feed's relative links inherit its password.
    url, account = without_login(link(clean_url(document.url))), document.account
    host, stated = site_cited(document), publication_of(document)
    headline = visible(one_line(document.title[: 8 * _TITLE_LENGTH]))
    for name in dict.fromkeys((stated, publication or stated)):
        headline = without_site(headline, host, name)
    headline = opening(one_line(headline), _TITLE_LENGTH)
    start = document.text[: 8 * _PASSAGE_LENGTH]
    own_words = one_line(visible(_QUOTED_LINE.sub("", start) if account else start))
    text = opening(own_words or one_line(start.replace("> ", "")), _PASSAGE_LENGTH)
    title = headline or opening(text, _OPENING_LENGTH) or url or one_line(document.id)
    passage = one_line(passage)
    if passage.strip("…") in title or passage == one_line(document.title[: 8 * _TITLE_LENGTH]):
        passage = text
    is_bare_link = not (text or account)
    lang = _language(document, title)
    if poster := account and one_line(visible(account.name or account.handle)):
        authors: tuple[Author, ...] = (author_named(poster, lang),)
        agency = ""
    else:
        authors, agency = credited(one_line(visible(document.author)), text, host, stated, lang)
    now = wall_clock.utc()
    # Some feeds claim the year 9999. Time zones explain up to a day.
    is_past = document.time < now + timedelta(days=1)
    published = document.time if is_past and not document.undated else None
    day = (document.local_date or (published and published.date())) if is_past else None
    return Citation(
        document=document.id,
        kind="post"
        if is_post(document) and not is_bare_link
        else "news"
        if headline and day
        else "page",
        title=title,
        url=url,
        authors=authors,
        agency=agency,
        site=publication or stated,
        via="" if site_of(url) == host else platform_name(site_of(url)) or site_of(url),
        lang=lang,
        day=day,
        published=published,
        seen=min(document.time, now),
        passage="" if passage == title else passage,
        members_only=bool(account and account.members_only),
    )


def site_cited(document: Document) -> str:
    """The publisher's host. For an aggregator's link, that is the source and not the link's."""
    if document.publication and is_host(document.source):
        return document.source
    return site_of(document.url) or site_of(document.source)


def written_date(day: date | None, style: DateStyle = "iso") -> str:
    """2025-03-11, 11 March 2025 or March 11, 2025."""
    if day is None or style == "iso":
        return day.isoformat() if day else ""
    month = _MONTHS[day.month - 1]
    return f"{day.day} {month} {day.year}" if style == "dmy" else f"{month} {day.day}, {day.year}"


def accessed_on(citation: Citation, time: datetime) -> date:
    """The day of access, which is never before the publisher's day."""
    return max(time.date(), citation.day or date.min)


def one_line(text: str) -> str:
    """Text with no line breaks or control characters."""
    return _BREAKS.sub(" ", text).strip()


def link(url: str) -> str:
    """An http(s) address that no format can take for markup, or else nothing."""
    # Parsers of addresses overlook leading control characters.
    if not is_web_url(url) or not (url := url.strip()).lower().startswith("http"):
        return ""
    return _UNSAFE_IN_LINK.sub(lambda m: quote(m[0], errors="replace").replace("~", "%7E"), url)


def _language(document: Document, title: str) -> str:
    stated = document.lang if LANGUAGE_CODE.fullmatch(document.lang) else ""
    # Blog software says English unless it is told otherwise.
    is_doubtful = stated == "en" and 2 * len(title.encode()) > 3 * len(title)
    if (is_doubtful or not stated) and len(title) + len(document.text) >= _LANGUAGE_SHOWS_FROM:
        return detect_language(f"{title} {document.text[:2_000]}") or stated
    return stated


def publication_of(document: Document) -> str:
    """The publication's name, or else its host: a source's address may hold a subscriber's key."""
    source = "" if "://" in document.source or document.source == "mail" else document.source
    name = (document.publication or source or site_cited(document)).removeprefix("www.")
    known = is_host(name) and (agency_named(name) or newspaper_at(name))
    return one_line(visible(platform_name(name) or known or name))
