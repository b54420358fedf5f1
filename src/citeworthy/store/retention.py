"""When documents came in, which of the old ones can go, and what they leave behind."""

from collections.abc import Sequence
from math import ceil
from sqlite3 import Connection
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from citeworthy.model.records import HOUR, Document

StrayKind: TypeAlias = Literal["likes", "follows"]

_LISTED = "(SELECT value FROM json_each(:listed))"

# Only a guessed name, a likeness, a tag or its company speaks for the pair, and no grading has.
# Until silence has settled it, the ranker has yet to learn from it.
_DISMISSED = """
a.weak AND a.grade IS 'garbage' AND a.made < :settled
AND NOT EXISTS (
    SELECT 1 FROM inbox i
    WHERE i.assessment = a.number AND NOT i.hidden
)
"""
_TRAINED_ON = "o.number > (SELECT max(number) FROM outcomes) - :trained_on"
_UNWANTED_PAIRS = f"""
SELECT number FROM assessments a WHERE document IN {_LISTED} AND {_DISMISSED} AND NOT EXISTS (
    SELECT 1 FROM documents d WHERE d.number = a.document AND (
        EXISTS (
            SELECT 1 FROM judgments j INDEXED BY judgments_by_pair
            WHERE j.document = d.id AND j.target = a.target
        ) OR EXISTS (SELECT 1 FROM passed_over p WHERE p.document = d.id AND p.target = a.target)
    )
) AND NOT EXISTS (
    SELECT 1 FROM outcomes o WHERE o.document = a.document AND o.target = a.target AND {_TRAINED_ON}
)
"""
_UNWANTED_DOCUMENTS = f"""
SELECT number FROM documents d WHERE number IN {_LISTED} AND NOT EXISTS (
    SELECT 1 FROM assessments a CROSS JOIN targets t ON t.id = a.target
    WHERE a.document = d.number AND (watched OR NOT formed) AND NOT ({_DISMISSED})
)
AND NOT EXISTS (SELECT 1 FROM judgments j WHERE j.document = d.id)
AND NOT EXISTS (SELECT 1 FROM passed_over p WHERE p.document = d.id)
AND NOT EXISTS (SELECT 1 FROM edition_documents e WHERE e.document = d.id)
AND NOT EXISTS (SELECT 1 FROM corrections c WHERE c.document = d.id)
AND NOT EXISTS (SELECT 1 FROM chosen_copies c WHERE c.document = d.id)
AND NOT EXISTS (SELECT 1 FROM story_placements s WHERE s.document = d.id)
AND NOT EXISTS (SELECT 1 FROM tagged_posts p WHERE p.document = d.id)
AND NOT EXISTS (
    SELECT 1 FROM story_articles s CROSS JOIN targets t ON t.id = s.story
    WHERE s.document = d.number AND watched
)
AND NOT EXISTS (SELECT 1 FROM outcomes o WHERE o.document = d.number AND {_TRAINED_ON})
"""
# The history notes every post of a conversation, and by itself would keep that for a year.
_DROP_PLACES = (
    # A thread goes with its last post, unless it is a story or began with a candidate.
    f"""
    DELETE FROM history WHERE rowid IN (
        SELECT t.rowid FROM documents d
        CROSS JOIN history p ON p.name = 'posts' AND p.key = d.id
        CROSS JOIN history t ON t.name = 'threads' AND t.key = json_extract(d.record, '$.thread')
        WHERE d.number IN {_LISTED} AND t.expires <= p.expires
        AND NOT EXISTS (SELECT 1 FROM targets WHERE id = t.key AND watched)
        AND NOT EXISTS (
            SELECT 1 FROM documents root CROSS JOIN assessments a ON a.document = root.number
            WHERE root.id = t.key AND root.number NOT IN {_LISTED} AND NOT ({_DISMISSED})
        )
    )
    """,
    f"""
    DELETE FROM history WHERE name = 'posts'
    AND key IN (SELECT id FROM documents WHERE number IN {_LISTED})
    """,
)
_SPENT_STORY = """
formed = 1 AND NOT watched AND id NOT IN (SELECT id FROM open_stories)
AND NOT EXISTS (SELECT 1 FROM judgments WHERE target = targets.id)
AND NOT EXISTS (SELECT 1 FROM assessments WHERE target = targets.id)
AND NOT EXISTS (SELECT 1 FROM story_articles WHERE story = targets.id)
"""
# Only a live source gives a like or a follow a `key`.
_STRAYS = {
    "likes": """
        SELECT DISTINCT document FROM likes WHERE document NOT IN (SELECT id FROM documents)
        AND (:imported OR key IS NOT NULL)
    """,
    "follows": """
        SELECT DISTINCT follower FROM follows WHERE time IS NOT NULL
        AND (:imported OR key IS NOT NULL)
        AND follower NOT IN (SELECT ltrim(author, '@') FROM documents WHERE author IS NOT NULL)
    """,
}
_DROP_STRAYS = {
    "likes": "DELETE FROM likes WHERE document IN ({})",
    "follows": "DELETE FROM follows WHERE time IS NOT NULL AND follower IN ({})",
}


