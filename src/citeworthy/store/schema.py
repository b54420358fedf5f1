"""The schema, as the steps that build it. A file's version is the number of steps it has had.

A step is a numbered folder in `migrations/`, and runs its SQL files in order of name. To change
the schema, add a step. A released step is never edited.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from sqlite3 import Connection, complete_statement

import msgspec

from citeworthy.store.state import as_json
from citeworthy.text.urls import canonical_url, site_of

Migration = Callable[[Connection], None]

APPLICATION_ID = int.from_bytes(b"Cite")


def _run_step(folder: Path, connection: Connection) -> None:
    connection.create_function("canonical_url", 1, canonical_url)
    connection.create_function("site_of", 1, site_of)
    connection.create_function("msgpack_to_json", 1, lambda v: as_json(msgspec.msgpack.decode(v)))
    # executescript would commit, and a step must be all or nothing.
    for path in sorted(folder.glob("*.sql")):
        for statement in _statements(path.read_text("utf-8")):
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if complete_statement(statement):
            yield statement
            statement = ""
    yield statement


_STEPS = sorted(Path(__file__).with_name("migrations").glob("[0-9]*"), key=lambda p: int(p.name))
MIGRATIONS: list[Migration] = [partial(_run_step, folder) for folder in _STEPS]
