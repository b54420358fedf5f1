"""Deciding which targets a link was cited for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from math import inf
from operator import attrgetter

from msgspec import Struct

from citeworthy.candidates.entities.finder import CandidateFinder, Candidates
from citeworthy.formats.publications.outline import Link, Paragraph, Publication
from citeworthy.model.errors import NotFoundError
from citeworthy.model.records import Document, Mention, Target
from citeworthy.store.targets import TargetsByName
from citeworthy.text.sentences import sentence_spans
from citeworthy.text.urls import canonical_url

# "Ada Quill (engineer) - Wikipedia"
_AFTER_SUBJECT = re.compile(r"\s+[-–—|·(].*|\[edit.*|[:¶#]\s*$", re.DOTALL)
_START, _END = attrgetter("start"), attrgetter("end")
_ANY_TIME = datetime(1970, 1, 1, tzinfo=UTC)


class Choice(Struct, frozen=True):
    """Targets and the reason for them; or none, and the cause."""

    targets: list[str]
    why: str


class Placer:
    """Weighs what the publication says around a link against what the document is about."""

    def __init__(self, targets: list[Target]) -> None:
        self._targets = {target.id: target for target in targets}
        self._by_name = TargetsByName(targets)
        self._by_address = {canonical_url(t.url): t.id for t in targets if t.url}
        self._finder = CandidateFinder(targets)
        # Each link of a paragraph asks about the same few texts.
        self._names = lru_cache(maxsize=64)(self._find_names)
        self._breaks = lru_cache(maxsize=1)(
            lambda text: [start for start, _ in sentence_spans(text)][1:]
        )

    def choose(
        self,
        publication: Publication,
        paragraph: Paragraph,
        link: Link,
        document: Document,
        candidates: Mapping[str, Sequence[Mention]],
    ) -> Choice:
        """`candidates` are the document's mentions of each target that it was assessed for."""
        own = {t: mentions for t, mentions in candidates.items() if t in self._targets}
        choice = self._by_context(publication, paragraph, link, own) or self._by_document(own)
        # Whatever else it is cited for, a post that is cited is one of its story's best.
        if document.story in self._targets and document.story not in choice.targets:
            why = choice.why if choice.targets else "it belongs to this story"
            return Choice([*choice.targets, document.story], why)
        return choice

    def _by_context(
        self,
        publication: Publication,
        paragraph: Paragraph,
        link: Link,
        own: Mapping[str, Sequence[Mention]],
    ) -> Choice | None:
        address = canonical_url(publication.address)
        if page := self._by_address.get(address) or self._subject(publication.titles):
            return Choice([page], "the page is about it")
        if section := self._subject(paragraph.headings):
            return Choice([section], "the section is about it")
        scopes = list(self._scopes(publication, paragraph, link))
        for place, names in scopes:
            if shared := [target for target in names if target in own]:
                return Choice(shared, f"named in the {place} and found in the document")
        # The editor knows better than the matcher, but a page's title tells little of one link.
        for place, names in scopes[:3]:
            sure = [t for t, mentions in names.items() if not all(m.weak for m in mentions)]
            if sure:
                is_clear = len(sure) == 1 and not _headlined(own)
                return Choice(sure, f"named in the {place}") if is_clear else None
        return None

    def _by_document(self, own: Mapping[str, Sequence[Mention]]) -> Choice:
        if headlined := _headlined(own):
            return Choice(headlined, "named in the document's headline")
        named = [t for t, mentions in own.items() if not all(m.weak for m in mentions)]
        if len(named) == 1:
            return Choice(named, "the only target that the document names")
        if not own:
            return Choice([], "neither the document nor the text around the link names a target")
        names = ", ".join(sorted(self._targets[target].name for target in named or own))
        return Choice([], f"nothing near the link tells whether it is cited for {names}")

    def _scopes(
        self, publication: Publication, paragraph: Paragraph, link: Link
    ) -> Iterator[tuple[str, Candidates]]:
        """The names around a link, from the nearest outwards."""
        names, breaks = self._names(paragraph.text), self._breaks(paragraph.text)
        # A footnote's mark comes after the full stop.
        start = link.start - 1 if link.start == link.end else link.start
        before, after = bisect_right(breaks, start), bisect_left(breaks, max(link.end, start + 1))
        first = breaks[before - 1] if before else 0
        last = breaks[after] if after < len(breaks) else inf
        within = {
            target: found[
                bisect_right(found, first, key=_END) : bisect_left(found, last, key=_START)
            ]
            for target, found in names.items()
        }
        yield "sentence", {target: found for target, found in within.items() if found}
        yield "paragraph", names
        for heading in paragraph.headings or ("",):
            yield "heading", self._names(heading)
        yield "title", self._names("\n".join(publication.titles))

    def _subject(self, titles: Sequence[str]) -> str | None:
        """The target whose name is all that one of these titles says."""
        for title in titles:
            for name in (title, _AFTER_SUBJECT.sub("", title)):
                with suppress(NotFoundError):
                    return self._by_name.find(name).id
        return None

    def _find_names(self, text: str) -> Candidates:
        return self._finder.find([Document("-", _ANY_TIME, text)], [inf])[0]


def _headlined(own: Mapping[str, Sequence[Mention]]) -> list[str]:
    """The targets in a document's headline. A bare surname needs the full name somewhere too."""
    return [
        target
        for target, mentions in own.items()
        if any(m.in_title for m in mentions) and not all(m.weak for m in mentions)
    ]
