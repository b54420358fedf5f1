"""The rules for which assessments are in the inbox, applied whenever one of their inputs changes.

A scored pair is in it while its target is watched, its document is neither deleted nor muted, it
has not been dismissed, and neither that document nor a copy of it has been judged for the
target.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice, starmap
from operator import attrgetter, itemgetter
from sqlite3 import Connection

import msgspec
from msgspec.structs import astuple, replace

from citeworthy.model.records import Grade
from citeworthy.model.results import Mute
from citeworthy.store.bulk import insert_rows
from citeworthy.store.mutes import MuteFilter

SILENCE_WEIGHT = 0.2
"""What silence has settled stays in the inbox, but its score counts for this much in the order."""

_SCALE = 10_000
_WRITTEN_AT_ONCE = 10_000
_LISTED = "(SELECT value FROM json_each(:listed))"
_GROUP = "(SELECT :first UNION SELECT document FROM copies WHERE original = :first)"
_WITH_COPIES = f"""(
    WITH firsts AS (
        SELECT coalesce(original, value) AS first
        FROM {_LISTED} LEFT JOIN copies ON document = value
    )
    SELECT first FROM firsts UNION SELECT document FROM firsts JOIN copies ON original = first
)"""


class _Row(msgspec.Struct, gc=False):
    """A row of `inbox`. Its flags are 0 or 1, since sqlite3 is slow to bind a bool."""

    assessment: int
    document: int
    target: str
    formed: int
    score: int
    hidden: int
    silent: int
    dated: float
    origin: int
    original: int | None
    repeats: int
    rescored: int = 0


class _Provenance(msgspec.Struct, gc=False):
    """The fields of a stored document that the rules read."""

    source: str = ""
    lang: str = ""
    url: str = ""
    author: str = ""
    deleted: bool = False


_COLUMNS = ", ".join(_Row.__struct_fields__)
_decode = msgspec.json.Decoder(_Provenance).decode


class InboxMembership:
    """Writes `inbox` and `inbox_counts`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def admit(self, first: int) -> None:
        """Take in the assessments from a number on: after each batch, or once after many."""
        self._execute("DELETE FROM inbox WHERE assessment >= ?", (first,))
        self._insert(self._members("a.number >= :first", {"first": first}))

    def update_target(self, target: str) -> None:
        """Apply the rules again to a target's pairs."""
        self._update("a.target = :target", {"target": target})

    def update_documents(self, documents: Iterable[int], target: str | None = None) -> None:
        """Apply the rules again to some documents and their copies, for one target or all."""
        values = {"listed": msgspec.json.encode(list(documents)).decode(), "target": target}
        self._update(f"a.document IN {_WITH_COPIES} AND coalesce(a.target = :target, true)", values)

    def update_muted(self, mute: Mute) -> None:
        """Apply the rules again to the documents that a new or lifted mute covers."""
        rows = self._execute(
            "SELECT number, record FROM documents"
            " WHERE number IN (SELECT document FROM assessments)"
        )
        mutes = MuteFilter([(mute.kind, mute.name)])
        self.update_documents(n for n, record in rows if mutes.covers(_decode(record)))

    def settle(self, target: str, document: int) -> None:
        """Put a pair behind what is new, now that silence has settled it."""
        self._execute(
            """
            UPDATE inbox SET silent = 1, score = round(score * ?) WHERE NOT silent
            AND assessment = (SELECT number FROM assessments WHERE document = ? AND target = ?)
            """,
            (SILENCE_WEIGHT, document, target),
        )

    def reset(self, *, silence: bool = False) -> None:
        """Give rescored entries their scores at arrival again, and with `silence` settled ones."""
        which = "rescored OR silent" if silence else "rescored"
        numbers = [n for (n,) in self._execute(f"SELECT assessment FROM inbox WHERE {which}")]
        self._update(f"a.number IN {_LISTED}", {"listed": msgspec.json.encode(numbers).decode()})

    def rescore(self, answers: Iterable[tuple[int, float, Grade]]) -> None:
        """Give entries, by the number of their assessment, a new score and grade."""
        query = f"DELETE FROM inbox WHERE assessment = ? RETURNING {_COLUMNS}"
        self._insert(
            replace(row, score=_key(score, row.silent), hidden=is_hidden(grade), rescored=1)
            for number, score, grade in answers
            for row in starmap(_Row, self._execute(query, (number,)).fetchall())
        )

    def _update(self, condition: str, values: Mapping[str, object]) -> None:
        chosen = f"SELECT number FROM assessments a WHERE {condition}"
        self._execute(f"DELETE FROM inbox WHERE assessment IN ({chosen})", values)
        self._insert(self._members(condition, values))

    def _members(self, condition: str, values: Mapping[str, object]) -> Iterator[_Row]:
        """The rows for those of the chosen assessments that belong in the inbox."""
        # The plus keeps SQLite from reading every assessment just to have them in order.
        pairs = self._execute(
            f"""
            SELECT a.number, a.document, a.target, t.formed, a.score, a.grade, EXISTS (
                SELECT 1 FROM outcomes o
                WHERE o.document = a.document AND o.target = a.target AND o.grade IS NULL
            ) FROM assessments a CROSS JOIN targets t ON t.id = a.target
            WHERE {condition} AND t.watched AND a.score IS NOT NULL AND NOT EXISTS (
                SELECT 1 FROM dismissals x WHERE x.document = a.document AND x.target = a.target
            ) ORDER BY +a.document
            """,
            values,
        )
        mutes = MuteFilter.stored(self._connection)
        origins: dict[tuple[str, str], int] = {}
        admitted: set[tuple[int, str]] = set()
        for document, its_pairs in groupby(pairs, itemgetter(1)):
            record, dated, original, has_copies, is_judged = self._execute(
                """
                SELECT record, dated, original, EXISTS (SELECT 1 FROM copies WHERE original = ?1),
                    EXISTS (SELECT 1 FROM judgments j WHERE j.document = d.id)
                FROM documents d LEFT JOIN copies ON document = number WHERE number = ?1
                """,
                (document,),
            ).fetchone()
            provenance = _decode(record)
            if provenance.deleted or mutes.covers(provenance):
                continue
            key = (provenance.source, provenance.lang.lower())
            origin = origins.get(key) or origins.setdefault(key, self._origin(*key))
            first = original or document
            judged = self._judged_targets(first) if original or has_copies or is_judged else ()
            for number, _, target, formed, score, grade, silent in its_pairs:
                if target in judged:
                    continue
                repeats = original is not None and (
                    (first, target) in admitted or self._has_earlier(first, document, target)
                )
                if original or has_copies:
                    admitted.add((first, target))
                standing = (_key(score, silent), int(is_hidden(grade)), silent)
                yield _Row(
                    number,
                    document,
                    target,
                    formed,
                    *standing,
                    dated,
                    origin,
                    original,
                    int(repeats),
                )

    def _judged_targets(self, first: int) -> set[str]:
        rows = self._execute(
            "SELECT j.target FROM documents d CROSS JOIN judgments j ON j.document = d.id"
            f" WHERE d.number IN {_GROUP}",
            {"first": first},
        )
        return {target for (target,) in rows}

    def _has_earlier(self, first: int, document: int, target: str) -> bool:
        row = self._execute(
            "SELECT 1 FROM assessments a CROSS JOIN inbox ON assessment = a.number"
            f" WHERE a.document IN {_GROUP} AND +a.document < :own AND +a.target = :target",
            {"first": first, "own": document, "target": target},
        ).fetchone()
        return row is not None

    def _origin(self, source: str, lang: str) -> int:
        self._execute("INSERT OR IGNORE INTO origins (source, lang) VALUES (?, ?)", (source, lang))
        query = "SELECT number FROM origins WHERE source = ? AND lang = ?"
        return int(self._execute(query, (source, lang)).fetchone()[0])

    def _insert(self, rows: Iterator[_Row]) -> None:
        insert = f"INSERT OR FAIL INTO inbox ({_COLUMNS})"
        while some := list(islice(rows, _WRITTEN_AT_ONCE)):
            insert_rows(self._connection, insert, map(astuple, some))
            for facet in ("target", "origin"):
                kinds = Counter(map(attrgetter(facet, "formed", "hidden", "repeats"), some))
                insert_rows(
                    self._connection,
                    "INSERT OR FAIL INTO inbox_counts",
                    ((facet, *kind, entries) for kind, entries in kinds.items()),
                    "ON CONFLICT DO UPDATE SET entries = entries + excluded.entries",
                )


def is_hidden(grade: Grade) -> bool:
    """Whether an entry with this grade is left out unless it is asked or searched for."""
    return grade == "garbage"


def _key(score: float, silent: int) -> int:
    return round(score * _SCALE * (SILENCE_WEIGHT if silent else 1))
