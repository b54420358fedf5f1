"""HTML and Markdown, as publications."""

import re
from collections.abc import Iterator
from datetime import datetime
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from msgspec.structs import replace

from citeworthy.formats.front_matter import split_front_matter
from citeworthy.formats.publications.outline import BOLD_LINE, OWN_SITE, Outline, Publication
from citeworthy.formats.publications.templating import Includes, without_tags
from citeworthy.formats.readers.markup import Block, html_blocks, plain, web_link
from citeworthy.formats.readers.validation import date_in
from citeworthy.model.errors import InputError
from citeworthy.text.dates import parse_time
from citeworthy.text.urls import is_web_url, urls_in

_DEEPEST_LIST = 10
_LONGEST_DATELINE = 80

_DATE_FIELDS = ("publishdate", "pubdate", "pubdatetime", "published_at", "publishedat", "date")
_FOOTNOTE = re.compile(r"^\[\^([^\]\s]{1,100})\]:(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^([^\]\s]{1,100})\]")
_DEFINITION = re.compile(
    r"^ {0,3}\[[^\[\]\n^]{1,999}\]:[ \t]*\S+(?: +[\"'(].*)?[ \t]*$", re.MULTILINE
)
_REFERENCE = re.compile(r"\[([^\[\]]{1,300})\]\[([^\[\]]{0,300})\]")
_NO_LINK = re.compile(r"image|cover|thumb|avatar|icon|logo|banner|canonical|permalink")
_markdown = MarkdownIt("commonmark").enable("table")


def read_html(
    name: str, html: str, *, title: str = "", address: str = "", time: datetime | None = None
) -> Publication:
    """A page or a part of one. Without a `time`, a date on a short line at its top is taken."""
    outline = Outline()
    for block in html_blocks(html, address or OWN_SITE):
        if not outline.paragraphs and block.time:
            time = time or date_in(block.time)
        if not block.within["nav"] and not block.within["pre"]:
            _add(block, outline)
    datelines = (line for line in outline.opening if len(line) <= _LONGEST_DATELINE)
    time = time or next(filter(None, map(date_in, datelines)), None)
    titles = tuple(filter(None, (title, outline.first_heading)))
    return Publication(name, titles, address, time, outline.paragraphs)


def read_markdown(
    name: str, text: str, time: datetime | None, includes: Includes
) -> Publication | None:
    """A page with or without front matter, or None if that calls it a draft."""
    header, text = split_front_matter(text)
    fields = {key: value for key, value in header.items() if isinstance(value, str)}
    if is_draft(fields):
        return None
    time = date_in(fields.get("published", "")) or time
    if stated := next(filter(None, map(fields.get, _DATE_FIELDS)), None):
        try:
            time = parse_time(stated)
        except ValueError:
            raise InputError(f"cannot read the date {stated!r}: write it as YYYY-MM-DD") from None
    address = web_link(fields.get("canonical_url") or fields.get("url", ""))
    title = fields.get("title", "")
    # Jekyll's Markdown, unlike the standard, takes a definition right below a line of text.
    text = _DEFINITION.sub(r"\n\g<0>", without_tags(text, includes))
    html = markdown_html(text) + "".join(_listed_links(header, address))
    page = read_html(name, html, title=title, address=address, time=time)
    return replace(page, undefined=tuple(dict.fromkeys(_undefined(html))))


def is_draft(front_matter: dict[str, Any]) -> bool:
    """Whether a site's generator would leave the page out."""
    draft, published = (str(front_matter.get(key)).lower() for key in ("draft", "published"))
    return draft in ("true", "yes") or published in ("false", "no")


def markdown_html(text: str) -> str:
    """Markdown as HTML. A footnote's links become empty anchors where the note is marked."""
    notes = {label: " ".join(note.split()) for label, note in _FOOTNOTE.findall(text)}
    text = _FOOTNOTE.sub("", text)
    definitions: dict[str, Any] = {}
    if notes:
        _markdown.parse(text, definitions)

    def anchors(mark: re.Match[str]) -> str:
        note = plain(_markdown.renderInline(notes.pop(mark[1], ""), definitions))
        urls = dict.fromkeys([*note.links, *urls_in(note.text)])
        return "".join(f'<a href="{escape(url)}"></a>' for url in urls)

    return str(_markdown.render(_FOOTNOTE_MARK.sub(anchors, text)))


def _listed_links(fields: dict[str, Any], address: str) -> Iterator[str]:
    """The links in front matter, such as a link blog's subject or a list of sources, as HTML."""
    lists = (value for value in fields.values() if isinstance(value, list))
    # YAML's aliases can repeat one entry any number of times.
    entries = {id(each): each for values in {id(v): v for v in lists}.values() for each in values}
    for entry in (fields, *entries.values()):
        named = entry if isinstance(entry, dict) else {"": entry}
        title = named.get("title")
        for key, url in named.items():
            is_link = isinstance(url, str) and is_web_url(url) and not _NO_LINK.search(key)
            if is_link and url != address:
                words = escape(title) if isinstance(title, str) else ""
                yield f'<p><a href="{escape(url)}">{words}</a></p>'


def _undefined(html: str) -> Iterator[str]:
    """The labels of links that were left as text, for want of a definition."""
    text = plain(re.sub(r"<code\b[^<]*</code>", "code", html)).text
    for words, label in _REFERENCE.findall(text):
        # "[1][2]" are two notes.
        if any(map(str.isalpha, words)):
            yield f"[{label or words}]"


def _add(block: Block, outline: Outline) -> None:
    depth = min(block.within["li"], _DEEPEST_LIST)
    outline.leave(BOLD_LINE + depth + ("li" not in block.opens))
    done = 0
    for url, start, end in block.anchors:
        outline.write(block.text[done:start], find_links=True)
        position, done = outline.position, end
        outline.write(block.text[start:end])
        outline.link(url, position)
    outline.write(block.text[done:], find_links=True)
    is_term = block.within["summary"] or block.within["dt"]
    if block.heading or is_term:
        outline.close(block.heading or BOLD_LINE)
    else:
        # The opening of a list's item is a heading for whatever else is inside it.
        is_heading = "li" in block.opens if depth else block.bold
        outline.close(BOLD_LINE + depth if is_heading else None)
