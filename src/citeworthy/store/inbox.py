"""Reading the inbox, and the mutes that keep some candidates out of it."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from citeworthy.model.records import Document
from citeworthy.model.results import Copy, Mute
from citeworthy.store.backlog import UNHANDLED
from citeworthy.store.inbox_membership import SILENCE_WEIGHT, InboxMembership
from citeworthy.store.search import search_condition
from citeworthy.text.search_terms import search_terms

Facet: TypeAlias = Literal["target", "source", "lang"]

_GROUPS = {"target": 40, "origin": 20}
_BEST_OF_GROUP = 3
_READ_FOR_SOURCES = 5_000
MOST_COPIES = 100


class Selection(Struct, frozen=True):
    """Which part of the inbox to look at. None is no limit; times are in seconds.

    `not_before` and `before` choose a side of the date at which the backlog begins.
    """

    target: str | None = None
    source: str | None = None
    lang: str | None = None
    since: float | None = None
    until: float | None = None
    arrived_since: float | None = None
    search: str = ""
    not_before: float | None = None
    before: float | None = None

    @property
    def is_filtered(self) -> bool:
        """Whether it asks for less than all of a target's recent entries."""
        return self != Selection(self.target, not_before=self.not_before)


_CONDITIONS = {
    "target": "target = :target",
    "source": "origin IN (SELECT number FROM origins WHERE source = :source)",
    "lang": "+origin IN (SELECT number FROM origins WHERE lang = lower(:lang))",
    "since": "dated >= :since",
    "until": "dated < :until",
    "not_before": "dated >= :not_before",
    "before": "dated < :before",
    "arrived_since": "(SELECT arrival FROM documents WHERE number = document) >= :arrived_since",
}

# Otherwise a few wire stories on thirty sites each would fill the pool.
_NO_EARLIER_COPY = """(NOT repeats OR NOT EXISTS (
    SELECT 1 FROM assessments a CROSS JOIN inbox first ON first.assessment = a.number
    WHERE a.document = inbox.original AND a.target = inbox.target
    AND coalesce(first.dated >= :not_before, true)
))"""


class Waiting(Struct, frozen=True, gc=False):
    """A candidate as it is stored. `original` is the first document with the same text.

    `revision` changes with the document. `weight` is below 1 once silence has settled the pair.
    """

    assessment: int
    target: str
    document: int
    arrival: float
    revision: int | None
    mentions: bytes
    ties: str
    layout: int
    features: bytes
    score: float
    original: int
    weight: float
    is_counted_as_hidden: bool
    dated: float


