"""`Workspace.editions`. It is imported at every start, so heavy libraries are imported late."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from citeworthy.model.clock import BEGINNING
from citeworthy.model.editions import Edition, EditionItem, EditionSummary, PastIssue, Shortlist
from citeworthy.model.editors import checked_name
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.publishing import DateStyle, Export
from citeworthy.model.records import Document, is_post
from citeworthy.pipeline.past_issues import record_past_issues
from citeworthy.store import Store
from citeworthy.store.editions import ClosedEdition, Contents, KeptItem, StoredEditions
from citeworthy.workspace.editions import closing, drafts
from citeworthy.workspace.editions.exporting import EditionExports
from citeworthy.workspace.editions.periods import next_period
from citeworthy.workspace.editions.summaries import (
    headline_of,
    listed_articles,
    summary_of,
    warning_of,
)

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace
    from citeworthy.workspace.editions.shortlists import Shortlister

_EDITIONS_TO_A_TRANSACTION = 10
_END = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class Editions:
    """The shortlist, the one draft, and the editions that were closed.

    An item is named by the id of any of its documents. Changes to the draft return the draft.
    """

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = StoredEditions(store.database.connection)
        self.exports = EditionExports(workspace, store)

    def shortlist(
        self,
        target: str | None = None,
        *,
        limit: int = 10,
        since: datetime | None = None,
        until: datetime | None = None,
        everything: bool | None = None,
        wait: bool = True,
    ) -> Shortlist:
        """The best items of the draft's period, which by default runs from the last edition.

        It uses only what was known before `until`. With `everything`, or with nothing watched, it
        is over all documents. Without `wait`, nothing is learned or written first.
        """
        if limit < 1:
            raise InputError("the limit must be 1 or more")
        chosen = None if target is None else self._workspace.target(target).id
        if wait:
            self._workspace.upkeep.rebuild_if_due()
            self.learn_if_due()
        with self._store.database.reading():
            draft = self._stored.draft()
            if since or until:
                draft = replace(draft, since=_seconds(since), until=_seconds(until))
            if chosen or everything is not None:
                draft = replace(draft, everything=bool(everything and not chosen))
            return self._shortlister(draft, chosen).shortlist(limit)

    def draft(self) -> Edition:
        """The edition that is being prepared."""
        with self._store.database.reading():
            return self._edition(self._stored.draft(), None)

    def configure(
        self,
        *,
        title: str | None = None,
        intro: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        everything: bool | None = None,
        usual_period: bool = False,
        seen: str | None = None,
    ) -> Edition:
        """Change the draft's own texts or its period. `usual_period` takes a chosen one back.

        `seen` is the introduction that `intro` replaces. Any other raises EditConflictError.
        """
        changes: dict[str, Any] = {"since": None, "until": None} if usual_period else {}
        given = {"since": _seconds(since), "until": _seconds(until), "everything": everything}
        changes |= {name: value for name, value in given.items() if value is not None}
        changes |= drafts.checked_texts(title=title, intro=intro)
        with self._editing() as draft:
            drafts.refuse_if_changed(draft.intro, seen, changes.get("intro"))
            next_period(self._store, draft := replace(draft, **changes))
            self._stored.save_draft(draft)
        return self.draft()

    def keep(self, *documents: str, top: int = 0, section: str = "") -> Edition:
        """Add these documents' items, each led by the one named, and the shortlist's `top` few."""
        section = drafts.checked_texts(section=section)["section"]
        if top < 0:
            raise InputError("the number of items to keep cannot be negative")
        self.learn_if_due()
        with self._editing() as draft:
            shortlister = self._shortlister(draft)
            items = [shortlister.item_led_by(self._document(id)) for id in documents]
            for item in (*items, *shortlister.best(top)):
                neighbours = shortlister.neighbours(item.lead)
                draft = self._with(draft, replace(item, section=section), neighbours)
            self._stored.save_draft(draft)
        return self.draft()

    def drop(self, *documents: str) -> Edition:
        """Take items off the draft and the shortlist. A note is kept until the edition closes."""
        with self._editing() as draft:
            shortlister = self._shortlister(draft)
            for document in map(self._document, documents):
                known = (i for i in (*draft.items, *draft.dropped) if document.id in i.documents)
                item = next(known, None) or shortlister.item_led_by(document)
                dropped = (*drafts.without(draft.dropped, item.documents), item)
                items = tuple(each for each in draft.items if each != item)
                draft = replace(draft, items=items, dropped=dropped)
            self._stored.save_draft(draft)
        return self.draft()

    def restore(self, document: str) -> Edition:
        """Put a dropped item back on the shortlist."""
        with self._editing() as draft:
            dropped = drafts.without(draft.dropped, [document])
            if dropped == draft.dropped:
                raise NotFoundError(f"no dropped item has the document {document!r}")
            self._stored.save_draft(replace(draft, dropped=dropped))
        return self.draft()

    def edit(
        self,
        document: str,
        *,
        note: str | None = None,
        headline: str | None = None,
        section: str | None = None,
        quoted: bool | None = None,
        lead: str | None = None,
        add: Sequence[str] = (),
        remove: Sequence[str] = (),
        editor: str = "",
        seen: str | None = None,
    ) -> Edition:
        """Change an item's texts, whether its summary is `quoted`, or which documents it has.

        `seen` is the note that `note` replaces. Any other raises EditConflictError.
        """
        changes: dict[str, Any] = {} if quoted is None else {"quoted": quoted}
        changes |= drafts.checked_texts(note=note, headline=headline, section=section)
        with self._editing() as draft:
            item = old = drafts.find(draft, document)
            drafts.refuse_if_changed(old.note, seen, changes.get("note"))
            item = drafts.with_note(item, changes.pop("note", old.note), checked_name(editor))
            for new in map(self._document, (*add, *filter(None, [lead]))):
                if new.id not in old.documents and new.id in _documents_of(draft):
                    raise InputError(f"another item has {new.id!r}; merge the two instead")
                item = drafts.merged(item, KeptItem(new.id), is_post(new))
            if lead and (new := self._document(lead)).id != item.lead:
                was_post = is_post(self._document(item.lead))
                item = drafts.merged(replace(item, lead=new.id), KeptItem(item.lead), was_post)
            self._stored.save_draft(
                drafts.swapped(draft, old, replace(self._less(item, remove), **changes))
            )
        return self.draft()

    def move(self, document: str, position: int) -> Edition:
        """Put an item at a place, counted from 1. It joins the section that is there."""
        with self._editing() as draft:
            self._stored.save_draft(drafts.moved(draft, drafts.find(draft, document), position))
        return self.draft()

    def merge(self, document: str, other: str) -> Edition:
        """Make two kept items one, with the headline and lead of the first."""
        with self._editing() as draft:
            item, second = drafts.find(draft, document), drafts.find(draft, other)
            if item == second:
                raise InputError("those documents are in one item already")
            both = drafts.merged(item, second, is_post(self._document(second.lead)))
            draft = replace(draft, items=tuple(each for each in draft.items if each != second))
            self._stored.save_draft(drafts.swapped(draft, item, both))
        return self.draft()

    def discard(self) -> None:
        """Throw the draft away, notes and all."""
        with self._editing():
            self._stored.save_draft(Contents())

    def export(
        self,
        format: str = "markdown",
        *,
        number: int | None = None,
        template: str | None = None,
        dates: DateStyle | None = None,
    ) -> Export:
        """The draft or a closed edition as a file. `template` is Jinja, for this one time."""
        edition = self.draft() if number is None else self.get(number)
        return self.exports.write(edition, format, template, dates)

    def close(self, *, editor: str = "") -> Edition:
        """End the draft. Record what it cites, drops and passes over, and learn from that."""
        with self._editing() as draft:
            if not draft.items and not draft.dropped:
                raise InputError("the draft is empty; keep something from the shortlist first")
            closed = closing.close(self._store, draft, self._shortlister(draft), editor.strip())
        self.learn_if_due()
        return self.get(closed.number)

    def reopen(self, number: int | None = None, *, editor: str = "") -> Edition:
        """Undo the closing of an edition, by default the last closed. It is the draft again."""
        with self._editing() as draft:
            edition = self._closed(number)
            if draft.items or draft.intro:
                raise InputError("there is a newer draft; discard or close it first")
            closing.reopen(self._store, edition, editor.strip())
        self._workspace.upkeep.repair_if_due()
        self.learn_if_due()
        return self.draft()

    def closed(self) -> list[EditionSummary]:
        """The closed editions, the latest first."""
        summaries = []
        with self._store.database.reading():
            for each in reversed(self._stored.closed()):
                roles = list(self._stored.roles(each.number).values())
                title = self._stored.contents(each.number).title or f"Edition {each.number}"
                counts = (roles.count("cited"), roles.count("passed") + roles.count("dropped"))
                summaries.append(EditionSummary(each.number, title, _time(each.deadline), *counts))
        return summaries

    def get(self, number: int) -> Edition:
        """A closed edition."""
        with self._store.database.reading():
            return self._edition(self._stored.contents(self._closed(number).number), number)

    def record_past(self, issues: Iterable[PastIssue]) -> int:
        """Record issues that were made elsewhere as closed editions, and tell how many are new."""
        with self._store.database.writing(keeps_engines=True):
            return record_past_issues(self._store, issues)

    def learn_if_due(self) -> None:
        """Learn from the editions that the shortlist has yet to learn from."""
        from citeworthy.model.batching import batches
        from citeworthy.workspace.editions.ranking import Ranker

        database, ranker = self._store.database, Ranker(self._store)
        with database.reading():
            unlearned = [] if database.is_read_only else ranker.unlearned()
        for some in batches(unlearned, _EDITIONS_TO_A_TRANSACTION):
            with database.writing(keeps_engines=True):
                ranker.learn(some)

    @contextmanager
    def _editing(self) -> Iterator[Contents]:
        with self._store.database.writing(keeps_engines=True):
            yield self._stored.draft()

    def _shortlister(self, draft: Contents, target: str | None = None) -> "Shortlister":
        from citeworthy.workspace.editions.shortlists import Shortlister

        return Shortlister(self._store, draft, target)

    def _with(self, draft: Contents, item: KeptItem, neighbours: set[str]) -> Contents:
        """The draft with an item added, or joined to the kept one that it is part of."""
        if item.lead in _documents_of(draft):
            return draft
        former = next((each for each in draft.dropped if item.lead in each.documents), None)
        if former:
            item = replace(item, note=former.note, note_by=former.note_by, headline=former.headline)
        draft = replace(draft, dropped=drafts.without(draft.dropped, neighbours))
        lead = self._document(item.lead)
        for kept in draft.items:
            other = self._store.documents.get(kept.lead)
            # One announcement on two lists has a thread on each.
            is_same = other and lead.title and _by_and_title(other) == _by_and_title(lead)
            is_in_story = item.story and item.story == kept.story
            if is_same or is_in_story or not neighbours.isdisjoint(kept.documents):
                joined = drafts.merged(
                    kept, item if is_same else KeptItem(item.lead), is_post(lead)
                )
                return drafts.swapped(draft, kept, joined)
        return drafts.with_items(draft, [*draft.items, item])

    def _less(self, item: KeptItem, unwanted: Sequence[str]) -> KeptItem:
        for id in unwanted:
            if id == item.lead:
                raise InputError("give the item another lead first, or drop it")
            if id not in item.documents:
                raise NotFoundError(f"the item has no document {id!r}")
        posts = tuple(id for id in item.posts if id not in unwanted)
        coverage = tuple(id for id in item.coverage if id not in unwanted)
        return replace(item, posts=posts, coverage=coverage)

    def _document(self, id_or_address: str) -> Document:
        documents, given = self._store.documents, id_or_address.encode(errors="replace").decode()
        found = documents.get(given) or next((d for *_, d in documents.by_address(given)), None)
        if found is None:
            raise NotFoundError(f"there is no document with the id or address {given!r}")
        return found

    def _closed(self, number: int | None) -> ClosedEdition:
        by_number = {each.number: each for each in self._stored.closed()}
        if not by_number:
            raise NotFoundError("no edition has been closed")
        if found := by_number.get(max(by_number) if number is None else number):
            return found
        raise NotFoundError(f"there is no edition number {number}")

    def _edition(self, contents: Contents, number: int | None) -> Edition:
        if number is None:
            deadline, closed = next_period(self._store, contents).until, None
            following = max((each.number for each in self._stored.closed()), default=0) + 1
            passed = 0
        else:
            edition, following = self._closed(number), number
            deadline, closed = edition.deadline, _time(edition.closed)
            passed = list(self._stored.roles(number).values()).count("passed")
        return Edition(
            number=number,
            title=contents.title or f"Edition {following}",
            intro=contents.intro,
            deadline=_time(deadline),
            closed=closed,
            items=list(filter(None, map(self._item, contents.items))),
            dropped=self._standing(item.lead for item in contents.dropped),
            passed_over=passed,
            since=None if contents.since is None else _time(contents.since),
            until=None if contents.until is None else _time(contents.until),
        )

    def _item(self, kept: KeptItem) -> EditionItem | None:
        """If its author takes the lead back, the next document leads, and the note stays."""
        known = self._store.documents.get(kept.lead)
        lead = next(iter(self._standing(kept.documents)), known)
        if lead is None:
            return None
        story = self._store.targets.ever_watched(kept.story)
        coverage = self._standing(id for id in kept.coverage if id != lead.id)
        listed = listed_articles(story, [lead, *coverage])
        return EditionItem(
            headline=kept.headline or headline_of(lead, story),
            lead=lead,
            summary=summary_of(lead) if kept.quoted else "",
            note=kept.note,
            note_by=kept.note_by,
            section=kept.section,
            posts=tuple(self._standing(id for id in kept.posts if id != lead.id)),
            coverage=(*coverage, *(each for each in listed if each.id in kept.coverage)),
            quoted=kept.quoted,
            warning=warning_of(self._store, lead),
        )

    def _standing(self, ids: Iterable[str]) -> list[Document]:
        return [each for each in map(self._store.documents.get, ids) if each and not each.deleted]


def _documents_of(draft: Contents) -> set[str]:
    return {id for item in draft.items for id in item.documents}


def _by_and_title(document: Document) -> tuple[str, str]:
    return document.author.casefold(), document.title.casefold()


def _seconds(time: datetime | None) -> float | None:
    if time is None:
        return None
    return min(max(time.replace(tzinfo=time.tzinfo or UTC).timestamp(), BEGINNING), _END)


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
