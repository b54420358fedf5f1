"""A publication in any format, as paragraphs under headings, with the place of each link."""

from datetime import datetime

from msgspec import Struct

from citeworthy.text.urls import is_web_url, urls_in

BOLD_LINE = 7
"""The level of a line that is a heading only by its looks. A list's items lie below that."""

OWN_SITE = "https://own-site.invalid"
"""Stands for the site in the relative links of a page that does not give its address."""

_LONGEST_HEADING = 200


class Link(Struct, frozen=True):
    """A link, where it stands in its paragraph, and when it was added if the markup tells."""

    url: str
    start: int
    end: int
    time: datetime | None = None


class Paragraph(Struct, frozen=True):
    """Text with links. `headings` run from the nearest outwards."""

    text: str
    headings: tuple[str, ...]
    links: tuple[Link, ...]


class Publication(Struct, frozen=True):
    """A page or an issue. `name` says where it is, and `titles` are what it calls itself.

    `undefined` are the labels of Markdown links that it gives no address for.
    """

    name: str
    titles: tuple[str, ...]
    address: str
    time: datetime | None
    paragraphs: list[Paragraph]
    undefined: tuple[str, ...] = ()


class Outline:
    """Is told a publication's text and links in reading order."""

    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self.first_heading = ""
        self.opening: list[str] = []
        self.position = 0
        self._headings: list[tuple[int, str]] = []
        self._pieces: list[str] = []
        self._links: list[Link] = []

    def write(self, text: str, *, find_links: bool = False) -> None:
        """Add text. Addresses that are written out become links, and are no part of the text."""
        done = 0
        for url in urls_in(text):
            if (start := text.find(url, done)) >= 0:
                self._append(text[done:start])
                done = start + len(url)
            if find_links:
                self.link(url)
        self._append(text[done:])

    def link(self, url: str, start: int | None = None, time: datetime | None = None) -> None:
        """Add a link that ends here. One with no `start` is a note on what comes before it."""
        if is_web_url(url):
            start = self.position if start is None else min(start, self.position)
            self._links.append(Link(url.strip(), start, self.position, time))

    def close(self, level: int | None = None) -> None:
        """End a paragraph. With a `level`, it is a heading for what follows."""
        text = "".join(self._pieces)
        line = " ".join(text.split())
        if line and level is not None:
            self.leave(level)
        if self._links:
            headings = tuple(heading for _, heading in reversed(self._headings))
            self.paragraphs.append(Paragraph(text, headings, tuple(self._links)))
        if line and level is not None:
            self._headings.append((level, line[:_LONGEST_HEADING]))
            self.first_heading = self.first_heading or (line if level == 1 else "")
        elif line and not self.paragraphs and len(self.opening) < 3:
            self.opening.append(line)
        self._pieces, self._links, self.position = [], [], 0

    def leave(self, level: int) -> None:
        """End the sections of this level and below."""
        while self._headings and self._headings[-1][0] >= level:
            self._headings.pop()

    def _append(self, text: str) -> None:
        self._pieces.append(text)
        self.position += len(text)
