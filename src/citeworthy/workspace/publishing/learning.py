"""Turning a publication's links into judgments."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.formats.publications.outline import OWN_SITE, Link, Paragraph, Publication
from citeworthy.formats.readers.validation import date_in
from citeworthy.model.clock import wall_clock
from citeworthy.model.editions import PastIssue
from citeworthy.model.publishing import Learned, Outcome, Placed, Unplaced
from citeworthy.model.records import DAY, Document, Judgment, Target
from citeworthy.pipeline.intake import Intake
from citeworthy.pipeline.past_issues import record_past_issues
from citeworthy.store import Store
from citeworthy.store.documents import Kept
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.publishing import Published
from citeworthy.text.folding import fold
from citeworthy.text.urls import address_within, clean_url, place_in_page, site_of
from citeworthy.workspace.publishing.placing import Choice, Placer

_UNKNOWN = "no kept document has this address"
_OWN = "a page of the publication's own site that is not kept"
_ITSELF = "the publication itself"
_HIDDEN = "a mail service hides the address, so give the issue's web page or source instead"
_UNDEFINED = "the link's label has no definition"
_AMBIGUOUS = "several different documents have this address"
_OUTCOMES: dict[Outcome, str] = {
    "new": "newly cited",
    "known": "already cited",
    "overruled": "left as you judged them later",
}

_CLICK_COUNTER = re.compile(
    r"https?://(?:(?:clicks?|links?|track|email)\.[^/]+/\S{20}"
    r"|[^/]+/(?:\w+/click\b|redirect/[\w-]{20}|ss/c/))"
)
_AN_INSTANT = 0.001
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
    stated: datetime | None

    @property
    def is_dated(self) -> bool:
        return self.stated is not None

    @property
    def day_ends(self) -> float:
        """When the day of publication ends, if only the day is stated."""
        is_a_day = self.stated and self.stated.time() == datetime.min.time()
        return self.stated.timestamp() + DAY if self.stated and is_a_day else -inf

    @property
    def key(self) -> tuple[str, str, str]:
        return self.publication, self.target, self.document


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
        self._issues: dict[datetime, PastIssue] = {}
        # For each link that was placed, its citings.
        self._placed: list[list[_Citing]] = []
        self.report = Learned()
        with store.database.reading():
            self._targets = store.targets.watched(formed=False)
        self._placer = Placer(self._targets)

    def read(self, publication: Publication) -> None:
        """Place a publication's links. Nothing is recorded yet."""
        placed: dict[str, list[_Citing]] = {}
        unplaced: dict[str, Unplaced] = {
            label: Unplaced(publication.name, label, _UNDEFINED) for label in publication.undefined
        }
        with self._store.database.reading():
            for paragraph in publication.paragraphs:
                for link in paragraph.links:
                    found = self._place(publication, paragraph, link)
                    if isinstance(found, Unplaced):
                        unplaced.setdefault(clean_url(link.url), found)
                    else:
                        placed.setdefault(clean_url(link.url), []).extend(found)
                        self._citings += found
        self._placed += placed.values()
        self.report.publications += 1
        self.report.links += len(placed | unplaced)
        self.report.unplaced += (each for key, each in unplaced.items() if key not in placed)

    def record(self, *, keep: bool, silence: bool) -> Learned:
        """Judge what was placed, oldest first; without `keep`, only tell what that would do."""
        outcomes: dict[tuple[str, str, str], Outcome] = {}
        with self._store.database.writing(keep=keep):
            for each in sorted(self._citings, key=lambda c: (not c.is_dated, c.time)):
                outcome = self._judge(each)
                if outcome == "new" or each.key not in outcomes:
                    outcomes[each.key] = outcome
                    fields = (each.publication, each.url, each.target, each.document)
                    self.report.placed.append(Placed(*fields, each.time, each.why, outcome))
            if silence:
                self._note_silence()
                self._record_issues()
            if keep and (self.report.added or self.report.passed_over):
                Intake(self._store).engine().catch_up()
        self._summarise(outcomes)
        if undated := {(c.target, c.document) for c in self._citings if not c.is_dated}:
            self.report.notes.append(
                f"citations with no date of publication, dated by their documents: {len(undated):,}"
            )
        return self.report

    def _summarise(self, outcomes: dict[tuple[str, str, str], Outcome]) -> None:
        """A link counts once, by the best that became of it for any target."""
        order = list(_OUTCOMES)
        best: Counter[Outcome] = Counter()
        for citings in self._placed:
            best[min((outcomes[each.key] for each in citings), key=order.index)] += 1
            # An issue may link one document under two addresses.
            outcomes.update((each.key, "known") for each in citings if outcomes[each.key] == "new")
        causes = Counter(each.cause for each in self.report.unplaced)
        self.report.summary = {_OUTCOMES[each]: best[each] for each in order if best[each]}
        self.report.summary.update(causes.most_common())

    def _record_issues(self) -> None:
        """One that cites no kept document is known to be an issue only among those that do."""
        if citing := [time for time, issue in self._issues.items() if issue.cited]:
            first, last = min(citing), max(citing)
            issues = (issue for time, issue in self._issues.items() if first <= time <= last)
            self.report.editions = record_past_issues(self._store, issues)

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
        time = citing.time
        if standing := self._published.standing(citing.target, citing.document):
            grade, made = standing
            if grade == "vital":
                return "known"
            if not citing.is_dated:
                return "overruled"
            if made >= time.timestamp():
                # Most issues give only their day. What was skipped during it was cited after all,
                # unless the skip took this very citation back.
                is_that_day = made < citing.day_ends
                if not is_that_day or self._published.was_vital(citing.target, citing.document):
                    return "overruled"
                time = datetime.fromtimestamp(made + _AN_INSTANT, UTC)
        judgment = Judgment(citing.target, citing.document, "vital", time)
        self._store.judgments.add(judgment, wall_clock.now())
        return "new"

    def _place(
        self, publication: Publication, paragraph: Paragraph, link: Link
    ) -> list[_Citing] | Unplaced:
        """Whom a link cites, or else why that cannot be told."""

        def unplaced(cause: str, detail: str = "") -> Unplaced:
            return Unplaced(publication.name, link.url.removeprefix(OWN_SITE), cause, detail)

        stated = next(filter(None, self._dates(publication, paragraph, link)), None)
        # A date that has not come yet would overrule whatever the editor says until then.
        stated = stated if stated and stated <= self._now else None
        is_issue = stated and not link.time and not self._placer.subject_of(publication)
        if stated and is_issue:
            title = next(iter(publication.titles), "")
            self._issues.setdefault(stated, PastIssue(stated, title=title))
        if clean_url(link.url) == clean_url(publication.address):
            return unplaced(_ITSELF)
        kept = self._documents(link.url) or self._documents(address_within(link.url))
        self._linked.update(document.id for _, _, document in kept)
        if len({fold(document.title or document.text) for _, _, document in kept}) > 1:
            # Some feeds give every entry the same link.
            words = fold(paragraph.text[link.start : link.end])
            if not (kept := [each for each in kept if words and fold(each[2].title) == words]):
                return unplaced(_AMBIGUOUS)
        if not kept:
            if site_of(link.url) == site_of(publication.address or OWN_SITE):
                return unplaced(_OWN)
            return unplaced(_HIDDEN if _CLICK_COUNTER.match(clean_url(link.url)) else _UNKNOWN)
        assessed = {n: self._store.assessments.mentions_by_target(n) for n, _, _ in kept}
        number, arrival, document = max(kept, key=lambda each: len(assessed[each[0]]))
        if stated and is_issue:
            self._note_in_issue(stated, document)
        if self._target:
            choice = Choice([self._target], "it was given")
        else:
            choice = self._placer.choose(publication, paragraph, link, document, assessed[number])
        if not choice.targets:
            return unplaced(choice.why, choice.detail)
        earliest = document.time
        if earliest > self._now:
            earliest = datetime.fromtimestamp(min(max(arrival, 0), wall_clock.now()), UTC)
        when = stated if stated and document.undated else max(stated or earliest, earliest)
        return [
            _Citing(publication.name, link.url, target, document.id, when, choice.why, stated)
            for target in choice.targets
        ]

    def _note_in_issue(self, date: datetime, document: Document) -> None:
        # A link to something later was added afterwards, or the page is no issue at all.
        if document.undated or (document.time - date).total_seconds() < DAY:
            issue = self._issues[date]
            self._issues[date] = replace(issue, cited=(*issue.cited, document.id))

    def _documents(self, url: str) -> Sequence[Kept]:
        """The documents at an address. Where those differ after the #, so must the link."""
        kept = [each for each in self._store.documents.by_address(url) if not each[2].repost_of]
        places = [place_in_page(document.url) for _, _, document in kept]
        wanted = place_in_page(url)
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
