"""Reads pages, categories and lists of perennial sources from any MediaWiki. It never writes."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import parse_qs, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from citeworthy.connectors.wiki.mediawiki import Api, Page
from citeworthy.formats.wiki.perennial_sources import ENGLISH_TITLE, read_verdicts, subpages_in
from citeworthy.formats.wiki.titles import normal_title
from citeworthy.model.errors import NotFoundError
from citeworthy.model.pages import Verdict

_PAGE_NAME = re.compile(r'"wgPageName":\s*("(?:[^"\\]|\\.)*")')


def wiki_in_address(address: str) -> tuple[str, str] | None:
    """The API and the title, if an address is that of an API: `…/api.php?titles=Ada`."""
    parts = urlsplit(address)
    if not parts.path.endswith("/api.php"):
        return None
    query = parse_qs(parts.query)
    title = next((query[key][0] for key in ("titles", "title", "page") if key in query), "")
    return parts._replace(query="", fragment="").geturl(), normal_title(title)


def wiki_behind(address: str, html: bytes) -> tuple[str, str] | None:
    """The API and the title, if a web page is a MediaWiki's.

    The API is taken to be on the host that the editor named, whatever the page says.
    """
    link = LexborHTMLParser(html[:200_000]).css_first("link[rel=EditURI]")
    stated = re.sub(r"^(?:\w+:)?//[^/]*|\?.*", "", (link and link.attributes.get("href")) or "")
    if not (stated.startswith("/") and stated.endswith("/api.php")):
        return None
    parts = urlsplit(address)
    title = parse_qs(parts.query).get("title", [""])[0]
    if named := _PAGE_NAME.search(html.decode(errors="replace")):
        with suppress(ValueError):
            title = json.loads(named[1])
    title = title or unquote(re.sub(r"^.*?/(?:wiki|index\.php)/|^/", "", parts.path))
    return f"{parts.scheme}://{parts.netloc}{stated}", normal_title(title)


def latest_pages(api: Api, titles: Sequence[str], *, with_text: bool = True) -> dict[str, Page]:
    """For each title that exists, the page that it leads to, with its latest revision."""
    asked = {"prop": "revisions|info", "inprop": "url", "redirects": 1, "rvprop": "ids|timestamp"}
    if with_text:
        asked |= {"rvprop": "ids|timestamp|content", "rvslots": "main"}
    found: dict[str, Page] = {}
    for result in api.about(titles, **asked):
        # When the texts are long, the revisions of one batch come over several answers.
        pages = {page.title: page for page in result.pages if page.revisions}
        found |= {t: pages[end] for t in titles if (end := result.followed(t)) in pages}
    return found


def category_members(api: Api, category: str) -> list[str]:
    """The titles of a category's own pages, without its subcategories and files."""
    results = api.query(list="categorymembers", cmtitle=category, cmtype="page", cmlimit="max")
    return [member.title for result in results for member in result.categorymembers]


def perennial_sources(api: Api, language: str, english: Api) -> list[Verdict]:
    """An edition's verdicts, from the page that the English list links to. Raises NotFoundError."""
    title = ENGLISH_TITLE
    if language != "en":
        [result] = english.query(1, titles=title, prop="langlinks", lllang=language, redirects=1)
        links = (link for page in result.pages for link in page.langlinks)
        title = next((link.title for link in links if link.lang == language), "")
    if not title or not (page := latest_pages(api, [title]).get(title)):
        raise NotFoundError(f"Wikipedia ({language}) has no list of perennial sources")
    parts = latest_pages(api, subpages_in(page.title, page.wikitext or "")).values()
    wikitexts = [each.wikitext or "" for each in (page, *parts)]
    if not (verdicts := read_verdicts(wikitexts, language, page.title)):
        raise NotFoundError(f"{page.title!r} has no table of sources in a form that can be read")
    return verdicts
