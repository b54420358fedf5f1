"""The articles of a MediaWiki XML dump, one at a time."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from msgspec import Struct

from citeworthy.formats.streams import DamageError, Input
from citeworthy.formats.wiki.wikitext import Markup, redirect_in
from citeworthy.model.errors import InputError, OnProblem, Problem

# MediaWiki refuses pages of over 2 MB.
LONGEST_ELEMENT = 32_000_000
_BLOCK = 1 << 16


class Page(Struct, frozen=True):
    """A page of the main namespace. A redirect has the title that it `leads_to`."""

    title: str
    wikitext: str
    timestamp: str
    leads_to: str | None = None
    to_section: bool = False


class Dump:
    """A dump, or a file from Special:Export. Opening raises InputError if it is neither."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            cause = (
                "a dump is read twice, so it must be a file" if path.exists() else "no such file"
            )
            raise InputError(f"cannot read {path}: {cause}")
        self._source = Input.of_file(path)
        self.language, self.articles, namespaces = "en", "", []
        damage: list[Problem] = []
        for element in elements(self._source, damage.append):
            if element.tag == "siteinfo":
                base, found, _ = element.findtext("base", "").partition("/wiki/")
                self.articles = base + found if found else ""
                namespaces = [each.text or "" for each in element.iter("namespace")]
            if element.tag in ("siteinfo", "page"):
                break
        else:
            cause = f": {damage[0].cause}" if damage else ""
            raise InputError(f"{path} has no pages of a MediaWiki XML dump{cause}")
        if self.articles.endswith(".wikipedia.org/wiki/"):
            self.language = self.articles.partition("//")[2].partition(".")[0]
        self.markup = Markup(namespaces)

    def pages(self, as_of: datetime | None, on_problem: OnProblem) -> Iterator[Page]:
        """Each page in its last revision, or its last by `as_of`, up to any damage in the file."""
        latest = as_of.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if as_of else "~"
        chosen: tuple[str, str] | None = None
        for element in elements(self._source, on_problem):
            if element.tag == "revision":
                time = element.findtext("timestamp", "")
                if time <= latest and (chosen is None or time >= chosen[0]):
                    chosen = (time, element.findtext("text", ""))
            elif element.tag == "page":
                if chosen and element.findtext("ns", "0") == "0":
                    redirect = redirect_in(chosen[1], marked=element.find("redirect") is not None)
                    yield Page(element.findtext("title", ""), chosen[1], chosen[0], *redirect or ())
                chosen = None


def elements(source: Input, on_problem: OnProblem) -> Iterator[Element]:
    """Each element as it closes. Pages and revisions are dropped once they have been seen."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    ancestors: list[Element] = []
    line, pages, pending = 1, 0, 0
    try:
        with source.open() as file:
            # Unlike read, read1 does not lose the good bytes that come before a break.
            while block := file.read1(_BLOCK):
                parser.feed(block)
                pending += len(block)
                for event, element in parser.read_events():  # type: ignore[misc]
                    assert isinstance(element, Element)
                    if event == "start":
                        element.tag = element.tag.rpartition("}")[2]
                        if not ancestors and element.tag != "mediawiki":
                            return
                        ancestors.append(element)
                        continue
                    ancestors.pop()
                    yield element
                    if len(ancestors) == 1 or element.tag == "revision":
                        ancestors[-1].remove(element)
                        pages, pending = pages + (element.tag == "page"), 0
                line += block.count(b"\n")
                if pending > LONGEST_ELEMENT:
                    raise ValueError(f"a page has over {LONGEST_ELEMENT:,} bytes")
            parser.close()
    except (DamageError, ParseError, ValueError, LookupError) as error:
        line = error.position[0] if isinstance(error, ParseError) else line
        how = (
            error if isinstance(error, DamageError) else f"the file is cut off or damaged ({error})"
        )
        cause = f"after {pages:,} pages, {how}"
        on_problem(Problem(source.name, line, cause))
