"""The targets. One that is no longer watched stays, for the sake of its judgments."""

from collections import Counter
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

    def __init__(self, targets: list[Target], which: str = "watched") -> None:
        self._which = which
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
            raise NotFoundError(f"no {self._which} target has the id or name {reference!r}")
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

    def find(self, reference: str, *, or_removed: bool = False) -> Target:
        """The watched target with this id, or else name, or else alias. Raises NotFoundError.

        With `or_removed`, the id may be that of a target that is no longer watched.
        """
        # A command's arguments may hold undecodable bytes, which SQLite refuses.
        id = reference.encode(errors="replace").decode()
        exact = self.ever_watched(id) if or_removed else self.get(id)
        return exact or TargetsByName(self.watched()).find(reference)

    def was_ever_watched(self, target: str) -> bool:
        """Whether judgments may refer to this id."""
        return self._execute("SELECT 1 FROM targets WHERE id = ?", (target,)).fetchone() is not None

    def ever_watched(self, target: str) -> Target | None:
        """The target with this id, watched or not."""
        row = self._execute("SELECT record FROM targets WHERE id = ?", (target,)).fetchone()
        return _decode(row[0]) if row else None

    def numbered(self, id: str) -> tuple[list[Target], str]:
        """The targets, watched or not, with an id or its -2, -3 and so on; and the next id."""
        bearers: list[Target] = []
        free = id
        while bearer := self.ever_watched(free):
            bearers.append(bearer)
            free = f"{id}-{len(bearers) + 1}"
        return bearers, free

    def watched(self, *, formed: bool | None = None) -> list[Target]:
        """The watched targets, by id: all, or only those that were or were not `formed`."""
        which = "" if formed is None else f"AND formed = {formed:d}"
        rows = self._execute(f"SELECT record FROM targets WHERE watched {which} ORDER BY id")
        return [_decode(record) for (record,) in rows]

    def namesakes(self) -> list[tuple[Target, bool]]:
        """The editor's targets that share a name, each with whether it is watched."""
        query = "SELECT id, json_extract(record, '$.name'), watched FROM targets WHERE NOT formed"
        rows = [(id, fold(name), bool(watched)) for id, name, watched in self._execute(query)]
        bearers = Counter(name for _, name, _ in rows)
        shared = (
            (self.ever_watched(id), watched) for id, name, watched in rows if bearers[name] > 1
        )
        return [(target, watched) for target, watched in shared if target]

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
        if former and not former[0]:
            self._execute("DELETE FROM removals WHERE target = ?", (target.id,))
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