class Training(NamedTuple):
    """It reads the latest `trained_on` outcomes, and waits for the pairs made since `settled`."""

    trained_on: int
    settled: float


class Retention:
    """Queries on `receipts` and `strays`, and the deletions. Times are the machine's."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def lacks_receipt(self) -> bool:
        """Whether documents have come in since `note_receipt`."""
        query = """
            SELECT 1 FROM documents
            WHERE number > coalesce((SELECT document FROM receipts ORDER BY time DESC), 0)
        """
        return self._execute(query).fetchone() is not None

    def note_receipt(self, now: float) -> None:
        """Note that all the documents were here by now. A clock that was set back ages none."""
        self._execute(
            """
            REPLACE INTO receipts SELECT max(:time, coalesce(max(time), :time)),
                (SELECT coalesce(max(number), 0) FROM documents) FROM receipts
            """,
            {"time": ceil(now / HOUR) * HOUR},
        )

    def received_by(self, time: float) -> int:
        """The number of the last document that had come in by a time, or 0."""
        query = "SELECT document FROM receipts WHERE time <= ? ORDER BY time DESC"
        return int((self._execute(query, (time,)).fetchone() or [0])[0])

    def numbers(self, after: int, until: int, most: int, *, imported: bool) -> list[int]:
        """The first of the fetched documents in a range, or of the `imported` ones too."""
        table, column = ("documents", "number") if imported else ("fetched", "document")
        query = (
            f"SELECT {column} FROM {table} WHERE {column} BETWEEN ? + 1 AND ? ORDER BY 1 LIMIT ?"
        )
        return [number for (number,) in self._execute(query, (after, until, most))]

    def fetched(self, numbers: Sequence[int]) -> list[int]:
        """Those of some documents that the editor has not imported."""
        query = f"SELECT document FROM fetched WHERE document IN {_LISTED}"
        return [number for (number,) in self._execute(query, _listing(numbers))]

    def any_unwanted(self, numbers: Sequence[int], training: Training) -> bool:
        """Whether `drop_unwanted` would find anything."""
        query = f"SELECT EXISTS ({_UNWANTED_DOCUMENTS}) OR EXISTS ({_UNWANTED_PAIRS})"
        values = _listing(numbers) | training._asdict()
        return bool(self._execute(query, values).fetchone()[0])

    def drop_unwanted(self, numbers: Sequence[int], training: Training) -> list[Document]:
        """Delete and return those that nothing holds on to; the rest lose their dismissed pairs."""
        values = _listing(numbers) | training._asdict()
        unwanted = _listing([number for (number,) in self._execute(_UNWANTED_DOCUMENTS, values)])
        for query in _DROP_PLACES:
            self._execute(query, values | unwanted)
        self._execute(f"DELETE FROM fetched WHERE document IN {_LISTED}", unwanted)
        query = f"DELETE FROM documents WHERE number IN {_LISTED} RETURNING record"
        rows = self._execute(query, unwanted).fetchall()
        self._execute(f"DELETE FROM assessments WHERE number IN ({_UNWANTED_PAIRS})", values)
        return [msgspec.json.decode(record, type=Document) for (record,) in rows]

    def spent_stories(self) -> list[str]:
        """The formed stories that have closed, and of which nothing is left."""
        return [story for (story,) in self._execute(f"SELECT id FROM targets WHERE {_SPENT_STORY}")]

    def drop_stories(self, stories: Sequence[str]) -> None:
        """Delete those of some stories that are still spent."""
        query = f"DELETE FROM targets WHERE id IN {_LISTED} AND +{_SPENT_STORY}"
        self._execute(query, _listing(stories))

    def strays(self, kind: StrayKind, *, imported: bool) -> list[str]:
        """The liked documents that are not kept, or the followers who wrote none that is."""
        return [key for (key,) in self._execute(_STRAYS[kind], {"imported": imported})]

    def drop_strays(self, kind: StrayKind, keys: Sequence[str], now: float, since: float) -> None:
        """Note strays, and delete the likes or follows of those that were such `since` a time."""
        self._connection.executemany(
            "INSERT INTO strays VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET checked = excluded.checked",
            ((kind, key, now, now) for key in keys),
        )
        old = f"SELECT key FROM strays WHERE kind = :kind AND key IN {_LISTED} AND since <= :since"
        values = {**_listing(keys), "kind": kind, "since": since}
        self._execute(_DROP_STRAYS[kind].format(old), values)

    def forget(self, checked_before: float, received_before: float) -> None:
        """Drop the notes of what strays no longer, and the receipts that a later one covers."""
        self._execute("DELETE FROM strays WHERE checked < ?", (checked_before,))
        self._execute(
            "DELETE FROM receipts WHERE time < (SELECT max(time) FROM receipts WHERE time <= ?)",
            (received_before,),
        )


def _listing(values: Sequence[int | str]) -> dict[str, str]:
    return {"listed": msgspec.json.encode(values).decode()}
