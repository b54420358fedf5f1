"""Working out again all that is derived.

The kept stream is read into a scratch store, whose results replace the workspace's in one
transaction. Until then the workspace is in use as before, and the scratch store follows what
happens there. It is a temporary file, so a rebuild that is killed leaves nothing behind.
"""

from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from citeworthy.candidates.pairs import Arrival
from citeworthy.model.batching import BATCH_SIZE, batches
from citeworthy.model.clock import Clock
from citeworthy.model.errors import WorkspaceError
from citeworthy.model.records import Document, Target
from citeworthy.pipeline import versions
from citeworthy.pipeline.engine import Engine
from citeworthy.pipeline.intake import OnProgress
from citeworthy.ranking.methods import DEFAULT
from citeworthy.store import Database, Store
from citeworthy.store.database import NO_ROOM
from citeworthy.store.derived import Derived, Renumbered
from citeworthy.store.documents import Kept
from citeworthy.store.inbox import StoredInbox
from citeworthy.text.revisions import wording


class _SettingsChangedError(Exception):
    pass


def rebuild(store: Store, path: Path, advance: OnProgress) -> None:
    """Replace the models and indexes of the workspace at a path."""
    while True:
        try:
            with closing(Database(None)) as database:
                _Rebuild(store, Store(database), advance).run(path)
            return
        except _SettingsChangedError:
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
        self._last_document = self._last_revision = 0
        self._engine: Engine

    def run(self, path: Path) -> None:
        reading, writing = self._workspace.database.reading, self._scratch.database.writing
        with writing(), reading():
            self._scratch.change_settings(self._workspace.state.settings())
            self._derived.copy_follows()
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
            self._finish()

    def _follow_editor(self) -> None:
        """Take in all that has changed in the workspace, but for new documents."""
        workspace, scratch = self._workspace, self._scratch
        if workspace.state.settings() != scratch.state.settings():
            raise _SettingsChangedError
        for pair in self._derived.undone_judgments():
            scratch.judgments.take_back(*pair)
        self._derived.copy_lessons()
        self._follow_mutes()
        changed = self._follow_targets()
        self._engine = Engine(scratch, DEFAULT)
        self._last_revision, revised = self._derived.revisions(
            self._last_revision, self._last_document
        )
        for document in revised:
            self._revise(document)
        if changed and self._last_document:
            self._engine.rematch(changed, lambda _: None)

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

    def _follow_targets(self) -> list[Target]:
        theirs, own = (
            {target.id: target for target in store.targets.watched(formed=False)}
            for store in (self._workspace, self._scratch)
        )
        former = [target for target in own.values() if theirs.get(target.id) != target]
        changed = [target for target in theirs.values() if own.get(target.id) != target]
        for target in own.keys() - theirs.keys():
            self._scratch.targets.unwatch(target)
        for each in changed:
            self._scratch.targets.put(each)
        return [*former, *changed]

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
        rest = self._derived.documents(self._last_document, until)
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
        return len(batch)

    def _finish(self) -> None:
        scratch = self._scratch
        for story, is_watched, is_judged in self._derived.formed_stories():
            if is_judged or _was_edited(story):
                scratch.targets.put(story)
            if not is_watched:
                scratch.targets.unwatch(story.id)
        former = self._workspace.state.position()
        position = replace(self._engine.position, clock=former.clock, rebuilds=former.rebuilds + 1)
        scratch.state.put("position", position)
        versions.mark_current(scratch)
        self._derived.install()


def _was_edited(story: Target) -> bool:
    headline = story.articles[0].title if story.articles else None
    return story.name != headline or bool(story.aliases or story.description or story.url)
