"""A piece of HTML, such as a feed entry, a status or a mail, as plain text and its links."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from citeworthy.text.urls import is_web_url

_PARAGRAPHS = {"p", "blockquote", "pre", "ul", "ol", "table", "figure", "hr", "section", "article"}
_PARAGRAPHS |= {f"h{level}" for level in range(1, 7)}
_LINES = {"div", "li", "tr", "dt", "dd", "figcaption"}
_UNSEEN = {"script", "style", "title", "template", "svg", "noscript", "iframe"}
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f]")
_CHARSET = re.compile(r"charset=[\"']?([\w-]+)")
_DEEPEST_QUOTE = 20


class Plain(NamedTuple):
    """What a reader sees, and where the links lead. Mentions and hashtags are not links."""

    text: str
    links: tuple[str, ...]


def plain(html: str, base: str = "", *, mark_quotes: bool = False) -> Plain:
    """Inline elements join without a space. With `mark_quotes`, quoted lines begin with ">"."""
    collector = _Collector(base, mark_quotes)
    parser = etree.HTMLParser(target=collector, huge_tree=True, encoding="utf-8")
    parser.feed(b"<body>" + without_controls(html).encode(errors="replace"))
    result: Plain = parser.close()
    return result


def without_controls(text: str) -> str:
    """The text without the control characters that XML forbids."""
    return _CONTROL.sub("", text)


def web_link(href: str, base: str = "") -> str:
    """The whole address that a link leads to, or "" if that is not on the web."""
    with suppress(ValueError):
        if href.strip() and is_web_url(url := urljoin(base, href.strip())):
            return url
    return ""


def trusted_charset(data: bytes, content_type: str) -> str:
    """The charset of a response, or "" to let its content speak.

    Servers call anything Latin-1 by default, and UTF-8 does not come about by chance.
    """
    with suppress(UnicodeError):
        if not data.decode().isascii():
            return "utf-8"
    named = _CHARSET.search(content_type.lower())
    return named[1] if named and named[1] not in ("iso-8859-1", "utf-8") else ""


def nests_deeper(html: bytes, limit: int) -> bool:
    """Whether some element lies over `limit` levels down."""
    if html.count(b"<") <= limit:
        return False
    deepest: int = etree.fromstring(html, etree.HTMLParser(target=_Depth(), huge_tree=True))
    return deepest > limit


class _Depth:
    now = deepest = 0

    def start(self, *_: object) -> None:
        self.now += 1
        self.deepest = max(self.deepest, self.now)

    def end(self, _: str) -> None:
        self.now -= 1

    def close(self) -> int:
        return self.deepest


class _Collector:
    """Is told of each tag and piece of text by the parser, so that no tree is built."""

    def __init__(self, base: str, mark_quotes: bool) -> None:
        self._base = base
        self._deepest_quote = _DEEPEST_QUOTE * mark_quotes
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._links: dict[str, None] = {}
        self._unseen = self._quoted = self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            self._break(blank=not "".join(self._pieces).strip())
        elif tag == "a" and not self._unseen:
            roles = f"{attributes.get('class', '')} {attributes.get('rel', '')}".split()
            href = attributes.get("href", "")
            if {"mention", "hashtag", "tag"}.isdisjoint(roles) and not href.startswith("#"):
                self._links[web_link(href, self._base)] = None
        self._cross(tag, 1)

    def end(self, tag: str) -> None:
        self._cross(tag, -1)

    def data(self, text: str) -> None:
        if self._unseen:
            return
        *whole, rest = text.split("\n") if self._preformatted else [text]
        for line in whole:
            self._pieces.append(line)
            self._break(blank=not line.strip())
        self._pieces.append(rest)

    def close(self) -> Plain:
        self._break(blank=False)
        return Plain("\n".join(self._lines).strip(), tuple(filter(None, self._links)))

    def _cross(self, tag: str, step: int) -> None:
        if tag in _PARAGRAPHS or tag in _LINES:
            self._break(blank=tag in _PARAGRAPHS)
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        self._unseen += step * (tag in _UNSEEN)
        self._quoted += step * (tag == "blockquote")
        self._preformatted += step * (tag == "pre")

    def _break(self, *, blank: bool) -> None:
        if line := " ".join("".join(self._pieces).split()):
            self._lines.append("> " * min(self._quoted, self._deepest_quote) + line)
        self._pieces.clear()
        if blank and self._lines and self._lines[-1]:
            self._lines.append("")
