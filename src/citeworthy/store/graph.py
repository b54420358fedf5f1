"""The social graph: who follows whom, and who liked what."""

from collections.abc import Sequence
from sqlite3 import Connection

import msgspec

from citeworthy.model.records import Follow, Like


class Graph:
    """Queries on `follows` and `likes`. `changes` grows when follows are changed through it."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self.changes = 0

    def add(self, edge: Follow | Like, key: str | None = None) -> None:
        """Keep a follow or a like from its first time on. Its service may know it by a key."""
        if isinstance(edge, Follow):
            self.changes += 1
            table, pair = "follows", (edge.follower.lstrip("@"), edge.followee.lstrip("@"))
        else:
            table, pair = "likes", (edge.document, edge.account.lstrip("@"))
        self._execute(
            f"INSERT INTO {table} VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET key = excluded.key WHERE excluded.key IS NOT NULL",
            (*pair, edge.time and edge.time.timestamp(), key),
        )

    def take_back(self, key: str) -> None:
        """Drop the follow or like with this key, if it is here."""
        self.changes += self._execute("DELETE FROM follows WHERE key = ?", (key,)).rowcount
        self._execute("DELETE FROM likes WHERE key = ?", (key,))

    def follows_only(self, follower: str, followees: Sequence[str], time: float) -> None:
        """Drop the earlier follows that an account no longer had at a time. Undated ones stay."""
        self.changes += self._execute(
            "DELETE FROM follows WHERE follower = ? AND time < ?"
            " AND followee NOT IN (SELECT value FROM json_each(?))",
            (follower, time, msgspec.json.encode(followees).decode()),
        ).rowcount

    def followed_by(self, follower: str) -> list[tuple[str, float | None]]:
        """Whom an account follows, and since when."""
        query = "SELECT followee, time FROM follows WHERE follower = ?"
        return self._execute(query, (follower.lstrip("@"),)).fetchall()
