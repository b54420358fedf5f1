"""The numbered lines of a text file, plain or compressed."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from citeworthy.formats.streams import HEAD, DamageError, Input
from citeworthy.model.errors import OnProblem, Problem

LONGEST_LINE = 16_000_000
MOST_BLANK_LINES = 2_000_000
NOT_UTF8 = "this is not UTF-8 text: save the file as UTF-8"

FENCE = re.compile(r"\s*(```+|~~~+)( ?\w+)?\s*")
"""What stands around a table that was copied from a chat or a Markdown page."""

Line = tuple[int, str]

_UNDECODED = re.compile("[\udc80-\udcff]")


def has_bad_bytes(text: str) -> bool:
    """Whether some of the bytes behind this text were not UTF-8."""
    return not text.isascii() and _UNDECODED.search(text) is not None


def read_lines(file: Input | Path, on_problem: OnProblem) -> Iterator[Line]:
    """Every line up to the end of the file, or up to the place where it is damaged.

    One that is too long is reported, and given as blank.
    """
    source = Input.of_file(file) if isinstance(file, Path) else file
    with source.open() as stream:
        # Bad bytes pass through as surrogates, so that they cost one record and not the rest.
        text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
        number = last_filled = 0
        try:
            while line := text.readline(LONGEST_LINE + 1):
                if len(line) > LONGEST_LINE:
                    on_problem(Problem(source.name, number + 1, too_long("characters")))
                    while line and not line.endswith("\n"):
                        line = text.readline(HEAD)
                    line = "\n"
                if not line.isspace():
                    last_filled = number
                elif number - last_filled > MOST_BLANK_LINES:
                    cause = f"over {MOST_BLANK_LINES:,} lines in a row are blank"
                    raise DamageError(f"{cause}; reading stopped here")
                number += 1
                yield number, line
        except DamageError as error:
            on_problem(Problem(source.name, number + 1, str(error)))


def too_long(unit: str) -> str:
    """The cause to give for a line past the limit."""
    return f"the line has over {LONGEST_LINE:,} {unit}, and was left out"
