"""Reads a page written in wikitext."""

import re
from typing import Any

from msgspec.structs import replace
from mwparserfromhell import nodes

from citeworthy.formats.pages.builder import PageBuilder
from citeworthy.formats.wiki.wikitext import (
    Markup,
    bold_names,
    description_in,
    external_links,
    parse_wikitext,
)
from citeworthy.model.pages import Page

_CITATION_NEEDED = re.compile(
    r"(?i)citation[ _]?needed|cn|fact|cite needed|référence (?:nécessaire|souhaitée)|refnec|refsou"
    r"|cita requerida|senza fonte|нет аи|нет источника|要出典|来源请求"
)
_FOOTNOTE = re.compile(r"(?i)sfn\w*|harv\w*|r|rp|refn|cit(?:e \w+|ation)")
_STYLE = re.compile(r"('{2,}|__[A-Z_]{3,30}__)")
_LIST_ITEMS = ("li", "dt", "dd")


def read_wikitext_page(source: str) -> Page:
    """Its prose, without boxes and tables. Their references count all the same."""
    reader, start = _Reader(), 0
    for node in parse_wikitext(source).nodes:
        end = start + len(str(node))
        reader.read(node, start, end)
        start = end
    reader.end_line(len(source), is_last=True)
    reader.builder.cite(external_links(source))
    page = reader.builder.page()
    return replace(
        page,
        aliases=tuple(bold_names(reader.lead)),
        description=description_in(source, page.description),
        asides=" ".join(reader.asides),
    )


class _Reader:
    def __init__(self) -> None:
        self.builder = PageBuilder()
        self.lead = ""
        """The first paragraph, with its bold marks."""
        self.asides: list[str] = []
        self._markup = Markup()
        self._written: list[str] = []
        self._line_has_text = self._in_list = False
        self._paragraph_end = 0

    def read(self, node: Any, start: int, end: int) -> None:
        """Take a top-level node, which spans `start` to `end` in the source."""
        if isinstance(node, nodes.Text):
            for number, line in enumerate(node.value.split("\n")):
                if number:
                    self.end_line(start - 1)
                self._write(line, start)
                start += len(line) + 1
        elif isinstance(node, nodes.Heading):
            self._end_paragraph()
            self.builder.heading(_STYLE.sub("", self._markup.shown(node)), node.level, end)
        elif isinstance(node, nodes.Tag) and node.wiki_markup and node.tag in _LIST_ITEMS:
            self._end_paragraph()
            self._in_list = True
        elif isinstance(node, nodes.Template) and _CITATION_NEEDED.fullmatch(_name(node.name)):
            self.builder.note((start, end), is_request=True)
        elif _is_reference(node):
            self._write(self._markup.shown(node))
            self.builder.note((start, end))
        else:
            self._write(shown := self._markup.shown(node))
            if not shown:
                self.asides.append(str(node))

    def end_line(self, position: int, *, is_last: bool = False) -> None:
        """A line without prose ends a paragraph, and so does the end of a list's item."""
        if self._line_has_text:
            self._paragraph_end = position
            self.builder.write(" ")
        if is_last or self._in_list or not self._line_has_text:
            self._end_paragraph()
        self._line_has_text = self._in_list = False

    def _write(self, text: str, start: int | None = None) -> None:
        self._line_has_text |= bool(_STYLE.sub("", text).strip())
        self._written.append(text)
        for place, part in enumerate(_STYLE.split(text)):
            start = None if start is None else start + len(part)
            if place % 2 == 0:
                self.builder.write(part, start)

    def _end_paragraph(self) -> None:
        if not self.lead and not self._in_list:
            self.lead = "".join(self._written).strip()
        self._written.clear()
        self.builder.end_paragraph(self._paragraph_end)


def _is_reference(node: Any) -> bool:
    if isinstance(node, nodes.Template):
        return bool(_FOOTNOTE.fullmatch(_name(node.name)))
    return isinstance(node, nodes.ExternalLink) or (
        isinstance(node, nodes.Tag) and _name(node.tag) == "ref"
    )


def _name(code: Any) -> str:
    return str(code).strip().lower()
