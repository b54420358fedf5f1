"""`Workspace.upkeep`. It is imported at every start, so heavy libraries are imported late."""

import logging
import os
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from xopen import xopen

from citeworthy.formats.atomic_write import private_draft
from citeworthy.formats.files import AnyPath
from citeworthy.formats.streams import Input
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, WorkspaceError
from citeworthy.pipeline import retention, versions
from citeworthy.pipeline.intake import OnProgress
from citeworthy.pipeline.versions import Countdown
from citeworthy.store import Store
from citeworthy.store.lock import process_lock
from citeworthy.store.repairs import Repairs

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_log = logging.getLogger(__name__)
_REBUILDING = (
    "the models are not yet those of this version, so it is rebuilding them, once. "
    "Other commands work meanwhile. Stopping this one loses nothing, but the next starts over"
)
_PACKED = (".gz", ".xz", ".bz2", ".zst", ".zip")
_SQLITE = b"SQLite format 3"


class Dumped(Struct, frozen=True):
    """Where a dump is, and how many digests to webhooks and private sources it leaves out."""

    path: Path
    webhooks: int
    private_sources: int = 0


class Upkeep:
    """Backups, retention and rebuilding.

    `add`, `import_files` and `inbox` rebuild and repair when that is due. Set `rebuilds_by_itself`
    to false to stop the first, and `largest_repair` to a number of documents to limit the second.
    """

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self.rebuilds_by_itself = True
        self.largest_repair: float | None = None

    def keep_days(self, days: float | None = None) -> float:
        """Set, if given, and tell how long an unmatched document is kept. Infinity is for ever."""
        if days is not None:
            if not days > 0:
                raise InputError("documents must be kept for more than 0 days")
            with self._store.database.writing():
                self._store.state.put(retention.KEEP_DAYS, float(days))
        with self._store.database.reading():
            return retention.keep_days(self._store)

    def prune_imports(self, wanted: bool | None = None) -> bool:
        """Set, if given, and tell whether imported documents expire like fetched ones."""
        if wanted is not None:
            with self._store.database.writing():
                self._store.state.put(retention.PRUNE_IMPORTS, wanted)
        with self._store.database.reading():
            return retention.prunes_imports(self._store)

    def prune(self) -> int:
        """Delete the documents that are past `keep_days` and of no use, and tell how many."""
        return retention.prune(self._store, afresh=True)

    def shrink(self) -> None:
        """Make the file as small as it can be. Other writers wait meanwhile."""
        self._store.database.shrink()

    def backup(self, path: AnyPath, *, overwrite: bool = False) -> Path:
        """Copy the workspace to a private file, or into a folder, while others go on using it."""
        chosen = self._in_folder(path, ".db")
        if chosen.suffix.lower() in _PACKED:
            raise InputError(f"a backup is not compressed; end its name in .db, or dump to {path}")
        with private_draft(chosen, self._workspace.path, overwrite=overwrite) as draft:
            self._store.database.copy_to(draft)
        return chosen

    def dump(self, path: AnyPath, *, overwrite: bool = False) -> Dumped:
        """Write all that cannot be rebuilt as JSON Lines, compressed if the name says so."""
        from citeworthy.store.rows import Rows
        from citeworthy.workspace.upkeep.dumps import write_dump

        chosen = self._in_folder(path, ".jsonl.gz")
        with (
            private_draft(chosen, self._workspace.path, overwrite=overwrite) as draft,
            xopen(draft, "wb", threads=0) as file,
        ):
            write_dump(self._store, file)
        with self._store.database.reading():
            rows = Rows(self._store)
            return Dumped(chosen, rows.count_webhooks(), len(rows.private_sources()))

    def restore(self, path: AnyPath, *, on_progress: OnProgress | None = None) -> None:
        """Fill an empty workspace from a backup or a dump. Raises InputError, changing nothing."""
        from citeworthy.store.rows import Rows
        from citeworthy.workspace.upkeep.dumps import read_dump

        store, chosen = self._store, Path(path).expanduser()
        # Reading it behind SQLite's back would drop this process's locks on it.
        if chosen.resolve() == self._workspace.path.resolve():
            raise InputError(
                f"{chosen} is the workspace itself; restore into a new file, with --db"
            )
        source = Input.of_file(chosen)
        is_backup = source.head().startswith(_SQLITE)
        if is_backup and not (chosen.is_file() and _is_plain(source)):
            raise InputError(f"{chosen} is a compressed or piped backup; unpack it to a file first")
        with store.database.writing():
            if not Rows(store).are_none():
                raise InputError(
                    f"{self._workspace.path} is not empty; restore into a new file, with --db,"
                    " or move that one away while nothing uses it"
                )
            if not is_backup:
                read_dump(store, source)
        if is_backup:
            store.database.copy_from(chosen)
        if versions.is_outdated(store):
            try:
                self.rebuild(on_progress=on_progress)
            except WorkspaceError as error:
                raise WorkspaceError(f"all is restored, but not graded yet: {error}") from error

    def rebuild(self, *, on_progress: OnProgress | None = None) -> None:
        """Work out the scores, models and indexes again, as an import of all that is kept would.

        Others can use the workspace meanwhile. Raises WorkspaceError if one of them is at it too.
        """
        with process_lock(self._workspace.path, "rebuild") as is_sole:
            if not is_sole:
                raise WorkspaceError("another process is rebuilding this workspace already")
            self._rebuild(on_progress)
        self._workspace.desk.refresh()

    def rebuild_if_due(self, *, repair: bool = True) -> None:
        """Rebuild if the models are another release's, and log that. They serve if it fails.

        Then, with `repair`, do what `repair_if_due` does.
        """
        may_rebuild = self.rebuilds_by_itself and not self._store.database.is_read_only
        if may_rebuild and versions.is_outdated(self._store):
            try:
                with process_lock(self._workspace.path, "rebuild") as is_sole:
                    if is_sole and versions.is_outdated(self._store):
                        _log.warning(_REBUILDING)
                        with self._store.database.reading():
                            countdown = Countdown(self._store.documents.count())
                        self._rebuild(countdown)
                        _log.warning("the models are rebuilt")
            except WorkspaceError as error:
                _log.warning("%s; going on with the old models", error)
        self.rebuilds_by_itself = False
        if repair:
            self.repair_if_due()

    def repair_if_due(self) -> None:
        """Read the stream again after a late undo, judgments imported late, or a mistyped date.

        If that would take long, it is left to a caller with a higher `largest_repair`, as `serve`
        has. The judgments count meanwhile; only the scores at arrival are not yet exact.
        """
        store = self._store
        with store.database.reading():
            due = store.repairs.due()
            documents = store.documents.count() if due else 0
        most = _patience(due) if self.largest_repair is None else self.largest_repair
        if not due or documents > most or store.database.is_read_only:
            return
        try:
            with process_lock(self._workspace.path, "rebuild") as is_sole:
                if is_sole:
                    self._rebuild(Countdown(documents), as_it_happened=not due.late)
        except WorkspaceError as error:
            _log.warning("%s; going on with the scores as they are", error)

    def _rebuild(self, on_progress: OnProgress | None, *, as_it_happened: bool = False) -> None:
        from citeworthy.pipeline.rebuild import rebuild

        advance = on_progress or (lambda _: None)
        rebuild(self._store, self._workspace.path, advance, as_it_happened=as_it_happened)

    def _in_folder(self, path: AnyPath, ending: str) -> Path:
        given = Path(path).expanduser()
        # A folder that is missing may be a drive that is not plugged in.
        if str(path).endswith(("/", os.sep)) and not given.is_dir():
            raise InputError(f"there is no folder {path}")
        name = f"{self._workspace.path.stem}-{wall_clock.utc():%Y%m%d-%H%M%S}{ending}"
        return given / name if given.is_dir() else given


def _patience(due: Repairs) -> float:
    """How many documents a command reads again. The more is amiss, the more that is worth."""
    return inf if due.misdated else 20_000 + 200 * due.late


def _is_plain(backup: Input) -> bool:
    with backup.opener() as file:
        return file.read(len(_SQLITE)) == _SQLITE
