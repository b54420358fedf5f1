"""HTML and Markdown, as publications."""

import re
from collections.abc import Mapping
from datetime import datetime

from lxml import etree
from markdown_it import MarkdownIt

from citeworthy.formats.publications.outline import BOLD_LINE, Outline, Publication, date_in
from citeworthy.formats.readers.markup import web_link, without_controls
from citeworthy.model.errors import InputError
from citeworthy.text.dates import parse_time
from citeworthy.text.urls import urls_in

_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": BOLD_LINE, "dt": BOLD_LINE}
_BLOCKS = {"p", "div", "li", "tr", "dd", "blockquote", "section", "article", "hr", "body", "table"}
_UNSEEN = {"script", "style", "title", "template", "svg", "nav", "pre"}
_DEEPEST_LIST = 10
_LONGEST_DATELINE = 80

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*\n", re.DOTALL)
_FIELD = re.compile(r"""^(\w+)[ \t]*[:=][ \t]*(?:"(.*)"|'(.*)'|([^#\n]*))""", re.MULTILINE)
_DATE_FIELDS = ("publishdate", "pubdate", "pubdatetime", "published_at", "publishedat", "date")
_FOOTNOTE = re.compile(r"^\[\^([^\]\s]{1,100})\]:(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^([^\]\s]{1,100})\]")
_markdown = MarkdownIt("commonmark").enable("table")


def read_html(
    name: str, html: str, *, title: str = "", address: str = "", time: datetime | None = None
) -> Publication:
    """A page or a part of one. Without a `time`, a date on a short line at its top is taken."""
    walker = _Walker(address)
    parser = etree.HTMLParser(target=walker, huge_tree=True, encoding="utf-8")
    parser.feed(b"<body>" + without_controls(html).encode(errors="replace"))
    outline: Outline = parser.close()
    datelines = (line for line in outline.opening if len(line) <= _LONGEST_DATELINE)
    time = time or walker.time or next(filter(None, map(date_in, datelines)), None)
    titles = tuple(filter(None, (title, outline.first_heading)))
    return Publication(name, titles, address, time, outline.paragraphs)


def read_markdown(name: str, text: str, time: datetime | None) -> Publication | None:
    """A page with or without front matter, or None if that calls it a draft."""
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        fields = {key.lower(): "".join(value).strip() for key, *value in _FIELD.findall(front[2])}
    published = fields.get("published", "")
    if fields.get("draft", "").lower() in ("true", "yes") or published.lower() in ("false", "no"):
        return None
    time = date_in(published) or time
    if stated := next(filter(None, map(fields.get, _DATE_FIELDS)), None):
        try:
            time = parse_time(stated)
        except ValueError:
            raise InputError(f"cannot read the date {stated!r}: write it as YYYY-MM-DD") from None
    # A footnote belongs to the sentence that it is marked in.
    notes = {label: " ".join(note.split()) for label, note in _FOOTNOTE.findall(text)}
    text = _FOOTNOTE_MARK.sub(
        lambda mark: f"<cw-note>{notes.pop(mark[1], '')} </cw-note>", _FOOTNOTE.sub("", text)
    )
    address = web_link(fields.get("canonical_url") or fields.get("url", ""))
    title = fields.get("title", "")
    return read_html(name, _markdown.render(text), title=title, address=address, time=time)


class _Walker:
    """Is told of each tag and piece of text by the parser."""

    def __init__(self, base: str) -> None:
        self.time: datetime | None = None
        self._base = base
        self._outline = Outline()
        self._anchor: tuple[str, int] | None = None
        self._open = dict.fromkeys(("unseen", "bold", "note", "list"), 0)
        self._all_bold = True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "a" and not self._open["unseen"]:
            href = attributes.get("href", "")
            url = "" if href.startswith("#") else web_link(href, self._base)
            self._anchor = (url, self._outline.position)
        elif tag == "time" and not self._outline.paragraphs and not self._outline.position:
            self.time = self.time or date_in(attributes.get("datetime", ""))
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._close()
        elif tag in ("br", "td", "th"):
            self._outline.write("\n" if tag == "br" else " ")
        self._cross(tag, 1)

    def end(self, tag: str) -> None:
        if tag == "a" and self._anchor:
            self._outline.link(*self._anchor)
            self._anchor = None
        elif tag in _HEADINGS:
            self._close(_HEADINGS[tag])
        elif tag in _BLOCKS:
            self._close()
        if tag == "li":
            self._outline.leave(self._list_level)
        self._cross(tag, -1)

    def data(self, text: str) -> None:
        if self._open["unseen"]:
            return
        if self._open["note"]:
            text = "".join(f"{url} " for url in urls_in(text)).rstrip()
        self._outline.write(text.replace("\n", " "), find_links=self._anchor is None)
        self._all_bold &= bool(self._open["bold"]) or not text.strip(" \t\n:")

    def close(self) -> Outline:
        self._close()
        return self._outline

    @property
    def _list_level(self) -> int:
        return BOLD_LINE + min(max(self._open["list"], 1), _DEEPEST_LIST)

    def _cross(self, tag: str, step: int) -> None:
        self._open["unseen"] += step * (tag in _UNSEEN)
        self._open["bold"] += step * (tag in ("b", "strong"))
        self._open["note"] += step * (tag == "cw-note")
        self._open["list"] += step * (tag == "li")

    def _close(self, level: int | None = None) -> None:
        if level is None and self._open["list"]:
            # An item is a heading for whatever else is inside it.
            level = self._list_level
        elif level is None and self._all_bold:
            level = BOLD_LINE
        self._outline.close(level)
        self._all_bold = True
