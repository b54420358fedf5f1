"""Putting records into a workspace: each once, a batch to a transaction."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import TYPE_CHECKING, TypeAlias

from citeworthy.model.batching import BATCH_SIZE, batches
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import NotFoundError
from citeworthy.model.records import DAY, Document, Event, Judgment, Target
from citeworthy.model.results import Imported
from citeworthy.pipeline.admission import Admission, UnmarkedChangeError
from citeworthy.pipeline.ids import IdScope, Reject
from citeworthy.pipeline.misdated import WINDOW, corrected_arrivals
from citeworthy.pipeline.read_ahead import ReadAhead
from citeworthy.pipeline.target_merge import TargetMerge
from citeworthy.store import Store
from citeworthy.store.erasure import Erasure
from citeworthy.store.repairs import TargetChange
from citeworthy.store.targets import TargetsByName
from citeworthy.text.queries.targets import notes_on_names

if TYPE_CHECKING:
    from citeworthy.pipeline.engine import Engine
    from citeworthy.pipeline.preparation import Preparer
    from citeworthy.ranking.methods import Method

OnProgress: TypeAlias = Callable[[int], None]
"""Is told how many more documents have been read."""

# In a large workspace each commit rewrites much of the indexes, but other writers wait for a batch.
_GROWTH = 4


class Intake:
    """One import. Its `report` counts what has been committed."""

    def __init__(
        self,
        store: Store,
        on_progress: OnProgress | None = None,
        *,
        method: "Method | None" = None,
        horizon: float | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        self.report = Imported()
        self.store = store
        self._advance = on_progress or (lambda _: None)
        self._method = method
        # A misdated document must not carry the clock off, but zones explain up to a day.
        self._horizon = wall_clock.now() + DAY if horizon is None else horizon
        self._batch_size = batch_size
        self._engine: Engine | None = None
        self._preparer: Preparer | None = None
        self._outside_changes = 0

    def add_targets(
        self,
        targets: Iterable[tuple[int, Target]],
        reject: Reject,
        merge: TargetMerge | None = None,
    ) -> None:
        """Watch new targets, update changed ones, and match both against the kept documents.

        Without `merge`, each replaces the stored target that has its id.
        """
        by_id: dict[str, Target] = {}
        for place, target in targets:
            if by_id.setdefault(target.id, target) != target:
                reject(place, f"an earlier target has the id {target.id!r}; it was kept")
        with self._transaction():
            given = list(merge.merged(by_id.values()) if merge else by_id.values())
            stored = {target.id: self.store.targets.get(target.id) for target in given}
            changed = [t for t in given if stored[t.id] != t]
            former = [old for t in changed if (old := stored[t.id])]
            for target in changed:
                self.store.targets.put(target)
            self._rematch(former, changed)
        self.report.targets += len(changed)
        self.report.unchanged += len(by_id) - len(changed)
        self.report.notes += [*merge.notes(), *notes_on_names(changed)] if merge else ()

    def remove_target(self, target: Target) -> None:
        """Stop watching a target."""
        with self._transaction():
            self.store.targets.unwatch(target.id)
            self._rematch([target], [])

    def add_judgments(self, judgments: Iterable[tuple[int, Judgment]]) -> None:
        """Record judgments. The engine learns from each when the stream passes its time."""
        # Of two grades for one pair at one time, or with no time, the later line stands.
        last = {(each.target, each.document, each.time): each for _, each in judgments}
        overruled = 0
        for batch in batches(last.values(), 10 * self._batch_size):
            added = 0
            with self._transaction(keeps_engines=True):
                stored = self.store.judgments
                for judgment in batch:
                    if not stored.holds(judgment):
                        stored.add(judgment, wall_clock.now())
                        added += 1
                    elif judgment.time is None:
                        overruled += (
                            stored.grade(judgment.target, judgment.document) != judgment.grade
                        )
            self.report.judgments += added
            self.report.unchanged += len(batch) - added
        if overruled:
            self.report.notes.append(
                f"{overruled:,} of the judgments were made before and overruled or undone since; "
                "to restore them, give them a later time"
            )

    def of_known_targets(
        self, judgments: Iterable[tuple[int, Judgment]], reject: Reject
    ) -> Iterator[tuple[int, Judgment]]:
        """The judgments whose targets are known, by id or name. Each unknown one is told once."""
        ids: dict[str, str | None] = {}
        with self.store.database.reading():
            by_name = TargetsByName(self.store.targets.watched())
        for place, judgment in judgments:
            given = judgment.target
            if given not in ids:
                try:
                    with self.store.database.reading():
                        is_id = self.store.targets.was_ever_watched(given)
                    ids[given] = given if is_id else by_name.find(given).id
                except NotFoundError as error:
                    ids[given] = None
                    reject(place, f"{error}; all its judgments were left out")
            if target := ids[given]:
                yield place, Judgment(target, judgment.document, judgment.grade, judgment.time)

    def add_events(
        self,
        events: Iterable[tuple[int, Event]],
        reject: Reject,
        scope_of: Callable[[int], IdScope] | None = None,
    ) -> None:
        """Take in whatever a stream carries, in its order.

        `scope_of` tells the file that a place is in. By default all are in one, of the user's own.
        """
        out_of_order, renamed, only = 0, 0, IdScope()
        ahead = ReadAhead(self.store, self._current_preparer)
        cut = batches(events, self._batch_size, weigh=_weight, growth=_GROWTH)
        try:
            for batch in ahead.prepared(cut):
                refused = []
                with self.admitting(self._horizon, fetched=False) as admission:
                    for place, event in batch:
                        try:
                            renamed += _admit(
                                admission, event, scope_of(place) if scope_of else only
                            )
                        except UnmarkedChangeError as error:
                            refused.append((place, str(error)))
                out_of_order += admission.out_of_order
                self._advance(sum(isinstance(event, Document) for _, event in batch))
                for place, cause in refused:
                    reject(place, cause)
        finally:
            ahead.close()
            if self.report.deleted:
                Erasure(self.store.database).clear_traces()
        if renamed:
            self.report.notes.append(
                f"documents whose id a different one has: {renamed:,}. "
                "They are kept too, with # and a code after the id"
            )
        if out_of_order and self.store.repairs.due().misdated:
            self.report.notes.append(
                "a date ahead of those that follow it was taken for a typing mistake. "
                "Its document keeps that date, and the others are graded by their own"
            )
        elif out_of_order:
            self.report.notes.append(
                f"documents older than one already read, or dated far ahead: {out_of_order:,}. "
                "They were graded as of their arrival"
            )

    def add_documents(self, documents: Iterable[tuple[int, Document]], reject: Reject) -> None:
        """Keep, match and grade the documents that are new."""
        self.add_events(documents, reject)

    @contextmanager
    def admitting(self, horizon: float, *, fetched: bool = True) -> Iterator[Admission]:
        """A transaction for events, in which the caller may write too, such as a cursor."""
        with self._transaction():
            admission = Admission(self.store, self.engine, horizon, fetched=fetched)
            yield admission
            admission.flush()
            self._check_dates(admission.added, fetched=fetched)
        self.report.documents += admission.added
        self.report.unchanged += admission.unchanged
        self.report.revised += admission.revised
        self.report.deleted += admission.deleted

    def engine(self) -> "Engine":
        """The running engine, to use within a transaction."""
        # Imported late: LightGBM takes a while to load, and many commands never grade.
        from citeworthy.pipeline.engine import Engine
        from citeworthy.ranking.methods import DEFAULT

        if self._engine is None:
            self._engine = Engine(self.store, self._method or DEFAULT, self._preparer)
        return self._engine

    def reload(self) -> None:
        """Drop the engine's memory, after this connection has changed the file without it."""
        self._engine = None

    def _current_preparer(self) -> "Preparer":
        from citeworthy.pipeline.preparation import Preparer

        if self._engine:
            self._preparer = self._engine.preparer
        elif not self._preparer:
            with self.store.database.reading():
                self._preparer = Preparer(self.store.targets.watched(formed=False))
        return self._preparer

    def _rematch(self, before: list[Target], after: list[Target]) -> None:
        self._engine = self._preparer = None
        if not (before or after) or not (last := self.store.documents.last_times(1)):
            return
        given = [[target for target in each if not target.formed] for each in (before, after)]
        if any(given):
            place = (last[0].number, self.store.judgments.log.last_id())
            self.store.repairs.note_target_change(TargetChange(*place, *given))
        self.engine().rematch([*before, *after], self._advance)

    def _check_dates(self, added: int, *, fetched: bool) -> None:
        """Ask for a repair if the latest documents show that a mistyped date moved the clock."""
        latest = self.store.documents.last_times(added + WINDOW) if added else []
        start = latest.pop(0).arrival if len(latest) == added + WINDOW else -inf
        if any(corrected_arrivals(latest, wall_clock.now(), start)):
            # A live source cannot hold the clock beyond today, so there is less hurry.
            self.store.repairs.note(late=fetched, misdated=not fetched)

    @contextmanager
    def _transaction(self, *, keeps_engines: bool = False) -> Iterator[None]:
        """The engine's memory outlives a transaction only if it still agrees with the file."""
        try:
            with self.store.database.writing(keeps_engines=keeps_engines):
                if self._outside_changes != self.store.database.outside_engine_changes:
                    self._outside_changes = self.store.database.outside_engine_changes
                    self._engine = None
                yield
        except BaseException:
            self._engine = None
            raise


def _weight(placed: tuple[int, Event]) -> int:
    _, event = placed
    return len(event.text) if isinstance(event, Document) else 0


def _admit(admission: Admission, event: Event, scope: IdScope) -> bool:
    """Take in an event, and tell whether it is a new document that needed another id."""
    if not isinstance(event, Document):
        admission.take(event)
        return False
    added = admission.added
    kept = admission.take_document(scope.resolved(event), strict=scope.strict)
    scope.note(event.id, kept)
    return kept != event.id and admission.added > added
