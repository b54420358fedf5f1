"""One batch of a stream going into the store, in order and within the caller's transaction."""

from collections.abc import Callable, Iterator
from math import inf
from typing import TYPE_CHECKING

from citeworthy.model.clock import Clock, wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import DAY, Deletion, Document, Event, Follow, Like
from citeworthy.store import Store
from citeworthy.store.documents import Kept
from citeworthy.store.erasure import Erasure
from citeworthy.store.fetched import Fetched
from citeworthy.store.pruned import Pruned
from citeworthy.text import revisions

if TYPE_CHECKING:
    from citeworthy.pipeline.engine import Engine

_CLOCKS_DIFFER = 120.0
_NO_TIME_OF_EDIT = (
    "another version of this document already has the id {}, and stays; to replace it, "
    "give the time of the change as 'edited'"
)
_BARE_DELETION = (
    "nothing but the id {} shows that this is the kept document, so that was not deleted; "
    "give its time, url or source too"
)


class UnmarkedChangeError(InputError):
    """A record may change a kept document, but does not say enough for that to be safe."""


class Admission:
    """Sorts events into new, repeated, edited and deleted, and counts them.

    The engine is called once for each run of new documents, and once for each run of deletions.
    Only what a live source `fetched` is subject to retention.
    """

    def __init__(
        self, store: Store, engine: Callable[[], "Engine"], horizon: float, *, fetched: bool
    ) -> None:
        self.added = self.unchanged = self.revised = self.deleted = self.out_of_order = 0
        self._store = store
        self._is_fetched = fetched
        self._fetched = Fetched(store.database.connection)
        self._pruned = Pruned(store.database.connection)
        self._engine = engine
        self._horizon = horizon
        self._erasure = Erasure(store.database)
        self._any_deletions = self._erasure.remembers_any()
        self._unread: list[Document | Follow | Like] = []
        self._new: dict[str, Document] = {}
        self._unforgotten: list[Kept] = []

    def take(self, event: Event) -> None:
        """Take in any event of a stream whose ids are a service's own."""
        if isinstance(event, Document):
            self.take_document(event)
        elif isinstance(event, Deletion):
            self._delete(event)
        elif self._unread:
            self._unread.append(event)
        else:
            self._store.graph.add(event)

    def take_document(self, document: Document, *, strict: bool = False) -> str:
        """Take in a document and tell its id, which is a new one if an unrelated document has it.

        Raises UnmarkedChangeError, and changes nothing, only if the ids are `strict`.
        """
        free, is_unmarked = [], False
        for id in revisions.possible_ids(document):
            if (known := self._new.get(id) or self._store.documents.get(id)) is None:
                free.append(id)
                continue
            met = revisions.with_id(document, id)
            verdict = revisions.compare(known, met, strict=strict)
            if strict and revisions.corrects_date(known, met, verdict):
                self._correct_date(met, is_edited=verdict == "edit")
                return id
            if verdict not in ("unmarked", "unrelated"):
                self._meet_again(met, verdict)
                return id
            is_unmarked |= verdict == "unmarked"
        if is_unmarked:
            cause = _BARE_DELETION if document.deleted else _NO_TIME_OF_EDIT
            raise UnmarkedChangeError(cause.format(repr(document.id)))
        if not free:
            # The last id stands for this very wording.
            self.unchanged += 1
            return id
        new = revisions.with_id(document, free[0])
        if self._is_barred(new, strict):
            self.unchanged += 1
        else:
            self._add(new)
        return new.id

    def flush(self) -> None:
        """Hand the engine all that waits for it. Call this before the transaction ends."""
        if self._unread:
            engine = self._engine()
            engine.read_at(self._unread, list(self._clocks(engine.position.clock)))
            if self._is_fetched:
                self._fetched.add(self._new)
            self._unread, self._new = [], {}
        self._forget()

    def _clocks(self, clock: Clock) -> Iterator[Clock]:
        """The clock at each new document. A long gap that is borne out is no disorder."""
        for document in self._new.values():
            date = document.time.timestamp()
            before, clock = clock, clock.after(date, self._horizon)
            was_mistyped = before.doubted is not None and date < before.doubted - DAY
            self.out_of_order += was_mistyped or not clock.now - DAY <= date <= self._horizon
            yield clock

    def _meet_again(self, document: Document, verdict: revisions.Verdict) -> None:
        if not self._is_fetched:
            self._fetched.remove(document.id)
        if verdict == "deletion":
            self._delete(Deletion(document.id))
        elif verdict == "edit" and self._revise(document):
            self.revised += 1
        else:
            self.unchanged += 1

    def _correct_date(self, met: Document, *, is_edited: bool) -> None:
        """Meeting the mistyped record again, as in a second import of its file, undoes nothing."""
        self.flush()
        documents = self._store.documents
        found = documents.by_id(met.id)
        assert found is not None
        number, arrival, kept = found
        is_new = not documents.had_wording(number, revisions.dating(met))
        if is_corrected := is_new or revisions.is_marked_newer(kept, met):
            documents.note_former_wording(number, revisions.dating(kept))
            documents.replace(revisions.redated(kept, met))
            had_set_clock = arrival == kept.time.timestamp() > met.time.timestamp() + DAY
            self._store.repairs.note(late=1, misdated=had_set_clock)
        is_changed = (is_edited and self._revise(met)) or is_corrected
        self.revised += is_changed
        self.unchanged += not is_changed

    def _is_barred(self, document: Document, strict: bool) -> bool:
        """An import brings a pruned document back, unless it is a post that its author deleted."""
        if not strict and self._pruned.was_deleted(document):
            return True
        is_known = self._is_fetched and self._pruned.holds_unjudged(document)
        return is_known and not self._engine().names_a_target(document)

    def _add(self, document: Document) -> None:
        self.added += 1
        if document.deleted or (self._any_deletions and self._erasure.covers(document)):
            self.flush()
            clock = self._store.state.position().clock.now
            arrival = max(clock, min(document.time.timestamp(), self._horizon))
            self._store.documents.add(revisions.erased(document), arrival)
            self._store.judgments.release(document.id)
            if self._is_fetched:
                self._fetched.add([document.id])
        else:
            self._forget()
            self._new[document.id] = document
            self._unread.append(document)

    def _revise(self, met: Document) -> bool:
        self.flush()
        documents = self._store.documents
        found = documents.by_id(met.id)
        assert found is not None
        number, arrival, kept = found
        is_old = documents.had_wording(number, revisions.wording(met))
        if is_old and not revisions.is_marked_newer(kept, met):
            return False
        from citeworthy.candidates.pairs import Arrival

        documents.note_former_wording(number, revisions.wording(kept))
        documents.replace(document := revisions.revised(kept, met))
        self._engine().revise(Arrival(number, arrival, document))
        return True

    def _delete(self, deletion: Deletion) -> None:
        if not (deletion.document or deletion.author):
            return
        self._erasure.remember(deletion, wall_clock.now())
        self._any_deletions = True
        if self._unread and (self._meets_new(deletion) or self._taken_back(deletion)):
            self.flush()
        for number, arrival, document in self._taken_back(deletion):
            self._store.documents.replace(revisions.erased(document))
            was_candidate = bool(self._store.assessments.mentions_by_target(number))
            self._erasure.note_traces(searchable=was_candidate)
            self._unforgotten.append((number, arrival, document))
            self.deleted += 1

    def _meets_new(self, deletion: Deletion) -> bool:
        if deletion.document:
            return any(deletion.document in (new.id, new.repost_of) for new in self._new.values())
        return any(new.author == deletion.author or new.repost_of for new in self._new.values())

    def _taken_back(self, deletion: Deletion) -> list[Kept]:
        """The kept documents that a deletion names, and the reposts that carry their text."""
        documents = self._store.documents
        if deletion.document:
            own, ids = [documents.by_id(deletion.document)], [deletion.document]
        else:
            # An account may come back, and its deactivation be met again in a replay.
            end = deletion.time.timestamp() + _CLOCKS_DIFFER if deletion.time else inf
            written = [
                each
                for each in documents.by_author(deletion.author)
                if each[2].time.timestamp() <= end
            ]
            own = list(written)
            ids = [document.id for _, _, document in written]
        copies = [each for id in ids for each in documents.reposts_of(id) if each[2].text]
        found = {each[0]: each for each in [*own, *copies] if each and not each[2].deleted}
        return list(found.values())

    def _forget(self) -> None:
        if self._unforgotten:
            from citeworthy.candidates.pairs import Arrival

            self._engine().forget([Arrival(*each) for each in self._unforgotten])
            self._unforgotten = []
