"""The work itself: cutting a file into blocks and scanning them, in whichever process."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

import msgspec
from msgspec import Struct

from citeworthy.formats import blocks
from citeworthy.formats.archives import opened_up
from citeworthy.formats.blocks import Block
from citeworthy.formats.fields import Columns
from citeworthy.formats.files import recognise_all, records_in
from citeworthy.formats.reading import File, Reading, ignore
from citeworthy.model.errors import InputError, Problem
from citeworthy.model.records import Document
from citeworthy.pipeline.scan.inputs import ScanInput, UnreachableError, fetched
from citeworthy.pipeline.scan.wanted import Wanted
from citeworthy.text.dates import DateOrder

Piece: TypeAlias = Block | ScanInput
"""What a worker is given: some lines, or a file to read by itself."""


class Job(Struct, frozen=True):
    """All that decides a file's result, apart from the file."""

    release: str
    wanted: Wanted
    dates: DateOrder | None
    columns: Columns
    learn_from_x: bool
    keep_documents: bool


class Pair(Struct, gc=False):
    """A line of the output."""

    target: str
    document: str


class Result(Struct, omit_defaults=True):
    """What part of a file gave. `documents` are the matching ones, each after its time.

    `failure` is why a file could not be read, and it is `unfinished` if another try may do better.
    """

    read: int = 0
    pairs: bytes = b""
    documents: list[tuple[float, bytes]] = []
    problems: list[Problem] = []
    opened: bool = False
    passed_over: list[str] = []
    left_out: dict[str, int] = {}
    warnings: list[str] = []
    columns_met: set[str] = set()
    failure: str = ""
    unfinished: bool = False


class Scanner:
    """A job with its names and queries ready for matching."""

    def __init__(self, job: Job) -> None:
        # Imported late: NumPy takes a while to load.
        from citeworthy.pipeline.scan.matching import TargetMatcher

        self._job = job
        self._naming = TargetMatcher(job.wanted)

    def scan(self, piece: Piece) -> Iterator[Result]:
        """The results of a piece, in order."""
        for part in cut(piece, self._job) if isinstance(piece, ScanInput) else [piece]:
            yield self._scan_block(part) if isinstance(part, Block) else part

    def _scan_block(self, block: Block) -> Result:
        result, encoder = Result(), msgspec.json.Encoder()
        documents = blocks.documents_in(block, self._job.dates, result.problems.append)
        indexes, targets = self._naming.pairs(documents)
        result.read = len(documents)
        result.pairs = encoder.encode_lines(map(Pair, targets, [documents[i].id for i in indexes]))
        if self._job.keep_documents:
            kept = (blocks.plain(documents[index]) for index in dict.fromkeys(indexes))
            result.documents = [(each.time.timestamp(), encoder.encode(each)) for each in kept]
        return result


def cut(listed: ScanInput, job: Job) -> Iterator[Block | Result]:
    """A file's blocks, with what there is to tell of it between and after them."""
    problems: list[Problem] = []
    reading = Reading(problems.append, job.dates, job.columns, job.learn_from_x)
    last = Result()
    try:
        with fetched(listed) as source:
            within = listed.within or listed.name
            files, others = recognise_all(opened_up(source), within, reading, "documents", Document)
            if not files and not listed.within:
                raise InputError(f"no file in {within} holds documents")
            last.opened, last.passed_over = bool(files), [name for name, _ in others]
            for block in (block for file in files for block in _blocks(file, reading)):
                if problems:
                    yield Result(problems=problems.copy())
                    problems.clear()
                yield block
    except InputError as error:
        last.failure, last.unfinished = str(error), isinstance(error, UnreachableError)
    except Exception as error:  # In a crawl, some file will break some parser.
        last.failure, last.unfinished = f"cannot read {listed.name}: {error!r}", True
    last.problems, last.warnings = problems, reading.warnings
    last.left_out, last.columns_met = dict(reading.left_out), reading.columns_met
    yield last


def recognised(listed: ScanInput, job: Job) -> File | None:
    """A local file, if it is no archive and in a known format."""
    with suppress(InputError), fetched(listed) as source:
        reading = Reading(ignore, job.dates, job.columns)
        return next(iter(recognise_all([source], listed.name, reading, None, None)[0]), None)
    return None


def _blocks(file: File, reading: Reading) -> Iterator[Block]:
    if file.line_columns is not None:
        return blocks.blocks_of_lines(file, reading.on_problem)
    return blocks.blocks_of_documents(file.source.name, records_in([file], "documents", reading))
