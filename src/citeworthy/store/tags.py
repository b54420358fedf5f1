"""The tagged posts, and the examples that the tag ranker trains on."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from citeworthy.model.tags import Example


class TaggedPost(NamedTuple):
    """A row of `tagged_posts`. `tags` are spellings with spaces between them."""

    number: int
    revision: int
    document: str | None
    time: float
    author: str
    tags: str
    terms: bytes


class StoredTags:
    """Queries on `tagged_posts`, `tag_examples` and `tag_backlog`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def add(self, document: str, time: float, author: str, tags: str, terms: bytes) -> None:
        """Keep the next tagged post."""
        self._execute(
            "INSERT INTO tagged_posts VALUES (?,"
            " (SELECT coalesce(max(revision) + 1, 0) FROM tagged_posts), ?, ?, ?, ?, ?)",
            (self.count(), document, time, author, tags, terms),
        )

    def remove(self, document: str) -> list[str]:
        """Empty a document's row, if it has one, and tell the tags that it held."""
        query = "UPDATE tagged_posts SET document = NULL WHERE document = ? RETURNING tags"
        return [tag for (tags,) in self._execute(query, (document,)) for tag in tags.split()]

    def drop_before(self, number: int) -> None:
        """Let the oldest posts go."""
        self._execute("DELETE FROM tagged_posts WHERE number < ?", (number,))

    def count(self) -> int:
        """How many tagged posts there have been."""
        return self._one("SELECT max(number) + 1 FROM tagged_posts")

    def first(self) -> int:
        """The number of the oldest that is kept."""
        return self._one("SELECT min(number) FROM tagged_posts")

    def all(self) -> Iterator[TaggedPost]:
        """The rows one by one, oldest first."""
        return map(TaggedPost._make, self._execute("SELECT * FROM tagged_posts ORDER BY number"))

    def last_changed(self) -> TaggedPost | None:
        """The row with the latest revision."""
        row = self._execute("SELECT * FROM tagged_posts ORDER BY revision DESC LIMIT 1").fetchone()
        return TaggedPost._make(row) if row else None

    def changed_since(self, revision: int) -> list[TaggedPost]:
        """The rows from this revision on, in order of revision."""
        query = "SELECT * FROM tagged_posts WHERE revision >= ? ORDER BY revision"
        return list(map(TaggedPost._make, self._execute(query, (revision,))))

    def document(self, number: int) -> str:
        """The id of the document that a post came from."""
        query = "SELECT document FROM tagged_posts WHERE number = ?"
        return str(self._execute(query, (number,)).fetchone()[0])

    def author_with_handle(self, handle: str) -> str | None:
        """The id of the author who last tagged a post under this handle."""
        row = self._execute(
            """
            SELECT d.author FROM tagged_posts t CROSS JOIN documents d ON d.id = t.document
            WHERE json_extract(d.record, '$.account.handle') = ? COLLATE NOCASE
            ORDER BY t.number DESC
            """,
            (handle,),
        ).fetchone()
        return row[0] if row else None

    def add_example(self, example: Example) -> None:
        """Keep the next example. They are numbered from 1."""
        self._execute("INSERT INTO tag_examples (features, hits) VALUES (?, ?)", example)

    def count_examples(self) -> int:
        """How many examples there have been."""
        return self._one("SELECT max(number) FROM tag_examples")

    def examples_until(self, number: int) -> Iterator[Example]:
        """The kept examples up to a number, oldest first."""
        query = "SELECT features, hits FROM tag_examples WHERE number <= ? ORDER BY number"
        return self._execute(query, (number,))

    def drop_examples_until(self, number: int) -> None:
        """Let the oldest examples go."""
        self._execute("DELETE FROM tag_examples WHERE number <= ?", (number,))

    def has_backlog(self) -> bool:
        """Whether documents from an earlier format wait to be learned from."""
        return bool(self._one("SELECT min(document) FROM tag_backlog"))

    def take_backlog(self) -> list[int]:
        """The numbers of those documents that are still kept, in order. They wait no longer."""
        query = "SELECT number FROM tag_backlog JOIN documents ON number = document ORDER BY 1"
        numbers = [number for (number,) in self._execute(query)]
        self._execute("DELETE FROM tag_backlog")
        return numbers

    def _one(self, query: str) -> int:
        return int(self._execute(query).fetchone()[0] or 0)
