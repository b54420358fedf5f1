"""The unjudged candidates, and the mutes that keep some out. Triggers keep up with changes."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from citeworthy.model.records import Grade
from citeworthy.model.results import Copy, Mute
from citeworthy.store.search import search_condition
from citeworthy.text.search_terms import search_terms

Facet: TypeAlias = Literal["target", "source", "lang"]

_GROUPS = {"target": 40, "source": 20}
_BEST_OF_GROUP = 3
MOST_COPIES = 100


class Selection(Struct, frozen=True):
    """Which part of the inbox to look at. None is no limit; times are in seconds."""

    target: str | None = None
    source: str | None = None
    lang: str | None = None
    since: float | None = None
    until: float | None = None
    arrived_since: float | None = None
    search: str = ""


_CONDITIONS = {
    "target": "target = :target",
    "source": "source = :source",
    "lang": "lang = lower(:lang)",
    "since": "dated >= :since",
    "until": "dated < :until",
    "arrived_since": "arrival >= :arrived_since",
}

# Otherwise a few wire stories on thirty sites each would fill the pool.
_NO_EARLIER_COPY = """(document = original OR NOT EXISTS (
    SELECT 1 FROM inbox first WHERE first.document = inbox.original AND first.target = inbox.target
))"""


class Waiting(Struct, frozen=True, gc=False):
    """A candidate as it is stored. `original` is the first document with the same text.

    `weight` is below 1 once silence has settled it.
    """

    target: str
    document: int
    arrival: float
    record: str
    mentions: str
    ties: str
    layout: int
    features: bytes
    score: float
    original: int
    weight: float


class StoredInbox:
    """Queries on `inbox`, `inbox_counts` and `mutes`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def pool(
        self, selection: Selection, best: int, newest: int, also: Sequence[int] = ()
    ) -> list[Waiting]:
        """The best and the newest, and the best few of the leading targets and sources.

        `also` has the numbers of documents to take in besides.
        """
        given = msgspec.structs.asdict(selection)
        terms = search_terms(selection.search)
        found, words = search_condition(terms, "document")
        conditions = [sql for field, sql in _CONDITIONS.items() if given[field] is not None]
        if selection == Selection(selection.target):
            conditions.append(_NO_EARLIER_COPY)
        where = " AND ".join([*conditions, found, "1" if selection.target else "NOT formed"])
        some = f"SELECT document, target FROM inbox WHERE {where}"
        parts = [
            f"{some} ORDER BY score DESC, document DESC LIMIT :best",
            f"{some} ORDER BY document DESC LIMIT :newest",
            *([f"{some} AND document IN ({','.join(f'{n:d}' for n in also)})"] if also else []),
            *(_best_of_each(f, some) for f in _GROUPS if given[f] is None and not terms),
        ]
        rows = self._execute(
            f"""
            SELECT target, a.document, d.arrival, record, mentions, coalesce(ties, '[]'),
                layout, features, a.score, original, weight
            FROM ({" UNION ".join(f"SELECT * FROM ({part})" for part in parts)})
            CROSS JOIN inbox USING (document, target)
            CROSS JOIN assessments a USING (document, target)
            CROSS JOIN documents d ON d.number = a.document
            ORDER BY a.document, target
            """,
            {**given, **words, "best": best, "newest": newest},
        )
        return [Waiting(*row) for row in rows]

    def copies(self, candidate: Waiting) -> tuple[Copy, ...]:
        """The earliest of the other documents with the same text."""
        rows = self._execute(
            """
            SELECT id, coalesce(json_extract(record, '$.source'), ''),
                coalesce(json_extract(record, '$.url'), '')
            FROM documents WHERE number != :own AND number IN (
                SELECT :first UNION SELECT document FROM copies WHERE original = :first
            ) ORDER BY number LIMIT :most
            """,
            {"own": candidate.document, "first": candidate.original, "most": MOST_COPIES},
        )
        return tuple(Copy(*row) for row in rows)

    def counts(self, facet: Facet) -> dict[str, int]:
        """How many candidates wait for each target, or from each source or language."""
        return dict(self._execute("SELECT name, pairs FROM inbox_counts WHERE facet = ?", (facet,)))

    def set_scores(self, answers: Iterable[tuple[float, Grade, int, str]]) -> None:
        """Give pairs, by document number and target, a new score and grade."""
        for score, grade, *pair in answers:
            # Out and in again, which keeps the counts right.
            query = "DELETE FROM inbox WHERE document = ? AND target = ? RETURNING *"
            for row in self._execute(query, pair).fetchall():
                values = (*row[:3], score * row[5], grade, *row[5:])
                self._execute(f"INSERT INTO inbox VALUES ({', '.join('?' * len(row))})", values)

    def mutes(self) -> list[Mute]:
        """All that is muted."""
        rows = self._execute(
            """
            SELECT kind, name, coalesce((
                SELECT json_extract(record, '$.account.handle') FROM documents
                WHERE kind = 'author' AND author = name ORDER BY number DESC
            ), '') FROM mutes
            """
        )
        return [Mute(*row) for row in rows]

    def mute(self, mute: Mute) -> None:
        """Keep a site, source or author out."""
        self._execute("INSERT OR IGNORE INTO mutes VALUES (?, ?)", (mute.kind, mute.name))
        self._execute(
            "DELETE FROM inbox WHERE NOT EXISTS (SELECT 1 FROM unjudged u"
            " WHERE u.document = inbox.document AND u.target = inbox.target)"
        )

    def unmute(self, mute: Mute) -> bool:
        """Let it in again, and tell whether it was muted."""
        query = "DELETE FROM mutes WHERE kind = ? AND name = ?"
        if not self._execute(query, (mute.kind, mute.name)).rowcount:
            return False
        self._execute("INSERT OR IGNORE INTO inbox SELECT * FROM unjudged")
        return True


def _best_of_each(facet: str, some: str) -> str:
    return f"""
        SELECT document, target FROM (
            SELECT name FROM inbox_counts WHERE facet = '{facet}'
            ORDER BY (SELECT max(score) FROM inbox WHERE {facet} = name AND NOT formed) DESC
            LIMIT {_GROUPS[facet]}
        ) CROSS JOIN inbox WHERE (document, target) IN (
            {some} AND {facet} = name ORDER BY score DESC, document DESC LIMIT {_BEST_OF_GROUP}
        )
    """
