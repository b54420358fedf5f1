"""What every format's reader is given, and what recognising a file gives back."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from citeworthy.formats.fields import Columns, checked_columns
from citeworthy.formats.streams import Input
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import Document
from citeworthy.text.dates import DateOrder

if TYPE_CHECKING:
    from citeworthy.formats.readers.social import Timelines
    from citeworthy.formats.readers.techmeme import Edition

Numbered: TypeAlias = Iterator[tuple[int, Any]]
"""Records, each with the line where it begins, or 0 in a format without lines."""
Carried: TypeAlias = Literal["documents", "reposts", "follows", "likes", "deletions"]
"""What a stream carries. `reposts` are those with no text of their own."""

_T = TypeVar("_T")
_MOST_PROBLEMS_AT_FIRST = 1_000


class UnrecognisedError(InputError):
    """A file holds no records. In a folder it is passed over."""


@dataclass
class Reading:
    """The user's choices for some files, and what there is to tell once they are read."""

    on_problem: OnProblem = refuse
    dates: DateOrder | None = None
    columns: Columns = field(default_factory=dict)
    learn_from_x: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    columns_met: set[str] = field(default_factory=set)
    timelines: "Timelines | None" = None

    def __post_init__(self) -> None:
        self.columns = checked_columns(self.columns)

    def problem(self, source: Input, line: int, cause: object) -> None:
        """Tell of a record that could not be read."""
        self.on_problem(Problem(source.name, line, str(cause)))

    def notes(self) -> list[str]:
        """The warnings, and what was left out on purpose."""
        unmet = (key for name, key in self.columns.items() if name not in self.columns_met)
        return [
            *self.warnings,
            *(f"no file begins with a column {key!r}" for key in unmet),
            *(f"left out {what}: {count:,}" for what, count in self.left_out.items() if count),
        ]


@dataclass(frozen=True)
class File:
    """An input whose format is known. `holds` names its kinds of record, the main one first.

    It is `in_order` if its records arrived as listed, and `own` if the user chose their ids.
    It has `line_columns`, perhaps none, if it is JSON Lines of such documents.
    Before it is read, `preview` gives the records of an `own` file, and tells no problems.
    """

    source: Input
    holds: tuple[str, ...]
    read: Callable[[], Numbered] = lambda: iter(())
    in_order: bool = False
    own: bool = False
    edition: "Edition | None" = None
    line_columns: Columns | None = None
    preview: Callable[[], Numbered] = lambda: iter(())


def plural(kind: type | None) -> str:
    """What users call the records of a kind."""
    return f"{kind.__name__.lower()}s" if kind else "nothing"


def kind_of(record: object) -> str:
    """The name under which a file `holds` this record."""
    is_bare = isinstance(record, Document) and record.repost_of and not record.text
    return "reposts" if is_bare else plural(type(record))


def first_look(
    read: Callable[[OnProblem], Iterator[tuple[int, _T]]], most: int
) -> tuple[list[_T], list[Problem]]:
    """A file's first records and the problems among them, without going through a bad file."""
    found: list[_T] = []
    problems: list[Problem] = []

    def note(problem: Problem) -> None:
        problems.append(problem)
        if len(problems) >= _MOST_PROBLEMS_AT_FIRST:
            raise _SeenEnoughError

    with suppress(_SeenEnoughError):
        for _, record in islice(read(note), most):
            found.append(record)
    return found, problems


class _SeenEnoughError(Exception):
    pass


def ignore(_: Problem) -> None:
    """The handler for a first look at a file, whose problems the real reading will tell."""
