"""The draft, the closed editions, and the editor's templates."""

from collections.abc import Iterable
from sqlite3 import Connection

import msgspec
from msgspec import Struct

from citeworthy.model.editions import Role

ANY = 2**62
"""A `last_document` that leaves none out."""
_DRAFT = 0


class KeptItem(Struct, frozen=True, omit_defaults=True):
    """An item by its documents' ids. It holds none of their text, which authors may take back."""

    lead: str
    posts: tuple[str, ...] = ()
    coverage: tuple[str, ...] = ()
    story: str = ""
    headline: str = ""
    section: str = ""
    note: str = ""
    quoted: bool = True
    note_by: tuple[str, ...] = ()

    @property
    def documents(self) -> tuple[str, ...]:
        """All its ids, the lead's first."""
        return (self.lead, *self.posts, *self.coverage)


class Contents(Struct, frozen=True, omit_defaults=True):
    """What the editor has put into an edition, and the period that they chose for it, if any."""

    title: str = ""
    intro: str = ""
    since: float | None = None
    until: float | None = None
    everything: bool = False
    items: tuple[KeptItem, ...] = ()
    dropped: tuple[KeptItem, ...] = ()
    made_elsewhere: bool = False
    silences: tuple[tuple[str, str], ...] = ()
    """The documents and targets that closing it added to `passed_over`."""

    def roles(self) -> dict[str, Role]:
        """What becomes of each document."""
        roles: dict[str, Role] = {id: "dropped" for item in self.dropped for id in item.documents}
        roles |= {id: "coverage" for item in self.items for id in item.coverage}
        roles |= {id: "cited" for item in self.items for id in (item.lead, *item.posts)}
        return roles


class ClosedEdition(Struct, frozen=True):
    """When an edition ended, by the documents' dates, the machine's clock and order of arrival."""

    number: int
    deadline: float
    closed: float
    last_document: int


class StoredEditions:
    """Queries on `editions`, `edition_documents` and `edition_templates`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def draft(self) -> Contents:
        """The draft, which is empty until something is put into it."""
        return self.contents(_DRAFT)

    def save_draft(self, contents: Contents) -> None:
        """Replace the draft."""
        self._delete(_DRAFT)
        if contents != Contents():
            self._insert((_DRAFT, None, None, None), contents, ())

    def add(
        self, contents: Contents, deadline: float, closed: float, passed: Iterable[str]
    ) -> ClosedEdition:
        """Keep a closed edition that left out the documents `passed`."""
        number, last = self._execute(
            "SELECT coalesce(max(number), 0) + 1, (SELECT coalesce(max(number), 0) FROM documents)"
            " FROM editions"
        ).fetchone()
        # An issue from elsewhere could choose from documents that have yet to be imported.
        edition = ClosedEdition(number, deadline, closed, ANY if contents.made_elsewhere else last)
        self._insert(msgspec.structs.astuple(edition), contents, passed)
        self._forget_examples_from(deadline)
        return edition

    def amend(self, edition: ClosedEdition, contents: Contents) -> None:
        """Change what a closed edition holds."""
        passed = [id for id, role in self.roles(edition.number).items() if role == "passed"]
        self.remove(edition)
        self._insert(msgspec.structs.astuple(edition), contents, passed)

    def remove(self, edition: ClosedEdition) -> None:
        """Delete a closed edition."""
        self._delete(edition.number)
        self._forget_examples_from(edition.deadline)

    def closed(self) -> list[ClosedEdition]:
        """The closed editions, in order of their deadlines."""
        rows = self._execute(
            "SELECT number, deadline, closed, last_document FROM editions"
            " WHERE closed IS NOT NULL ORDER BY deadline, number"
        )
        return [ClosedEdition(*row) for row in rows]

    def contents(self, number: int) -> Contents:
        """What an edition holds."""
        row = self._execute("SELECT record FROM editions WHERE number = ?", (number,)).fetchone()
        return msgspec.json.decode(row[0], type=Contents) if row else Contents()

    def roles(self, number: int) -> dict[str, Role]:
        """What an edition did with each document."""
        query = "SELECT document, role FROM edition_documents WHERE edition = ?"
        return dict(self._execute(query, (number,)))

    def examples(self, number: int) -> bytes | None:
        """What the shortlist learns from an edition, if that has been worked out."""
        query = "SELECT examples FROM editions WHERE number = ?"
        examples: bytes | None = self._execute(query, (number,)).fetchone()[0]
        return examples

    def with_examples(self, prefix: bytes) -> set[int]:
        """The editions whose examples begin in this way."""
        query = "SELECT number FROM editions WHERE substr(examples, 1, ?) = ?"
        return {number for (number,) in self._execute(query, (len(prefix), prefix))}

    def save_examples(self, number: int, examples: bytes) -> None:
        """Keep what the shortlist learns from an edition."""
        self._execute("UPDATE editions SET examples = ? WHERE number = ?", (examples, number))

    def templates(self) -> dict[str, str]:
        """The editor's templates, by the format that each is for."""
        return dict(self._execute("SELECT name, source FROM edition_templates"))

    def set_template(self, name: str, source: str | None) -> None:
        """Keep a template, or with None drop it."""
        self._execute("DELETE FROM edition_templates WHERE name = ?", (name,))
        if source is not None:
            self._execute("INSERT INTO edition_templates VALUES (?, ?)", (name, source))

    def _insert(
        self, head: tuple[float | None, ...], contents: Contents, passed: Iterable[str]
    ) -> None:
        record = msgspec.json.encode(contents).decode()
        self._execute("INSERT INTO editions VALUES (?, ?, ?, ?, ?, NULL)", (*head, record))
        roles = dict.fromkeys(passed, "passed") | contents.roles()
        self._connection.executemany(
            "INSERT INTO edition_documents VALUES (?, ?, ?)",
            ((head[0], *each) for each in roles.items()),
        )

    def _delete(self, number: int) -> None:
        self._execute("DELETE FROM editions WHERE number = ?", (number,))
        self._execute("DELETE FROM edition_documents WHERE edition = ?", (number,))

    def _forget_examples_from(self, deadline: float) -> None:
        # Later editions' features count the editions before them.
        self._execute("UPDATE editions SET examples = NULL WHERE deadline > ?", (deadline,))
