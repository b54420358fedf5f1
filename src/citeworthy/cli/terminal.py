"""Printing: results to standard output, progress and problems to standard error."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import monotonic

import msgspec
import typer

from citeworthy import Problem

# Escape sequences and direction overrides in a post could redraw the terminal.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CLEAR_LINE = "\r\x1b[K"
_PROBLEMS_SHOWN = 200


def plain(text: str) -> str:
    """Text that is safe to print on one line."""
    return _CONTROL.sub(" ", text)


def warn(message: str) -> None:
    """Print a line to standard error, over any line of progress."""
    print(_CLEAR_LINE * sys.stderr.isatty() + plain(message), file=sys.stderr)


def print_json(value: object) -> None:
    """Print one line of JSON."""
    print(msgspec.json.encode(value).decode())


def print_measures(measures: Mapping[str, float], *, as_json: bool) -> None:
    """Print measures as one line of JSON, or one to a line."""
    if as_json:
        print(json.dumps(measures))
    else:
        print(*(f"{name:<17} {value}" for name, value in measures.items()), sep="\n")


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


class Reporter:
    """Tells of progress and of bad lines during long work."""

    def __init__(self) -> None:
        self.problems = 0
        self._is_live = sys.stderr.isatty()
        self._pause = 0.25 if self._is_live else 3.0
        self.start("document")

    def start(self, noun: str) -> None:
        """Count things of this name from now on, from zero."""
        self._noun, self._documents = noun, 0
        self._started = self._shown = monotonic()

    def advance(self, documents: int) -> None:
        """Count documents, and now and then show the count."""
        self._documents += documents
        now = monotonic()
        if now - self._shown >= self._pause:
            self._shown = now
            rate = self._documents / (now - self._started)
            line = f"{counted(self._documents, self._noun)} read, {rate:,.0f} a second"
            sys.stderr.write(_CLEAR_LINE + line if self._is_live else line + "\n")
            sys.stderr.flush()

    def problem(self, problem: Problem) -> None:
        """Show a bad line."""
        self.problems += 1
        if self.problems <= _PROBLEMS_SHOWN:
            warn(str(problem))

    def clear(self) -> None:
        """Take the line of progress away."""
        if self._is_live:
            sys.stderr.write(_CLEAR_LINE)
            sys.stderr.flush()


@contextmanager
def reporting() -> Iterator[Reporter]:
    """A reporter. If it met bad lines, the command ends with status 1 once its work is done."""
    reporter = Reporter()
    try:
        yield reporter
    finally:
        reporter.clear()
    if reporter.problems:
        shown = f" (the first {_PROBLEMS_SHOWN} are shown)" * (reporter.problems > _PROBLEMS_SHOWN)
        warn(
            f"error: {counted(reporter.problems, 'problem')} in the input{shown}; the rest was read"
        )
        raise typer.Exit(1)
