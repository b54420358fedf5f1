"""The open stories, and the articles and posts that have joined them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from math import inf
from sqlite3 import Connection

import msgspec

from citeworthy.model.records import DAY, HOUR, Document, Grade, Target, Tie
from citeworthy.store.documents import Kept
from citeworthy.store.state import State

_decode = msgspec.json.Decoder(Document).decode
_decode_ties = msgspec.json.Decoder(list[Tie]).decode

QUIET = 14 * DAY
"""A story that nothing has joined for so long takes no more posts."""

# Where every post names its story, the tracker has no cause to read the stories or to close them.
# It also goes by arrival, so that an old archive forms stories, and dates decide what is shown.
_IS_OPEN = f"""
NOT quiet AND (
    json_extract(record, '$.time') IS NULL
    OR CAST(strftime('%s', json_extract(record, '$.time')) AS REAL) > :now - :reach
    OR (SELECT max(time) FROM story_articles WHERE story = targets.id) > :now - {QUIET}
    OR EXISTS (
        SELECT 1 FROM (
            SELECT document FROM assessments WHERE target = targets.id
            ORDER BY document DESC LIMIT 100
        ) CROSS JOIN documents ON number = document WHERE dated > :now - {QUIET}
    )
)
"""
_IS_POST = "NOT EXISTS (SELECT 1 FROM story_articles s WHERE s.document = a.document)"


class Reaction(msgspec.Struct, frozen=True, gc=False):
    """One of a story's posts: what it answers, and its counts as they now stand."""

    number: int
    id: str
    author: str
    reply_to: str
    quote_of: str
    likes: int
    replies: int


