"""A web page as the article on it: body, title, author and date, and nothing around them."""

import re
from codecs import BOM_UTF8
from datetime import UTC, datetime

import trafilatura
from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from trafilatura.xml import xmltotxt

from citeworthy.errors import InputError
from citeworthy.records import Document
from citeworthy.sources.markup import trusted_charset, web_link
from citeworthy.sources.shapes import digest, distinct, language, reads, sound, time_or_none
from citeworthy.text.urls import canonical_url, site_of

LARGEST_PAGE = 20_000_000

_HEADLINE_WITHIN = 10
_LONGEST_PATH = 200
_AROUND_THE_ARTICLE = "nav, aside, [role=navigation], [role=complementary], [class*=breadcrumb i]"
_PUBLISHED = (
    "meta[property='article:published_time'], meta[name='article:published_time'], "
    "[itemprop=datePublished]"
)
_PUBLISHED_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
# An extensive search would take a copyright line for the date.
_DATE_SEARCH = {"original_date": True, "extensive_search": False}


@reads("the page")
def parse_page(
    data: bytes, address: str = "", *, content_type: str = "", seen: datetime | None = None
) -> Document:
    """Raises InputError if there is no article. Without a date it is `undated`, as of `seen`."""
    if len(data) > LARGEST_PAGE:
        raise InputError(f"the page is over the limit of {LARGEST_PAGE:,} bytes")
    page = _parsed(data, content_type)
    stated = web_link(_value(page, "link[rel=canonical], meta[property='og:url']"), address)
    # Some sites name their front page as the canonical address of every page.
    is_specific = canonical_url(stated) not in ("", f"https://{site_of(stated)}")
    url = address or stated
    time = _published(page)
    for node in reversed(page.css(_AROUND_THE_ARTICLE)):
        if node.css_first("main, h1") is None:
            node.decompose()
    article = trafilatura.bare_extraction(
        page.html or "",
        url=url or None,
        with_metadata=True,
        include_comments=False,
        include_links=True,
        date_extraction_params=dict(_DATE_SEARCH),
    )
    if article is None or isinstance(article, dict):
        raise InputError("the page holds no article")
    links = [web_link(each.get("target", ""), url) for each in article.body.iter("ref")]
    title = " ".join((article.title or "").split())
    text = _text(article.body, title)
    if not text:
        raise InputError("the page holds no article")
    time = time or time_or_none(article.date)
    return sound(
        Document(
            id=canonical_url(stated if is_specific else address) or f"page:{digest(title, text)}",
            time=time or seen or datetime.now(UTC),
            undated=time is None,
            title=title,
            text=text,
            url=url,
            author=article.author or "",
            source=site_of(url),
            lang=language(page.root.attributes.get("lang") if page.root else ""),
            links=distinct(links),
        )
    )


def _parsed(data: bytes, content_type: str) -> LexborHTMLParser:
    if charset := trusted_charset(data, content_type):
        # The first declaration is the one that counts.
        data = f'<meta charset="{charset}">'.encode() + data.removeprefix(BOM_UTF8)
    return LexborHTMLParser(data, encoding=True)


def _value(page: LexborHTMLParser, selector: str) -> str:
    node = page.css_first(selector)
    given = node.attributes if node else {}
    return given.get("content") or given.get("href") or given.get("datetime") or ""


def _published(page: LexborHTMLParser) -> datetime | None:
    """The time that the page states for machines. The extractor would give only the day."""
    scripts = " ".join(node.text() for node in page.css("script[type='application/ld+json']"))
    stated = [_value(page, _PUBLISHED), *_PUBLISHED_IN_JSON.findall(scripts)[:1]]
    return next(filter(None, map(time_or_none, stated)), None)


def _text(body: etree._Element, title: str) -> str:
    etree.strip_tags(body, "ref")
    lines = [" ".join(line.split()) for line in xmltotxt(body, False).splitlines()]
    lines = list(filter(None, lines))
    # What stands above the headline is the name of a section, or the path to it.
    if title in lines[:_HEADLINE_WITHIN]:
        above = lines.index(title)
        if sum(map(len, lines[:above])) < _LONGEST_PATH:
            del lines[: above + 1]
    return "\n\n".join(line for line in lines if line != title)
