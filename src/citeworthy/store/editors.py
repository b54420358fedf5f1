"""Named editors, their sessions and their API tokens."""

from datetime import UTC, datetime
from sqlite3 import Connection

from citeworthy.model.editors import ApiToken, Editor


class StoredEditors:
    """Queries on `editors`, `sessions` and `api_tokens`. Names are given as they are stored."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def all(self) -> list[Editor]:
        """The editors, by name."""
        rows = self._execute(
            "SELECT name, added, password_hash IS NOT NULL FROM editors"
            " ORDER BY name COLLATE NOCASE"
        )
        return [Editor(name, _time(added), bool(has)) for name, added, has in rows]

    def any(self) -> bool:
        """Whether there is an editor."""
        return self._one("SELECT name FROM editors") is not None

    def add(self, name: str, password_hash: str | None, now: float) -> None:
        """Add an editor."""
        query = "INSERT INTO editors (name, password_hash, added) VALUES (?, ?, ?)"
        self._execute(query, (name, password_hash, now))

    def remove(self, name: str) -> None:
        """Delete an editor with their sessions and tokens."""
        self.end_sessions(name)
        self._execute("DELETE FROM api_tokens WHERE editor = ?", (name,))
        self._execute("DELETE FROM editors WHERE name = ?", (name,))

    def password_hash(self, name: str) -> str | None:
        """The hash of an editor's password, if they have one."""
        return self._one("SELECT password_hash FROM editors WHERE name = ?", name)

    def set_password_hash(self, name: str, password_hash: str) -> None:
        """Replace an editor's password and feed key."""
        self._execute(
            "UPDATE editors SET password_hash = ?, feed_key = lower(hex(randomblob(16)))"
            " WHERE name = ?",
            (password_hash, name),
        )

    def feed_key(self, name: str) -> str | None:
        """An editor's feed key."""
        return self._one("SELECT feed_key FROM editors WHERE name = ?", name)

    def feed_keys(self) -> list[str]:
        """Every editor's feed key."""
        return [key for (key,) in self._execute("SELECT feed_key FROM editors")]

    def add_session(self, digest: bytes, editor: str, expires: float, now: float) -> None:
        """Start a session, and delete those that have expired."""
        self._execute("DELETE FROM sessions WHERE expires <= ?", (now,))
        self._execute("INSERT INTO sessions VALUES (?, ?, ?)", (digest, editor, expires))

    def editor_of_session(self, digest: bytes, now: float) -> str | None:
        """Whose session this is, unless it has ended."""
        query = "SELECT editor FROM sessions WHERE digest = ? AND expires > ?"
        return self._one(query, digest, now)

    def end_session(self, digest: bytes) -> None:
        """Delete a session."""
        self._execute("DELETE FROM sessions WHERE digest = ?", (digest,))

    def end_sessions(self, editor: str) -> None:
        """Delete all of an editor's sessions."""
        self._execute("DELETE FROM sessions WHERE editor = ?", (editor,))

    def add_token(self, digest: bytes, editor: str, label: str, now: float) -> int:
        """Keep a token's digest, and return its id."""
        query = "INSERT INTO api_tokens (digest, editor, label, created) VALUES (?, ?, ?, ?)"
        return self._execute(query, (digest, editor, label, now)).lastrowid or 0

    def tokens(self) -> list[ApiToken]:
        """The tokens, the oldest first."""
        rows = self._execute("SELECT id, editor, label, created FROM api_tokens ORDER BY id")
        return [ApiToken(id, editor, label, _time(created)) for id, editor, label, created in rows]

    def editor_of_token(self, digest: bytes) -> str | None:
        """Whose token this is, unless it was revoked."""
        return self._one("SELECT editor FROM api_tokens WHERE digest = ?", digest)

    def remove_token(self, id: int) -> None:
        """Delete a token."""
        self._execute("DELETE FROM api_tokens WHERE id = ?", (id,))

    def _one(self, query: str, *values: object) -> str | None:
        rows = self._execute(f"{query} LIMIT 1", values).fetchall()
        return rows[0][0] if rows else None


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
