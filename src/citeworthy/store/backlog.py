"""The inbox's backlog: where it begins, how much is on each side, and what was dismissed."""

from collections import Counter
from math import inf
from sqlite3 import Connection

from citeworthy.model.records import DAY
from citeworthy.store.inbox_membership import InboxMembership

RECENT = 14 * DAY
ALWAYS_SHOWN = 20
"""An entry leaves for the backlog once it is older than `RECENT` and not among so many newest."""
MOST_COUNTED = 10_000
_MOST_RECENT_COUNTED = 3_000

UNHANDLED = """NOT EXISTS (
    SELECT 1 FROM documents d CROSS JOIN judgments j ON j.document = d.id
    WHERE d.number = inbox.document AND j.grade != 'garbage'
)"""
"""Holds for a row of `inbox` unless the editor has dealt with its document for another target."""
_SHOWN = "NOT hidden AND NOT repeats"


class Backlog:
    """Queries on `inbox` by date, and on `dismissals`. With no target, all the editor's count."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute
        self._membership = InboxMembership(connection)

    def cutoff(self, target: str | None, now: float) -> float | None:
        """The date before which entries are in the backlog, if any are."""
        if not self._has_before(target, now - RECENT):
            return None
        # Judged documents keep their places, or each judgment would bring an old entry back.
        row = self._execute(
            f"""
            SELECT dated FROM (
                SELECT * FROM (
                    SELECT DISTINCT dated, document FROM inbox WHERE {_of(target)} AND {_SHOWN}
                    ORDER BY dated DESC LIMIT :shown
                ) UNION SELECT dated, d.number FROM (
                    SELECT document FROM judgments {"WHERE target = :target" if target else ""}
                    ORDER BY made DESC LIMIT 10 * :shown
                ) j CROSS JOIN documents d ON d.id = j.document
            ) ORDER BY dated DESC LIMIT 1 OFFSET :shown - 1
            """,
            {"target": target, "shown": ALWAYS_SHOWN},
        ).fetchone()
        cutoff: float | None = row and min(now - RECENT, row[0])
        return cutoff if cutoff is not None and self._has_before(target, cutoff) else None

    def count(self, target: str | None, cutoff: float) -> int:
        """The documents from before a date, up to `MOST_COUNTED`."""
        query = f"""
            SELECT count(*) FROM (
                SELECT DISTINCT document FROM inbox WHERE {_of(target)} AND {_SHOWN}
                AND dated < :cutoff {"" if target else f"AND {UNHANDLED}"}
                LIMIT {MOST_COUNTED}
            )
        """
        return int(self._execute(query, {"target": target, "cutoff": cutoff}).fetchone()[0])

    def recent_counts(self, cutoff: float | None) -> Counter[str] | None:
        """The documents from a date on: each target's, and under "" all. None if there are many."""
        rows = self._execute(
            f"SELECT target, document, {UNHANDLED} FROM inbox"
            f" WHERE NOT formed AND {_SHOWN} AND dated >= ? LIMIT {_MOST_RECENT_COUNTED}",
            (-inf if cutoff is None else cutoff,),
        ).fetchall()
        counts = Counter(target for target, *_ in rows)
        counts[""] = len({document for _, document, is_unhandled in rows if is_unhandled})
        return counts if len(rows) < _MOST_RECENT_COUNTED else None

    def dismiss(self, target: str | None, before: float, step: int) -> int:
        """Take the entries from before a date out of the inbox, and count their documents."""
        self._execute(
            "INSERT OR IGNORE INTO dismissals SELECT document, target, :step FROM inbox"
            f" WHERE {_of(target)} AND dated < :before",
            {"target": target, "before": before, "step": step},
        )
        self._membership.update_documents(documents := self._documents_of(step))
        return len(documents)

    def undo(self, step: int) -> int:
        """Let a step's entries in again, and count their documents."""
        documents = self._documents_of(step)
        self._execute("DELETE FROM dismissals WHERE step = ?", (step,))
        self._membership.update_documents(documents)
        return len(documents)

    def last_step(self) -> int:
        """The latest step that stands, or 0."""
        return int(self._execute("SELECT coalesce(max(step), 0) FROM dismissals").fetchone()[0])

    def dismissals(self) -> set[tuple[int, str, int]]:
        """Document number, target and step of all that stand."""
        return set(self._execute("SELECT document, target, step FROM dismissals"))

    def replace_dismissals(self, wanted: set[tuple[int, str, int]]) -> None:
        """Have exactly these."""
        if changed := wanted ^ self.dismissals():
            self._execute("DELETE FROM dismissals")
            self._connection.executemany("INSERT INTO dismissals VALUES (?, ?, ?)", wanted)
            self._membership.update_documents({document for document, *_ in changed})

    def _documents_of(self, step: int) -> list[int]:
        query = "SELECT DISTINCT document FROM dismissals WHERE step = ?"
        return [number for (number,) in self._execute(query, (step,))]

    def _has_before(self, target: str | None, time: float) -> bool:
        query = f"SELECT 1 FROM inbox WHERE {_of(target)} AND dated < :time"
        return self._execute(query, {"target": target, "time": time}).fetchone() is not None


def _of(target: str | None) -> str:
    return "target = :target" if target else "NOT formed"
