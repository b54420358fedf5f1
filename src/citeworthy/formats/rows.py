"""Citeworthy's own records, from the rows of a CSV or JSON file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import TypeAlias

from msgspec.structs import fields as fields_of

from citeworthy.formats.fields import (
    EXPECTED_FIELDS,
    Row,
    columns_for,
    named_values,
    record_type,
    to_record,
)
from citeworthy.formats.jsonl import objects_on_lines
from citeworthy.formats.lines import NOT_UTF8, has_bad_bytes, read_lines
from citeworthy.formats.reading import (
    File,
    Numbered,
    Reading,
    UnrecognisedError,
    first_look,
    ignore,
    plural,
)
from citeworthy.formats.streams import Input
from citeworthy.formats.tables import HEADER_WITHIN, find_table, lacking_column
from citeworthy.model.errors import OnProblem, Problem, refuse
from citeworthy.model.records import Document, Record, Target
from citeworthy.text.dates import DateOrder

Rows: TypeAlias = Callable[[OnProblem], Iterator[Row]]
"""Reads a file's rows from the start."""

_LIST_ENDINGS = {".csv", ".tsv", ".json", ".jsonl", ".ndjson"}


def table_file(source: Input, reading: Reading) -> File | None:
    """A CSV file, if a header is among the first lines. An empty file holds nothing."""
    damage: list[Problem] = []
    filled = (line for line in read_lines(source, damage.append) if not line[1].isspace())
    opening = list(islice(filled, HEADER_WITHIN))
    if not opening:
        if damage:
            refuse(damage[0])
        return File(source, ())
    table = find_table(source, opening, reading.columns)
    if table is None or (kind := record_type(table.places)) is None:
        return None
    _check_targets(source, kind, set(table.places))
    reading.columns_met.update(columns_for(dict.fromkeys(table.headings), reading.columns))
    dates = reading.dates or (table.date_order() if "time" in table.places else None)
    return _file(source, kind, table.rows, reading, dates)


def objects_file(
    source: Input, objects: Rows, reading: Reading, expect: type[Record] | None
) -> File | None:
    """A JSON file, if most of its first objects have the fields of one kind of record."""
    first = first_look(objects, HEADER_WITHIN if reading.columns else 0)[0]
    met = {field for values in first for field in columns_for(values, reading.columns)}
    # An optional key may first come later in the file.
    columns = reading.columns if met else {}
    reading.columns_met.update(met)

    def rows(on_problem: OnProblem) -> Iterator[Row]:
        for line, values in objects(on_problem):
            yield line, named_values(values, columns)

    opening = [set(values) for values in first_look(rows, HEADER_WITHIN)[0]]
    kinds = [kind for fields in opening if (kind := record_type(fields))]
    if expect and opening and not kinds:
        # With one field missing, each line's own message says more than a refusal would.
        required = {field.name for field in fields_of(expect) if field.required}
        kinds = [expect] * (expect is Target or len(required - opening[0]) <= 1)
    if not kinds:
        return None
    kind = max(kinds, key=kinds.count)
    _check_targets(source, kind, opening[0])
    file = _file(source, kind, rows, reading, reading.dates)
    is_lines = isinstance(objects, partial) and objects.func is objects_on_lines
    return replace(file, line_columns=columns) if is_lines and kind is Document else file


def records_of(
    source: Input,
    kind: type[Record],
    rows: Iterable[Row],
    dates: DateOrder | None,
    on_problem: OnProblem,
) -> Numbered:
    """A record for each row that makes one."""
    for line, values in rows:
        try:
            record = to_record(kind, values, dates)
        except ValueError as error:
            on_problem(Problem(source.name, line, str(error)))
        else:
            yield line, record


def no_rows(source: Input, head: bytes, reading: Reading) -> UnrecognisedError:
    """The error for a file in no known format."""
    text = head.decode("utf-8-sig", "surrogateescape")
    if "\0" in text or has_bad_bytes(text.partition("\n")[0][:100]):
        return UnrecognisedError(f"{source.name} is in no known format, or {NOT_UTF8}")
    line = 1 + text[: len(text) - len(text.lstrip())].count("\n")
    if field := lacking_column("".join(text.lstrip().splitlines()[:1]), reading.columns):
        return UnrecognisedError(
            f"{source.name}, line {line}: documents need id, time and text, and no column is "
            f"headed {field!r}; name the column that holds it, as {field}=HEADING",
            hint="the option is --column",
        )
    return UnrecognisedError(
        f"{source.name}, line {line}: expected a feed, page, archive or saved posts, "
        f"JSON objects or a CSV header; {EXPECTED_FIELDS}. Name other columns as text=Message",
        hint="the option is --column",
    )


def _check_targets(source: Input, kind: type[Record], fields: set[str]) -> None:
    """Much that lies about in folders has a "name", and is not meant to be watched."""
    if kind is Target and source.found:
        is_list = _LIST_ENDINGS & set(PurePosixPath(source.base_name.lower()).suffixes)
        if not is_list or 2 * len(fields & set(Target.__struct_fields__)) <= len(fields):
            raise UnrecognisedError(f"{source.name} holds names; import it alone to watch them")


def _file(
    source: Input, kind: type[Record], rows: Rows, reading: Reading, dates: DateOrder | None
) -> File:
    def records(on_problem: OnProblem) -> Numbered:
        return records_of(source, kind, rows(on_problem), dates, on_problem)

    def read() -> Numbered:
        source.last_pass()
        return records(reading.on_problem)

    in_order = kind is not Document or not _runs_backwards(first_look(records, HEADER_WITHIN)[0])
    return File(
        source, (plural(kind),), read, in_order=in_order, own=True, preview=partial(records, ignore)
    )


def _runs_backwards(documents: list[Document]) -> bool:
    """Whether over two thirds of the steps from one time to another go back."""
    times = [document.time for document in documents]
    back = sum(later < earlier for earlier, later in pairwise(times))
    return back > 2 * sum(later > earlier for earlier, later in pairwise(times))
