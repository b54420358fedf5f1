"""A scan of files, from the list of inputs to the pairs and the matching documents."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from citeworthy.formats.fields import Columns
from citeworthy.formats.files import AnyPath, passed_over_note
from citeworthy.formats.readers.validation import digest
from citeworthy.formats.reading import Reading
from citeworthy.model.batching import batches
from citeworthy.model.errors import InputError, OnProblem, Problem, refuse
from citeworthy.model.records import Document, Target
from citeworthy.pipeline.scan.checkpoint import Checkpoint
from citeworthy.pipeline.scan.inputs import ScanInput, list_files
from citeworthy.pipeline.scan.pieces import Job, Pair, Piece, Result, cut, recognised
from citeworthy.pipeline.scan.wanted import Wanted
from citeworthy.text.dates import DateOrder
from citeworthy.text.queries.targets import notes_on_names

if TYPE_CHECKING:
    from citeworthy.pipeline.scan.dispatcher import Workers

# Larger JSON Lines are shared among the cores even if there are other files.
LARGEST_UNSHARED = 16_000_000


def scan(targets: Iterable[Target], documents: Iterable[Document]) -> Iterator[tuple[str, str]]:
    """The ids of target and document wherever a name, an alias or a query matches."""
    # Imported late: NumPy takes a while to load.
    from citeworthy.pipeline.scan.matching import TargetMatcher

    naming = TargetMatcher(Wanted.of(targets))
    for batch in batches(documents, weigh=lambda document: len(document.text)):
        for index, target in zip(*naming.pairs(batch), strict=True):
            yield target, batch[index].id


class Scan:
    """Files, folders and fsspec addresses, scanned for some targets' names and queries.

    The result is the same with any number of `workers`, or on the cluster at `scheduler`. Files
    that are recorded as finished in the `progress` file are not scanned again.
    """

    def __init__(
        self,
        targets: Iterable[Target],
        inputs: Iterable[AnyPath],
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: AnyPath | None = None,
        keep_documents: bool = False,
        dates: DateOrder | None = None,
        columns: Columns | None = None,
        learn_from_x: bool = False,
        on_problem: OnProblem = refuse,
        on_progress: Callable[[int], None] = lambda _: None,
        on_note: Callable[[str], None] = lambda _: None,
    ) -> None:
        if workers is not None and (workers < 1 or scheduler):
            raise InputError("give either a number of workers, at least 1, or a scheduler")
        self.files = list_files(inputs)
        self.unfinished = 0
        self._reading = Reading(on_problem, dates, columns or {})
        listed = list(targets)
        if not listed:
            on_note("there are no targets, so nothing can match")
        for note in notes_on_names(listed):
            on_note(note)
        options = (dates, self._reading.columns, learn_from_x, keep_documents)
        self._job = Job(version("citeworthy"), Wanted.of(listed), *options)
        self._workers, self._scheduler = workers, scheduler
        self._progress = None if progress is None else Path(progress)
        self._on_progress, self._on_note = on_progress, on_note
        self._checkpoint: Checkpoint | None = None
        self._outcomes = self._run()
        self._is_whole = False
        if self._progress:
            self.spare(self._progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spare(self, output: Path) -> None:
        """Leave out a file that is to be written. Raises InputError if it is one of the inputs."""
        if not output.is_file():
            return
        size = output.stat().st_size
        for file in [each for each in self.files if each.size == size and not each.store]:
            if output.samefile(file.address):
                if not file.within or ((held := recognised(file, self._job)) and held.holds):
                    raise InputError(f"{output} is one of the inputs; choose another file to write")
                self.files.remove(file)

    def pairs(self) -> Iterator[tuple[str, str]]:
        """The ids of target and document, in the order of the input. They come only once."""
        decoder = msgspec.json.Decoder(Pair)
        for lines in self.pair_lines():
            yield from ((pair.target, pair.document) for pair in decoder.decode_lines(lines))

    def documents(self) -> Iterator[Document]:
        """The documents that matched, oldest first. This needs `keep_documents`."""
        return map(msgspec.json.Decoder(Document).decode, self.document_lines())

    def pair_lines(self) -> Iterator[bytes]:
        """The pairs as JSON Lines, many at a time."""
        return (result.pairs for result in self._outcomes)

    def document_lines(self) -> Iterator[bytes]:
        """The documents as JSON Lines."""
        if not self._job.keep_documents:
            raise InputError("this scan keeps no documents: pass keep_documents=True")
        for _ in self._outcomes:
            pass
        if not self._is_whole or self._checkpoint is None:
            raise InputError("the scan has failed or is closed")
        yield from (record + b"\n" for record in self._checkpoint.documents())

    def close(self, *, keep_progress: bool = True) -> None:
        """Stop the workers."""
        self._outcomes.close()
        checkpoint, self._checkpoint = self._checkpoint, None
        if checkpoint:
            checkpoint.close(keep=keep_progress)

    def _run(self) -> Generator[Result, None, None]:
        from citeworthy.pipeline.scan.dispatcher import Dispatcher

        self._checkpoint = Checkpoint(self._progress)
        job = digest(msgspec.json.encode(self._job).decode())
        files = ((file, _fingerprint(job, file)) for file in self.files)
        passed_over: dict[str, list[str]] = defaultdict(list)
        any_opened = False
        with closing(self._start_workers()) as workers:
            dispatcher = Dispatcher(workers, self._checkpoint, self._on_progress)
            for file, result in dispatcher.deal(files, self._pieces):
                self._take_note(file, result)
                any_opened |= result.opened
                if result.passed_over:
                    passed_over[file.within or file.name] += result.passed_over
                yield result
        if not any_opened:
            raise InputError("no file among the inputs holds documents")
        self._is_whole = True
        if dispatcher.reused:
            self._on_note(f"files finished before, and not scanned again: {dispatcher.reused:,}")
        for within, names in passed_over.items():
            self._on_note(passed_over_note(within, "documents", names))
        for note in self._reading.notes():
            self._on_note(note)

    def _start_workers(self) -> "Workers":
        # Imported late, for the sake of the other commands.
        from citeworthy.pipeline.scan.cluster import Cluster
        from citeworthy.pipeline.scan.cores import Cores, usable_cores

        if self._scheduler:
            return Cluster(self._job, self._scheduler, self._on_note)
        self._workers = self._workers or usable_cores()
        return Cores(self._job, self._workers)

    def _pieces(self, file: ScanInput) -> Iterable[Piece | Result]:
        """A file is cut up here, unless it is better for a worker to read it alone."""
        if file.size is None or len(self.files) == 1 or self._workers == 1:
            return cut(file, self._job)
        if file.size > LARGEST_UNSHARED and not file.store and not self._scheduler:
            large = recognised(file, self._job)
            if large and large.line_columns is not None:
                return cut(file, self._job)
        return [file]

    def _take_note(self, file: ScanInput, result: Result) -> None:
        for problem in result.problems:
            self._reading.on_problem(problem)
        if result.failure:
            if len(self.files) == 1:
                raise InputError(result.failure)
            self._reading.on_problem(Problem(file.name, 0, f"left out: {result.failure}"))
        self.unfinished += result.unfinished
        self._reading.left_out.update(result.left_out)
        self._reading.warnings += result.warnings
        self._reading.columns_met |= result.columns_met


def _fingerprint(job: str, file: ScanInput) -> str | None:
    return digest(job, file.name, file.address, file.within, file.version) if file.version else None
