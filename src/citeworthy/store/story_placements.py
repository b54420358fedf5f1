"""Where the editor has put articles, by merging, splitting or removing stories."""

from collections.abc import Iterable
from sqlite3 import Connection

import msgspec

from citeworthy.model.records import Target


class Placements:
    """Queries on `story_placements`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def all(self) -> dict[str, str]:
        """Each placed article's story, by the article's id."""
        return dict(self._execute("SELECT document, story FROM story_placements"))

    def put(self, placements: Iterable[tuple[str, str]]) -> None:
        """Place articles, each given by its id and that of its story."""
        self._connection.executemany("REPLACE INTO story_placements VALUES (?, ?)", placements)

    def pin(self, story: str) -> None:
        """Place a story's articles where they are now."""
        self._execute(
            "REPLACE INTO story_placements"
            " SELECT id, story FROM story_articles JOIN documents ON number = document"
            " WHERE story = ?",
            (story,),
        )

    def holds(self, story: str) -> bool:
        """Whether any article is placed in a story."""
        query = "SELECT 1 FROM story_placements WHERE story = ?"
        return self._execute(query, (story,)).fetchone() is not None

    def stories(self) -> list[tuple[Target, bool]]:
        """The stories in which articles are placed, each with whether it is watched."""
        rows = self._execute(
            "SELECT record, watched FROM targets WHERE id IN (SELECT story FROM story_placements)"
        )
        return [(msgspec.json.decode(row[0], type=Target), bool(row[1])) for row in rows]
