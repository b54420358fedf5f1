"""A dataset: a folder with `dataset.toml` and a JSON Lines file for each kind of record."""

import tomllib
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path

import msgspec

from citeworthy.formats.fields import R, plain_cause
from citeworthy.formats.files import AnyPath, open_files
from citeworthy.formats.jsonl import read_jsonl
from citeworthy.formats.reading import Reading, plural
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import Judgment, Settings
from citeworthy.text.dates import parse_time

_TABLES = (
    *("documents", "targets", "judgments", "follows", "editions", "cases"),
    *("hidden-tags", "true-stories", "true-passages"),
)
_ENDINGS = (".jsonl", ".jsonl.zst", ".jsonl.gz", ".jsonl.xz", ".jsonl.bz2")


class Dataset:
    """A labelled stream. Opening raises InputError if its settings cannot be read."""

    def __init__(self, folder: AnyPath) -> None:
        self.folder = Path(folder)
        path = self.folder / "dataset.toml"
        try:
            values = tomllib.loads(path.read_text("utf-8-sig"))
            if self.table("cases"):
                # Cases stand alone, outside any stream.
                values.setdefault("test_from", "1970-01-01")
            if "test_from" not in values:
                raise ValueError("missing the setting 'test_from'")
            self.test_from = parse_time(str(values["test_from"]))
            # A dataset brings its own targets.
            self.settings = msgspec.convert({"form_stories": False} | values, Settings)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: {plain_cause(error)}") from None
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None

    def table(self, name: str) -> Path | None:
        """The file that holds a table, if there is one."""
        paths = (self.folder / f"{name}{ending}" for ending in _ENDINGS)
        return next((path for path in paths if path.exists()), None)

    def files(self) -> list[Path]:
        """The settings and every table that is there."""
        return [self.folder / "dataset.toml", *filter(None, map(self.table, _TABLES))]

    def deadlines(self) -> dict[datetime, str]:
        """The editions' deadlines in order, each with its spelling in the file."""
        path, found = self.table("editions"), {}
        for line, values in read_jsonl(path, refuse) if path else ():
            try:
                found[parse_time(str(values["deadline"]))] = str(values["deadline"])
            except (KeyError, ValueError):
                refuse(Problem(str(path), line, "an edition needs a time as its 'deadline'"))
        return dict(sorted(found.items()))

    def numbered(self, kind: type[R], on_problem: OnProblem = refuse) -> Iterator[tuple[int, R]]:
        """The records of a kind with their line numbers. A missing table is empty."""
        path = self.table(plural(kind))
        if path is None:
            return
        files = open_files([path], Reading(on_problem), plural(kind), kind)
        for line, record in chain.from_iterable(file.read() for file in files):
            if isinstance(record, Judgment) and record.time is None:
                # It would be learned at once, which in a replay is a look ahead.
                on_problem(Problem(str(path), line, "a dataset's judgments need a 'time'"))
            else:
                yield line, record

    def records(self, kind: type[R], on_problem: OnProblem = refuse) -> Iterator[R]:
        """The records of a kind."""
        return (record for _, record in self.numbered(kind, on_problem))
