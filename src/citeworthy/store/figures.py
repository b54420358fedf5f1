"""Counts for the desk's charts. Each looks at a bounded number of the latest assessments."""

from sqlite3 import Connection

from citeworthy.model.records import DAY, Grade
from citeworthy.model.results import Yield

LATEST = 50_000

_ANSWERED = """
SELECT a.grade AS suggested, d.number, d.dated, d.record,
    (SELECT grade FROM standing j WHERE j.document = d.id AND j.target = a.target) AS given
FROM ({} LIMIT :latest) a CROSS JOIN documents d ON d.number = a.document
"""
_OF_ALL = _ANSWERED.format("SELECT * FROM assessments ORDER BY number DESC")
_OF_TARGET = _ANSWERED.format(
    "SELECT * FROM assessments WHERE target = :target ORDER BY document DESC"
)
# Every judgment counts, however old, and whether or not its document was ever a candidate.
_JUDGED = """
SELECT coalesce(a.made, d.arrival) AS made, a.grade AS suggested, j.grade AS given, 0 AS silent
FROM standing j CROSS JOIN targets t ON t.id = j.target CROSS JOIN documents d ON d.id = j.document
LEFT JOIN assessments a ON a.document = d.number AND a.target = j.target WHERE watched
"""
_UNJUDGED = """
SELECT a.made, a.grade, NULL,
    EXISTS (SELECT 1 FROM outcomes o WHERE o.document = a.document AND o.target = a.target)
    OR EXISTS (SELECT 1 FROM passed_over p WHERE p.document = d.id AND p.target = a.target)
FROM (
    SELECT a.* FROM assessments a CROSS JOIN targets t ON t.id = a.target
    WHERE watched AND NOT formed ORDER BY number DESC LIMIT :latest
) a CROSS JOIN documents d ON d.number = a.document
WHERE NOT EXISTS (SELECT 1 FROM judgments j WHERE j.document = d.id AND j.target = a.target)
"""


def _is_hit(column: str) -> str:
    return f"coalesce({column} IN ('vital', :positive), 0)"


class Figures:
    """Queries across assessments, judgments and documents. A day is counted from 1970, in UTC."""

    def __init__(self, connection: Connection, positive: Grade) -> None:
        self._execute = connection.execute
        self._values = {"positive": positive, "latest": LATEST, "day": DAY}

    def candidates_by_day(self, target: str, now: float) -> list[tuple[int, int, int]]:
        """Each day with a target's candidates by their own dates, how many, and how many cited."""
        return self._execute(
            f"""
            SELECT CAST(min(dated, :now) / :day AS INTEGER) AS day,
                count(*), sum({_is_hit("given")})
            FROM ({_OF_TARGET})
            WHERE {_is_hit("given")} OR (given IS NOT 'garbage' AND suggested != 'garbage')
            GROUP BY day ORDER BY day
            """,
            {**self._values, "target": target, "now": now},
        ).fetchall()

    def uptake_by_day(self) -> list[tuple[int, ...]]:
        """Each day of arrival that has anything to count, with the counts of an `Uptake`."""
        return self._execute(
            f"""
            SELECT CAST(made / :day AS INTEGER) AS day, sum(shown), sum(shown AND cited),
                sum(shown AND judged AND NOT cited), sum(cited AND NOT shown),
                sum(cited AND suggested IS NULL), sum(shown AND silent), sum(judged)
            FROM (
                SELECT *, {_is_hit("suggested")} AS shown, {_is_hit("given")} AS cited,
                    given IS NOT NULL AS judged FROM ({_JUDGED} UNION ALL {_UNJUDGED})
            ) WHERE shown OR judged GROUP BY day ORDER BY day
            """,
            self._values,
        ).fetchall()

    def yields(self) -> list[Yield]:
        """Each source's documents, the most cited source first."""
        rows = self._execute(
            f"""
            SELECT source, count(*), sum(judged), sum(cited) FROM (
                SELECT coalesce(json_extract(record, '$.source'), '') AS source,
                    count(given) > 0 AS judged, max({_is_hit("given")}) AS cited
                FROM ({_OF_ALL}) GROUP BY number
            ) GROUP BY source ORDER BY 4 DESC, 2 DESC, source
            """,
            self._values,
        )
        return [Yield(*row) for row in rows]

    def latest_features(self, most: int) -> list[tuple[int, bytes]]:
        """The layouts and features of the latest candidates."""
        query = "SELECT layout, features FROM assessments ORDER BY number DESC LIMIT ?"
        return self._execute(query, (most,)).fetchall()
