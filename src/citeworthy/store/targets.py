"""The targets. One that is no longer watched stays, for the sake of its judgments."""

from sqlite3 import Connection

import msgspec

from citeworthy.model.errors import NotFoundError
from citeworthy.model.records import Target
from citeworthy.store.inbox_membership import InboxMembership
from citeworthy.text.folding import fold

_LONG_AGO = -1e12

_decode = msgspec.json.Decoder(Target).decode


class TargetsByName:
    """Finds targets by what an editor would type."""

    def __init__(self, targets: list[Target]) -> None:
        self._by_name: dict[str, list[Target]] = {}
        self._by_alias: dict[str, list[Target]] = {}
        for target in targets:
            for name in {fold(target.name), fold(target.id)}:
                self._by_name.setdefault(name, []).append(target)
            for alias in set(map(fold, target.aliases)):
                self._by_alias.setdefault(alias, []).append(target)

    def find(self, reference: str) -> Target:
        """The one target with this name, or else alias. Raises NotFoundError."""
        found = self._by_name.get(fold(reference)) or self._by_alias.get(fold(reference))
        if not found:
            raise NotFoundError(f"no watched target has the id or name {reference!r}")
        if len(found) > 1:
            ids = ", ".join(target.id for target in found)
            raise NotFoundError(f"{reference!r} names several targets; give one of the ids {ids}")
        return found[0]


class Targets:
    """Queries on `targets`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self._inbox = InboxMembership(connection)

    def get(self, target: str) -> Target | None:
        """The watched target with this id."""
        row = self._execute(
            "SELECT record FROM targets WHERE id = ? AND watched", (target,)
        ).fetchone()
        return _decode(row[0]) if row else None

    def find(self, reference: str) -> Target:
        """The watched target with this id, or else name, or else alias. Raises NotFoundError."""
        # A command's arguments may hold undecodable bytes, which SQLite refuses.
        exact = self.get(reference.encode(errors="replace").decode())
        return exact or TargetsByName(self.watched()).find(reference)

    def was_ever_watched(self, target: str) -> bool:
        """Whether judgments may refer to this id."""
        return self._execute("SELECT 1 FROM targets WHERE id = ?", (target,)).fetchone() is not None

    def ever_watched(self, target: str) -> Target | None:
        """The target with this id, watched or not."""
        row = self._execute("SELECT record FROM targets WHERE id = ?", (target,)).fetchone()
        return _decode(row[0]) if row else None

    def watched(self, *, formed: bool | None = None) -> list[Target]:
        """The watched targets, by id: all, or only those that were or were not `formed`."""
        which = "" if formed is None else f"AND formed = {formed:d}"
        rows = self._execute(f"SELECT record FROM targets WHERE watched {which} ORDER BY id")
        return [_decode(record) for (record,) in rows]

    def count(self) -> int:
        """How many are watched."""
        return int(self._execute("SELECT count(*) FROM targets WHERE watched").fetchone()[0])

    def put(self, target: Target) -> None:
        """Add or replace a target, and watch it."""
        query = "SELECT watched, formed FROM targets WHERE id = ?"
        former = self._execute(query, (target.id,)).fetchone()
        record = msgspec.json.encode(target).decode()
        self._execute(
            "REPLACE INTO targets VALUES (?, ?, 1, ?)", (target.id, record, target.formed)
        )
        # A formed story is saved again with each article, which must not cost as much as its posts.
        if former != (True, target.formed) and self._has_assessments(target.id):
            self._inbox.update_target(target.id)
        if target.kind != "story":
            self._execute("DELETE FROM open_stories WHERE id = ?", (target.id,))
        elif not target.formed:
            self._open_story(target)

    def _has_assessments(self, target: str) -> bool:
        query = "SELECT 1 FROM assessments WHERE target = ?"
        return self._execute(query, (target,)).fetchone() is not None

    def unwatch(self, target: str) -> None:
        """Stop watching a target."""
        self._execute("UPDATE targets SET watched = 0 WHERE id = ?", (target,))
        self._inbox.update_target(target)
        # A target that is added again under the same id may be something else.
        self._execute("DELETE FROM profiles WHERE target = ?", (target,))

    def _open_story(self, story: Target) -> None:
        """Have the engine read the editor's story, once the stream has reached its beginning."""
        last = self._execute("SELECT arrival FROM documents ORDER BY number DESC").fetchone()
        self._execute(
            "INSERT INTO open_stories (id, due, given) VALUES (?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET due = excluded.due, given = excluded.given, quiet = 0",
            (
                story.id,
                story.time.timestamp() if story.time else _LONG_AGO,
                last[0] if last else _LONG_AGO,
            ),
        )
