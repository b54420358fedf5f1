"""The open stories, and the articles and posts that have joined them."""

from collections.abc import Iterable, Iterator
from math import inf
from sqlite3 import Connection

import msgspec

from citeworthy.records import Document, Grade, Tie

_decode = msgspec.json.Decoder(Document).decode
_decode_ties = msgspec.json.Decoder(list[Tie]).decode

_IS_POST = "NOT EXISTS (SELECT 1 FROM story_articles s WHERE s.document = a.document)"


class StoredStories:
    """Queries on `open_stories` and `story_articles`, and on the assessments of stories."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def cluster(self, story: str) -> bytes | None:
        """What is known of an open story."""
        row = self._execute("SELECT cluster FROM open_stories WHERE id = ?", (story,)).fetchone()
        return row[0] if row else None

    def save_clusters(self, clusters: Iterable[tuple[bytes, str]]) -> None:
        """Write what is known of open stories, each followed by its id."""
        self._connection.executemany("UPDATE open_stories SET cluster = ? WHERE id = ?", clusters)

    def keep_open(self, story: str, until: float) -> None:
        """Open a story, or put off the time at which it is due."""
        self._execute(
            "INSERT INTO open_stories (id, due) VALUES (?, ?)"
            " ON CONFLICT (id) DO UPDATE SET due = excluded.due, given = NULL",
            (story, until),
        )

    def close(self, story: str) -> None:
        """Drop all that lets a story take documents."""
        self._execute("DELETE FROM open_stories WHERE id = ?", (story,))

    def next_due(self) -> float:
        """When the first open story is due."""
        due: float | None = self._execute("SELECT min(due) FROM open_stories").fetchone()[0]
        return inf if due is None else due

    def due(self, time: float) -> list[tuple[str, float | None]]:
        """The stories due by a time, each with the clock at which the editor gave it, if unread."""
        query = "SELECT id, given FROM open_stories WHERE due <= ? ORDER BY due, id"
        return self._execute(query, (time,)).fetchall()

    def is_open(self, story: str) -> bool:
        """Whether a story can still take documents."""
        return bool(self._execute("SELECT 1 FROM open_stories WHERE id = ?", (story,)).fetchone())

    def open_targets(self) -> list[str]:
        """The open stories that are watched, the latest first."""
        rows = self._execute(
            """
            SELECT id FROM targets CROSS JOIN open_stories USING (id)
            WHERE watched AND json_extract(record, '$.kind') = 'story'
            ORDER BY json_extract(record, '$.time') DESC, id
            """
        )
        return [story for (story,) in rows]

    def add_article(self, story: str, document: int, time: float) -> None:
        """Note the story that an article joined."""
        self._execute("REPLACE INTO story_articles VALUES (?, ?, ?)", (document, story, time))

    def remove_article(self, document: int) -> None:
        """Take an article out of its story."""
        self._execute("DELETE FROM story_articles WHERE document = ?", (document,))

    def story_of(self, document: str) -> str | None:
        """The story that an article joined."""
        query = "SELECT story FROM story_articles JOIN documents ON number = document WHERE id = ?"
        row = self._execute(query, (document,)).fetchone()
        return row[0] if row else None

    def articles(self, story: str, most: int = -1) -> list[tuple[Document, int]]:
        """A story's articles in order, each standing for its copies and with their number."""
        rows = self._execute(
            """
            SELECT record, others FROM documents JOIN (
                SELECT min(document) AS number, count(*) - 1 AS others
                FROM story_articles LEFT JOIN copies USING (document) WHERE story = ?
                GROUP BY coalesce(original, document) ORDER BY 1 LIMIT ?
            ) USING (number) ORDER BY number
            """,
            (story, most),
        )
        return [(_decode(record), others) for record, others in rows]

    def joined_since(self, time: float) -> Iterator[tuple[str, str]]:
        """Id and story of the articles that are dated or arrived at `time` or later, in order."""
        return self._execute(
            "SELECT id, story FROM story_articles JOIN documents ON number = document"
            " WHERE max(arrival, dated) >= ? ORDER BY number",
            (time,),
        )

    def ties_of(self, document: str) -> list[tuple[str, list[Tie]]]:
        """The open stories for which a document is a candidate, and its ties to each."""
        rows = self._execute(
            """
            SELECT target, ties FROM documents d CROSS JOIN assessments a ON a.document = d.number
            CROSS JOIN open_stories s ON s.id = a.target WHERE d.id = ? ORDER BY target
            """,
            (document,),
        )
        return [(story, _decode_ties(ties or "[]")) for story, ties in rows]

    def last_untied(self, story: str) -> float:
        """When a document last named a story, or said that it belongs to it."""
        row = self._execute(
            "SELECT made FROM assessments WHERE target = ? AND ties IS NULL"
            " ORDER BY document DESC LIMIT 1",
            (story,),
        ).fetchone()
        return float(row[0]) if row else -inf

    def count_posts(self, story: str) -> int:
        """How many of a story's candidates are not articles."""
        query = f"SELECT count(*) FROM assessments a WHERE target = ? AND {_IS_POST}"
        return int(self._execute(query, (story,)).fetchone()[0])

    def recent(self, now: float, seconds: float) -> list[tuple[str, float, int, int]]:
        """Story, age in whole minutes, and the articles and posts of that age. Copies aside."""
        return self._execute(
            f"""
            SELECT story, round((:now - time) / 60) AS age, sum(is_article), sum(NOT is_article)
            FROM (
                SELECT story, time, 1 AS is_article FROM story_articles
                WHERE time >= :since AND document NOT IN (SELECT document FROM copies)
                UNION ALL
                SELECT target, min(arrival, dated), 0 FROM assessments a
                CROSS JOIN open_stories o ON o.id = target
                CROSS JOIN documents d ON d.number = a.document
                WHERE made >= :since AND {_IS_POST}
            ) GROUP BY story, age
            """,
            {"now": now, "since": now - seconds},
        ).fetchall()

    def judged(self, story: str) -> list[tuple[Document, Grade]]:
        """The kept documents that the editor has judged for a story, with their latest grades."""
        rows = self._execute(
            """
            SELECT d.id, record, grade FROM judgments j JOIN documents d ON d.id = j.document
            WHERE target = ? ORDER BY made, j.number
            """,
            (story,),
        )
        latest = {document: (record, grade) for document, record, grade in rows}
        return [(_decode(record), grade) for record, grade in latest.values()]
