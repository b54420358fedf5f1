"""Documents reduced to what a reference needs, so that every format is given the same facts."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from citeworthy.model.clock import wall_clock
from citeworthy.model.records import Document, Grade, Target
from citeworthy.text.passages import opening
from citeworthy.text.urls import clean_url, is_web_url, site_of, without_login

# XML forbids some of these; the others break a line, a header, or the direction of what follows.
_BREAKS = re.compile("[\\s\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
# Each of these ends or opens something in Markdown, wikitext or a chat message.
_UNSAFE_IN_LINK = re.compile(r"""[^!-~]|["'<>\[\]\\^`{|}]|~(?=~~)""")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_TITLE_LENGTH, _OPENING_LENGTH, _PASSAGE_LENGTH = 300, 100, 260


class Citation(Struct, frozen=True):
    """One document. Its texts are single lines, and `url` is an http(s) link or empty.

    `published` is None if the document claims no date, or one yet to come.
    `seen` is always there, for ordering.
    """

    document: str
    kind: Literal["news", "page", "post"]
    title: str
    url: str
    author: str
    site: str
    lang: str
    published: datetime | None
    seen: datetime
    passage: str
    members_only: bool

    @property
    def date(self) -> str:
        """The day of publication, or nothing."""
        return self.published.date().isoformat() if self.published else ""

    @property
    def byline(self) -> str:
        """Who, where and when, as far as that is known."""
        return ", ".join(filter(None, (self.author, self.site, self.date)))


class Item(Struct, frozen=True):
    """A citation for a target: `judged` by the editor, or else suggested with a `score`."""

    target: Target
    citation: Citation
    grade: Grade
    judged: datetime | None = None
    score: float | None = None
    reasons: tuple[str, ...] = ()


class Listing(Struct, frozen=True):
    """What a format is asked to write. `key` names it for good; `address` is where it is served."""

    title: str
    items: list[Item]
    key: str = ""
    address: str = ""
    footer: str = ""

    def by_target(self) -> list[tuple[str, list[Item]]]:
        """Each target's name and items, in order of their first item."""
        groups: dict[str, list[Item]] = {}
        for item in self.items:
            groups.setdefault(item.target.id, []).append(item)
        return [(one_line(items[0].target.name), items) for items in groups.values()]


def once_each(items: Iterable[Item]) -> list[Item]:
    """The first item for each document, where several targets share one."""
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.citation.document, item)
    return list(first.values())


def cite(document: Document, passage: str = "") -> Citation:
    """A document's citation. One with no headline goes by its opening words, or by its link."""
    # A private feed's relative links inherit its password.
    url, account = without_login(link(clean_url(document.url))), document.account
    headline = opening(one_line(document.title), _TITLE_LENGTH)
    text = opening(one_line(document.text[: 8 * _PASSAGE_LENGTH]), _PASSAGE_LENGTH)
    title = headline or opening(text, _OPENING_LENGTH) or url or one_line(document.id)
    passage = one_line(passage)
    if passage.strip("…") in title:
        passage = text
    is_post = bool(account or document.reply_to or document.thread or (text and not headline))
    now = wall_clock.utc()
    # Some feeds claim the year 9999. Time zones explain up to a day.
    is_dated = not document.undated and document.time < now + timedelta(days=1)
    return Citation(
        document=document.id,
        kind="post" if is_post else "news" if headline and is_dated else "page",
        title=title,
        url=url,
        author=one_line((account and (account.name or account.handle)) or document.author),
        site=_site(document.source, url),
        lang=document.lang if _LANGUAGE.fullmatch(document.lang) else "",
        published=document.time if is_dated else None,
        seen=min(document.time, now),
        passage="" if passage == title else passage,
        members_only=bool(account and account.members_only),
    )


def one_line(text: str) -> str:
    """Text with no line breaks or control characters."""
    return _BREAKS.sub(" ", text).strip()


def link(url: str) -> str:
    """An http(s) address that no format can take for markup, or else nothing."""
    # Parsers of addresses overlook leading control characters.
    if not is_web_url(url) or not (url := url.strip()).lower().startswith("http"):
        return ""
    return _UNSAFE_IN_LINK.sub(lambda m: quote(m[0], errors="replace").replace("~", "%7E"), url)


def _site(source: str, url: str) -> str:
    """A source's name. Its address may hold a subscriber's key, so only a host is ever given."""
    if source and "://" not in source:
        return one_line(source)
    return one_line(site_of(url) or site_of(source))
