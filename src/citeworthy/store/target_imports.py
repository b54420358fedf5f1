"""Each target as a file last gave it, to tell a change in the file from one by the editor."""

from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from citeworthy.model.records import Target

_decode = msgspec.json.Decoder(Target).decode


class TargetImport(NamedTuple):
    """A row of a file, and the id of the target that it became."""

    file: str
    target: str
    row: Target


class TargetImports:
    """Queries on `target_imports`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def with_id(self, given: str) -> list[TargetImport]:
        """The rows that had an id, in any file."""
        rows = self._execute(
            "SELECT file, target, record FROM target_imports WHERE id = ?", (given,)
        )
        return [TargetImport(file, target, _decode(record)) for file, target, record in rows]

    def put(self, imported: TargetImport) -> None:
        """Record a row."""
        file, target, row = imported
        values = (row.id, file, target, msgspec.json.encode(row).decode())
        self._execute("REPLACE INTO target_imports VALUES (?, ?, ?, ?)", values)
