"""Wikitext, and the XML that a wiki's Special:Export gives, as publications."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from mwparserfromhell import nodes

from citeworthy.formats.publications.outline import Outline, Publication
from citeworthy.formats.readers.validation import time_or_none
from citeworthy.formats.streams import Input
from citeworthy.formats.wiki.wikitext import external_links, parse_wikitext
from citeworthy.formats.wiki.xml_dump import elements
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, Problem

_UNSEEN = ("nowiki", "pre", "syntaxhighlight", "source", "math")
_LINES = ("li", "dt", "dd", "tr", "p")


def read_wikitext(
    name: str,
    text: str,
    *,
    title: str = "",
    time: datetime | None = None,
    added: Mapping[str, datetime] | None = None,
) -> Publication:
    """A page. A link is dated by when it was `added` or by its access date, if either is known."""
    walker = _Walker(added or {})
    walker.read(parse_wikitext(text))
    return Publication(name, (title,) if title else (), "", time, walker.outline.paragraphs)


def read_export(name: str, data: bytes) -> Iterator[Publication]:
    """Each page as it last stood, with each link dated by the first revision that had it."""

    def refuse(problem: Problem) -> None:
        raise InputError(f"the wiki's export is damaged: {problem.cause}")

    revisions: list[tuple[datetime, str]] = []
    for element in elements(Input(name, lambda: io.BytesIO(data), wall_clock.utc()), refuse):
        if element.tag == "revision":
            if (time := time_or_none(element.findtext("timestamp", ""))) is None:
                raise InputError("the wiki's export is damaged: a revision has no time")
            revisions.append((time, element.findtext("text", "")))
        elif element.tag == "page":
            title, text = element.findtext("title", ""), ""
            added: dict[str, datetime] = {}
            for time, text in sorted(revisions, key=lambda revision: revision[0]):
                for url in external_links(text):
                    added.setdefault(url, time)
            yield read_wikitext(f"{name}: {title}", text, title=title, added=added)
            revisions.clear()


class _Walker:
    def __init__(self, added: Mapping[str, datetime]) -> None:
        self.outline = Outline()
        self._added = added
        self._named: dict[str, list[tuple[str, datetime | None]]] = {}
        self._in_list = False

    def read(self, page: Any) -> None:
        for tag in page.ifilter_tags(matches=lambda tag: _name(tag.tag) == "ref"):
            if tag.has("name") and not tag.self_closing:
                self._named[_name(tag.get("name").value)] = list(_links(tag.contents))
        self._walk(page)
        self.outline.close()

    def _walk(self, code: Any) -> None:
        for node in code.nodes:
            if isinstance(node, nodes.Text):
                self._text(node.value)
            elif isinstance(node, nodes.HTMLEntity):
                self.outline.write(node.normalize())
            elif isinstance(node, nodes.Heading):
                self.outline.close()
                self._walk(node.title)
                self.outline.close(node.level)
            elif isinstance(node, nodes.Wikilink):
                self.outline.write(str(node.title).replace("_", " "))
                if node.text:
                    self.outline.write(" ")
                    self._walk(node.text)
            elif isinstance(node, nodes.ExternalLink):
                start = self.outline.position
                if node.title:
                    self._walk(node.title)
                self._link(node.url.strip_code(), None, start)
            elif isinstance(node, nodes.Template):
                self._template(node)
            elif isinstance(node, nodes.Tag):
                self._tag(node)

    def _text(self, text: str) -> None:
        first, *others = re.split(r"\n" if self._in_list else r"\n\s*\n", text)
        self.outline.write(first.replace("\n", " ").replace("''", "  "))
        for part in others:
            self.outline.close()
            self._in_list = False
            self.outline.write(part.replace("\n", " ").replace("''", "  "))

    def _template(self, template: Any) -> None:
        if cited := _cited(template):
            self._link(*cited)
            return
        for parameter in template.params:
            self.outline.write(" ")
            self._walk(parameter.value)

    def _tag(self, tag: Any) -> None:
        name = _name(tag.tag)
        if name == "ref":
            is_repeat = tag.self_closing and tag.has("name")
            again = self._named.get(_name(tag.get("name").value), []) if is_repeat else []
            for url, time in again or _links(tag.contents):
                self._link(url, time)
        elif name not in _UNSEEN:
            if name in _LINES:
                self.outline.close()
                self._in_list = tag.self_closing
            self.outline.write(" " * (name in ("td", "th", "br")))
            self._walk(tag.contents)

    def _link(self, url: str, time: datetime | None, start: int | None = None) -> None:
        times = filter(None, (time, self._added.get(url)))
        self.outline.link(url, start, min(times, default=None))


def _links(code: Any) -> Iterator[tuple[str, datetime | None]]:
    """What a footnote cites. A citation template's other links are archives and the like."""
    cited = list(filter(None, map(_cited, code.ifilter_templates())))
    yield from cited or ((link.url.strip_code(), None) for link in code.ifilter_external_links())


def _cited(template: Any) -> tuple[str, datetime | None] | None:
    fields = {_name(each.name).replace("-", ""): each.value for each in template.params}
    if "url" not in fields or not (url := fields["url"].strip_code().strip()):
        return None
    return url, time_or_none(fields["accessdate"].strip_code() if "accessdate" in fields else "")


def _name(code: Any) -> str:
    return str(code).strip().lower()
