"""Jobs that only one process at a time may do for a workspace."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from citeworthy.model.errors import WorkspaceError


@contextmanager
def process_lock(workspace: Path, job: str) -> Iterator[bool]:
    """Whether the turn was free. SQLite's lock works on every system and ends with the process."""
    real = workspace.resolve()
    path = real.with_name(f"{real.name}-{job}")
    try:
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    except sqlite3.Error as error:
        raise WorkspaceError(f"cannot use {path}: {error}") from None
    with closing(connection):
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise WorkspaceError(f"cannot use {path}: {error}") from None
        yield connection.in_transaction
