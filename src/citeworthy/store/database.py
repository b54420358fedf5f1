"""Opening the file, bringing it up to date, and transactions."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from citeworthy.model.backoff import backoff
from citeworthy.model.errors import WorkspaceError
from citeworthy.store.schema import APPLICATION_ID, MIGRATIONS

_WAIT_SECONDS = 120
_FIRST_RETRY, _LONGEST_RETRY = 0.0005, 0.002
_LARGEST_IDLE_LOG = 64_000_000
NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_OLDEST_SQLITE = (3, 35)
_HINTS = {
    **dict.fromkeys(NO_ROOM[1:], "; is the disk full?"),
    **dict.fromkeys(
        (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CORRUPT_INDEX, sqlite3.SQLITE_CORRUPT_VTAB),
        "; the file is damaged, so restore a backup or a dump into a new one",
    ),
}


class Database:
    """A connection to a workspace file, or with no path to a temporary one.

    A file that `is_read_only` is never changed: if its format is old, a copy is brought up to date.
    """

    def __init__(self, path: Path | None) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise WorkspaceError(
                f"Citeworthy needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this "
                f"Python has {sqlite3.sqlite_version}; install a newer Python or SQLite"
            )
        self._name = str(path or "the temporary workspace")
        self.is_read_only = self._outdates_engines = False
        self._own_engine_changes = 0
        with self._explained():
            new = None if path is None or path.exists() else path
            if new:
                new.parent.mkdir(parents=True, exist_ok=True)
            read_only = path if path and not new and not _is_writable(path) else None
            # For "", SQLite makes a private file that goes with the connection, even on a crash.
            self.connection = _to_read(read_only) if read_only else _connect(str(path or ""))
        try:
            # It will hold mail, private feeds and webhooks. Not every file system has modes.
            if new:
                with suppress(OSError):
                    new.chmod(0o600)
            if read_only:
                self._prepare_to_read()
            else:
                self._prepare()
        except BaseException:
            self.connection.close()
            raise

    @property
    def version(self) -> int:
        """The number of migrations that the file has had."""
        return int(_pragma(self.connection, "user_version"))

    @property
    def outside_changes(self) -> int:
        """A number that changes whenever another connection commits."""
        return int(_pragma(self.connection, "data_version"))

    @property
    def engine_changes(self) -> int:
        """How many transactions have changed something that a running engine may remember."""
        return int(self.connection.execute("SELECT count FROM engine_changes").fetchone()[0])

    @property
    def outside_engine_changes(self) -> int:
        """How many of those were another connection's."""
        return self.engine_changes - self._own_engine_changes

    def outdate_engines(self) -> None:
        """Count the present transaction among `engine_changes`, though it `keeps_engines`."""
        self._outdates_engines = True

    def close(self) -> None:
        """Let go of the file."""
        self.connection.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view. It never waits for a writer."""
        with self._explained():
            self.connection.execute("BEGIN")
            with self._ending(keep=False):
                yield

    @contextmanager
    def writing(self, *, keep: bool = True, keeps_engines: bool = False) -> Iterator[None]:
        """Changes that are made all together or not at all; without `keep`, only tried out.

        Other connections' engines start afresh after them, which takes seconds with many targets.
        `keeps_engines` is for changes to what they never cache, such as judgments.
        """
        if self.is_read_only:
            raise WorkspaceError(f"cannot change {self._name}: it, or its folder, is read-only")
        with self._explained():
            self._in_turn("BEGIN IMMEDIATE")
            self._outdates_engines, changes = not keeps_engines, self.connection.total_changes
            with self._ending(keep=keep):
                yield
                if counts := self._outdates_engines and self.connection.total_changes > changes:
                    self.connection.execute("UPDATE engine_changes SET count = count + 1")
            self._own_engine_changes += keep and counts

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, without free space, to an empty file. No writer waits for it."""
        with self._explained(f"copy {self._name}"):
            self.connection.execute("VACUUM INTO ?", (str(path),))

    def copy_from(self, path: Path) -> None:
        """Become a copy of another workspace file, which is left as it is."""
        with self._explained(f"restore {path}"):
            with closing(_to_read(path)) as other:
                _checked_version(other, str(path))
                if _pragma(other, "quick_check") != "ok":
                    raise WorkspaceError(f"{path} is damaged")
                other.backup(self.connection)
            self._prepare()

    def shrink(self) -> None:
        """Give the file's free space back. Writers wait meanwhile."""
        with self._explained():
            self._in_turn("VACUUM")
            self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _in_turn(self, statement: str) -> None:
        # SQLite's own wait asks ten times a second, and so misses the gaps between an import's
        # batches. It is also deaf to Ctrl-C, and a change of journal mode does not use it.
        deadline = time.monotonic() + _WAIT_SECONDS
        self.connection.execute("PRAGMA busy_timeout = 0")
        try:
            for failures in count(1):
                try:
                    self.connection.execute(statement)
                    return
                except sqlite3.OperationalError as error:
                    is_busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                    if not is_busy or time.monotonic() > deadline:
                        raise
                time.sleep(backoff(failures, _FIRST_RETRY, _LONGEST_RETRY))
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    @contextmanager
    def _ending(self, *, keep: bool) -> Iterator[None]:
        try:
            yield
            if keep:
                self.connection.commit()
        finally:
            self.connection.rollback()

    def _prepare_to_read(self) -> None:
        with self._explained():
            if _checked_version(self.connection, self._name) < len(MIGRATIONS):
                with closing(self.connection) as original:
                    self.connection = _connect("")
                    original.backup(self.connection)
                self._prepare()
        self.is_read_only = True

    def _prepare(self) -> None:
        # Nothing is written until the file is known to be ours and not from a later release.
        with self.reading():
            version = _checked_version(self.connection, self._name)
        with self._explained():
            self._in_turn("PRAGMA journal_mode = WAL")
            self.connection.execute(f"PRAGMA journal_size_limit = {_LARGEST_IDLE_LOG}")
            self.connection.execute("PRAGMA synchronous = FULL")
            # A post that its author took back must not linger in a free page.
            self.connection.execute("PRAGMA secure_delete = ON")
            self.connection.execute("PRAGMA cache_size = -32000")
        if version < len(MIGRATIONS):
            with self.writing(keeps_engines=True):
                # Read again: another process may have got here first.
                for migrate in MIGRATIONS[_checked_version(self.connection, self._name) :]:
                    migrate(self.connection)
                self.connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _explained(self, what: str = "") -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            hint = _HINTS.get(getattr(error, "sqlite_errorcode", 0), "")
            raise WorkspaceError(f"cannot {what or f'use {self._name}'}: {error}{hint}") from error


