"""Reads a page written in HTML or Markdown."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from citeworthy.formats.front_matter import split_front_matter
from citeworthy.formats.pages.builder import PageBuilder
from citeworthy.formats.pages.locating import INVISIBLE, Locator, mask
from citeworthy.formats.publications.pages import markdown_html
from citeworthy.formats.readers.markup import Block, html_blocks, nests_deeper, plain, web_link
from citeworthy.formats.readers.pages import DEEPEST_PAGE
from citeworthy.model.errors import InputError
from citeworthy.model.pages import Page
from citeworthy.text.sentences import Span, sentence_spans
from citeworthy.text.urls import site_of, urls_in

_REQUEST = re.compile(r"(?i) ?(?:\[citation needed\]|\{\{ ?(?:citation needed|cn)\b[^{}]*\}\})")
_NOTE = re.compile(rf"{_REQUEST.pattern}|(?<!\])\[\d{{1,3}}\](?![\[(:])|\[edit\]")
_HIDDEN = re.compile(
    r"(?is)<!--.*?(?:-->|\Z)|<(head|script|style|svg|nav|template|pre)\b.*?(?:</\1>|\Z)"
    r"|</?(?:p|div|li|[uod]l|d[dt]|h\d|t[rdh]|table|br|section|article|main|body|blockquote"
    r"|figcaption)\b[^<>]*>"
)
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")
_HTML_END = re.compile(r"(?i)</(?:p|h\d|[uo]l)>")

# Site generators run these before the Markdown is read.
_TEMPLATE_TAG = re.compile(r"(?i)\{%[^{}]*%\}|\{\{(?! ?(?:citation needed|cn)\b)[^{}]*\}\}")
_ATTRIBUTES = re.compile(r" ?\{[:#][^{}\n]*\}")
_MARKDOWN_HIDDEN = re.compile(r"(?m)^ {0,3}\[[^\[\]\n]+\]:.*|^ *```(?s:.*?)(?:^ *```|\Z)")
_MARKDOWN_INLINE = re.compile(
    r"!\[[^\[\]]*\]|(?<=\])\((?:[^()\n]|\([^()\n]*\))*\)|(?<=\])\[[^\[\]]*\]|\[\^[^\[\]\s]+\]"
)
# Its definition is in a file that the site's generator includes.
_UNDEFINED_LINK = re.compile(r"\[([^\[\]]+)\]\[[^\[\]]*\]")
_MARKDOWN_END = re.compile(r"\n(?=[ \t]*\n(?![ \t]|```)|#|\{%|\Z)|\Z")
_FOOTNOTE_MARK = re.compile(r"\[\^[^\[\]\s]+\]")
_ALIAS_FIELDS = ("title-aliases", "aliases", "alias", "aka", "synonyms", "shortname")
_SUMMARY_FIELDS = ("description", "excerpt", "summary")


def read_html_page(source: str, address: str = "") -> Page:
    """Its main content, without menus and footers. Raises InputError."""
    if nests_deeper(source.encode(errors="replace"), DEEPEST_PAGE):
        raise InputError("its markup is nested too deeply")
    tree = LexborHTMLParser(source)

    def stated(selector: str) -> str:
        attributes = found.attributes if (found := tree.css_first(selector)) else {}
        return " ".join((attributes.get("content") or attributes.get("href") or "").split())

    address = address or web_link(stated("link[rel=canonical], meta[property='og:url']"))
    blocks = [block for block in html_blocks(source, address) if not _is_furniture(block)]
    for container in ("main", "article"):
        blocks = [block for block in blocks if block.within[container]] or blocks

    def paragraph_end(position: int) -> int | None:
        return found.end() if (found := _HTML_END.search(source, position)) else None

    builder = PageBuilder()
    masked = mask(_TAG, mask(_HIDDEN, source, "\n"), INVISIBLE)
    _Reader(builder, source, masked, address, paragraph_end).read(blocks)
    page, title = builder.page(), tree.css_first("title")
    return replace(
        page,
        title=page.title
        or stated("meta[property='og:title']")
        or " ".join(title.text().split() if title else ()),
        description=stated("meta[name=description]") or page.description,
        url=address,
    )


def read_markdown_page(source: str, address: str = "") -> Page:
    """Its text, with the title, aliases, summary and links of its front matter."""
    fields, body = split_front_matter(source)
    start = len(source) - len(body)
    builder = PageBuilder(max(0, start - 1))
    builder.cite(urls_in(source[:start]))
    summary = plain(markdown_html(_first(fields, _SUMMARY_FIELDS))).text
    builder.write(summary)
    builder.end_paragraph()

    def paragraph_end(position: int) -> int | None:
        return found.start() if (found := _MARKDOWN_END.search(source, position)) else None

    masked = mask(_HIDDEN, mask(_MARKDOWN_HIDDEN, " " * start + body, "\n"), "\n")
    for pattern in (_TEMPLATE_TAG, _ATTRIBUTES, _MARKDOWN_INLINE, _TAG):
        masked = mask(pattern, masked, INVISIBLE)
    address = address or web_link(_first(fields, ("canonical_url", "url")))
    html = markdown_html(_ATTRIBUTES.sub("", _TEMPLATE_TAG.sub("", body)))
    blocks = html_blocks(_UNDEFINED_LINK.sub(r"\1", html), address)
    _Reader(builder, source, masked, address, paragraph_end).read(blocks)
    page = builder.page()
    return replace(
        page,
        title=_first(fields, ("title", "name")) or page.title,
        aliases=tuple(
            dict.fromkeys(
                [*_aliases(fields), *_bold_subject(_first(fields, _SUMMARY_FIELDS) or body)]
            )
        ),
        description=" ".join(summary.split()) or page.description,
        url=address,
    )


class _Reader:
    """Passes blocks to a builder, each sentence with its place in the source."""

    def __init__(
        self,
        builder: PageBuilder,
        source: str,
        masked: str,
        address: str,
        paragraph_end: Callable[[int], int | None],
    ) -> None:
        self._builder = builder
        self._source = source
        self._locator = Locator(mask(_NOTE, masked, INVISIBLE))
        self._site = site_of(address)
        self._paragraph_end = paragraph_end

    def read(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if block.within["pre"]:
                continue
            self._builder.cite([*(anchor.url for anchor in block.anchors), *urls_in(block.text)])
            if block.heading:
                title = _NOTE.sub("", block.text)
                end = self._end(self._locator.closing(title))
                self._builder.heading(title, block.heading, end or len(self._source))
            else:
                self._paragraph(block)

    def _paragraph(self, block: Block) -> None:
        text, closing = mask(_NOTE, block.text, " ").replace("\n", " "), None
        notes = [
            (note.start(), bool(_REQUEST.match(note[0])))
            for note in _NOTE.finditer(block.text)
            if note[0] != "[edit]"
        ]
        notes += ((a.end, False) for a in block.anchors if site_of(a.url) != self._site)
        notes.sort(reverse=True)
        spans = list(sentence_spans(text))
        for number, (start, end) in enumerate(spans, 1):
            sentence = re.sub(r" {2,}(?=[.,;])", "", text[start:end])
            closing = self._locator.closing(sentence)
            self._builder.write(sentence, closing[1] if closing else None)
            if closing and _FOOTNOTE_MARK.search(self._source, *closing):
                self._builder.note()
            while notes and (number == len(spans) or notes[-1][0] <= spans[number][0]):
                is_request = notes.pop()[1]
                tag = closing and is_request and _REQUEST.search(self._source, *closing)
                self._builder.note(tag.span() if tag else None, is_request=is_request)
            self._builder.write(" ")
        is_nested = block.within["li"] > 1 or block.within["table"] or block.within["blockquote"]
        self._builder.end_paragraph(None if is_nested else self._end(closing))

    def _end(self, closing: Span | None) -> int | None:
        return self._paragraph_end(closing[1]) if closing else None


def _is_furniture(block: Block) -> bool:
    is_banner = block.within["header"] and not block.heading
    return bool(is_banner or any(block.within[tag] for tag in ("nav", "footer", "aside")))


def _first(fields: dict[str, Any], keys: Iterable[str]) -> str:
    return next((fields[k].strip() for k in keys if isinstance(fields.get(k), str)), "")


def _aliases(fields: dict[str, Any]) -> list[str]:
    given = [fields.get(key, []) for key in _ALIAS_FIELDS]
    names = [name for each in given for name in (each if isinstance(each, list) else [each])]
    # Hugo's aliases are the page's former paths.
    return [n.strip() for n in names if isinstance(n, str) and not re.match(r"\.*/|\S+/$|$", n)]


def _bold_subject(body: str) -> list[str]:
    """The names in bold in the first sentence, as a wiki's lead has them."""
    lead = re.sub(r"(?m)^#.*", "", body[:2_000])
    start, end = next(sentence_spans(lead), (0, 0))
    names = re.findall(r"\*\*([^*\[\]:]{2,100})\*\*", lead[start:end])
    return [" ".join(name.split()).strip(".,") for name in names]