class StoredStories:
    """Queries on `open_stories` and `story_articles`, and on the assessments of stories."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unwritten: list[tuple[int, str, float]] = []
        self._execute = connection.execute

    def cluster(self, story: str) -> bytes | None:
        """What is known of an open story."""
        row = self._execute("SELECT cluster FROM open_stories WHERE id = ?", (story,)).fetchone()
        return row[0] if row else None

    def open_ids(self) -> list[str]:
        """The ids of all open stories."""
        return [story for (story,) in self._execute("SELECT id FROM open_stories")]

    def save_clusters(self, clusters: Iterable[tuple[bytes, str]]) -> None:
        """Write what is known of open stories, each followed by its id."""
        self._connection.executemany("UPDATE open_stories SET cluster = ? WHERE id = ?", clusters)

    def keep_open(self, story: str, until: float, *, quiet: bool = False) -> None:
        """Open a story, or put off the time at which it is due."""
        self._execute(
            """
            INSERT INTO open_stories (id, due, quiet) VALUES (:story, :until, :quiet)
            ON CONFLICT (id) DO UPDATE SET due = :until, quiet = :quiet, given = NULL
            """,
            {"story": story, "until": until, "quiet": quiet},
        )

    def revive(self, story: str) -> None:
        """Note that a quiet story is active again."""
        self._execute("UPDATE open_stories SET quiet = 0 WHERE id = ?", (story,))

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

    def is_open(self, story: str, now: float) -> bool:
        """Whether a story still takes posts."""
        query = f"SELECT 1 FROM open_stories JOIN targets USING (id) WHERE id = :id AND {_IS_OPEN}"
        return self._execute(query, {"id": story, **self._times(now)}).fetchone() is not None

    def formed(self, story: str) -> Target | None:
        """A story that was formed from the stream, even if it is no longer watched."""
        query = "SELECT record FROM targets WHERE id = ? AND formed"
        row = self._execute(query, (story,)).fetchone()
        return msgspec.json.decode(row[0], type=Target) if row else None

    def formed_with(self, text: str) -> list[Target]:
        """The formed stories, watched or not, that have a field with just this text."""
        query = "SELECT record FROM targets WHERE formed AND instr(record, ?)"
        rows = self._execute(query, (msgspec.json.encode(text).decode(),))
        return [msgspec.json.decode(record, type=Target) for (record,) in rows]

    def rewrite(self, story: Target) -> None:
        """Change a formed story, leaving it watched or not as it is."""
        record = msgspec.json.encode(story).decode()
        self._execute("UPDATE targets SET record = ? WHERE id = ?", (record, story.id))

    def open_targets(self, now: float) -> list[str]:
        """The watched stories that still take posts, the latest first."""
        rows = self._execute(
            f"""
            SELECT id FROM open_stories CROSS JOIN targets USING (id)
            WHERE watched AND json_extract(record, '$.kind') = 'story' AND {_IS_OPEN}
            ORDER BY json_extract(record, '$.time') DESC, id
            """,
            self._times(now),
        )
        return [story for (story,) in rows]

    def all_ids(self) -> list[str]:
        """The watched stories, open or closed, the latest first."""
        rows = self._execute(
            "SELECT id FROM targets WHERE watched AND json_extract(record, '$.kind') = 'story'"
            " ORDER BY json_extract(record, '$.time') DESC NULLS FIRST, id"
        )
        return [story for (story,) in rows]

    def tended(self) -> list[Target]:
        """The formed stories, removed ones too, that have judgments or placed articles."""
        rows = self._execute(
            "SELECT record FROM targets WHERE formed AND id IN"
            " (SELECT target FROM judgments UNION SELECT story FROM story_placements)"
        )
        return [msgspec.json.decode(record, type=Target) for (record,) in rows]

    def add_article(self, story: str, document: int, time: float) -> None:
        """Note the story that an article joined. The row waits for others, until it is needed."""
        self._unwritten.append((document, story, time))

    def save_articles(self) -> None:
        """Write the rows that wait."""
        if self._unwritten:
            query = "REPLACE INTO story_articles VALUES (?, ?, ?)"
            self._connection.executemany(query, self._unwritten)
            self._unwritten.clear()

    def remove_article(self, document: int) -> None:
        """Take an article out of its story."""
        self.save_articles()
        self._execute("DELETE FROM story_articles WHERE document = ?", (document,))

    def story_of(self, document: str) -> str | None:
        """The story that an article joined."""
        self.save_articles()
        query = "SELECT story FROM story_articles JOIN documents ON number = document WHERE id = ?"
        row = self._execute(query, (document,)).fetchone()
        return row[0] if row else None

    def articles(self, story: str, most: int = -1) -> list[tuple[Document, int]]:
        """A story's articles in order, each standing for its copies and with their number."""
        self.save_articles()
        rows = self._execute(
            """
            SELECT record, others FROM documents JOIN (
                SELECT min(document) AS number, count(*) - 1 AS others
                FROM story_articles LEFT JOIN copies USING (document)
                CROSS JOIN documents d ON d.number = document
                WHERE story = ? AND json_extract(d.record, '$.deleted') IS NOT 1
                GROUP BY coalesce(original, document) ORDER BY 1 LIMIT ?
            ) USING (number) ORDER BY number
            """,
            (story, most),
        )
        return [(_decode(record), others) for record, others in rows]

    def formed_only_of(self, story: str, is_such: Callable[[Document], bool]) -> bool:
        """Whether a story was formed, and has articles that all pass a test."""
        self.save_articles()
        rows = self._execute(
            "SELECT d.record FROM targets t CROSS JOIN story_articles ON story = t.id"
            " CROSS JOIN documents d ON d.number = document WHERE t.id = ? AND formed",
            (story,),
        )
        with closing(rows):
            passed = (is_such(_decode(record)) for (record,) in rows)
            return next(passed, False) and all(passed)

    def members(self, story: str) -> list[Kept]:
        """All of a story's articles in order, copies too."""
        self.save_articles()
        rows = self._execute(
            "SELECT number, arrival, record FROM story_articles JOIN documents ON number = document"
            " WHERE story = ? ORDER BY number",
            (story,),
        )
        return [(number, time, _decode(record)) for number, time, record in rows]

    def drop_candidates(self, story: str, documents: Iterable[int]) -> None:
        """Delete a story's assessments of some documents."""
        query = "DELETE FROM assessments WHERE document = ? AND target = ?"
        self._connection.executemany(query, ((number, story) for number in documents))

    def joined_since(self, time: float) -> Iterator[tuple[str, str]]:
        """Id and story of the articles that are dated or arrived at `time` or later, in order."""
        return self._execute(
            "SELECT id, story FROM story_articles JOIN documents ON number = document"
            " WHERE max(arrival, dated) >= ? ORDER BY number",
            (time,),
        )

    def ties_of(self, document: str) -> list[tuple[str, list[Tie]]]:
        """The open stories that a document has joined or is a candidate for, with its ties."""
        self.save_articles()
        rows = self._execute(
            """
            SELECT s.id, ties FROM documents d CROSS JOIN assessments a ON a.document = d.number
            CROSS JOIN open_stories s ON s.id = a.target WHERE d.id = :id
            UNION ALL
            SELECT story, NULL FROM documents JOIN story_articles ON document = number
            WHERE id = :id
            """,
            {"id": document},
        )
        return [(story, _decode_ties(ties or "[]")) for story, ties in sorted(dict(rows).items())]

    def strangers(self, story: str, documents: Sequence[int]) -> list[Kept]:
        """Those of some documents that are still kept, and are not yet candidates for a story."""
        rows = self._execute(
            """
            SELECT number, arrival, record FROM documents d
            WHERE number IN (SELECT value FROM json_each(?)) AND NOT EXISTS (
                SELECT 1 FROM assessments WHERE document = d.number AND target = ?
            ) ORDER BY number
            """,
            (msgspec.json.encode(documents).decode(), story),
        )
        return [(number, time, _decode(record)) for number, time, record in rows]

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

    def reactions(self, story: str, most: int) -> list[Reaction]:
        """A story's latest posts."""
        rows = self._execute(
            """
            SELECT d.number, record, (SELECT count(*) FROM likes WHERE likes.document = d.id)
            FROM assessments a JOIN documents d ON d.number = a.document
            WHERE target = ? ORDER BY a.document DESC LIMIT ?
            """,
            (story, most),
        )
        posts = ((number, _decode(record), likes) for number, record, likes in rows)
        return [
            Reaction(
                n, p.id, p.author, p.reply_to, p.quote_of, max(p.likes or 0, likes), p.replies or 0
            )
            for n, p, likes in posts
            if not p.deleted
        ]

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
            SELECT record, grade FROM standing j JOIN documents d ON d.id = j.document
            WHERE target = ? ORDER BY made, j.number
            """,
            (story,),
        )
        return [(_decode(record), grade) for record, grade in rows]

    def _times(self, now: float) -> dict[str, float]:
        """The clock, and for how long after its beginning a story is open whatever joins it."""
        hours = State(self._connection).settings().story_hours
        return {"now": now, "reach": max(QUIET, (hours or 0) * HOUR)}
