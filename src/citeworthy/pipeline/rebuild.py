"""Working out again all that is derived.

The kept stream is read into a scratch store, whose results replace the workspace's in one
transaction. Until then the workspace is in use as before, and the scratch store follows what
happens there. It is a temporary file, so a rebuild that is killed leaves nothing behind.
"""

from collections import deque
from contextlib import closing
from math import inf
from pathlib import Path

from msgspec.structs import replace

from citeworthy.candidates.pairs import Arrival
from citeworthy.model.batching import BATCH_SIZE, batches
from citeworthy.model.clock import Clock, wall_clock
from citeworthy.model.errors import WorkspaceError
from citeworthy.model.records import Document, Target
from citeworthy.pipeline import versions
from citeworthy.pipeline.engine import Engine
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.pipeline.misdated import corrected_arrivals
from citeworthy.store import Database, Store
from citeworthy.store.backlog import Backlog
from citeworthy.store.database import NO_ROOM
from citeworthy.store.derived import Derived, Renumbered
from citeworthy.store.documents import Kept
from citeworthy.store.inbox import StoredInbox
from citeworthy.store.judgment_log import LoggedEvent
from citeworthy.store.repairs import TARGET_CHANGES, TargetChange
from citeworthy.store.story_placements import Placements
from citeworthy.text.revisions import wording


class _StartOverError(Exception):
    """The settings have changed, or the editor has regrouped stories."""


def rebuild(store: Store, path: Path, advance: OnProgress, *, as_it_happened: bool = False) -> None:
    """Replace the models and indexes of the workspace at a path.

    Today's targets are there from the start, unless it is to read the stream `as_it_happened`.
    """
    while True:
        try:
            with closing(Database(None)) as database:
                _Rebuild(store, Store(database), advance).run(path, as_it_happened)
            return
        except _StartOverError:
            continue
        except WorkspaceError as error:
            # Either file may be the one that is full.
            room = " That takes room for a copy both there and in the temporary folder."
            is_full = getattr(error.__cause__, "sqlite_errorcode", 0) in NO_ROOM
            raise WorkspaceError(
                f"cannot rebuild {path}, so the models are as they were: {error}." + room * is_full
            ) from error


