"""What is pending for a page, and the patch that accepting some of it gives."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal

from citeworthy.formats.pages.patching import patched, unified_diff
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.pages import (
    Comparison,
    Finding,
    Page,
    PageStatus,
    PageUpdates,
    Patch,
    SectionUpdates,
    Update,
)
from citeworthy.model.records import Document, Grade, Target
from citeworthy.model.results import Entry
from citeworthy.pipeline.pages import PageComparer, parsed
from citeworthy.store import Store
from citeworthy.store.stories import StoredStories
from citeworthy.text.statements import Terms, statement

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_MOST_CITED = 50
# Two sentences have the same news if they share so many terms, or are of one story and these days.
_SHARED, _SHARED_IF_RECENT, _SAME_DAYS = 0.7, 0.45, timedelta(days=2)
_LIKELY = 0.5
_ENDINGS = {"markdown": ".md", "html": ".html", "wikitext": ".wiki"}


def pending_updates(
    workspace: "Workspace", store: Store, status: PageStatus, limit: int, wait: bool
) -> PageUpdates:
    """Each piece of news once, from the best document that has it and that may be cited."""
    target = workspace.target(status.target)
    entries = workspace.inbox(target.id, limit=limit, at_least="neutral", part="all", wait=wait)
    cited = workspace.judged(target.id, grades=("vital", "useful"), limit=_MOST_CITED)
    with store.database.reading():
        gathered, comparer = _Gatherer(store, target), PageComparer(store)
        basis = comparer.basis(target.id)
        for each in cited:
            kept = store.documents.by_id(each.document.id)
            found = store.assessments.mentions_by_target(kept[0]) if kept else {}
            comparison = comparer.compare(each.document, target, found.get(target.id, []), basis)
            gathered.add(each.document, each.grade, comparison, judged=True)
        # A report that stands in for a likely one from a barred site takes its place here too.
        stand_ins = {e.instead.id for e in entries if e.instead and e.score_at_arrival >= _LIKELY}
        for entry in entries:
            may_add = _may_add(entry) or entry.document.id in stand_ins
            gathered.add(entry.document, entry.grade, entry.comparison, may_add=may_add)
    page = gathered.page
    sentences: list[list[str]] = [[] for _ in page.sections]
    for sentence in page.sentences:
        sentences[sentence.section].append(sentence.text)
    sections = (
        SectionUpdates(
            section.title, section.level, tuple(sentences[n]), tuple(gathered.updates[n])
        )
        for n, section in enumerate(page.sections)
    )
    return PageUpdates(target, status, tuple(sections), tuple(gathered.updates[None]))


def make_patch(
    workspace: "Workspace", store: Store, pending: PageUpdates, accepted: Collection[str]
) -> Patch:
    """Raises NotFoundError for an id that is not pending."""
    updates = [each for each in pending.updates if each.id in accepted or "all" in accepted]
    if unknown := sorted(set(accepted) - {each.id for each in updates} - {"all"}):
        raise NotFoundError(f"no update {unknown[0]!r} is pending; list the updates again")
    if not updates:
        raise InputError("no update is pending" if accepted else "choose some updates first")
    with store.database.reading():
        stored = store.pages
        latest, times = stored.latest(pending.target.id), stored.times(pending.target.id)
    if latest is None or times != pending.page.versions:
        raise InputError("the page has just changed; list the updates again")
    references = workspace.publishing.references
    if latest.version.markup == "wikitext":
        references.find_archives(references.cite(each.document) for each in updates)
    cited = [(each, references.cite(each.document)) for each in updates]
    text = patched(latest.version, parsed(latest), cited)
    source, markup = pending.page.source, latest.version.markup
    is_file = source.kind in ("file", "upload")
    filename = PurePath(source.location).name if is_file else pending.target.id + _ENDINGS[markup]
    diff = unified_diff(latest.version.text, text, filename)
    return Patch(markup, filename, diff, text, len(updates))


def _may_add(entry: Entry) -> bool:
    """Whether an entry is suggested, and not only for a detail or a name among guests."""
    is_slight = (found := entry.comparison) and (found.in_passing or found.headline_known)
    return entry.grade != "neutral" and (entry.score >= _LIKELY or not is_slight)


class _Gatherer:
    """Takes documents, the best first, and keeps their updates by section."""

    def __init__(self, store: Store, target: Target) -> None:
        latest = store.pages.latest(target.id)
        if latest is None:
            raise NotFoundError(f"{target.name!r} has no page")
        self.page: Page = parsed(latest)
        self.updates: dict[int | None, list[Update]] = defaultdict(list)
        self._target = target
        self._subject = statement(target.name).terms
        self._verdicts = store.verdicts
        self._stories = StoredStories(store.database.connection)
        self._said: list[tuple[Terms, datetime, str | None]] = []
        self._threads: set[str] = set()
        self._changed: set[tuple[str, str]] = set()
        self._sourced: set[str] = set()

    def add(
        self,
        document: Document,
        grade: Grade,
        comparison: Comparison | None,
        *,
        judged: bool = False,
        may_add: bool = True,
    ) -> None:
        verdict = self._verdicts.of(document.url, self._target.id)
        if not (comparison and comparison.findings) or (verdict and verdict.is_barred):
            return
        best = comparison.findings[0]
        if comparison.standing == "cited":
            # Once the page cites one report, the others of the same news are pending no more.
            self._is_news(best, document, judged)
            return
        offers = list(self._corrections(comparison))
        if may_add and best.mark == "new" and self._is_news(best, document, judged):
            offers.insert(0, ("add", best))
        for kind, finding in offers:
            key = f"{kind} {document.id} {finding.text}".encode(errors="replace")
            id = sha256(key).hexdigest()[:6]
            update = Update(id, kind, finding, document, grade, judged, verdict)
            self.updates[finding.section_number].append(update)

    def _corrections(
        self, comparison: Comparison
    ) -> Iterator[tuple[Literal["add", "change", "source"], Finding]]:
        for finding in comparison.findings:
            change = (finding.page_sentence, finding.new_value)
            if finding.mark == "changes" and change not in self._changed:
                self._changed.add(change)
                yield "change", finding
            if finding.supports and self._needs_source(finding):
                yield "source", finding

    def _is_news(self, finding: Finding, document: Document, judged: bool) -> bool:
        """Whether no earlier document has the same news or thread. A cited one always counts."""
        if (thread := document.thread or document.story) in self._threads and not judged:
            return False
        self._threads |= {thread} if thread else set()
        said, story = statement(finding.text), self._stories.story_of(document.id)
        own, earlier = said.terms - self._subject, self._said[:]
        self._said.append((own, document.time, story))
        for terms, time, other_story in () if judged else earlier:
            is_recent = abs(time - document.time) <= _SAME_DAYS
            least = _SHARED_IF_RECENT if is_recent else _SHARED
            is_alike = len(own & terms) >= least * len(own) and said.figures <= terms
            if is_alike or (is_recent and story and story == other_story):
                return False
        return True

    def _needs_source(self, finding: Finding) -> bool:
        number, sentences = finding.page_sentence_number, self.page.sentences
        # A sentence of the front matter has no place for a reference.
        if number is None or number >= len(sentences) or sentences[number].slot is None:
            return False
        is_first = finding.page_sentence not in self._sourced
        self._sourced.add(finding.page_sentence)
        return is_first
