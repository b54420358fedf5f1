"""Where each profile came from, and the latest documents on which to try a name."""

from collections.abc import Iterator
from sqlite3 import Connection

import msgspec
from msgspec.structs import replace

from citeworthy.model.profiles import Built
from citeworthy.model.records import Document, Relations

_decode_document = msgspec.json.Decoder(Document).decode


class StoredProfiles:
    """Queries on `profiles` and `banned_names`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def get(self, target: str) -> Built | None:
        """What was last built for a target, less the parts that the editor cannot change."""
        row = self._execute("SELECT record FROM profiles WHERE target = ?", (target,)).fetchone()
        return msgspec.json.decode(row[0], type=Built) if row else None

    def put(self, target: str, built: Built) -> None:
        """Remember what was built for a target."""
        names = replace(built.target, relations=Relations(), reference="")
        record = msgspec.json.encode(Built(names, built.origin)).decode()
        self._execute("REPLACE INTO profiles VALUES (?, ?)", (target, record))

    def banned_names(self, target: str) -> dict[str, bool]:
        """The names that the editor had added before banning them, and whether each was sure."""
        rows = self._execute("SELECT name, sure FROM banned_names WHERE target = ?", (target,))
        return {name: bool(sure) for name, sure in rows}

    def put_banned_names(self, target: str, names: dict[str, bool]) -> None:
        """Replace them."""
        self._execute("DELETE FROM banned_names WHERE target = ?", (target,))
        for name, sure in names.items():
            self._execute("INSERT INTO banned_names VALUES (?, ?, ?)", (target, name, sure))

    def latest_documents(self, most: int, most_characters: int) -> Iterator[Document]:
        """The documents that have a text of their own, newest first, within both limits."""
        rows = self._execute("SELECT record FROM documents ORDER BY number DESC LIMIT ?", (most,))
        for (record,) in rows:
            document = _decode_document(record)
            if not (document.deleted or document.repost_of):
                yield document
            if (most_characters := most_characters - len(record)) < 0:
                return
