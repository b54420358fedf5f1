"""Decodes a page, tells its markup, and reads it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import PurePath

from citeworthy.formats.pages.html import read_html_page, read_markdown_page
from citeworthy.formats.pages.wikitext import read_wikitext_page
from citeworthy.formats.readers.pages import parsed_page
from citeworthy.model.errors import InputError
from citeworthy.model.pages import Page, PageMarkup

LARGEST_PAGE = 5_000_000
"""In bytes. MediaWiki's own limit is 2 MB."""

ENDINGS: dict[str, PageMarkup] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki", ".mw"), "wikitext"),
}
_HTML = re.compile(rb"(?i)[^<]{0,9}(?:<[?!][^>]*>\s*)*<(?:html|head|body|div|p|h\d|main|article)\b")
_WIKITEXT = re.compile(rb"(?im)<ref[ >]|\{\{ ?(?:cit|infobox)|^==+[^=\n]+==|'''|\[\[")


def decode_page(name: str, data: bytes, content_type: str = "") -> tuple[PageMarkup, str]:
    """The markup and text of a file or a response. Raises InputError."""
    if len(data) > LARGEST_PAGE:
        raise InputError(f"it is over the limit of {LARGEST_PAGE:,} bytes")
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    if b"\0" in data or data.startswith(b"%PDF"):
        raise InputError("it is not Markdown, HTML or wikitext")
    markup = "html" if "html" in content_type else ENDINGS.get(PurePath(name).suffix.lower())
    if markup is None:
        is_html, is_wikitext = _HTML.match(data[:10_000]), _WIKITEXT.search(data)
        markup = "html" if is_html else "wikitext" if is_wikitext else "markdown"
    try:
        return markup, data.decode()
    except UnicodeError:
        if markup == "html":
            return markup, parsed_page(data, content_type).html or ""
        raise InputError("it is not UTF-8 text; save it as UTF-8") from None


def normalised(text: str) -> str:
    """The source that a `Page`'s positions refer to: without a byte order mark or CRLF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def read_page(markup: PageMarkup, text: str, address: str = "") -> Page:
    """Parse a page. Relative links are resolved against `address`. Raises InputError."""
    source = normalised(text)
    try:
        if markup == "wikitext":
            return read_wikitext_page(source)
        return (read_html_page if markup == "html" else read_markdown_page)(source, address)
    except RecursionError:
        raise InputError("its markup is nested too deeply") from None
