"""Writes accepted updates into a copy of a page's source, and gives the difference."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from html import escape

from citeworthy.formats.exports import FORMATS, date_style_of
from citeworthy.formats.exports.citations import Citation, one_line
from citeworthy.formats.exports.markup import markdown_text
from citeworthy.formats.exports.wikitext import wiki_text
from citeworthy.formats.pages.reading import normalised
from citeworthy.model.pages import Page, PageVersion, Update

_QUOTATION = "<!-- Quoted from the source: put it in your own words. -->"
_UNPLACED = "<!-- Quoted from the source: put it in your own words, and where it belongs. -->"
_CHANGE = "<!-- Quoted from the source: reword it, and correct the page's own sentence. -->"
_FOOTNOTE = re.compile(r"(?m)^\[\^[^\]\s]+\]:")


def patched(version: PageVersion, page: Page, accepted: Sequence[tuple[Update, Citation]]) -> str:
    """The page's source with the updates in it, and with its own line endings."""
    source = normalised(version.text)
    writer = _Writer(version, source, Counter(citation.document for _, citation in accepted))
    places = [_place(page, update) for update, _ in accepted]
    pieces, done = [], 0
    for (start, is_paragraph, end), number in sorted((p, n) for n, p in enumerate(places)):
        update, citation = accepted[number]
        pieces.append(source[done:start])
        if is_paragraph:
            pieces.append(writer.paragraph(update, citation, source[end : end + 2]))
        elif update.kind == "change":
            pieces.append(f" {writer.quotation(update, citation)}")
        else:
            pieces.append(writer.referenced(pieces.pop(), citation))
        done = max(done, end)
    text = "".join(pieces) + source[done:]
    if writer.footnotes:
        text = text.rstrip("\n") + "\n" + "".join(f"\n{note}\n" for note in writer.footnotes)
    text = text.replace("\n", "\r\n") if "\r\n" in version.text else text
    return "\ufeff" * version.text.startswith("\ufeff") + text


def unified_diff(before: str, after: str, filename: str) -> str:
    """The difference as `patch` and `git apply` take it."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    lines = difflib.unified_diff(old, new, f"a/{filename}", f"b/{filename}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _place(page: Page, update: Update) -> tuple[int, bool, int]:
    """Where an update starts, whether it is a paragraph of its own, and where the page goes on."""
    number = update.finding.page_sentence_number
    if update.kind != "add" and number is not None and (slot := page.sentences[number].slot):
        return (slot[0] if update.kind == "source" else slot[1]), False, slot[1]
    if (section := update.finding.section_number) is None:
        section = max(n for n, each in enumerate(page.sections) if not each.is_appendix)
    end = page.sections[section].end
    return end, True, end


class _Writer:
    """Writes quotations and references in one page's markup."""

    def __init__(self, version: PageVersion, source: str, uses: Counter[str]) -> None:
        self.footnotes: list[str] = []
        self._markup = version.markup
        self._source = source
        self._uses = uses
        self._dates = date_style_of(source)
        self._has_footnotes = version.markup == "markdown" and bool(_FOOTNOTE.search(source))
        self._labels: dict[str, str] = {}

    def paragraph(self, update: Update, citation: Citation, following: str) -> str:
        quotation = self.quotation(update, citation)
        if self._markup == "html":
            return f"\n<p>{quotation}</p>"
        is_set_apart = following in ("", "\n", "\n\n")
        return f"\n\n{quotation}" + ("" if is_set_apart else "\n" * (2 - (following[0] == "\n")))

    def quotation(self, update: Update, citation: Citation) -> str:
        words = one_line(update.finding.text)
        if self._markup == "html":
            quoted = f"<q>{escape(words).replace('{', '&#123;')}</q>"
        elif self._markup == "wikitext":
            quoted = f'"{wiki_text(words)}"'
        else:
            quoted = f"“{markdown_text(words)}”"
        note = _UNPLACED if update.finding.section_number is None else _QUOTATION
        note = _CHANGE if update.kind == "change" else note
        return f"{self.referenced(quoted, citation)}{note}"

    def referenced(self, text: str, citation: Citation) -> str:
        """The text with a reference for its last sentence."""
        write = FORMATS[self._markup].write_one
        assert write is not None
        reference = write(citation, self._dates)
        is_repeat = citation.document in self._labels
        if self._has_footnotes:
            label = self._label(citation)
            self.footnotes += [] if is_repeat else [f"[^{label}]: {reference}"]
            return f"{text}[^{label}]"
        if self._markup != "wikitext":
            sentence = text.removesuffix(".")
            return f"{sentence} ({reference}){text[len(sentence) :]}"
        if self._uses[citation.document] == 1:
            return text + reference
        named = f'<ref name="{self._label(citation)}"'
        return text + (f"{named} />" if is_repeat else reference.replace("<ref", named, 1))

    def _label(self, citation: Citation) -> str:
        if citation.document not in self._labels:
            stem = label = re.sub(r"[\W_]+", "-", f"{citation.site} {citation.date}").strip("-")
            number = 1
            while label in self._source or label in self._labels.values():
                number += 1
                label = f"{stem or 'source'}-{number}"
            self._labels[citation.document] = label
        return self._labels[citation.document]