def _connect(name: str, *, uri: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(
        name, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=uri
    )


def _is_writable(path: Path) -> bool:
    """SQLite keeps its log beside the file."""
    return all(os.access(each, os.W_OK) for each in (path, path.resolve().parent))


def _to_read(path: Path) -> sqlite3.Connection:
    """With no log, nothing has the file open. `mode=ro` alone would need to create one."""
    real = path.resolve()
    how = "mode=ro" if real.with_name(f"{real.name}-wal").exists() else "immutable=1"
    return _connect(f"{real.as_uri()}?{how}", uri=True)


def _checked_version(connection: sqlite3.Connection, name: str) -> int:
    is_blank = connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None
    if not is_blank and _pragma(connection, "application_id") != APPLICATION_ID:
        raise WorkspaceError(f"{name} is a database, but not a Citeworthy workspace")
    version = int(_pragma(connection, "user_version"))
    if version > len(MIGRATIONS):
        raise WorkspaceError(
            f"{name} is from a newer version of Citeworthy (format {version}; "
            f"this version reads up to {len(MIGRATIONS)}). Upgrade Citeworthy to open it."
        )
    return version


def _pragma(connection: sqlite3.Connection, name: str) -> int | str:
    value: int | str = connection.execute(f"PRAGMA {name}").fetchone()[0]
    return value