class StoredInbox:
    """Queries on `inbox`, `inbox_counts` and `mutes`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self._membership = InboxMembership(connection)

    def pool(
        self, selection: Selection, best: int, newest: int, also: Sequence[int] = ()
    ) -> list[Waiting]:
        """The best and the latest by date, and the best few of the leading targets and sources.

        `also` has the numbers of documents to take in besides.
        """
        where, values = _condition(selection)
        if not selection.is_filtered:
            where += f" AND {_NO_EARLIER_COPY}"
        some = f"SELECT assessment FROM inbox WHERE {where}"
        parts = [
            f"{some} ORDER BY score DESC, assessment DESC LIMIT :best",
            f"{some} ORDER BY dated DESC, assessment DESC LIMIT :newest",
        ]
        if also:
            parts.append(f"{some} AND document IN ({','.join(f'{n:d}' for n in also)})")
        if not search_terms(selection.search):
            chosen = {"target": selection.target, "origin": selection.source}
            parts += (_best_of_each(f, some, selection) for f in _GROUPS if chosen[f] is None)
        rows = self._execute(
            f"""
            SELECT assessment, a.target, a.document, d.arrival,
                (SELECT number FROM revised WHERE document = a.document),
                mentions, coalesce(ties, '[]'), layout, features, a.score,
                coalesce(original, a.document), iif(silent, :silence, 1.0), hidden AND NOT repeats,
                min(d.dated, d.arrival)
            FROM ({" UNION ".join(f"SELECT * FROM ({part})" for part in parts)})
            CROSS JOIN inbox USING (assessment)
            CROSS JOIN assessments a ON a.number = assessment
            CROSS JOIN documents d ON d.number = a.document
            ORDER BY a.document, a.target
            """,
            {**values, "best": best, "newest": newest, "silence": SILENCE_WEIGHT},
        )
        return [Waiting(*row) for row in rows]

    def count_hidden(self, selection: Selection) -> int:
        """How many entries were last graded as being about something else, copies aside."""
        where, values = _condition(selection)
        query = f"SELECT count(*) FROM inbox WHERE {where}"
        if selection == Selection(selection.target):
            which = "formed IN (0, 1) AND name = :target" if selection.target else "formed = 0"
            query = f"SELECT total(entries) FROM inbox_counts WHERE facet = 'target' AND {which}"
        return int(self._execute(f"{query} AND hidden AND NOT repeats", values).fetchone()[0])

    def other_targets(self, candidate: Waiting) -> list[str]:
        """The editor's other targets for which a document waits, the likeliest first."""
        rows = self._execute(
            "SELECT a.target FROM assessments a CROSS JOIN inbox i ON assessment = a.number"
            " WHERE a.document = ? AND a.target != ? AND NOT formed AND NOT hidden"
            " ORDER BY i.score DESC, a.target",
            (candidate.document, candidate.target),
        )
        return [target for (target,) in rows]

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

    def waiting_copies(self, candidate: Waiting) -> list[tuple[int, Document]]:
        """Those of a group that are in the inbox, with their numbers: any chosen, and the first."""
        rows = self._execute(
            """
            SELECT d.number, d.record
            FROM (SELECT :first AS member UNION SELECT document FROM copies WHERE original = :first)
            CROSS JOIN assessments a ON a.document = member AND a.target = :target
            CROSS JOIN inbox ON assessment = a.number CROSS JOIN documents d ON d.number = member
            LEFT JOIN chosen_copies c ON c.document = d.id
            ORDER BY c.number DESC, d.dated, d.number LIMIT :most
            """,
            {"first": candidate.original, "target": candidate.target, "most": MOST_COPIES},
        )
        return [(n, msgspec.json.decode(record, type=Document)) for n, record in rows]

    def counts(self, facet: Facet) -> dict[str, int]:
        """How many entries are shown for each of the editor's targets, source or language.

        Copies count once for a target, and each for its own source and language.
        """
        rows = (
            "name, sum(entries) FROM inbox_counts WHERE facet = 'target' AND NOT repeats"
            if facet == "target"
            else f"{'source' if facet == 'source' else 'lang'}, sum(entries)"
            " FROM inbox_counts JOIN origins ON number = name WHERE facet = 'origin'"
        )
        shown = "formed = 0 AND NOT hidden AND entries"
        return dict(self._execute(f"SELECT {rows} AND {shown} GROUP BY 1"))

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
        self._membership.update_muted(mute)

    def unmute(self, mute: Mute) -> bool:
        """Let it in again, and tell whether it was muted."""
        query = "DELETE FROM mutes WHERE kind = ? AND name = ?"
        if not self._execute(query, (mute.kind, mute.name)).rowcount:
            return False
        self._membership.update_muted(mute)
        return True


def _condition(selection: Selection) -> tuple[str, dict[str, object]]:
    """SQL that holds for the selected rows of `inbox`, and its parameters."""
    given = msgspec.structs.asdict(selection)
    found, words = search_condition(search_terms(selection.search), "document")
    conditions = [sql for field, sql in _CONDITIONS.items() if given[field] is not None]
    conditions += [found] if selection.target else [found, "NOT formed", UNHANDLED]
    return " AND ".join(conditions), given | words


def _best_of_each(facet: str, some: str, selection: Selection) -> str:
    if selection.target:
        # No index has a target's entries by source, so they are read once for all sources.
        ranked = some.replace("SELECT assessment", "SELECT assessment, origin, score", 1)
        return f"""
            SELECT assessment FROM (
                SELECT assessment, max(score) OVER (PARTITION BY origin) AS top, origin,
                    row_number() OVER (PARTITION BY origin ORDER BY score DESC, assessment DESC)
                        AS place
                FROM ({ranked} ORDER BY score DESC LIMIT {_READ_FOR_SOURCES})
            ) WHERE place <= {_BEST_OF_GROUP}
            ORDER BY top DESC, origin LIMIT {_GROUPS[facet] * _BEST_OF_GROUP}
        """
    return f"""
        SELECT assessment FROM (
            SELECT name FROM inbox_counts
            WHERE facet = '{facet}' AND formed = 0 AND NOT hidden AND entries GROUP BY name
            ORDER BY (SELECT max(score) FROM inbox WHERE {facet} = name AND NOT formed) DESC
            LIMIT {_GROUPS[facet]}
        ) CROSS JOIN inbox WHERE assessment IN (
            {some} AND {facet} = name ORDER BY score DESC, assessment DESC LIMIT {_BEST_OF_GROUP}
        )
    """
