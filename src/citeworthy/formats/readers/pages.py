"""A web page as the article on it: body, title, author and date, and nothing around them."""

import re
import warnings
from datetime import datetime
from functools import cache
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from citeworthy.formats.readers.markup import nests_deeper, trusted_charset, web_link
from citeworthy.formats.readers.page_metadata import Metadata
from citeworthy.formats.readers.validation import digest, distinct, reads, validate
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import Document
from citeworthy.text.languages import checked_language
from citeworthy.text.urls import canonical_url, site_of

LARGEST_PAGE = 20_000_000
MOST_TAGS = 200_000
DEEPEST_PAGE = 2_000

_HEADLINE_WITHIN = 10
_LONGEST_PATH = 200
_AROUND_THE_ARTICLE = (
    "nav, aside, [role=navigation], [role=complementary], [class*=breadcrumb i], "
    "#sidebar, .sidebar, #related, .related, [class*=related-], [class*=related_]"
)
_MORE_TO_READ = re.compile(
    r"(related|more|(see|read) (also|more|next)|recommended|most (read|popular)|trending|you m)"
    r".{0,40}",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}")
_ASKS_FOR_SCRIPTS = re.compile(r".{0,150}\b(enable|turn on) javascript\b.{0,150}", re.I | re.S)
# How paywalls and consent walls address the reader. Articles on the subject use other words.
_WALL = re.compile(
    r"(for|to) (paid |paying )?(subscribers|members) only|already (a (subscriber|member)|have an)"
    r"|(subscribe|log ?in|sign (in|up)|register) (now|today|to (continue|read|keep|unlock))"
    r"|keep reading|your subscription|cancel (online )?(at )?any ?time|(we|partners) use cookies"
    r"|your consent|accept all|before you continue|(our|the) (cookie policy|privacy notice)"
    r"|how youtube works"
    r"|jetzt (abonnieren|weiterlesen)|bereits abonnent|wir (verwenden|nutzen) cookies"
    r"|ihre einwilligung|réservée? aux abonnés|déjà abonné|abonnez-vous|votre consentement"
    r"|suscríbete|ya (eres|soy) suscriptor|utilizamos cookies|riservato agli abbonati|abbonati per",
    re.IGNORECASE,
)
_LONGEST_WALL, _LONGEST_OFFER = 3_000, 1_000
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(\S+) -->")
# trafilatura always looks for a date. It is not used, so the search is kept short.
_DATE_SEARCH = {"extensive_search": False}


class NoArticleError(InputError):
    """A page has no text of its own."""


@reads("the page")
def parse_page(
    data: bytes, address: str = "", *, content_type: str = "", seen: datetime | None = None
) -> Document:
    """Raises InputError if there is no article. Without a date it is `undated`, as of `seen`."""
    page = parsed_page(data, content_type)
    if not address and (saved := _SAVED_FROM.search(data[:1_000])):
        address = web_link(saved[1].decode(errors="replace"))
    stated = web_link(_value(page, "link[rel=canonical], meta[property='og:url']"), address)
    # Some sites name their front page as the canonical address of every page.
    if canonical_url(stated) == f"https://{site_of(stated)}":
        stated = ""
    url = address or stated
    metadata, host = Metadata(page), site_of(url)
    publication = metadata.publication(host)
    title = metadata.headline(host, publication)
    _prune(page)
    time = metadata.published(stated or url)
    article = _extractor().bare_extraction(
        page.html or "",
        url=url or None,
        with_metadata=True,
        include_comments=False,
        include_links=True,
        date_extraction_params=dict(_DATE_SEARCH),
    )
    if article is None:
        raise NoArticleError("the page holds no article")
    links = [web_link(each.get("target", ""), url) for each in article.body.iter("ref")]
    text = _before_the_wall(_paragraphs(article.body, title), metadata)
    if 2 * len(_PLACEHOLDER.sub("", text)) < len(text) or _ASKS_FOR_SCRIPTS.fullmatch(text):
        raise NoArticleError("the page holds no article, only a template that scripts would fill")
    return validate(
        Document(
            id=canonical_url(stated or address) or f"page:{digest(title, text)}",
            time=time or seen or wall_clock.utc(),
            undated=time is None,
            title=title,
            text=text,
            url=url,
            author=metadata.byline(article.author or ""),
            source=host,
            publication=publication,
            lang=checked_language(metadata.language, title, text),
            links=distinct(links),
        )
    )


