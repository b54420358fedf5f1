"""Full-text search of the documents that were candidates."""

from citeworthy.store.database import Database
from citeworthy.store.state import State
from citeworthy.text.search_terms import Term

_BATCH = 300
_MARK = "searchable up to"
# The letters that FTS5 does not fold. The view `searchable` replaces the same ones.
_FOLDS = str.maketrans(
    dict(zip("øØłŁđĐðÐħĦıёЁ", "oollddddhhiее", strict=True))
    | {"æ": "ae", "Æ": "ae", "œ": "oe", "Œ": "oe", "þ": "th", "Þ": "th", "ß": "ss"}
    | dict(zip("άέήίόύώϊϋΐΰΆΈΉΊΌΎΏ", "αεηιουωιυιυαεηιουω", strict=True))
    | dict(zip("أإآیکة", "ااايكه", strict=True))
    | dict.fromkeys(map(chr, [0x640, *range(0x64B, 0x653)]), "")
)


class SearchIndex:
    """Keeps `search` level with the assessments."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.connection.execute
        self._state = State(database.connection)

    def is_behind(self) -> bool:
        """Whether some candidates cannot be found yet."""
        query = "SELECT 1 FROM assessments WHERE number > ?"
        return self._execute(query, (self._done(),)).fetchone() is not None

    def extend(self) -> None:
        """Index a few more, in a transaction short enough that no judgment waits for it."""
        with self._database.writing(keeps_engines=True):
            done = self._done()
            batch = "SELECT * FROM assessments WHERE number > ? ORDER BY number LIMIT ?"
            self._execute(
                f"""
                INSERT INTO search (rowid, title, text, author) SELECT * FROM searchable
                WHERE number IN (SELECT document FROM ({batch}))
                AND number NOT IN (SELECT id FROM search_docsize)
                """,
                (done, _BATCH),
            )
            [last] = self._execute(f"SELECT max(number) FROM ({batch})", (done, _BATCH)).fetchone()
            self._state.put(_MARK, last or done)

    def _done(self) -> int:
        return self._state.get(_MARK, int) or 0


def search_condition(terms: list[Term], column: str) -> tuple[str, dict[str, str]]:
    """SQL that holds where the document numbered `column` fits the terms, and its parameters."""
    conditions = ["1"]
    values: dict[str, str] = {}
    for excluded, joint in ((False, " AND "), (True, " OR ")):
        negation = "NOT" if excluded else ""
        chosen = [term for term in terms if term.excluded == excluded]
        if phrases := [_phrase(term) for term in chosen if not term.unspaced]:
            values[name := f"term{len(values)}"] = joint.join(phrases)
            conditions.append(f"{column} {negation} IN (SELECT rowid FROM search(:{name}))")
        # The index takes a whole sentence of Chinese for one word, so the text itself is read.
        for term in chosen:
            if term.unspaced:
                values[name := f"term{len(values)}"] = term.text.translate(_FOLDS)
                conditions.append(
                    f"{negation} EXISTS (SELECT 1 FROM searchable s WHERE s.number = {column}"
                    f" AND instr(coalesce(s.title, '') || ' ' || s.text || ' ' || s.author,"
                    f" :{name}))"
                )
    return " AND ".join(conditions), values


def _phrase(term: Term) -> str:
    return f'"{term.text.translate(_FOLDS)}"' + "*" * term.is_prefix
