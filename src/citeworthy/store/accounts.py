"""The profiles that were looked up for authors whose posts come without one."""

from sqlite3 import Connection

import msgspec

from citeworthy.model.records import DAY, Account

_FRESH_FOR = 7 * DAY
_KEPT_FOR = 90 * DAY
_CANDIDATES_READ = 20_000


class Accounts:
    """Queries on `accounts`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def get(self, author: str) -> Account | None:
        """An author's profile as last seen."""
        row = self._execute("SELECT record FROM accounts WHERE author = ?", (author,)).fetchone()
        return msgspec.json.decode(row[0], type=Account) if row and row[0] else None

    def put(self, author: str, account: Account | None, now: float) -> None:
        """Note a lookup, even one that found nothing."""
        record = account and msgspec.json.encode(account).decode()
        self._execute("REPLACE INTO accounts VALUES (?, ?, ?)", (author, record, now))
        self._execute("DELETE FROM accounts WHERE looked_up < ?", (now - _KEPT_FOR,))

    def wanted(self, source: int, now: float, most: int) -> list[str]:
        """The authors of a source's recent candidates that are due a lookup, best first."""
        rows = self._execute(
            """
            SELECT author FROM (
                SELECT document, score FROM assessments ORDER BY number DESC LIMIT ?
            ) a CROSS JOIN source_documents s ON s.document = a.document AND s.source = ?
            CROSS JOIN documents d ON d.number = a.document
            WHERE author IS NOT NULL AND json_extract(record, '$.deleted') IS NULL AND NOT EXISTS (
                SELECT 1 FROM accounts c WHERE c.author = d.author AND looked_up > ?
            )
            GROUP BY author
            ORDER BY max(score + EXISTS (SELECT 1 FROM judgments j WHERE j.document = d.id)) DESC
            LIMIT ?
            """,
            (_CANDIDATES_READ, source, now - _FRESH_FOR, most),
        )
        return [author for (author,) in rows]
