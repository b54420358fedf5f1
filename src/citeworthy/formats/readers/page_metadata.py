"""What a web page says of itself: headline, authors, publication, date and summary."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from citeworthy.formats.readers.validation import Json, date_in, language, time_or_none
from citeworthy.text.bylines import agency_named, is_staff, split_byline
from citeworthy.text.publications import best_name, names_site, title_parts, visible, without_site

_DATE_NAMES = (
    *("article:published_time", "og:published_time", "og:article:published_time", "datePublished"),
    *("publishdate", "publish-date", "publish_date", "pubdate", "publication_date"),
    *("citation_publication_date", "dc.date.issued", "dcterms.issued", "parsely-pub-date"),
    "sailthru.date",
)
_AUTHOR_NAMES = (
    *("citation_author", "author", "article:author", "byl", "parsely-author", "dc.creator"),
    "cXenseParse:author",
)
_DATE_IN_MARKUP = "[itemprop~=datePublished], time[pubdate], time.published"
_DATE_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)([/-])(\d\d?)\2(\d\d?)(?!\d)")
_ARTICLE_TYPE = re.compile("Article|Posting|Report")
_BYLINE_CHARACTERS = 320
_BYLINE_NODES = 400
_LONGEST_DATELINE = 100
_MOST_HEADINGS = 50


class Metadata:
    """Reads a page's `<meta>` tags, its JSON-LD and its headings."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._page = page
        self._meta: dict[str, list[str]] = {}
        for given in (node.attributes for node in page.css("meta[content]")):
            for key in {given.get("name"), given.get("property"), given.get("http-equiv")}:
                if key and (content := _line(given["content"])):
                    self._meta.setdefault(key.lower(), []).append(content)
        self._scripts = [node.text() for node in page.css("script[type='application/ld+json']")]
        things: list[Json] = []
        for script in self._scripts:
            with suppress(ValueError, RecursionError):
                things += _things(json.loads(script, strict=False))
        self._by_id = {str(each.get("@id")): each for each in things if "name" in each}
        articles = (each for each in things if _ARTICLE_TYPE.search(str(each.get("@type"))))
        self._article = next(articles, {})
        self._title = _line(node.text()) if (node := page.css_first("title")) else ""

    @property
    def description(self) -> str:
        """The summary that is written for search engines and link cards."""
        return max(self._all("description", "og:description"), key=len, default="")

    @property
    def is_for_subscribers(self) -> bool:
        """Whether the publisher marks the article as being behind a paywall."""
        return str(self._article.get("isAccessibleForFree")).lower() == "false"

    @property
    def language(self) -> str:
        """The stated language, without its region."""
        root = self._page.root
        stated = root.attributes.get("lang") if root else ""
        codes = map(language, [stated, *self._all("content-language", "og:locale")])
        return next((code for code in codes if code not in ("", "utf")), "")

    def publication(self, host: str) -> str:
        """The name of the paper or site."""
        _, *parts = title_parts(self._title)
        headings = [_line(node.text()) for node in self._page.css("h1")[:_MOST_HEADINGS]]
        # What follows the visible headline in the page's title ends with the site's name.
        is_added = any(h != self._title and self._title.startswith(h) for h in headings if h)
        in_title = [
            p for p in parts[-1:] if names_site(p, host) or (is_added and len(p.split()) < 4)
        ]
        names = [*self._all("og:site_name"), *self._names("publisher"), *in_title]
        return best_name([*names, *self._all("application-name")], host)

    def headline(self, host: str, publication: str) -> str:
        """The heading that the page's titles bear out, or else a title without the site's name."""
        stated = [*self._all("og:title"), _line(self._article.get("headline")), self._title]
        titles = [without_site(title, host, publication) for title in stated if title]
        titles = [title for title in titles if not names_site(title, host, publication)]
        nodes = [*self._page.css("h1")[:_MOST_HEADINGS], *self._page.css("h2")[:_MOST_HEADINGS]]
        headings = [(node.tag, _line(node.text())) for node in nodes]
        headings = [(t, h) for t, h in headings if h and not names_site(h, host, publication)]
        for _, heading in headings:
            if any(3 * len(heading) > len(title) and _opens(title, heading) for title in titles):
                return heading
        titles = titles or [heading for tag, heading in headings if tag == "h1"] or [""]
        # One title may be another with the name of a section added.
        bare = (
            each for each in titles if 2 * len(each) > len(titles[0]) and _opens(titles[0], each)
        )
        return min(bare, key=len, default=titles[0])

    def byline(self, guessed: str) -> str:
        """The stated people and agencies, or else those `guessed` from the page's text."""
        stated = [self._names("author"), *map(self._all, _AUTHOR_NAMES)]
        own = {*self._names("publisher"), *self._all("og:site_name")}
        lists = [
            [name for name in split_byline(";".join(each)) if not (is_staff(name) or name in own)]
            for each in (stated if any(stated) else [[guessed]])
        ]
        agencies = [name for names in lists for name in names if agency_named(name)]
        return "; ".join(dict.fromkeys([*next(filter(None, lists), []), *agencies[:1]]))

    def published(self, url: str = "") -> datetime | None:
        """The date stated for machines, else one in the address, else one below the headline.

        Any other may be today's, a comment's or a picture's, and none is better than a wrong one.
        """
        if times := list(filter(None, map(time_or_none, self._stated_dates()))):
            # Of several spellings of one time, one may be in the publisher's own zone.
            same = (each for each in times if abs(each - times[0]) < timedelta(minutes=1))
            return next((each for each in same if each.utcoffset()), times[0])
        if found := _DATE_IN_ADDRESS.search(url):
            return time_or_none(f"{found[1]}-{found[3]:0>2}-{found[4]:0>2}")
        datelines = (line for line in self._below_headline() if len(line) <= _LONGEST_DATELINE)
        return next(filter(None, map(date_in, datelines)), None)

    def _all(self, *keys: str) -> list[str]:
        return [value for key in keys for value in self._meta.get(key.lower(), [])]

    def _names(self, role: str) -> list[str]:
        given = self._article.get(role)
        names = (
            each.get("name") or self._by_id.get(str(each.get("@id", "")), {}).get("name")
            if isinstance(each, dict)
            else each
            for each in (given if isinstance(given, list) else [given])
        )
        return list(filter(None, map(_line, names)))

    def _stated_dates(self) -> Iterator[object]:
        yield from self._all(*_DATE_NAMES)
        yield self._article.get("datePublished")
        marked = (node.attributes for node in self._page.css(_DATE_IN_MARKUP))
        # Teasers, comments and videos have such dates too, so these count only if they agree.
        for stated in (
            _DATE_IN_JSON.findall(" ".join(self._scripts)),
            [each.get("content") or each.get("datetime") or "" for each in marked],
        ):
            if len({each[:10] for each in stated if each}) == 1:
                yield from stated

    def _below_headline(self) -> Iterator[str]:
        headline = next((node for node in self._page.css("h1") if node.text(strip=True)), None)
        read = 0
        for node in islice(_following(headline), _BYLINE_NODES):
            if node.tag == "time":
                yield node.attributes.get("datetime") or ""
            elif node.is_text_node:
                yield (line := " ".join(node.text().split()))
                # A summary may stand above the byline, but the story does not.
                if (read := read + len(line)) > _BYLINE_CHARACTERS:
                    return


def _line(value: object) -> str:
    return " ".join(visible(unescape(value)).split()) if isinstance(value, str) else ""


def _opens(title: str, heading: str) -> bool:
    """Whether a title is the heading, with at most the names of section and site around it."""
    before, found, after = title.partition(heading)
    is_whole = not after or len(title_parts(f"a{after}")[0]) == 1 or after[0] in "-_|"
    return bool(found) and is_whole and (not before or title_parts(f"{before}a")[-1] == "a")


def _things(value: Any) -> Iterator[Json]:
    if isinstance(value, list):
        for each in value:
            yield from _things(each)
    elif isinstance(value, dict):
        yield value
        yield from _things(value.get("@graph") or value.get("mainEntity"))


def _following(node: Any) -> Iterator[Any]:
    while node is not None:
        if node.next is None:
            node = node.parent
        else:
            node = node.next
            if node.tag != "script":
                yield from node.traverse(include_text=True)