def parsed_page(data: bytes, content_type: str) -> LexborHTMLParser:
    """The page's tree. Raises InputError past a limit, where building it would take minutes."""
    if len(data) > LARGEST_PAGE:
        raise InputError(f"the page is over the limit of {LARGEST_PAGE:,} bytes")
    if data.count(b"<") > MOST_TAGS:
        raise InputError(f"the page is over the limit of {MOST_TAGS:,} tags")
    if nests_deeper(data, DEEPEST_PAGE):
        raise InputError(f"the page is nested over {DEEPEST_PAGE:,} levels deep")
    _, html = html_to_unicode(f"charset={trusted_charset(data, content_type)}", data)
    return LexborHTMLParser(html)


@cache
def _extractor() -> Any:
    # It is slow to load, and warns of a missing proxy library that nothing here uses.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura
    return trafilatura


def _value(page: LexborHTMLParser, selector: str) -> str:
    node = page.css_first(selector)
    given = node.attributes if node else {}
    return given.get("content") or given.get("href") or ""


def _before_the_wall(paragraphs: list[str], metadata: Metadata) -> str:
    """The text, or the teaser if the page mostly asks for money or consent."""
    text = "\n\n".join(paragraphs)
    if len(text) > _LONGEST_WALL:
        return text
    free = [each for each in paragraphs if not _WALL.search(each)]
    is_wall = 2 * sum(map(len, free)) < sum(map(len, paragraphs))
    if not (is_wall or (metadata.is_for_subscribers and len(text) < _LONGEST_OFFER)):
        return text
    teaser = metadata.description
    if teaser.rstrip(".…") not in text and not _WALL.search(teaser):
        free.insert(0, teaser)
    if not free:
        raise NoArticleError("the page holds no article, only a request to subscribe or consent")
    return "\n\n".join(free)


def _prune(page: LexborHTMLParser) -> None:
    """On a short article, the extractor falls back on all the text that it can find."""
    for node in reversed(page.css("style, svg, script:not([type*=json])")):
        node.decompose()
    for node in reversed(page.css("ul, ol")):
        if _leads_elsewhere(node):
            node.decompose()
    prose = _prose(page)
    for node in reversed(page.css(_AROUND_THE_ARTICLE)):
        # Some sites give such a name to what encloses the article.
        is_frame = node.css_first("main, h1") or (
            node.tag not in ("nav", "aside") and 2 * _prose(node) > prose > _LONGEST_PATH
        )
        if not is_frame and node.tag not in ("html", "body"):
            node.decompose()


def _leads_elsewhere(items: Any) -> bool:
    """Whether this is a list of links under a heading such as "Related"."""
    above = items.prev.prev if items.prev and items.prev.is_text_node else items.prev
    if not (above and above.is_element_node and _MORE_TO_READ.fullmatch(above.text().strip())):
        return False
    linked = sum(len(link.text(strip=True)) for link in items.css("a"))
    return 2 * linked > len(items.text(strip=True))


def _prose(node: Any) -> int:
    return sum(len(paragraph.text()) for paragraph in node.css("p"))


def _paragraphs(body: Any, title: str) -> list[str]:
    etree.strip_tags(body, "ref")
    lines = (" ".join(line.split()) for line in _extractor().xml.xmltotxt(body, False).splitlines())
    paragraphs = list(filter(None, lines))
    # What stands above the headline is the name of a section, or the path to it.
    if title in paragraphs[:_HEADLINE_WITHIN]:
        above = paragraphs.index(title)
        if sum(map(len, paragraphs[:above])) < _LONGEST_PATH:
            del paragraphs[: above + 1]
    return [each for each in paragraphs if each != title]