class _Rebuild:
    def __init__(self, workspace: Store, scratch: Store, advance: OnProgress) -> None:
        self._workspace = workspace
        self._scratch = scratch
        self._advance = advance
        self._derived = Derived(scratch.database.connection, workspace.database.connection)
        scratch.documents = self._documents = Renumbered(scratch.database.connection)
        # The engine only reads these, and picks each version by its time.
        scratch.pages = workspace.pages
        self._last_document = self._last_revision = self._last_event = self._misdated = 0
        self._arrivals: dict[int, float] = {}
        self._placed: dict[str, str] = {}
        # What the editor did between documents, to be done again at the same place.
        self._judgments: deque[LoggedEvent] = deque()
        self._changes: deque[TargetChange] = deque()
        self._engine: Engine

    def run(self, path: Path, as_it_happened: bool) -> None:
        workspace = self._workspace
        reading, writing = workspace.database.reading, self._scratch.database.writing
        with writing(), reading():
            self._scratch.change_settings(workspace.state.settings())
            self._derived.copy_follows()
            self._copy_placements()
            self._misdated = workspace.repairs.due().misdated
            self._arrivals = dict(corrected_arrivals(workspace.documents.times(), wall_clock.now()))
            self._changes += workspace.repairs.target_changes() if as_it_happened else ()
            self._last_event = workspace.judgments.log.last_id()
            self._take_events(workspace.judgments.log.in_force())
        behind = BATCH_SIZE
        while behind >= BATCH_SIZE:
            with writing(), reading():
                self._follow_editor()
                until = self._derived.last_document()
            behind = until - self._last_document
            while self._last_document < until:
                # A short view at a time lets the workspace's log be emptied meanwhile.
                with writing(), reading():
                    read = self._read_some(until)
                self._advance(read)
        self._derived.attach(path)
        with writing(), reading():
            self._follow_editor()
            until = self._derived.last_document()
            while self._last_document < until:
                self._read_some(until)
            self._finish(as_it_happened)

    def _copy_placements(self) -> None:
        """The stories that the editor has regrouped or removed are there from the start."""
        theirs, targets = Placements(self._workspace.database.connection), self._scratch.targets
        self._placed = theirs.all()
        Placements(self._scratch.database.connection).put(self._placed.items())
        for story, is_watched in theirs.stories():
            targets.put(story)
            # The editor's own are watched from their time on, like any other target.
            if not (is_watched and story.formed):
                targets.unwatch(story.id)

    def _follow_editor(self) -> None:
        """Take in all that has changed in the workspace, but for new documents."""
        workspace, scratch = self._workspace, self._scratch
        if workspace.state.settings() != scratch.state.settings():
            raise _StartOverError
        if Placements(workspace.database.connection).all().items() - self._placed.items():
            raise _StartOverError
        self._take_events(workspace.judgments.log.after(self._last_event))
        self._last_event = workspace.judgments.log.last_id()
        self._derived.copy_passed_over(self._arrivals)
        self._follow_mutes()
        dismissed = Backlog(workspace.database.connection).dismissals()
        Backlog(scratch.database.connection).replace_dismissals(dismissed)
        self._follow_targets()
        self._last_revision, revised = self._derived.revisions(
            self._last_revision, self._last_document
        )
        for document in revised:
            self._revise(document)
        self._repeat_editor(self._last_document)

    def _take_events(self, events: list[LoggedEvent]) -> None:
        for event in events:
            if event.withdraws is not None:
                self._judgments = deque(j for j in self._judgments if j.id != event.withdraws)
                self._scratch.apply_withdrawals([event])
            elif event.after_document is None:
                self._scratch.judgments.apply(event)
            else:
                self._judgments.append(event)

    def _repeat_editor(self, after_document: float) -> None:
        """Make the judgments and changes of targets that came before any later document."""
        while self._changes and self._changes[0].after_document <= after_document:
            self._repeat_judgments(after_document, self._changes.popleft().after_event)
            self._follow_targets()
        self._repeat_judgments(after_document, inf)

    def _repeat_judgments(self, after_document: float, until: float) -> None:
        waiting, clock = self._judgments, self._engine.position.clock.now
        while waiting and waiting[0].id <= until and _place(waiting[0]) <= after_document:
            event = waiting.popleft()
            assert event.due is not None and event.clock is not None
            # The clock that it was made by may have been wrong.
            if event.after_document in self._arrivals:
                event = replace(event, due=event.due - event.clock + clock, clock=clock)
            self._scratch.judgments.apply(event)

    def _follow_mutes(self) -> None:
        theirs = StoredInbox(self._workspace.database.connection).mutes()
        inbox = StoredInbox(self._scratch.database.connection)
        own = inbox.mutes()
        for mute in own:
            if mute not in theirs:
                inbox.unmute(mute)
        for mute in theirs:
            if mute not in own:
                inbox.mute(mute)

    def _follow_targets(self) -> None:
        theirs, own = (
            {target.id: target for target in store.targets.watched(formed=False)}
            for store in (self._workspace, self._scratch)
        )
        for change in reversed(self._changes):
            for added in change.after:
                theirs.pop(added.id, None)
            theirs |= {target.id: target for target in change.before}
        former = [target for target in own.values() if theirs.get(target.id) != target]
        changed = [target for target in theirs.values() if own.get(target.id) != target]
        for target in own.keys() - theirs.keys():
            self._scratch.targets.unwatch(target)
        for each in changed:
            self._scratch.targets.put(each)
        self._engine = Intake(self._scratch).engine()
        if (former or changed) and self._last_document:
            self._engine.rematch([*former, *changed], lambda _: None)

    def _revise(self, document: Document) -> None:
        found = self._scratch.documents.by_id(document.id)
        if found is None or found[2] == document:
            return
        number, time, former = found
        self._scratch.documents.replace(document)
        if document.deleted:
            self._engine.forget([Arrival(number, time, former)])
        elif wording(document) != wording(former):
            self._engine.revise(Arrival(number, time, document))

    def _read_some(self, until: int) -> int:
        for waiting in (self._judgments, self._changes):
            until = min(until, _place(waiting[0])) if waiting else until
        rest = (
            (number, self._arrivals.get(number, time), document)
            for number, time, document in self._derived.documents(self._last_document, until)
        )
        batch: list[Kept] = next(batches(rest, weigh=lambda kept: len(kept[2].text)), [])
        self._last_document = batch[-1][0] if batch else until
        self._documents.numbers = {document.id: number for number, _, document in batch}
        # As in an import, what has no text is kept without passing through the engine.
        for _, time, document in batch:
            if document.deleted:
                self._scratch.documents.add(document, time)
                self._scratch.judgments.release(document.id)
        whole = [kept for kept in batch if not kept[2].deleted]
        self._engine.read_at([each for *_, each in whole], [Clock(time) for _, time, _ in whole])
        self._repeat_editor(self._last_document)
        return len(batch)

    def _finish(self, as_it_happened: bool) -> None:
        scratch, workspace = self._scratch, self._workspace
        # Retention may have deleted the last documents.
        self._repeat_editor(inf)
        for story, is_watched, is_judged in self._derived.formed_stories():
            if is_judged or _was_edited(story):
                scratch.targets.put(story)
            if not is_watched:
                scratch.targets.unwatch(story.id)
        former, own = workspace.state.position(), self._engine.position
        clock = own.clock if self._last_document in self._arrivals else former.clock
        scratch.state.put("position", replace(own, clock=clock, rebuilds=former.rebuilds + 1))
        scratch.state.put(TARGET_CHANGES, workspace.repairs.target_changes() * as_it_happened)
        if meanwhile := workspace.repairs.due().misdated - self._misdated:
            scratch.repairs.note(misdated=meanwhile)
        versions.mark_current(scratch)
        self._derived.install(self._arrivals)


def _place(done: LoggedEvent | TargetChange) -> int:
    return done.after_document or 0


def _was_edited(story: Target) -> bool:
    headline = story.articles[0].title if story.articles else None
    return story.name != headline or bool(story.aliases or story.description or story.url)
