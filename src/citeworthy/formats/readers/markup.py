"""HTML as blocks of text with their headings and links, or as plain text."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from citeworthy.text.urls import is_web_url

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PARAGRAPHS = {"p", "blockquote", "pre", "ul", "ol", "table", "figure", "hr", "section", "article"}
_PARAGRAPHS |= _HEADINGS.keys()
_BLOCKS = _PARAGRAPHS | {"div", "li", "tr", "dt", "dd", "figcaption", "summary"}
_BLOCKS |= {"nav", "header", "footer", "aside", "main"}
_UNSEEN = {"script", "style", "title", "template", "svg", "noscript", "iframe"}
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f]")
_SPACES = re.compile(r"\s+")
_BLANK_LINES = re.compile(r"\n{3,}")
_CHARSET = re.compile(r"charset=[\"']?([\w-]+)")
_DEEPEST_QUOTE = 20


class Anchor(NamedTuple):
    """A link to the web, and where its words stand in a block's text."""

    url: str
    start: int
    end: int


class Block(NamedTuple):
    """A heading, paragraph, list item or table row. Line breaks are kept, other space is not.

    `within` counts the block elements around it: `within["li"]` is its depth in a list.
    `opens` has those that begin with it. `time` is from a `<time>` in it or just before it.
    """

    text: str
    anchors: tuple[Anchor, ...]
    within: Counter[str]
    opens: frozenset[str]
    after_paragraph: bool
    bold: bool
    time: str

    @property
    def heading(self) -> int:
        """The level of a heading, from 1 to 6, or else 0."""
        return next((level for tag, level in _HEADINGS.items() if tag in self.within), 0)


class Plain(NamedTuple):
    """What a reader sees, and where the links lead."""

    text: str
    links: tuple[str, ...]


def html_blocks(html: str, base: str = "") -> list[Block]:
    """What a reader sees of a page or a part of one. Mentions and hashtags are not links."""
    parser = etree.HTMLParser(target=_Walker(base), huge_tree=True, encoding="utf-8")
    parser.feed(b"<body>" + without_controls(html).encode(errors="replace"))
    blocks: list[Block] = parser.close()
    return blocks


def plain(html: str, base: str = "", *, mark_quotes: bool = False) -> Plain:
    """Inline elements join without a space. With `mark_quotes`, quoted lines begin with ">"."""
    lines, links = [], []
    for block in html_blocks(html, base):
        mark = "> " * min(block.within["blockquote"], _DEEPEST_QUOTE) * mark_quotes
        lines += [""] * block.after_paragraph
        lines += [line and mark + line for line in block.text.splitlines()]
        links += [anchor.url for anchor in block.anchors]
    return Plain(_BLANK_LINES.sub("\n\n", "\n".join(lines)).strip(), tuple(dict.fromkeys(links)))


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


class _Walker:
    """Is told of each tag and piece of text by the parser, so that no tree is built."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._blocks: list[Block] = []
        self._within: Counter[str] = Counter()
        self._unseen = self._bold = self._anchor_start = 0
        self._url = ""
        self._begin_block()

    def _begin_block(self) -> None:
        self._pieces: list[str] = []
        self._anchors: list[Anchor] = []
        self._opens: set[str] = set()
        self._length, self._time = 0, ""
        self._space_due, self._after_paragraph, self._all_bold = False, False, True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._cross(tag, 1)
        if self._unseen:
            return
        if tag == "br":
            self._write("\n")
        elif tag == "time":
            self._time = self._time or attributes.get("datetime", "")
        elif tag == "a":
            roles = f"{attributes.get('class', '')} {attributes.get('rel', '')}".split()
            href = attributes.get("href", "")
            if {"mention", "hashtag", "tag"}.isdisjoint(roles) and not href.startswith("#"):
                self._url, self._anchor_start = web_link(href, self._base), self._length

    def end(self, tag: str) -> None:
        if tag == "a" and self._url:
            self._anchors.append(Anchor(self._url, self._anchor_start, self._length))
            self._url = ""
        self._cross(tag, -1)

    def data(self, text: str) -> None:
        if self._unseen:
            return
        self._all_bold &= bool(self._bold) or not text.strip(" \t\n:")
        for number, line in enumerate(text.split("\n") if self._within["pre"] else [text]):
            self._write("\n" * bool(number))
            self._write(_SPACES.sub(" ", line))

    def close(self) -> list[Block]:
        self._end_block()
        return self._blocks

    def _cross(self, tag: str, step: int) -> None:
        if tag in _BLOCKS:
            self._end_block()
            self._within[tag] += step
            self._after_paragraph |= tag in _PARAGRAPHS
            (self._opens.add if step > 0 else self._opens.discard)(tag)
        elif tag in ("td", "th"):
            self._write(" ")
        self._unseen += step * (tag in _UNSEEN)
        self._bold += step * (tag in ("b", "strong"))

    def _write(self, text: str) -> None:
        """A space is held back until a word follows it on the same line."""
        if words := text.strip(" "):
            goes_on = self._pieces and "\n" not in (words, self._pieces[-1])
            space = " " if goes_on and (self._space_due or text[0] == " ") else ""
            if self._anchor_start == self._length:
                self._anchor_start += len(space)
            self._pieces.append(space + words)
            self._length += len(space + words)
        if text:
            self._space_due = text[-1] == " "

    def _end_block(self) -> None:
        text = "".join(self._pieces)
        if text.strip() or self._anchors:
            around = (+self._within, frozenset(self._opens), self._after_paragraph)
            self._blocks.append(
                Block(text, tuple(self._anchors), *around, self._all_bold, self._time)
            )
            self._begin_block()
        elif text:
            # Mail programs write a blank line as <div><br></div>.
            self._pieces, self._length, self._after_paragraph = [], 0, True
        self._anchor_start = 0
