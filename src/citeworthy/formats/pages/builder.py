"""Builds a `Page` from the paragraphs, headings and references that a reader finds in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.formats.wiki.wikitext import EMPTY_BRACKET
from citeworthy.model.pages import Page, PageSentence, Section
from citeworthy.text.sentences import Span, sentence_spans
from citeworthy.text.urls import is_web_url

_APPENDIX = re.compile(
    r"(?i)references?|(foot|end)?notes( and references)?|citations|sources|bibliography|see also"
    r"|external links|further reading|works cited|einzelnachweise|weblinks|literatur|siehe auch"
    r"|notes et références|références|voir aussi|liens externes|referencias|enlaces externos"
    r"|véase también|примечания|ссылки|литература"
)
_ARCHIVED = re.compile(r"https?://web\.archive\.org/web/\w+/(?=https?://)")


class _Note(Struct, frozen=True):
    """A reference or a "citation needed" tag, at `position` in its paragraph's text."""

    position: int
    span: Span | None
    is_request: bool


class PageBuilder:
    """Is told a page's content in reading order, with positions in its source where known."""

    def __init__(self, start: int = 0) -> None:
        self.title = ""
        self._sections = [Section("", 0, start)]
        self._sentences: list[PageSentence] = []
        self._references: dict[str, None] = {}
        self._pieces: list[str] = []
        self._text_ends: list[int] = []
        self._source_ends: list[int | None] = []
        self._notes: list[_Note] = []

    def write(self, text: str, source_end: int | None = None) -> None:
        """Add text, which ends at `source_end` in the source."""
        if text:
            self._text_ends.append(self._length + len(text))
            self._source_ends.append(source_end)
            self._pieces.append(text)

    def note(self, span: Span | None = None, *, is_request: bool = False) -> None:
        """Mark a reference for the text so far, or a request for one."""
        self._notes.append(_Note(self._length, span, is_request))

    def cite(self, urls: Iterable[str]) -> None:
        """Add to the addresses that the page cites."""
        for url in filter(is_web_url, urls):
            self._references[_ARCHIVED.sub("", url.strip())] = None

    def end_paragraph(self, source_end: int | None = None) -> None:
        """Split what was written into sentences. More text could follow at `source_end`."""
        text = "".join(self._pieces).replace("\n", " ")
        spans = list(sentence_spans(text))
        starts = [start for start, _ in spans]
        notes: list[list[_Note]] = [[] for _ in spans]
        for note in self._notes if spans else ():
            notes[max(0, bisect_left(starts, note.position) - 1)].append(note)
        for (start, end), own in zip(spans, notes, strict=True):
            if any(map(str.isalnum, said := _tidy(text[start:end]))):
                self._sentences.append(self._sentence(said, end, own))
                if source_end is not None:
                    self._sections[-1] = replace(self._sections[-1], end=source_end)
        self._pieces, self._text_ends, self._source_ends, self._notes = [], [], [], []

    def heading(self, title: str, level: int, source_end: int) -> None:
        """Begin a section. A first-level heading at the very top is the page's title."""
        title = _tidy(title)
        if level == 1 and len(self._sections) == 1 and not self.title:
            self.title = title
            self._sections[0] = Section("", 0, max(source_end, self._sections[0].end))
        elif title:
            parent = next(each for each in reversed(self._sections) if each.level < level)
            is_appendix = parent.is_appendix or bool(_APPENDIX.fullmatch(title))
            self._sections.append(Section(title, level, source_end, is_appendix))

    def page(self) -> Page:
        """All that was told. The description is the lead's first sentence."""
        lead = next((each.text for each in self._sentences if each.section == 0), "")
        return Page(
            tuple(self._sections),
            tuple(self._sentences),
            tuple(self._references),
            title=self.title,
            description=lead,
        )

    @property
    def _length(self) -> int:
        return self._text_ends[-1] if self._text_ends else 0

    def _sentence(self, text: str, end: int, notes: list[_Note]) -> PageSentence:
        piece = bisect_right(self._text_ends, end - 1)
        slot = None
        if (source_end := self._source_ends[piece]) is not None:
            after = source_end - (self._text_ends[piece] - end)
            after = max([after, *(note.span[1] for note in notes if note.span)])
            slot = (after, after)
        requests = [note for note in notes if note.is_request]
        return PageSentence(
            text,
            len(self._sections) - 1,
            has_reference=len(notes) > len(requests),
            needs_citation=bool(requests),
            slot=(requests[-1].span if requests else None) or slot,
        )


def _tidy(text: str) -> str:
    return EMPTY_BRACKET.sub("", " ".join(text.split()))
