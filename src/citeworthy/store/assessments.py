"""The assessments: each candidate's mentions, features and score, as they were at arrival."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import add
from sqlite3 import Connection, Cursor

import msgspec

from citeworthy.model.records import Assessment, Grade, Mention, Tie
from citeworthy.store.bulk import insert_rows
from citeworthy.store.inbox_membership import InboxMembership
from citeworthy.store.mentions import decode_mentions, encode_mentions

_decode_ties = msgspec.json.Decoder(list[Tie]).decode

_UNJUDGED = """
NOT EXISTS (
    SELECT 1 FROM documents d JOIN judgments j ON j.document = d.id
    WHERE d.number = a.document AND j.target = a.target
)
"""
_INSERT = """
INSERT OR IGNORE INTO assessments
    (document, target, made, mentions, ties, weak, hindsight, layout, features, score, grade)
"""
_UNSCORED = (b"", None, None)

_encode = msgspec.json.Encoder().encode


def _columns(mentions: Sequence[Mention], ties: Sequence[Tie]) -> tuple[bytes, str | None, int]:
    """The columns `mentions`, `ties` and `weak`."""
    is_weak = bool(mentions or ties)
    for mention in mentions:
        is_weak &= mention.weak
    for tie in ties:
        is_weak &= tie.how in ("similar", "tag") or _is_found_again(tie)
    return encode_mentions(mentions), _encode(ties).decode() if ties else None, int(is_weak)


def _is_found_again(tie: Tie) -> bool:
    """Whether matching the document again would find the tie again."""
    return tie.how in ("author", "similar", "thread", "topic", "query") and not tie.member


class Example(msgspec.Struct, frozen=True, gc=False):
    """Stored features, and the grade that the pair came to have: None for silence."""

    layout: int
    features: bytes
    grade: Grade | None


class Assessments:
    """Queries on `assessments` and `feature_layouts`. A pair is added first, and scored later."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unwritten: list[tuple[object, ...]] = []
        self._is_buffering = False

    @contextmanager
    def buffering(self) -> Iterator[None]:
        """Let new pairs wait for their scores, so that each row is written once, and with others.

        This class's own queries see them. Any other query needs a `flush` first.
        """
        self._is_buffering = True
        try:
            yield
            self.flush()
        finally:
            self._is_buffering = False
            self._unwritten.clear()

    def flush(self) -> None:
        """Write the pairs that wait, without their scores."""
        if self._unwritten:
            insert_rows(self._connection, _INSERT, [row + _UNSCORED for row in self._unwritten])
            self._unwritten.clear()

    def layout(self, names: Sequence[str]) -> int:
        """The number that stands for this order of features."""
        key = (" ".join(names),)
        self._execute("INSERT OR IGNORE INTO feature_layouts (names) VALUES (?)", key)
        query = "SELECT number FROM feature_layouts WHERE names = ?"
        return int(self._execute(query, key).fetchone()[0])

    def layouts(self) -> dict[int, tuple[str, ...]]:
        """The names of the features in each layout."""
        rows = self._execute("SELECT number, names FROM feature_layouts")
        return {number: tuple(names.split()) for number, names in rows}

    def add(
        self,
        target: str,
        document: int,
        mentions: Sequence[Mention],
        ties: Sequence[Tie],
        *,
        made: float,
        layout: int,
        no_learning: bool,
        is_new: bool,
    ) -> bool:
        """Keep a pair, and tell whether it now waits for `set_scores`.

        A pair that is already there keeps its features and takes the new mentions. If the document
        `is_new`, there is no need to look.
        """
        key, found, is_hindsight = (document, target), _columns(mentions, ties), no_learning
        if not is_new:
            pair = "WHERE document = ? AND target = ?"
            update = f"UPDATE assessments SET mentions = ?, ties = ?, weak = ? {pair}"
            if self._execute(update, (*found, *key)).rowcount:
                return False
            is_hindsight |= bool(self._execute(f"SELECT 1 FROM outcomes {pair}", key).fetchone())
        self._unwritten.append((*key, made, *found, int(is_hindsight), layout))
        if not self._is_buffering:
            self.flush()
        return True

    def set_scores(
        self, pairs: Sequence[tuple[int, str]], answers: Sequence[tuple[bytes, float, Grade]]
    ) -> None:
        """Give all the pairs that wait, by document and target, their features, score and grade."""
        written = len(pairs) - len(self._unwritten)
        self._connection.executemany(
            "UPDATE assessments SET features = ?, score = ?, grade = ?"
            " WHERE document = ? AND target = ?",
            map(add, answers[:written], pairs),
        )
        insert_rows(self._connection, _INSERT, map(add, self._unwritten, answers[written:]))
        self._unwritten.clear()
        query = "SELECT number FROM assessments WHERE document = ? AND target = ?"
        [first] = self._execute(query, pairs[0]).fetchone()
        InboxMembership(self._connection).admit(first)

    def drop_unlearned(self, target: str, document: int) -> None:
        """Drop a pair's assessment, unless the ranker learns from it."""
        self._execute(
            f"""
            DELETE FROM assessments AS a WHERE target = ? AND document = ?
            AND {_UNJUDGED} AND NOT EXISTS (
                SELECT 1 FROM outcomes o WHERE o.document = a.document AND o.target = a.target
            )
            """,
            (target, document),
        )

    def clear_mentions(self, target: str, document: int) -> None:
        """Drop a pair's mentions, because the text that they point into has changed."""
        self._execute(
            "UPDATE assessments SET mentions = x'', weak = weak AND ties IS NOT NULL"
            " WHERE target = ? AND document = ?",
            (target, document),
        )

    def clear_details(self, target: str, document: int) -> None:
        """Drop the hashtags and links from a pair's ties, because their post was taken back."""
        _, ties = self.grounds(target, document)
        if any(tie.detail for tie in ties):
            bare = _encode([msgspec.structs.replace(tie, detail="") for tie in ties]).decode()
            query = "UPDATE assessments SET ties = ? WHERE target = ? AND document = ?"
            self._execute(query, (bare, target, document))

    def drop_unmatched(self, target: str, matched: set[int]) -> None:
        """Drop a target's unjudged assessments of documents other than those `matched`.

        One that rests on a tie that is not found again by matching, such as a link, stays.
        """
        query = f"SELECT number, document, ties FROM assessments a WHERE target = ? AND {_UNJUDGED}"
        stale = [
            (number,)
            for number, document, ties in self._execute(query, (target,))
            if document not in matched and all(map(_is_found_again, _decode_ties(ties or "[]")))
        ]
        self._connection.executemany("DELETE FROM assessments WHERE number = ?", stale)

    def grounds(self, target: str, document: int) -> tuple[list[Mention], list[Tie]]:
        """A pair's mentions and ties; none if it was never a candidate."""
        row = self._execute(
            "SELECT mentions, ties FROM assessments WHERE document = ? AND target = ?",
            (document, target),
        ).fetchone()
        return (decode_mentions(row[0]), _decode_ties(row[1] or "[]")) if row else ([], [])

    def latest_documents(self, target: str, most: int) -> list[int]:
        """The numbers of a target's latest candidates, oldest first."""
        query = "SELECT document FROM assessments WHERE target = ? ORDER BY document DESC LIMIT ?"
        return [number for (number,) in self._execute(query, (target, most))][::-1]

    def mentions_by_target(self, document: int) -> dict[str, list[Mention]]:
        """The mentions of each target for which a document has been assessed."""
        query = "SELECT target, mentions FROM assessments WHERE document = ?"
        return {target: decode_mentions(m) for target, m in self._execute(query, (document,))}

    def unanswered(self, since: float, before: float) -> list[tuple[str, int]]:
        """Target and document number of the open pairs assessed in a period, in order."""
        return self._execute(
            """
            SELECT target, document FROM assessments a JOIN targets t ON t.id = a.target
            WHERE made >= ? AND made < ? AND watched
            -- The editor is not shown a formed story's posts unless they open it.
            AND (NOT formed OR EXISTS (SELECT 1 FROM judgments j WHERE j.target = t.id))
            AND NOT EXISTS (
                SELECT 1 FROM outcomes o WHERE o.document = a.document AND o.target = a.target
            ) ORDER BY made, a.number
            """,
            (since, before),
        ).fetchall()

    def examples(self, before: float, most: int) -> list[Example]:
        """The latest pairs with an outcome, of those assessed before a time, oldest first."""
        rows = self._execute(
            """
            SELECT layout, features, o.grade
            FROM assessments a CROSS JOIN outcomes o USING (document, target)
            WHERE NOT hindsight AND a.made < ? ORDER BY a.number DESC LIMIT ?
            """,
            (before, most),
        )
        return [Example(*row) for row in rows][::-1]

    def since(self, time: float) -> Iterator[Assessment]:
        """The answers for the documents that are dated or arrived at `time` or later, in order."""
        rows = self._execute(
            """
            SELECT target, id, score, grade
            FROM assessments a JOIN documents d ON d.number = a.document
            WHERE max(arrival, dated) >= ? ORDER BY document, target
            """,
            (time,),
        )
        return (Assessment(*row) for row in rows)

    def _execute(self, query: str, values: Sequence[object] = ()) -> Cursor:
        self.flush()
        return self._connection.execute(query, values)
