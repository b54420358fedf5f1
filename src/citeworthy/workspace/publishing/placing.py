"""Deciding which targets a link was cited for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from math import inf
from operator import attrgetter
from typing import NamedTuple, TypeAlias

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
# "Night ferries: the council has..."
_LEAD_IN = re.compile(r"[^:\n]{1,120}(?=:\s)")
_START, _END = attrgetter("start"), attrgetter("end")
_ANY_TIME = datetime(1970, 1, 1, tzinfo=UTC)

# How much each kind of evidence counts, on the editor's side and on the document's.
_PROMINENT, _CLOSE, _PASSING = 3, 2, 1
# In characters: where a document says what it is about, and a note too short to name its subject.
_OPENING, _BRIEF = 300, 200
_OFTEN = 3
_TITLES = ("item's title", "heading")


class Choice(Struct, frozen=True):
    """Targets and the reason for them; or none, and the cause."""

    targets: list[str]
    why: str
    detail: str = ""


class _Evidence(NamedTuple):
    """How strongly one side speaks for a target, and where it names it."""

    weight: int
    place: str
    is_guess: bool


_Side: TypeAlias = Mapping[str, _Evidence]
_RESEMBLES = _Evidence(_CLOSE, "subject", is_guess=False)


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

    def subject_of(self, publication: Publication) -> str | None:
        """The target that a whole page is about."""
        address = canonical_url(publication.address)
        return self._by_address.get(address) or self._subject(publication.titles)

    def choose(
        self,
        publication: Publication,
        paragraph: Paragraph,
        link: Link,
        document: Document,
        candidates: Mapping[str, Sequence[Mention]],
    ) -> Choice:
        """`candidates` are the targets that the document was assessed for, with their mentions."""
        if page := self.subject_of(publication):
            choice = Choice([page], "the page is about it")
        elif section := self._subject(paragraph.headings):
            choice = Choice([section], "the section is about it")
        else:
            choice = self._weigh(publication, paragraph, link, document, candidates)
        # Whatever else it is cited for, a post that is cited is one of its story's best.
        if document.story in self._targets and document.story not in choice.targets:
            why = choice.why if choice.targets else "it belongs to this story"
            return Choice([*choice.targets, document.story], why)
        return choice

    def _weigh(
        self,
        publication: Publication,
        paragraph: Paragraph,
        link: Link,
        document: Document,
        candidates: Mapping[str, Sequence[Mention]],
    ) -> Choice:
        def is_open(target: str) -> bool:
            # A post of one story only happens to hold the words of another.
            is_settled = document.story in self._targets
            return target in self._targets and not (
                is_settled and self._targets[target].kind == "story"
            )

        # It is read again, since it was never assessed for a target that is younger than it.
        named = {**candidates, **self._names(document.text, document.title)}
        inside = {t: _in_document(mentions) for t, mentions in named.items() if is_open(t)}
        around = {t: e for t, e in self._around(publication, paragraph, link).items() if is_open(t)}
        # A short paragraph under an item's long opening is a part of its prose.
        is_brief = all(len(each) < _BRIEF for each in (paragraph.text, *paragraph.headings[:1]))
        return _agreed(around, inside, is_brief=is_brief) or self._one_sided(
            around, inside, is_brief=is_brief, is_reply=bool(document.reply_to)
        )

    def _one_sided(self, around: _Side, inside: _Side, *, is_brief: bool, is_reply: bool) -> Choice:
        """One side decides only where it is prominent, or where the editor says little."""
        near, named = _sure(around, _PASSING), _sure(inside, _PASSING)
        headlined = _sure(inside, _PROMINENT)
        if not headlined:
            closest = _sure(around, _PROMINENT) or (near if is_brief else [])
            closest = _sure(around, _CLOSE) if len(closest) > 1 and is_brief else closest
            if len(closest) == 1 and around[closest[0]].place != "title":
                return Choice(closest, f"named in the {around[closest[0]].place}")
        # A reply keeps its thread's title wherever the talk has drifted.
        elif is_brief or not (is_reply or _sure(around, _CLOSE)):
            return Choice(headlined, "named in the document's headline")
        named = [target for target in named if inside[target] is not _RESEMBLES]
        if is_brief and len(named) == 1:
            return Choice(named, "the only target that the document names")
        if not near and not named:
            return Choice([], "neither the document nor the text around the link names a target")
        names = ", ".join(sorted({self._targets[target].name for target in (*near, *named)}))
        return Choice([], "it is unclear which target, if any, it is cited for", names)

    def _around(
        self, publication: Publication, paragraph: Paragraph, link: Link
    ) -> dict[str, _Evidence]:
        """The targets that the editor names near a link, each by the place that counts most."""
        places = [
            (_PROMINENT, "item's title", self._names(_lead_in(paragraph.text))),
            *((_CLOSE, "heading", self._names(_lead_in(h) or h)) for h in paragraph.headings),
            (_CLOSE, "sentence", self._in_sentence(paragraph, link)),
            (_PASSING, "paragraph", self._names(paragraph.text)),
            *((_PASSING, "item", self._names(h)) for h in paragraph.headings),
            (_PASSING, "title", self._names("\n".join(publication.titles))),
        ]
        found: dict[str, _Evidence] = {}
        for weight, place, named in places:
            for target, mentions in named.items():
                found.setdefault(target, _Evidence(weight, place, _are_guesses(mentions)))
        return found

    def _in_sentence(self, paragraph: Paragraph, link: Link) -> Candidates:
        breaks = self._breaks(paragraph.text)
        # A footnote's mark comes after the full stop.
        start = link.start - 1 if link.start == link.end else link.start
        before, after = bisect_right(breaks, start), bisect_left(breaks, max(link.end, start + 1))
        first = breaks[before - 1] if before else 0
        last = breaks[after] if after < len(breaks) else inf
        within = {
            target: found[
                bisect_right(found, first, key=_END) : bisect_left(found, last, key=_START)
            ]
            for target, found in self._names(paragraph.text).items()
        }
        return {target: found for target, found in within.items() if found}

    def _subject(self, titles: Sequence[str]) -> str | None:
        """The target whose name is all that one of these titles says."""
        for title in titles:
            for name in (title, _AFTER_SUBJECT.sub("", title)):
                with suppress(NotFoundError):
                    return self._by_name.find(name).id
        return None

    def _find_names(self, text: str, title: str = "") -> Candidates:
        return self._finder.find([Document("-", _ANY_TIME, text, title=title)], [inf])[0]


def _in_document(mentions: Sequence[Mention]) -> _Evidence:
    if not mentions:
        return _RESEMBLES
    if any(each.in_title for each in mentions):
        return _Evidence(_PROMINENT, "headline", _are_guesses(mentions))
    dwells = mentions[0].start < _OPENING or len(mentions) >= _OFTEN
    return _Evidence(_CLOSE if dwells else _PASSING, "text", _are_guesses(mentions))


def _agreed(around: _Side, inside: _Side, *, is_brief: bool) -> Choice | None:
    """The targets that both sides speak for most. A mention in passing on both is mere chance."""
    totals = {}
    for target in sorted(around.keys() & inside.keys()):
        here, there = around[target], inside[target]
        if not (here.is_guess and there.is_guess) or here.weight == there.weight == _PROMINENT:
            totals[target] = here.weight + there.weight
    if not is_brief:
        # Prose names much besides its subject, so where that is stated the rest is an aside.
        subjects = {t for t, each in around.items() if each.place in _TITLES and not each.is_guess}
        subjects.update(_sure(inside, _PROMINENT))
        prominent = {t for t in totals if _PROMINENT in (around[t].weight, inside[t].weight)}
        allowed = subjects | prominent if subjects else totals.keys()
        totals = {t: total for t, total in totals.items() if t in allowed and total > 2 * _PASSING}
    if not totals:
        return None
    # Beside a clear subject there may be a second that is nearly as clear.
    best = max(totals.values())
    least = best - 1 if best > 2 * _CLOSE else best
    chosen = sorted((t for t in totals if totals[t] >= least), key=lambda t: -totals[t])
    return Choice(chosen, f"named in the {around[chosen[0]].place} and found in the document")


def _sure(side: _Side, least: int) -> list[str]:
    return [target for target, each in side.items() if each.weight >= least and not each.is_guess]


def _lead_in(text: str) -> str:
    """The words before an early colon, which are the title of a newsletter's item."""
    return found[0] if (found := _LEAD_IN.match(text)) else ""


def _are_guesses(mentions: Sequence[Mention]) -> bool:
    return all(each.weak for each in mentions)
