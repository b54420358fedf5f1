"""The objects in a JSON file: one on each line, in an array, or spread over many lines."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from citeworthy.formats import lines
from citeworthy.formats.fields import Row, named_values
from citeworthy.formats.lines import NOT_UTF8, read_lines
from citeworthy.formats.streams import HEAD, DamageError, Input
from citeworthy.model.errors import OnProblem, Problem

_TOO_DEEP = "the JSON is nested too deeply"
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")

_decode_line = msgspec.json.Decoder(dict[str, Any]).decode
_decode_at = json.JSONDecoder().raw_decode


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
            cause = f"not a JSON object on one line ({error})"
        else:
            yield number, values
            continue
        on_problem(Problem(source.name, number, cause))


def spread_objects(source: Input, on_problem: OnProblem) -> Iterator[Row]:
    """The objects of an array, or objects that each run over several lines."""
    for number, value in spread_values(source, on_problem):
        try:
            # Bytes that were not UTF-8 show only when the text is written again.
            msgspec.json.encode(value)
            cause = "" if isinstance(value, dict) else "not a JSON object"
        except UnicodeError:
            cause = NOT_UTF8
        except RecursionError:
            cause = _TOO_DEEP
        if cause:
            on_problem(Problem(source.name, number, cause))
        else:
            yield number, value


def spread_values(
    source: Input, on_problem: OnProblem, start: int = 0
) -> Iterator[tuple[int, Any]]:
    """Each value with the line where it begins, held one at a time. Arrays give their items.

    With `start`, only the array that opens at that character is read.
    """
    with source.open() as stream:
        text = _Window(stream)
        depth = 0
        try:
            text.skip(start)
            while mark := text.next_mark():
                if mark not in "[]":
                    yield text.line, text.value()
                    continue
                text.skip(1)
                depth += 1 if mark == "[" else -1
                if start and not depth:
                    return
                if depth > 2:
                    raise DamageError(_TOO_DEEP)
            if depth:
                raise DamageError("the file is cut off: its array is never closed")
        except DamageError as error:
            on_problem(Problem(source.name, text.line, str(error)))


class _Window:
    """The part of a text that is being decoded."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.line = 1
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
        self._text = ""
        self._at = 0
        self._damage: DamageError | None = None

    def skip(self, characters: int) -> None:
        while len(self._text) < self._at + characters and self._widen():
            pass
        self.line += self._text.count("\n", self._at, self._at + characters)
        self._at += characters

    def next_mark(self) -> str:
        """The first character of what comes next, or "" at the end."""
        while True:
            gap = _BETWEEN_VALUES.match(self._text, self._at)
            self.skip(len(gap[0]) if gap else 0)
            if self._at < len(self._text) or not self._widen():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        while True:
            try:
                value, end = _decode_at(self._text, self._at)
            except RecursionError:
                raise DamageError(_TOO_DEEP) from None
            except ValueError as error:
                self._recover(error)
            else:
                self.skip(end - self._at)
                return value

    def _recover(self, error: ValueError) -> None:
        """Read on if the value may only be incomplete."""
        if not isinstance(error, json.JSONDecodeError):
            raise DamageError("a number is too long; reading stopped here")
        if len(self._text) - error.pos > 10 and not error.msg.startswith("Unterminated"):
            self.skip(error.pos - self._at)
            raise DamageError(f"the JSON is damaged ({error.msg}); reading stopped here")
        if len(self._text) - self._at > lines.LONGEST_LINE:
            limit = f"{lines.LONGEST_LINE:,} characters"
            raise DamageError(f"the record has over {limit}; reading stopped here")
        if not self._widen():
            raise DamageError("the file is cut off or damaged in the record that begins here")

    def _widen(self) -> bool:
        """Double what is held, so that a long value is tried only a few times."""
        if self._damage:
            raise self._damage
        self._text, self._at = self._text[self._at :], 0
        data = bytearray()
        try:
            while len(data) <= len(self._text) and (more := self._stream.read1(HEAD)):
                data += more
        except DamageError as error:
            self._damage = error
        self._text += self._decoder.decode(data)
        return bool(data or self._damage)
