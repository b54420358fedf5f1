"""Imports of uploaded files. They run one after another, each in a thread of its own."""

import logging
import os
from collections import deque
from collections.abc import AsyncIterator, Mapping, Sequence
from glob import escape
from itertools import count
from pathlib import Path
from shutil import disk_usage, rmtree
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Literal

import anyio
from msgspec import Struct

from citeworthy.formats.streams import Upload
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, InputError, Problem
from citeworthy.model.records import DAY
from citeworthy.model.results import Imported
from citeworthy.text.dates import DateOrder
from citeworthy.workspace import Workspace

MOST_FILES = 100

_log = logging.getLogger(__name__)
_JOBS_KEPT = 10
_PROBLEMS_KEPT = 200


class ImportJob(Struct):
    """An import as it stands. `read` counts the documents so far, and `report` comes at the end.

    `problems` has the first 200 of the pieces of input that were left out; `left_out` counts all.
    """

    number: int
    files: tuple[str, ...]
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    read: int = 0
    report: Imported | None = None
    problems: list[Problem] = []
    left_out: int = 0
    error: str = ""


class Received:
    """The files of one request, in a folder beside the workspace: /tmp may be held in memory."""

    def __init__(self, workspace: Path, size: int) -> None:
        if size > disk_usage(workspace.parent).free:
            raise InputError("the desk's disk has no room for this upload")
        self.folder = TemporaryDirectory(prefix=_prefix(workspace), dir=workspace.parent)
        self.files: list[Upload] = []

    async def save(
        self,
        body: AsyncIterator[bytes],
        names: Sequence[str],
        sizes: Sequence[int],
        modified: Sequence[float],
    ) -> None:
        """Cut a body into its files as it arrives. A file's time dates its undated documents."""
        chunk = b""
        for place, (name, left) in enumerate(zip(names, sizes, strict=True)):
            path = Path(self.folder.name, str(place))
            async with await anyio.open_file(path, "wb") as file:
                while left:
                    chunk = chunk or await anext(body)
                    written = await file.write(chunk[:left])
                    chunk, left = chunk[written:], left - written
            if modified:
                os.utime(path, (modified[place], modified[place]))
            self.files.append(Upload(name, path))


class Imports:
    """The latest imports into one workspace. They are forgotten when the desk stops."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self._jobs: deque[ImportJob] = deque(maxlen=_JOBS_KEPT)
        self._numbers = count(1)
        self._turn = Lock()
        # A desk that was killed leaves its upload behind. A recent one may be another desk's.
        for folder in workspace.parent.glob(f"{escape(_prefix(workspace))}*"):
            if folder.stat().st_mtime < wall_clock.now() - DAY:
                rmtree(folder, ignore_errors=True)

    def jobs(self) -> list[ImportJob]:
        """The latest first."""
        return list(self._jobs)

    def start(
        self,
        received: Received,
        dates: DateOrder | None,
        columns: Mapping[str, str],
        learn_from_x: bool,
    ) -> ImportJob:
        """Import some files together, and then delete them."""
        job = ImportJob(next(self._numbers), tuple(file.name for file in received.files))
        self._jobs.appendleft(job)
        arguments = (job, received, dates, columns, learn_from_x)
        # What was imported when the desk stops is kept, and the same import again adds the rest.
        Thread(target=self._run, args=arguments, name="Importing", daemon=True).start()
        return job

    def _run(
        self,
        job: ImportJob,
        received: Received,
        dates: DateOrder | None,
        columns: Mapping[str, str],
        learn_from_x: bool,
    ) -> None:
        def note(problem: Problem) -> None:
            job.left_out += 1
            if job.left_out <= _PROBLEMS_KEPT:
                job.problems.append(problem)

        def advance(documents: int) -> None:
            job.read += documents

        try:
            with self._turn, received.folder, Workspace(self.workspace, create=False) as workspace:
                job.state = "running"
                job.report = workspace.import_files(
                    *received.files,
                    dates=dates,
                    columns=columns,
                    learn_from_x=learn_from_x,
                    on_problem=note,
                    on_progress=advance,
                )
        except (CiteworthyError, OSError) as error:
            job.error = str(error)
        except Exception as error:
            # A thread that died would leave an import that seems to run for ever.
            _log.exception("an import failed")
            job.error = f"unexpected {error!r}"
        job.state = "failed" if job.error else "done"


def _prefix(workspace: Path) -> str:
    return f".{workspace.name}-upload-"
