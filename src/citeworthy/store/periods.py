"""What was known of a period's documents before its end. Shortlists are ranked on this alone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from citeworthy.model.records import Document, Grade

MOST_DOCUMENTS = 50_000
"""Of a period with more, the candidates and then the latest are read."""

_decode = msgspec.json.Decoder(Document).decode
_TIME = "min(dated, arrival)"
_IN_PERIOD = f"{_TIME} >= :since AND {_TIME} < :until"


class DocumentRow(NamedTuple):
    """A document with the story that it joined, the first with its text, and the likes seen."""

    number: int
    time: float
    address: str
    story: str
    in_watched_story: bool
    original: int
    likes: int
    document: Document


class Periods:
    """Queries across the documents, assessments and judgments, by time."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def documents(self, since: float, until: float, last: int) -> Iterator[DocumentRow]:
        """A period's documents up to the number `last`, in order of time."""
        values = {"since": since, "until": until, "last": last, "most": MOST_DOCUMENTS}
        where = f"{_IN_PERIOD} AND +number <= :last"
        count = f"SELECT count(*) FROM documents WHERE {where}"
        if self._execute(count, values).fetchone()[0] > MOST_DOCUMENTS:
            where = f"""number IN (
                SELECT number FROM documents d WHERE {where}
                ORDER BY EXISTS (SELECT 1 FROM assessments WHERE document = d.number) DESC,
                    number DESC LIMIT :most
            )"""
        rows = self._execute(
            f"""
            SELECT number, {_TIME}, coalesce(address, ''), coalesce(s.story, ''),
                s.story IS NOT NULL AND EXISTS (
                    SELECT 1 FROM targets t WHERE t.id = s.story AND watched
                ),
                coalesce(original, number),
                (SELECT count(*) FROM likes l
                    WHERE l.document = d.id AND coalesce(l.time < :until, 1)),
                record
            FROM documents d LEFT JOIN story_articles s ON s.document = number
            LEFT JOIN copies c ON c.document = number
            WHERE {where} ORDER BY {_TIME}, number
            """,
            values,
        )
        return (DocumentRow(*row[:-1], _decode(row[-1])) for row in rows)  # type: ignore[call-arg]

    def candidates(
        self, first: int, last: int, until: float
    ) -> list[tuple[int, str, float, Grade]]:
        """Document number, target, score and grade at arrival of the pairs in a range."""
        return self._execute(
            """
            SELECT document, target, score, grade FROM assessments a
            CROSS JOIN targets t ON t.id = target
            WHERE document BETWEEN ? AND ? AND watched AND score IS NOT NULL
            AND (made < ? OR NOT formed)
            """,
            (first, last, until),
        ).fetchall()

    def stories(self, targets: Iterable[str]) -> dict[str, bool]:
        """Those of some targets that are stories, each with whether it was formed."""
        return dict(
            self._execute(
                "SELECT id, formed FROM targets WHERE id IN (SELECT value FROM json_each(?))"
                " AND json_extract(record, '$.kind') = 'story'",
                (_listed(targets),),
            )
        )

    def begun_before(self, stories: Iterable[str], document: int) -> set[str]:
        """Those of some stories that have a candidate before a document."""
        rows = self._execute(
            "SELECT value FROM json_each(?)"
            " WHERE EXISTS (SELECT 1 FROM assessments WHERE target = value AND document < ?)",
            (_listed(stories), document),
        )
        return {story for (story,) in rows}

    def judgments(self, since: float, until: float) -> list[tuple[str, str, Grade, float]]:
        """Document id, target, grade and time of the judgments made in a period, in order."""
        return self._execute(
            "SELECT document, target, grade, made FROM judgments"
            " WHERE made >= ? AND made < ? ORDER BY made, number",
            (since, until),
        ).fetchall()

    def author_records(
        self, authors: Iterable[str], since: float, until: float, last: int
    ) -> tuple[Counter[str], Counter[str], int]:
        """Of a period's documents: each author's cited ones, all theirs, and everybody's."""
        values = {"since": since, "until": until, "last": last}
        cited = self._execute(
            f"""
            SELECT coalesce(author, ''), count(*) FROM documents WHERE +{_IN_PERIOD} AND id IN (
                SELECT document FROM editions CROSS JOIN edition_documents ON edition = number
                WHERE deadline >= :since AND deadline < :until AND role = 'cited'
                UNION SELECT document FROM judgments
                WHERE made >= :since AND made < :until AND grade = 'vital'
            ) GROUP BY 1
            """,
            values,
        ).fetchall()
        if not cited:
            return Counter(), Counter(), 0
        query = f"SELECT min(number), count(*) FROM documents WHERE {_IN_PERIOD}"
        first, everybody = self._execute(query, values).fetchone()
        written = self._execute(
            "SELECT value, (SELECT count(*) FROM documents"
            " WHERE author = value AND number BETWEEN ? AND ?) FROM json_each(?)",
            (first, last, _listed(authors)),
        )
        return Counter(dict(cited)), Counter(dict(written)), everybody

    def targets_of(self, document: str) -> list[tuple[str, int, Grade]]:
        """A document's watched targets, the likeliest first, each with its number and grade."""
        return self._execute(
            """
            SELECT target, d.number, grade FROM documents d
            CROSS JOIN assessments a ON document = d.number
            CROSS JOIN targets t ON t.id = target
            WHERE d.id = ? AND watched AND grade != 'garbage' ORDER BY score DESC, target
            """,
            (document,),
        ).fetchall()

    def has_own_targets(self) -> bool:
        """Whether the editor watches anything."""
        query = "SELECT 1 FROM targets WHERE formed = 0 AND watched"
        return self._execute(query).fetchone() is not None


def _listed(values: Iterable[str]) -> str:
    return msgspec.json.encode(list(values)).decode()
