"""JSON Lines: one object on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from citeworthy.errors import OnProblem, Problem
from citeworthy.sources.fields import Row, field_names
from citeworthy.sources.lines import NOT_UTF8, read_lines

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def read_jsonl(path: Path, on_problem: OnProblem) -> Iterator[Row]:
    """The objects of a file. Blank lines are passed over."""
    for number, line in read_lines(path, on_problem):
        if line.isspace():
            continue
        try:
            # Joining files that each begin with a byte-order mark leaves marks in the middle.
            values = _decode(line.removeprefix("\ufeff"))
        except UnicodeError:
            cause = NOT_UTF8
        except RecursionError:
            cause = "the JSON is nested too deeply"
        except msgspec.DecodeError as error:
            cause = f"not a JSON object on one line ({error})"
        else:
            yield number, dict(zip(field_names(values), values.values(), strict=True))
            continue
        on_problem(Problem(str(path), number, cause))
