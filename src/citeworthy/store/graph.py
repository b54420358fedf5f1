"""The social graph: who follows whom, and who liked what."""

from sqlite3 import Connection

from citeworthy.records import Follow, Like


class Graph:
    """Queries on `follows` and `likes`. `additions` counts the follows added through it."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self.additions = 0

    def add(self, edge: Follow | Like) -> bool:
        """Keep a follow or a like, and tell whether it is new."""
        time = edge.time and edge.time.timestamp()
        if isinstance(edge, Follow):
            self.additions += 1
            table, pair = "follows", (edge.follower.lstrip("@"), edge.followee.lstrip("@"))
        else:
            table, pair = "likes", (edge.document, edge.account.lstrip("@"))
        query = f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)"
        return bool(self._execute(query, (*pair, time)).rowcount)

    def followed_by(self, follower: str) -> list[tuple[str, float | None]]:
        """Whom an account follows, and since when."""
        query = "SELECT followee, time FROM follows WHERE follower = ?"
        return self._execute(query, (follower.lstrip("@"),)).fetchall()
