"""The candidates that the editor's publications could have cited, and did not."""

from collections.abc import Iterable
from math import inf
from sqlite3 import Connection


class PassedOver:
    """Queries on `passed_over`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def unjudged(self, target: str, since: float, before: float) -> list[tuple[str, float]]:
        """The id and date of each of a target's open candidates from a period."""
        return self._execute(
            "SELECT id, i.dated FROM inbox i CROSS JOIN documents d ON d.number = i.document"
            " WHERE target = ? AND i.dated >= ? AND i.dated < ?",
            (target, since, before),
        ).fetchall()

    def add(self, pairs: Iterable[tuple[str, str, float]]) -> int:
        """Note pairs by document id, target and time, and tell how many were new."""
        insert = "INSERT OR IGNORE INTO passed_over (document, target, due) VALUES (?, ?, ?)"
        return self._connection.executemany(insert, pairs).rowcount

    def remove(self, pairs: Iterable[tuple[str, str]]) -> int:
        """Drop pairs by document id and target, and tell how many of them had been learned."""
        query = "DELETE FROM passed_over WHERE document = ? AND target = ? RETURNING learned"
        return sum(learned for pair in pairs for (learned,) in self._execute(query, pair))

    def any_due(self, before: float) -> bool:
        """Whether `take` has work to do."""
        query = "SELECT 1 FROM passed_over WHERE NOT learned AND due < ?"
        return self._execute(query, (before,)).fetchone() is not None

    def first_due(self) -> float:
        """When the first unlearned one is due, or infinity."""
        [due] = self._execute("SELECT min(due) FROM passed_over WHERE NOT learned").fetchone()
        return inf if due is None else float(due)

    def take(self, before: float) -> list[tuple[str, int]]:
        """Target and document number of those due before a time that have no outcome yet, once."""
        rows = self._execute(
            """
            SELECT target, d.number, EXISTS (
                SELECT 1 FROM outcomes o WHERE o.document = d.number AND o.target = p.target
            ) FROM passed_over p CROSS JOIN documents d ON d.id = p.document
            WHERE NOT learned AND due < ? ORDER BY due, d.number, target
            """,
            (before,),
        ).fetchall()
        if rows:
            self._execute(
                "UPDATE passed_over SET learned = 1 WHERE NOT learned AND due < ?", (before,)
            )
        return [(target, number) for target, number, has_outcome in rows if not has_outcome]
