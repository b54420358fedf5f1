"""CSV as spreadsheets save it: any usual separator, and perhaps a title above the header."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from citeworthy.formats.fields import (
    ID_FIELDS,
    Columns,
    Row,
    column_places,
    columns_for,
    field_names,
    record_type,
)
from citeworthy.formats.lines import FENCE, LONGEST_LINE, NOT_UTF8, Line, has_bad_bytes, read_lines
from citeworthy.formats.streams import Input
from citeworthy.model.errors import InputError, OnProblem, Problem
from citeworthy.text.dates import DateOrder, ambiguity, needs_order, shown_order

HEADER_WITHIN = 50
_DATES_SHOWN_WITHIN = 10_000
# What a spreadsheet or a data frame makes of the id 1.
_WHOLE_NUMBER = re.compile(r"([0-9]+)\.0")
_LIST_SEPARATORS = {
    **dict.fromkeys(("aliases", "variants", "banned"), r"[|;\n]"),
    **dict.fromkeys(("tags", "mentioned"), r"[|;,\s]"),
    "links": r"[|;,]?\s+|\|",
}


class Table(msgspec.Struct, frozen=True):
    """A CSV file whose header has been found."""

    source: Input
    header_line: int
    separator: str
    headings: list[str]
    places: dict[str, int]

    def rows(self, on_problem: OnProblem) -> Iterator[Row]:
        """The rows below the header. Empty rows and repeats of the header are passed over."""
        lines = (line for _, line in read_lines(self.source, on_problem))
        reader = _reader(islice(lines, self.header_line, None), self.separator, strict=True)
        is_in_table = True
        while True:
            number = self.header_line + reader.line_num + 1
            try:
                cells = next(reader)
                if cells and FENCE.fullmatch(cells[0]) and not any(cells[1:]):
                    is_in_table = not is_in_table
                elif is_in_table and (values := self._values(cells)):
                    yield number, values
            except StopIteration:
                return
            except csv.Error as error:
                last = self.header_line + reader.line_num
                lost = f"; lines {number:,} to {last:,} were left out" * (last > number)
                cause = f"a quotation mark is unclosed or misplaced ({error}){lost}"
                on_problem(Problem(self.source.name, number, cause))
            except ValueError as error:
                on_problem(Problem(self.source.name, number, str(error)))

    def date_order(self) -> DateOrder | None:
        """The order of day and month, from the whole column. Raises InputError if it is open."""
        shown: set[DateOrder | None] = set()
        doubtful = None
        for number, values in self.rows(on_problem=lambda _: None):
            time = values.get("time", "")
            shown.add(shown_order(time))
            if doubtful is None and needs_order(time):
                doubtful = Problem(self.source.name, number, ambiguity(time))
            if number > _DATES_SHOWN_WITHIN and doubtful is None and shown == {None}:
                break  # The file writes its dates in another way, and need not be read twice.
        shown.discard(None)
        if len(shown) == 1:
            return shown.pop()
        if doubtful is not None:
            raise InputError(str(doubtful))
        return None

    def _values(self, cells: list[str]) -> dict[str, Any]:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or [c.lower() for c in cells] == self.headings:
            return {}
        if any(map(has_bad_bytes, cells)):
            raise ValueError(NOT_UTF8)
        if any(cells[len(self.headings) :]):
            raise ValueError(
                f"{len(cells)} cells under {len(self.headings)} headings: "
                f"put quotation marks around text that holds {self.separator!r}"
            )
        return {
            field: _cell_value(field, cells[place])
            for field, place in self.places.items()
            if place < len(cells) and (cells[place] or field == "text")
        }


def find_table(source: Input, opening: list[Line], columns: Columns) -> Table | None:
    """The table whose header is among a file's opening lines, if there is one."""
    for number, line in islice(opening, HEADER_WITHIN):
        separator, headings = _header(line)
        met = columns_for(dict.fromkeys(headings), columns)
        places = column_places(headings, met)
        if kind := record_type(places):
            for field in kind.__struct_fields__:
                if field not in met and field_names(tuple(headings)).count(field) > 1:
                    where = f"{source.name}, line {number}"
                    raise InputError(f"{where}: two columns are headed {field!r}")
            return Table(source, number, separator, headings, places)
    return None


def lacking_column(line: str, columns: Columns) -> str | None:
    """The field that a line needs to be a header of documents, if it needs just one."""
    lacking = {"id", "time", "text"} - column_places(_header(line)[1], columns).keys()
    return lacking.pop() if len(lacking) == 1 else None


def _header(line: str) -> tuple[str, list[str]]:
    splits = {s: next(_reader([line], s)) for s in ",;\t|"}
    separator = max(splits, key=lambda s: len(splits[s]))
    return separator, [heading.strip().lower() for heading in splits[separator]]


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    # The csv module has one limit for the whole process, and by default it is below a long article.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _cell_value(field: str, cell: str) -> Any:
    if field == "articles" or (field in _LIST_SEPARATORS and cell.startswith("[")):
        try:
            return msgspec.json.decode(cell)
        except (msgspec.DecodeError, RecursionError):
            raise ValueError(f"in {field!r}: not a JSON list") from None
    if field in ID_FIELDS and (number := _WHOLE_NUMBER.fullmatch(cell)):
        return number[1]
    if field not in _LIST_SEPARATORS:
        return cell
    items = re.split(_LIST_SEPARATORS[field], cell)
    if field == "aliases" and len(items) == 1 and "," in cell:
        raise ValueError(
            f"{cell[:80]!r} could be one alias or several: "
            "put | between aliases, or after a lone one"
        )
    return [item.strip() for item in items if item.strip()]
