"""Finding the editor's publications among files, and telling their formats apart."""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from html import escape
from pathlib import Path, PurePath
from urllib.parse import unquote

from msgspec.structs import replace

from citeworthy.formats.publications.outline import Publication
from citeworthy.formats.publications.pages import read_html, read_markdown
from citeworthy.formats.publications.wiki import read_export, read_wikitext
from citeworthy.formats.readers.feed_dialects import Entry, read_channel
from citeworthy.formats.readers.markup import plain, web_link
from citeworthy.formats.readers.page_metadata import Metadata
from citeworthy.formats.readers.pages import parsed_page
from citeworthy.formats.readers.validation import date_in
from citeworthy.model.errors import InputError
from citeworthy.text.urls import site_of, urls_in

LARGEST_FILE = 50_000_000

_ENDINGS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki", ".mw"), "wikitext"),
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml", ".json"), "feed"),
    ".txt": "",
}
_UNPUBLISHED = ("_drafts", "drafts", "node_modules")
_PROLOG = rb"\A[^<]{0,9}(?:<[?!][^>]*>\s*)*"
_SIGNS = {
    "export": _PROLOG + rb"<mediawiki\b",
    "feed": _PROLOG + rb"<(?:rss|feed|rdf:rdf)\b|\A[^<]{0,9}\{[^<]*jsonfeed\.org",
    "html": _PROLOG + rb"<(?:html|head|body|div|p|h\d)\b",
    "markdown": rb"\]\(https?://",
    "wikitext": rb"<ref[ >]|\{\{ ?cite |\[https?://[^\[\]\s]+ |^==+[^=\n]+==",
}


def publications_at(path: Path, notes: list[str]) -> Iterator[Publication]:
    """Those in a file or a folder. A site's folder holds other things too, which are only noted."""
    if not path.is_dir():
        yield from read_publications(str(path), _read(path), notes)
        return
    if not (files := _files_in(path)):
        raise InputError(f"{path} holds no Markdown, HTML, wikitext or feed files")
    for file in files:
        try:
            yield from read_publications(str(file), _read(file), notes)
        except InputError as error:
            notes.append(f"left out {error}")


def _files_in(path: Path) -> list[Path]:
    """The files in a folder and below it that may be publications, drafts and hidden ones aside."""
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in _ENDINGS
        and not any(
            part.startswith(".") or part in _UNPUBLISHED for part in file.relative_to(path).parts
        )
        and file.is_file()
    )


def _read(path: Path) -> bytes:
    """Enough of a file to tell whether it is too large. Raises InputError."""
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_publications(name: str, data: bytes, notes: list[str]) -> list[Publication]:
    """What a file holds: one page, or a feed's entries, or a wiki's pages. Raises InputError."""
    try:
        if len(data) > LARGEST_FILE:
            raise InputError(f"it is over the limit of {LARGEST_FILE:,} bytes")
        return list(_publications(name, data, notes))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except RecursionError:
        raise InputError(f"{name}: its markup is nested too deeply") from None


def _publications(name: str, data: bytes, notes: list[str]) -> Iterator[Publication]:
    path = PurePath(name)
    kind = _kind(path, data)
    # Site generators put the date into the name of the file, or of the folders right above it.
    dated = date_in(path.name) or date_in("/".join(path.parts[-4:]))
    if kind == "export":
        yield from read_export(name, data)
    elif kind == "feed":
        channel = read_channel(data, "", "")
        notes += (f"{name}: {warning}" for warning in channel.warnings)
        yield from (_entry(name, entry, channel.home) for entry in channel.entries)
    elif kind == "html":
        yield _named(_page(name, data, dated), path)
    elif kind == "wikitext":
        yield _named(read_wikitext(name, _text(data), time=dated), path)
    elif page := read_markdown(name, _text(data), dated):
        yield _named(page, path)
    else:
        notes.append(f"{name} is a draft, and was left out")


def _kind(path: PurePath, data: bytes) -> str:
    by_ending = _ENDINGS.get(path.suffix.lower())
    if by_ending and by_ending != "feed":
        return by_ending
    signs = (k for k, sign in _SIGNS.items() if re.search(sign, data[:100_000], re.I | re.M))
    kind = next(signs, "markdown")
    return kind if kind == "export" else by_ending or kind


def _text(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeError:
        raise InputError(
            "it is not UTF-8 text; save it as Markdown, HTML or wikitext in UTF-8"
        ) from None


def _page(name: str, data: bytes, dated: datetime | None) -> Publication:
    page = parsed_page(data, "")
    title = page.css_first("title")
    stated = page.css_first("link[rel=canonical], meta[property='og:url'], base[href]")
    given = stated.attributes if stated else {}
    address = web_link(given.get("href") or given.get("content") or "")
    time = Metadata(page).published() or dated or date_in(address)
    return read_html(
        name, page.html or "", title=title.text() if title else "", address=address, time=time
    )


def _entry(name: str, entry: Entry, home: str) -> Publication:
    # A link blog's entry leads to the article that it is about, not to a page of its own.
    is_own = site_of(home) in ("", site_of(entry.link))
    address = entry.link if is_own else home
    html = entry.html or "".join(f"<p>{escape(line)}" for line in entry.text.splitlines())
    written = set(plain(entry.html, entry.link).links if entry.html else urls_in(entry.text))
    beside = [url for url in (entry.link * (not is_own), *entry.links) if url not in written]
    html += "".join(f'<p><a href="{escape(url)}">{escape(entry.title)}</a>' for url in beside)
    name = f"{name}: {entry.title or entry.link}"
    time = entry.published or entry.updated
    return read_html(name, html, title=entry.title, address=address, time=time)


def _named(publication: Publication, path: PurePath) -> Publication:
    """A file's name is a title too: a wiki page has no other."""
    stem = path.parent.name if path.stem.lower() in ("index", "_index") else path.stem
    return replace(publication, titles=(*publication.titles, unquote(stem).replace("_", " ")))
