"""The objects in a JSON file: one on each line, in an array, or spread over many lines."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import ijson
import msgspec

from citeworthy.formats import lines
from citeworthy.formats.fields import Row, named_values
from citeworthy.formats.lines import FENCE, NOT_UTF8, read_lines
from citeworthy.formats.streams import HEAD, DamageError, Input
from citeworthy.model.errors import OnProblem, Problem

DEEPEST = 200

_TOO_DEEP = "the JSON is nested too deeply"
# A byte order mark, or the name to which an X archive assigns its array.
_BEFORE_THE_JSON = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*window\.[^=]*=)?")
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

_decode_line = msgspec.json.Decoder(dict[str, Any]).decode


def read_jsonl(path: Path, on_problem: OnProblem) -> Iterator[Row]:
    """The objects of a JSON Lines file, with their keys as field names."""
    for number, values in objects_on_lines(Input.of_file(path), on_problem):
        yield number, named_values(values)


def objects_on_lines(source: Input, on_problem: OnProblem) -> Iterator[Row]:
    """One object for each line. Blank lines are passed over, and a bad one costs only itself."""
    for number, line in read_lines(source, on_problem):
        if line.isspace():
            continue
        try:
            # Joining files that each begin with a byte-order mark leaves marks in the middle.
            values = _decode_line(line.removeprefix("\ufeff"))
        except UnicodeError:
            cause = NOT_UTF8
        except RecursionError:
            cause = _TOO_DEEP
        except msgspec.DecodeError as error:
            if FENCE.fullmatch(line):
                continue
            cause = f"not a JSON object on one line ({error})"
        else:
            yield number, values
            continue
        on_problem(Problem(source.name, number, cause))


def spread_objects(source: Input, on_problem: OnProblem) -> Iterator[Row]:
    """The objects of an array, or objects that each run over several lines."""
    for number, value in spread_values(source, on_problem):
        if isinstance(value, dict):
            yield number, value
        else:
            on_problem(Problem(source.name, number, "not a JSON object"))


def spread_values(
    source: Input, on_problem: OnProblem, key: str | None = None
) -> Iterator[tuple[int, Any]]:
    """Each value with the line where it begins, held one at a time. Arrays give their items.

    With a `key`, only the first array under that key is read.
    """
    parser = _Parser(source)
    events, arrays = parser.events(), 0
    try:
        if key and ("map_key", key) not in events:
            return
        for kind, value in events:
            if kind in ("start_array", "end_array"):
                arrays += _STEPS[kind]
                if arrays > DEEPEST:
                    raise DamageError(_TOO_DEEP)
                if key and not arrays:
                    return
            else:
                parser.value_start = parser.position
                yield parser.line, _object(events) if kind == "start_map" else value
    except DamageError as error:
        on_problem(Problem(source.name, parser.line, str(error)))


def _object(events: Iterator[tuple[str, Any]]) -> Any:
    """The object that has just begun."""
    builder, depth = ijson.ObjectBuilder(), 1
    builder.event("start_map", None)
    for kind, value in events:
        builder.event(kind, float(value) if type(value) is Decimal else value)
        if not (depth := depth + _STEPS.get(kind, 0)):
            break
        if depth > DEEPEST:
            raise DamageError(_TOO_DEEP)
    return builder.value


class _Parser:
    """Feeds ijson a line at a time, since it does not tell where it is."""

    def __init__(self, source: Input) -> None:
        self._source = source
        self.line, self.position, self.value_start = 1, 0, 0

    def events(self) -> Iterator[tuple[str, Any]]:
        found = ijson.sendable_list()
        parser = ijson.basic_parse_coro(found, multiple_values=True)
        with self._source.open() as stream:
            opening = _BEFORE_THE_JSON.match(stream.peek(1))
            stream.read(opening.end() if opening else 0)
            try:
                while piece := stream.readline(HEAD):
                    parser.send(piece)
                    yield from found
                    found.clear()
                    self._advance(piece)
                parser.close()
            except (ijson.JSONError, ValueError, ArithmeticError) as error:
                yield from found
                raise DamageError(_cause(str(error))) from None

    def _advance(self, piece: bytes) -> None:
        self.line += piece.endswith(b"\n")
        self.position += len(piece)
        if self.position - self.value_start > lines.LONGEST_LINE:
            limit = f"{lines.LONGEST_LINE:,} bytes"
            raise DamageError(f"the record has over {limit}; reading stopped here")


def _cause(complaint: str) -> str:
    complaint = complaint.replace("\\n", "\n").partition("\n")[0].removeprefix("b'")
    if re.search("premature|incomplete", complaint, re.IGNORECASE):
        return "the file is cut off"
    if re.search("utf-?8", complaint, re.IGNORECASE):
        return f"{NOT_UTF8}; reading stopped here"
    return f"the JSON is damaged ({complaint.rstrip('.')}); reading stopped here"
