"""Opening the file, bringing it up to date, and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citeworthy.errors import WorkspaceError
from citeworthy.store.schema import APPLICATION_ID, MIGRATIONS

_WAIT_SECONDS = 120


class Database:
    """A connection to a workspace file, or with no path to a temporary one."""

    def __init__(self, path: Path | None) -> None:
        self._name = str(path or "the temporary workspace")
        with self._explained():
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            # For "", SQLite makes a private file that goes with the connection, even on a crash.
            self.connection = sqlite3.connect(
                path or "", _WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.connection.close()
            raise

    @property
    def version(self) -> int:
        """The number of migrations that the file has had."""
        return self._pragma("user_version")

    @property
    def outside_changes(self) -> int:
        """A number that changes whenever another connection commits."""
        return self._pragma("data_version")

    def close(self) -> None:
        """Let go of the file."""
        self.connection.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view. It never waits for a writer."""
        with self._transaction("BEGIN", keep=False):
            yield

    @contextmanager
    def writing(self, *, keep: bool = True) -> Iterator[None]:
        """Changes that are made all together or not at all; without `keep`, only tried out."""
        with self._transaction("BEGIN IMMEDIATE", keep=keep):
            yield

    @contextmanager
    def _transaction(self, begin: str, *, keep: bool) -> Iterator[None]:
        with self._explained():
            self.connection.execute(begin)
            try:
                yield
                if keep:
                    self.connection.commit()
            finally:
                self.connection.rollback()

    def _prepare(self) -> None:
        # Nothing is written until the file is known to be ours and not from a later release.
        with self.reading():
            version = self._checked_version()
        with self._explained():
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.connection.execute("PRAGMA synchronous = FULL")
            # A post that its author took back must not linger in a free page.
            self.connection.execute("PRAGMA secure_delete = ON")
            self.connection.execute("PRAGMA cache_size = -32000")
        if version < len(MIGRATIONS):
            with self.writing():
                # Read again: another process may have got here first.
                for migrate in MIGRATIONS[self._checked_version() :]:
                    migrate(self.connection)
                self.connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _checked_version(self) -> int:
        is_blank = self.connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if not is_blank and self._pragma("application_id") != APPLICATION_ID:
            raise WorkspaceError(f"{self._name} is a database, but not a Citeworthy workspace")
        if self.version > len(MIGRATIONS):
            raise WorkspaceError(
                f"{self._name} is from a newer version of Citeworthy (format {self.version}; "
                f"this version reads up to {len(MIGRATIONS)}). Upgrade Citeworthy to open it."
            )
        return self.version

    def _pragma(self, name: str) -> int:
        return int(self.connection.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise WorkspaceError(f"cannot use {self._name}: {error}") from error
