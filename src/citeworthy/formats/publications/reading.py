"""Finding the editor's publications among files, and telling their formats apart."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from html import escape
from pathlib import Path, PurePath
from urllib.parse import unquote

from msgspec.structs import replace

from citeworthy.formats.archives import gather, opened_up
from citeworthy.formats.publications.outline import Publication
from citeworthy.formats.publications.pages import read_html, read_markdown
from citeworthy.formats.publications.templating import Includes
from citeworthy.formats.publications.wiki import read_export, read_wikitext
from citeworthy.formats.readers.feed_dialects import Entry, read_channel
from citeworthy.formats.readers.mail import letters_in
from citeworthy.formats.readers.markup import plain, web_link
from citeworthy.formats.readers.page_metadata import Metadata
from citeworthy.formats.readers.pages import parsed_page
from citeworthy.formats.readers.validation import date_in
from citeworthy.formats.reading import Reading
from citeworthy.formats.streams import Input
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, refuse
from citeworthy.text.urls import site_of, urls_in

LARGEST_FILE = 50_000_000
_LARGEST_PART = 1_000_000

_ENDINGS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki", ".mw"), "wikitext"),
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml", ".json"), "feed"),
    **dict.fromkeys((".eml", ".mbox", ".mhtml", ".mht"), "mail"),
    ".txt": "",
}
_UNPUBLISHED = ("_drafts", "drafts", "node_modules", "_includes", "_layouts")
_PROLOG = rb"\A[^<]{0,9}(?:<[?!][^>]*>\s*)*"
_SIGNS = {
    "mail": rb"\AFrom \S.*\n[\w-]+: |\A(?:[\w-]+:.*\n(?:[ \t].*\n)*)+mime-version:",
    "export": _PROLOG + rb"<mediawiki\b",
    "feed": _PROLOG + rb"<(?:rss|feed|rdf:rdf)\b|\A[^<]{0,9}\{[^<]*jsonfeed\.org",
    "html": _PROLOG + rb"<(?:html|head|body|div|p|h\d)\b",
    "markdown": rb"\]\(https?://",
    "wikitext": rb"<ref[ >]|\{\{ ?cite |\[https?://[^\[\]\s]+ |^==+[^=\n]+==",
}


def publications_at(path: Path, notes: list[str]) -> Iterator[Publication]:
    """Those in a file, a folder or an archive. Raises InputError."""
    sources = gather(path)
    # An issue that is given alone still includes the files of its site.
    shared = next(filter(Path.is_dir, (up / "_includes" for up in path.resolve().parents)), None)
    return _of_site(str(path), sources, gather(shared) if shared else [], notes)


def read_publications(name: str, data: bytes, notes: list[str]) -> Iterator[Publication]:
    """Those in an uploaded file or archive. Raises InputError."""
    return _of_site(name, opened_up(_as_input(name, data)), [], notes)


def _of_site(
    name: str, sources: list[Input], shared: list[Input], notes: list[str]
) -> Iterator[Publication]:
    """A site holds other things too, and what cannot be read of those is only noted."""
    parts = {
        each.name.replace("\\", "/").rpartition("_includes/")[2]: each
        for each in (*shared, *sources)
        if "_includes" in PurePath(each.name).parts
    }
    wanted = [each for each in sources if not each.found or _may_be_published(each, name)]
    if not wanted:
        raise InputError(f"{name} holds no Markdown, HTML, wikitext, mail or feed files")
    for source in wanted:
        try:
            yield from _read(source, parts, notes)
        except InputError as error:
            if not source.found:
                raise
            notes.append(f"left out {error}")


def _may_be_published(source: Input, site: str) -> bool:
    path = PurePath(source.name.removeprefix(site))
    # What is left of a damaged archive stands under the archive's name, and tells the cause.
    is_text = path.suffix.lower() in _ENDINGS or source.name == site
    return is_text and set(path.parts).isdisjoint(_UNPUBLISHED)


def _read(source: Input, parts: Mapping[str, Input], notes: list[str]) -> list[Publication]:
    """What a file holds: one page, a feed's entries, a wiki's pages or a mailbox's letters."""

    def include(name: str) -> str:
        return _text(parts[name].whole(_LARGEST_PART, refuse)) if name in parts else ""

    data = source.whole(LARGEST_FILE, refuse)
    try:
        if len(data) > LARGEST_FILE:
            raise InputError(f"it is over the limit of {LARGEST_FILE:,} bytes")
        return list(_publications(source.name, data, include, notes))
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    except RecursionError:
        raise InputError(f"{source.name}: its markup is nested too deeply") from None


def _as_input(name: str, data: bytes) -> Input:
    return Input(name, lambda: io.BytesIO(data), wall_clock.utc())


def _publications(
    name: str, data: bytes, includes: Includes, notes: list[str]
) -> Iterator[Publication]:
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
    elif kind == "mail":
        yield from _letters(name, data)
    elif kind == "html":
        yield _named(_page(name, data, dated), path)
    elif kind == "wikitext":
        yield _named(read_wikitext(name, _text(data), time=dated), path)
    elif page := read_markdown(name, _text(data), dated, includes):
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
    html = entry.html or _as_html(entry.text.splitlines())
    written = set(plain(entry.html, entry.link).links if entry.html else urls_in(entry.text))
    beside = [url for url in (entry.link * (not is_own), *entry.links) if url not in written]
    html += "".join(f'<p><a href="{escape(url)}">{escape(entry.title)}</a>' for url in beside)
    name = f"{name}: {entry.title or entry.link}"
    time = entry.published or entry.updated
    return read_html(name, html, title=entry.title, address=address, time=time)


def _letters(name: str, data: bytes) -> Iterator[Publication]:
    letters = list(letters_in(_as_input(name, data), Reading()))
    for letter, html in letters:
        yield read_html(
            f"{name}: {letter.title}" if len(letters) > 1 else name,
            html or _as_html(letter.text.split("\n\n")),
            title=letter.title,
            address=letter.url,
            time=None if letter.undated else letter.time,
        )


def _as_html(paragraphs: list[str]) -> str:
    return "".join(f"<p>{escape(each)}" for each in paragraphs)


def _named(publication: Publication, path: PurePath) -> Publication:
    """A file's name is a title too: a wiki page has no other."""
    stem = path.parent.name if path.stem.lower() in ("index", "_index") else path.stem
    return replace(publication, titles=(*publication.titles, unquote(stem).replace("_", " ")))
