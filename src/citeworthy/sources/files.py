"""Any supported file as records. Its content, not its name, says what it holds."""

from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from citeworthy.errors import InputError, OnProblem, Problem, refuse
from citeworthy.records import Record
from citeworthy.sources.fields import EXPECTED_FIELDS, R, Row, record_type, to_record
from citeworthy.sources.jsonl import read_jsonl
from citeworthy.sources.lines import NOT_UTF8, read_lines
from citeworthy.sources.tables import HEADER_WITHIN, Table, find_table
from citeworthy.sources.times import DateOrder

AnyPath: TypeAlias = str | PathLike[str]


class RecordFile:
    """A file of one kind of record. `kind` is None if it is empty.

    Opening raises InputError if no part of it can be read, so a caller can check all its files
    before it changes anything.
    """

    def __init__(
        self, path: AnyPath, *, expect: type[Record] | None = None, dates: DateOrder | None = None
    ) -> None:
        self.path = Path(path)
        self.kind: type[Record] | None = None
        self._table: Table | None = None
        self._dates = dates
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"cannot read {self.path}: it is not a regular file")
        self._recognise(expect)
        if expect is not None and self.kind not in (expect, None):
            raise InputError(f"{self.path} holds {plural(self.kind)}, not {plural(expect)}")

    def numbered(self, kind: type[R], on_problem: OnProblem = refuse) -> Iterator[tuple[int, R]]:
        """Each good record with its line number. Each bad one goes to `on_problem`."""
        for number, values in self._rows(on_problem):
            try:
                record = to_record(kind, values, self._dates)
            except ValueError as error:
                on_problem(Problem(str(self.path), number, str(error)))
            else:
                yield number, record

    def _rows(self, on_problem: OnProblem) -> Iterator[Row]:
        return self._table.rows(on_problem) if self._table else read_jsonl(self.path, on_problem)

    def _recognise(self, expect: type[Record] | None) -> None:
        damage: list[Problem] = []
        filled = (line for line in read_lines(self.path, damage.append) if not line[1].isspace())
        opening = list(islice(filled, HEADER_WITHIN))
        if not opening:
            if damage:
                refuse(damage[0])
            return
        first = opening[0][1].lstrip()
        if "\0" in first:
            raise InputError(f"{self.path}: {NOT_UTF8}, in CSV or JSON Lines")
        if not first.startswith("{") and (table := find_table(self.path, opening)):
            self._table, self.kind = table, record_type(table.fields)
            self._dates = self._dates or table.date_order()
            return
        objects = [values for _, values in islice(self._rows(lambda _: None), HEADER_WITHIN)]
        kinds = [kind for values in objects if (kind := record_type(values))]
        if kinds:
            self.kind = max(kinds, key=kinds.count)
        elif objects and expect:
            self.kind = expect
        elif first.startswith("["):
            raise InputError(f"{self.path} is a JSON array: write one object on each line instead")
        else:
            raise InputError(
                f"{self.path}, line {opening[0][0]}: expected one JSON object on each line, "
                f"or a CSV header; {EXPECTED_FIELDS}"
            )


def plural(kind: type[Record] | None) -> str:
    """What users call the records of a kind."""
    return f"{kind.__name__.lower()}s" if kind else "nothing"


def read_records(
    path: AnyPath, kind: type[R], *, on_problem: OnProblem = refuse, dates: DateOrder | None = None
) -> Iterator[R]:
    """The records in a JSON Lines or CSV file, plain or compressed.

    Raises InputError for an unreadable file at once, and by default for a malformed line too.
    """
    file = RecordFile(path, expect=kind, dates=dates)
    return (record for _, record in file.numbered(kind, on_problem))
