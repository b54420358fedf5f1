"""Turning a publication's links into judgments."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from urllib.parse import urldefrag

from msgspec import Struct

from citeworthy.formats.publications.outline import Link, Paragraph, Publication
from citeworthy.formats.readers.validation import date_in
from citeworthy.model.clock import wall_clock
from citeworthy.model.publishing import Learned, Outcome, Placed, Unplaced
from citeworthy.model.records import DAY, Judgment, Target
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Store
from citeworthy.store.documents import Kept
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.publishing import Published
from citeworthy.text.folding import fold
from citeworthy.text.urls import clean_url, site_of
from citeworthy.workspace.publishing.placing import Choice, Placer

UNKNOWN = "no kept document has this address"

_ARCHIVED = re.compile(r"https?://web\.archive\.org/web/\w+/(?=https?://)")
_LONGEST_GAP = 35 * DAY
_FIRST_ISSUE = 7 * DAY


class _Citing(Struct, frozen=True):
    """A pair that a publication cites. Unless it `is_dated`, `time` is the earliest possible."""

    publication: str
    url: str
    target: str
    document: str
    time: datetime
    why: str
    is_dated: bool


class Learner:
    """One run of `learn`. A `target` or `date` holds for every link."""

    def __init__(self, store: Store, target: str | None, date: datetime | None) -> None:
        self._store = store
        self._published = Published(store.database.connection)
        self._target = target
        self._date = date and date.replace(tzinfo=date.tzinfo or UTC)
        self._now = wall_clock.utc()
        self._citings: list[_Citing] = []
        self._linked: set[str] = set()
        self.report = Learned()
        with store.database.reading():
            self._targets = store.targets.watched(formed=False)
        self._placer = Placer(self._targets)

    def read(self, publication: Publication) -> None:
        """Place a publication's links. Nothing is recorded yet."""
        causes: dict[str, Unplaced | None] = {}
        with self._store.database.reading():
            for paragraph in publication.paragraphs:
                for link in paragraph.links:
                    key = clean_url(link.url)
                    if key == clean_url(publication.address):
                        continue
                    if not (cause := self._place(publication, paragraph, link)):
                        causes[key] = None
                    elif cause != UNKNOWN or site_of(link.url) != site_of(publication.address):
                        # A site's links to its own pages are mostly menus.
                        causes.setdefault(key, Unplaced(publication.name, link.url, cause))
        self.report.publications += 1
        self.report.links += len(causes)
        self.report.unplaced += filter(None, causes.values())

    def record(self, *, keep: bool, silence: bool) -> Learned:
        """Judge what was placed, oldest first; without `keep`, only tell what that would do."""
        seen = set()
        with self._store.database.writing(keep=keep):
            for each in sorted(self._citings, key=lambda c: (not c.is_dated, c.time)):
                outcome = self._judge(each)
                key = (each.publication, each.target, each.document)
                if outcome == "new" or key not in seen:
                    seen.add(key)
                    fields = (each.publication, each.url, each.target, each.document)
                    self.report.placed.append(Placed(*fields, each.time, each.why, outcome))
            if silence:
                self._note_silence()
            if keep and (self.report.added or self.report.passed_over):
                Intake(self._store).engine().catch_up()
        if undated := {(c.target, c.document) for c in self._citings if not c.is_dated}:
            self.report.notes.append(
                f"citations with no date of publication, dated by their documents: {len(undated):,}"
            )
        return self.report

    def _note_silence(self) -> None:
        issues: dict[str, set[float]] = {}
        for each in self._citings:
            issues.setdefault(each.target, set()).add(each.time.timestamp())
        stored = PassedOver(self._store.database.connection)
        pairs = passed_over(stored, self._targets, issues, self._linked)
        # The inbox heeds citations that the stream has not reached, so their misses cannot wait.
        latest = self._store.state.position().clock.now - 1
        due = [(document, target, min(issue, latest)) for document, target, issue in pairs]
        self.report.passed_over = stored.add(due)

    def _judge(self, citing: _Citing) -> Outcome:
        if standing := self._published.standing(citing.target, citing.document):
            grade, made = standing
            if grade == "vital":
                return "known"
            if not citing.is_dated or made >= citing.time.timestamp():
                return "overruled"
        judgment = Judgment(citing.target, citing.document, "vital", citing.time)
        self._store.judgments.add(judgment, wall_clock.now())
        return "new"

    def _place(self, publication: Publication, paragraph: Paragraph, link: Link) -> str:
        """Note whom a link cites, or else tell why that cannot be done."""
        kept = self._documents(_ARCHIVED.sub("", link.url))
        self._linked.update(document.id for _, _, document in kept)
        if len({fold(document.title or document.text) for _, _, document in kept}) > 1:
            # Some feeds give every entry the same link.
            words = fold(paragraph.text[link.start : link.end])
            if not (kept := [each for each in kept if words and fold(each[2].title) == words]):
                return "several different documents have this address"
        if not kept:
            return UNKNOWN
        assessed = {n: self._store.assessments.mentions_by_target(n) for n, _, _ in kept}
        number, arrival, document = max(kept, key=lambda each: len(assessed[each[0]]))
        if self._target:
            choice = Choice([self._target], "it was given")
        else:
            choice = self._placer.choose(publication, paragraph, link, document, assessed[number])
        stated = next(filter(None, self._dates(publication, paragraph, link)), None)
        # A date that has not come yet would overrule whatever the editor says until then.
        stated = stated if stated and stated <= self._now else None
        earliest = document.time
        if earliest > self._now:
            earliest = datetime.fromtimestamp(min(max(arrival, 0), wall_clock.now()), UTC)
        when = stated if stated and document.undated else max(stated or earliest, earliest)
        self._citings += (
            _Citing(publication.name, link.url, target, document.id, when, choice.why, bool(stated))
            for target in choice.targets
        )
        return "" if choice.targets else choice.why

    def _documents(self, url: str) -> Sequence[Kept]:
        """The documents at an address. Where those differ after the #, so must the link."""
        kept = [each for each in self._store.documents.by_address(url) if not each[2].repost_of]
        places = [urldefrag(clean_url(document.url)).fragment for _, _, document in kept]
        wanted = urldefrag(clean_url(url)).fragment
        if wanted in places or any(places):
            return [each for each, place in zip(kept, places, strict=True) if place == wanted]
        return kept

    def _dates(
        self, publication: Publication, paragraph: Paragraph, link: Link
    ) -> Iterator[datetime | None]:
        yield from (self._date, link.time, publication.time)
        yield from map(date_in, (*paragraph.headings, *publication.titles))


def passed_over(
    stored: PassedOver,
    targets: list[Target],
    issues: Mapping[str, set[float]],
    linked: Container[str],
) -> Iterator[tuple[str, str, float]]:
    """Each open candidate that was not `linked`, with its target and the issue that left it out.

    `issues` holds the times of publication that speak for each target.
    """
    # A story is over soon, so the stories that were never cited are most of what was left out.
    of_stories = sorted(
        {t for each in targets if each.kind == "story" for t in issues.get(each.id, ())}
    )
    for target in targets:
        times = of_stories if target.kind == "story" else sorted(issues.get(target.id, ()))
        if not times:
            continue
        for document, dated in stored.unjudged(target.id, times[0] - _FIRST_ISSUE, times[-1]):
            place = bisect_right(times, dated)
            # After a long gap there may have been issues that were not given.
            is_regular = place > 0 and times[place] - times[place - 1] <= _LONGEST_GAP
            if (is_regular or times[place] - dated <= _FIRST_ISSUE) and document not in linked:
                yield document, target.id, times[place]
