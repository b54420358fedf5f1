"""Finds a site's pages in a folder, an archive or a sitemap."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from lxml import etree

from citeworthy.formats.archives import files_under, opened_up
from citeworthy.formats.pages.reading import ENDINGS
from citeworthy.formats.streams import Input
from citeworthy.formats.wiki.titles import entity_name
from citeworthy.model.errors import InputError
from citeworthy.text.urls import is_web_url

# The protocol's own limit.
_LARGEST_SITEMAP = 52_428_800
_GENERATED = {"_includes", "_layouts", "_site", "layouts", "themes", "node_modules", "_data"}
_NO_SUBJECT = re.compile(r"(?i)readme|licen[sc]e|contributing|changelog|code_of_conduct|404")
_BRACKET = re.compile(r"([^()]+) \(([^()]+)\)([^()]*)")
_DATED = re.compile(r"(?:^|/)(?:_posts/|(?:19|20)\d\d[-/]\d\d[-/]\d\d)")


def pages_in(site: Path | Input) -> Iterator[tuple[str, Input]]:
    """The Markdown, HTML and wikitext files of a folder or archive, by their paths within it."""
    if isinstance(site, Path):
        files = (file for file in files_under(site) if file.suffix.lower() in ENDINGS)
        yield from ((f.relative_to(site).as_posix(), Input.of_file(f)) for f in files)
        return
    for member in opened_up(site):
        path = member.name.removeprefix(f"{site.name}/")
        # A damaged archive's rest stands under the archive's name, and tells the cause when read.
        if PurePosixPath(path).suffix.lower() in ENDINGS or member.name == site.name:
            yield path, member


def why_no_subject(path: str) -> str:
    """Why the page at a path within a site is not about a subject to watch, or "" if it may be."""
    parts = PurePosixPath(path).parts
    if _GENERATED.intersection(parts[:-1]):
        return "part of the site's machinery"
    if {"_drafts", "drafts"}.intersection(parts[:-1]):
        return "a draft"
    if _DATED.search(path):
        return "a dated post"
    if not name_in(path):
        return "the front page"
    return "about the site itself" if _NO_SUBJECT.fullmatch(PurePosixPath(path).stem) else ""


def name_in(path: str) -> str:
    """The name that a path gives to a page without a title."""
    file = PurePosixPath(unquote(path))
    stem = file.stem if file.suffix.lower() in ENDINGS else file.name
    name = file.parent.name if stem.lower() in ("index", "_index") else stem
    name = name.replace("_", " ")
    return (name.replace("-", " ") if name.islower() else name).strip()


def names_in_title(title: str) -> list[str]:
    """The names in a title: "Replace-by-fee (RBF)" has two, and "Mercury (planet)" one."""
    if found := _BRACKET.fullmatch(title):
        long, short, rest = found.groups()
        initials = re.findall("[A-Z]", short)
        letters = iter(long.upper())
        if (
            len(initials) > 1
            and initials[0] == long[0].upper()
            and all(c in letters for c in initials)
        ):
            return [long + rest, short + rest]
    return [entity_name(title)]


def read_sitemap(data: bytes) -> tuple[list[str], list[str]] | None:
    """The addresses of pages and of further sitemaps; None if it is no sitemap."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_LARGEST_SITEMAP)
        if not re.search(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b", data[:2_000]):
            return None
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False))
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"the sitemap is damaged: {error}") from None

    def addresses(kind: str) -> list[str]:
        listed = ((each.text or "").strip() for each in root.iterfind(f"{{*}}{kind}/{{*}}loc"))
        return list(dict.fromkeys(filter(is_web_url, listed)))

    return addresses("url"), addresses("sitemap")
