"""The social graph: who follows whom, and who liked what."""

from sqlite3 import Connection

from citeworthy.records import Follow, Like


class Graph:
    """Queries on `follows` and `likes`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def add(self, edge: Follow | Like) -> bool:
        """Keep a follow or a like, and tell whether it is new."""
        time = edge.time and edge.time.timestamp()
        if isinstance(edge, Follow):
            table, values = "follows", (edge.follower, edge.followee, time)
        else:
            table, values = "likes", (edge.document, edge.account, time)
        return bool(
            self._execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", values).rowcount
        )
