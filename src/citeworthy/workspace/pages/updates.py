"""What is pending for a page, and the patch that accepting some of it gives."""

from collections.abc import Collection, Iterator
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
from citeworthy.pipeline.pages import PageComparer, parsed
from citeworthy.store import Store
from citeworthy.text.statements import Terms, statement

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_MOST_CITED = 50
_ADDITIONS = {"useful": 3, "vital": 3}
_SAME_NEWS = 0.7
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
        for entry in entries:
            gathered.add(entry.document, entry.grade, entry.comparison, judged=False)
    page = gathered.page
    sentences: list[list[str]] = [[] for _ in page.sections]
    for sentence in page.sentences:
        sentences[sentence.section].append(sentence.text)
    sections = (
        SectionUpdates(section.title, section.level, tuple(texts), tuple(updates))
        for section, texts, updates in zip(page.sections, sentences, gathered.updates, strict=True)
    )
    return PageUpdates(target, status, tuple(sections))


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


class _Gatherer:
    """Takes documents, the best first, and keeps their updates by section."""

    def __init__(self, store: Store, target: Target) -> None:
        latest = store.pages.latest(target.id)
        if latest is None:
            raise NotFoundError(f"{target.name!r} has no page")
        self.page: Page = parsed(latest)
        self.updates: list[list[Update]] = [[] for _ in self.page.sections]
        self._target = target
        self._verdicts = store.verdicts
        self._said: list[Terms] = []
        self._sourced: set[str] = set()

    def add(
        self, document: Document, grade: Grade, comparison: Comparison | None, *, judged: bool
    ) -> None:
        verdict = self._verdicts.of(document.url, self._target.id)
        if comparison is None or comparison.standing == "cited" or (verdict and verdict.is_barred):
            return
        for kind, finding in self._offers(comparison, grade):
            key = f"{kind} {document.id} {finding.text}".encode(errors="replace")
            update = Update(
                sha256(key).hexdigest()[:6], kind, finding, document, grade, judged, verdict
            )
            if finding.section_number < len(self.updates):
                self.updates[finding.section_number].append(update)

    def _offers(
        self, comparison: Comparison, grade: Grade
    ) -> Iterator[tuple[Literal["add", "change", "source"], Finding]]:
        additions = _ADDITIONS.get(grade, 1)
        for finding in comparison.findings:
            if finding.mark == "changes" and self._is_fresh(finding):
                yield "change", finding
            elif finding.mark == "new" and additions:
                additions -= 1
                if self._is_fresh(finding):
                    yield "add", finding
            if finding.supports and self._needs_source(finding):
                yield "source", finding

    def _is_fresh(self, finding: Finding) -> bool:
        """Whether no earlier update says much the same. It counts as said from now on."""
        said = statement(finding.text)
        for earlier in self._said:
            if (
                len(said.terms & earlier) >= _SAME_NEWS * len(said.terms)
                and said.figures <= earlier
            ):
                return False
        self._said.append(said.terms)
        return True

    def _needs_source(self, finding: Finding) -> bool:
        number, sentences = finding.page_sentence_number, self.page.sentences
        # A sentence of the front matter has no place for a reference.
        if number is None or number >= len(sentences) or sentences[number].slot is None:
            return False
        is_first = finding.page_sentence not in self._sourced
        self._sourced.add(finding.page_sentence)
        return is_first
