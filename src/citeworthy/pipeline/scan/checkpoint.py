"""A scan's results on disk, so that they come out in order and survive an interruption."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from citeworthy.model.errors import InputError
from citeworthy.pipeline.scan.pieces import Result

_APPLICATION_ID = int.from_bytes(b"Scan")
# `place` is a file's index among the inputs of the present run, if it is one of them.
_SCHEMA = f"""
BEGIN EXCLUSIVE;
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, fingerprint, finished, place);
CREATE INDEX IF NOT EXISTS files_by_fingerprint ON files (fingerprint);
CREATE TABLE IF NOT EXISTS outcomes (file, piece, outcome);
CREATE INDEX IF NOT EXISTS outcomes_in_order ON outcomes (file, piece);
CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, file, piece, time, record);
CREATE INDEX IF NOT EXISTS documents_by_file ON documents (file, piece, time);
DELETE FROM outcomes WHERE file IN (SELECT id FROM files WHERE NOT finished);
DELETE FROM documents WHERE file IN (SELECT id FROM files WHERE NOT finished);
DELETE FROM files WHERE NOT finished;
UPDATE files SET place = NULL;
COMMIT;
"""
_decode = msgspec.msgpack.Decoder(Result).decode


class Checkpoint:
    """A SQLite file that one scan has to itself. Without a path it is temporary."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        with self._explained():
            self._database = sqlite3.connect(path or "", timeout=0)
            try:
                self._take_over()
            except BaseException:
                self._database.close()
                raise

    def enter(self, fingerprint: str | None, place: int) -> tuple[int, bool]:
        """A number for a file, and whether it is finished. With no fingerprint it never is."""
        with self._explained():
            found = self._database.execute(
                "SELECT id FROM files WHERE fingerprint = ? AND place IS NULL", (fingerprint,)
            ).fetchone()
            [(file,)] = self._database.execute(
                "INSERT INTO files VALUES (?, ?, false, ?)"
                " ON CONFLICT (id) DO UPDATE SET place = excluded.place RETURNING id",
                (found and found[0], fingerprint, place),
            )
        return file, found is not None

    def add(self, file: int, piece: int, results: list[Result]) -> None:
        """Hold what a piece gave."""
        with self._explained():
            for result in results:
                rest = msgspec.msgpack.encode(replace(result, documents=[]))
                self._database.execute("INSERT INTO outcomes VALUES (?, ?, ?)", (file, piece, rest))
                self._database.executemany(
                    "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
                    ((file, piece, *document) for document in result.documents),
                )

    def finish(self, file: int) -> None:
        """From now on the file need not be scanned again."""
        with self._explained(), self._database:
            self._database.execute(
                "UPDATE files SET finished = fingerprint NOT NULL WHERE id = ?", (file,)
            )

    def take(self, file: int, piece: int | None) -> Iterator[Result]:
        """The results of a piece, or of all of a file's. They come without their documents."""
        where = "WHERE file = :file" + " AND piece = :piece" * (piece is not None)
        chosen = {"file": file, "piece": piece}
        with self._explained():
            query = f"SELECT outcome FROM outcomes {where} ORDER BY piece, rowid"
            yield from (_decode(result) for (result,) in self._database.execute(query, chosen))
            if self._path is None:
                self._database.execute(f"DELETE FROM outcomes {where}", chosen)

    def documents(self) -> Iterator[bytes]:
        """This run's documents by time, and then in the order of the input."""
        # Only the keys are sorted, which the index holds.
        ordered = (
            "SELECT documents.id FROM files JOIN documents ON file = files.id"
            " WHERE place NOT NULL ORDER BY time, place, piece, documents.id"
        )
        with self._explained():
            for key in self._database.execute(ordered):
                [(record,)] = self._database.execute(
                    "SELECT record FROM documents WHERE id = ?", key
                )
                yield record

    def close(self, *, keep: bool) -> None:
        """The file is removed unless it is to be kept and some input is finished."""
        with self._explained():
            try:
                self._database.rollback()
                finished = self._database.execute("SELECT 1 FROM files WHERE finished").fetchone()
            finally:
                self._database.close()
        if self._path and not (keep and finished):
            self._path.unlink(missing_ok=True)

    def _take_over(self) -> None:
        self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
        [(application,)] = self._database.execute("PRAGMA application_id")
        [(pages,)] = self._database.execute("PRAGMA page_count")
        if pages and application != _APPLICATION_ID:
            raise InputError(f"{self._path} is not a scan's progress; choose another file")
        # A power cut then costs the last few files at most, and no commit waits for the disk.
        self._database.execute("PRAGMA journal_mode = WAL")
        self._database.execute("PRAGMA synchronous = NORMAL")
        self._database.executescript(_SCHEMA)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            where = self._path or "the folder for temporary files"
            cause = "another scan is using it" if "locked" in str(error) else error
            raise InputError(f"cannot keep the scan's progress in {where}: {cause}") from None
