"""Reads Wikipedia's table of perennial sources: one row for each, with a status and its domains."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from citeworthy.formats.wiki.titles import normal_title, page_address
from citeworthy.model.pages import Rating, Verdict
from citeworthy.text.urls import site_and_path

ENGLISH_TITLE = "Wikipedia:Reliable sources/Perennial sources"

_RATINGS: dict[str, Rating] = {
    "gr": "reliable",
    "nc": "no consensus",
    "m": "no consensus",
    "gu": "unreliable",
    "d": "deprecated",
    "b": "blacklisted",
}
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_ROW = re.compile(r"(?m)^\|-")
_CLASS = re.compile(r"\bs-(gr|nc|gu|d|b)\b")
_STATUS = re.compile(r"(?i)\{\{[^{}|]{0,80}status\s*\|\s*(gr|nc|m|gu|d)\s*(\|[^{}]*)?\}\}")
_BLACKLISTED = re.compile(r"\bb\s*=\s*y")
_USES = re.compile(r"(?i)\{\{[^{}|]{0,80}uses\s*\|([^{}]*)\}\}")
_ID = re.compile(r'\bid\s*=\s*"([^"]+)"')
_FIRST_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
_INCLUDED = re.compile(r"\{\{\s*:?([^{}|\n]*/[^{}|\n]+?)\s*\}\}")


def subpages_in(title: str, wikitext: str) -> list[str]:
    """The titles of the list's own subpages that it includes. The English one is in parts."""
    stem = title.partition(":")[2]
    found = []
    for name in _INCLUDED.findall(_COMMENT.sub("", wikitext)):
        name = normal_title(name)
        if name.startswith("/"):
            found.append(title + name)
        elif (rest := name.partition(":")[2]).startswith(f"{stem}/"):
            found.append(title + rest.removeprefix(stem))
    return list(dict.fromkeys(found))


def read_verdicts(wikitexts: Iterable[str], language: str, title: str) -> list[Verdict]:
    """A verdict for each domain. One that has rows with different ratings is `mixed`."""
    wiki = f"{language}.wikipedia.org"
    address = page_address(f"https://{wiki}/wiki/", title)
    verdicts: dict[str, Verdict] = {}
    for wikitext in wikitexts:
        for site, rating, name, anchor in _rows(_COMMENT.sub("", wikitext)):
            link = page_address(f"{address}#", anchor) if anchor else address
            verdict = Verdict(site, rating, wiki, name, link)
            earlier = verdicts.setdefault(site, verdict)
            if earlier.rating != rating and not (earlier.is_barred and verdict.is_barred):
                verdicts[site] = Verdict(site, "mixed", wiki, "", earlier.link)
    return list(verdicts.values())


def _rows(wikitext: str) -> Iterator[tuple[str, Rating, str, str]]:
    for row in _ROW.split(wikitext)[1:]:
        attributes, _, cells = row.partition("\n")
        status, styled = _STATUS.search(cells), _CLASS.search(attributes)
        if not (found := status or styled):
            continue
        rating = _RATINGS[found[1].lower()]
        if status and _BLACKLISTED.search(status[0]):
            rating = "blacklisted"
        anchor = unescape(given[1]) if (given := _ID.search(attributes)) else ""
        linked = _FIRST_LINK.search(cells.partition("\n")[0])
        for uses in _USES.findall(cells):
            for domain in uses.split("|"):
                if "=" not in domain and (site := site_and_path(domain)):
                    yield site, rating, anchor or (linked[1] if linked else ""), anchor
