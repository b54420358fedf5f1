"""The numbered lines of a text file, plain or compressed."""

import re
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from citeworthy.errors import InputError, OnProblem, Problem

LONGEST_LINE = 16_000_000
NOT_UTF8 = "this is not UTF-8 text: save the file as UTF-8"

Line = tuple[int, str]

_UNDECODED = re.compile("[\udc80-\udcff]")


def has_bad_bytes(text: str) -> bool:
    """Whether some of the bytes behind this text were not UTF-8."""
    return not text.isascii() and _UNDECODED.search(text) is not None


def read_lines(path: Path, on_problem: OnProblem) -> Iterator[Line]:
    """Every line up to the end of the file, or up to the place where it is damaged."""
    try:
        # Bad bytes pass through as surrogates, so that they cost one record and not the rest.
        file = xopen(path, "rt", encoding="utf-8-sig", errors="surrogateescape", threads=0)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    with file:
        number = 0
        while True:
            number += 1
            try:
                line = file.readline(LONGEST_LINE + 1)
            except Exception as error:  # Each compression library has error classes of its own.
                on_problem(Problem(str(path), number, f"the file is cut off or damaged ({error})"))
                return
            if len(line) > LONGEST_LINE:
                cause = f"the line has over {LONGEST_LINE:,} characters; reading stopped here"
                on_problem(Problem(str(path), number, cause))
                return
            if not line:
                return
            yield number, line
