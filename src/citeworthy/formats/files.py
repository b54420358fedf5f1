"""Any supported file, folder or archive as records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import Any, TypeAlias

from citeworthy.formats.archives import STANDARD_INPUT, gather
from citeworthy.formats.detection import recognise
from citeworthy.formats.fields import Columns, R
from citeworthy.formats.reading import File, Reading, UnrecognisedError, kind_of, plural
from citeworthy.formats.streams import Input
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import Record
from citeworthy.text.dates import DateOrder

AnyPath: TypeAlias = str | PathLike[str]

_NAMES_SHOWN = 3
_READ_WITH_OTHERS = ("actor.json", "account.js", "note-tweet.js")


def open_files(
    paths: Iterable[AnyPath],
    reading: Reading,
    wanted: str | None = None,
    expect: type[Record] | None = None,
) -> list[File]:
    """The files at some paths that hold `wanted`, or any records.

    Raises InputError for a path that gives none. Other files in a folder are passed over.
    """
    files, piped = [], False
    for path in paths:
        if piped and str(path) == STANDARD_INPUT:
            raise InputError("standard input can be read only once")
        piped |= str(path) == STANDARD_INPUT
        files += _open(path, reading, wanted, expect)
    return files


def records_in(files: Iterable[File], wanted: str, reading: Reading) -> Iterator[Any]:
    """The records of one kind, as the files list them."""
    for file in files:
        for _, record in file.read():
            kind = wanted if file.own else kind_of(record)
            if kind == wanted:
                yield record
            elif wanted == "documents":
                reading.left_out[f"{kind}, which are not documents"] += 1


def read_records(
    path: AnyPath,
    kind: type[R],
    *,
    on_problem: OnProblem = refuse,
    on_note: Callable[[str], None] = lambda _: None,
    dates: DateOrder | None = None,
    columns: Columns | None = None,
    learn_from_x: bool = False,
) -> Iterator[R]:
    """The records of a kind in a file, folder or archive of any supported format.

    Raises InputError for an unreadable file at once, and by default for a malformed record too.
    At the end, `on_note` is told what was left out on purpose.
    """
    reading = Reading(on_problem, dates, columns or {}, learn_from_x)
    files = open_files([path], reading, plural(kind), kind)

    def records() -> Iterator[R]:
        yield from records_in(files, plural(kind), reading)
        for note in reading.notes():
            on_note(note)

    return records()


def recognise_all(
    sources: Iterable[Input],
    within: str,
    reading: Reading,
    wanted: str | None,
    expect: type[Record] | None,
) -> tuple[list[File], list[tuple[str, InputError]]]:
    """The files that hold `wanted`, and the names of those passed over, each with the cause."""
    files: list[File] = []
    passed_over: list[tuple[str, InputError]] = []
    for source in sources:
        try:
            file = recognise(source, reading, None if source.found else expect)
            if wanted and file.holds and wanted not in file.holds:
                raise UnrecognisedError(f"{source.name} holds {file.holds[0]}, not {wanted}")
        except UnrecognisedError as error:
            if not source.found:
                raise
            if source.base_name not in _READ_WITH_OTHERS:
                passed_over.append((source.base_name, error))
        except InputError as error:
            if not source.found:
                raise
            reading.on_problem(Problem(within, 0, f"left out {error}"))
        else:
            files.append(file)
    return files, passed_over


def passed_over_note(within: AnyPath, wanted: str | None, names: Sequence[str]) -> str:
    """What to tell of the files in a folder or archive that hold nothing wanted."""
    more = len(names) - _NAMES_SHOWN
    shown = ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
    return f"passed over in {within}, with no {wanted or 'records'}: {shown}"


def _open(
    path: AnyPath, reading: Reading, wanted: str | None, expect: type[Record] | None
) -> list[File]:
    files, passed_over = recognise_all(gather(path), str(path), reading, wanted, expect)
    if not files:
        example = f" ({passed_over[0][1]})" if passed_over else ""
        raise InputError(f"no file in {path} holds {wanted or 'records'}{example}")
    if passed_over:
        reading.warnings.append(passed_over_note(path, wanted, [name for name, _ in passed_over]))
    return files
