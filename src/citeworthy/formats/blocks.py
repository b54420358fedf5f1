"""JSON Lines cut into blocks, which other processes can decode."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse
from typing import Any, cast

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from citeworthy.formats import lines
from citeworthy.formats.fields import Columns, field_names, named_values
from citeworthy.formats.jsonl import objects_on_lines
from citeworthy.formats.reading import File
from citeworthy.formats.rows import records_of
from citeworthy.formats.streams import HEAD, DamageError, Input
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import OnProblem, Problem
from citeworthy.model.records import Document
from citeworthy.text.dates import DateOrder

BLOCK_SIZE = 2_000_000

_FIELDS = Document.__struct_fields__


class Block(Struct, frozen=True):
    """Whole lines of a file, and how many came before them."""

    file: str
    lines_before: int
    data: bytes
    columns: Columns = {}


def blocks_of_lines(file: File, on_problem: OnProblem) -> Iterator[Block]:
    """The lines of a file that has `line_columns`, up to any place where it is damaged."""
    source, columns = file.source, dict(file.line_columns or {})
    before = 0
    is_plain = _is_plain_file(source)
    source.last_pass()
    # The layers that unpack would copy a plain file five times, in steps small enough for damage.
    opener, step = (source.opener, BLOCK_SIZE) if is_plain else (source.open, HEAD)
    with opener() as stream:
        try:
            for data in _whole_lines(cast(io.BufferedReader, stream), step):
                if data is None:
                    on_problem(Problem(source.name, before + 1, lines.too_long("bytes")))
                    continue
                if data and not data.isspace():
                    yield Block(source.name, before, data, columns)
                before += _line_breaks(data)
        except DamageError as error:
            on_problem(Problem(source.name, before + 1, str(error)))


def blocks_of_documents(name: str, documents: Iterable[Document]) -> Iterator[Block]:
    """Documents that were read from another format."""
    encoder, data = msgspec.json.Encoder(), bytearray()
    for document in documents:
        encoder.encode_into(document, data, -1)
        data += b"\n"
        if len(data) >= BLOCK_SIZE:
            yield Block(name, 0, bytes(data))
            data.clear()
    if data:
        yield Block(name, 0, bytes(data))


def documents_in(block: Block, dates: DateOrder | None, on_problem: OnProblem) -> list[Document]:
    """What `read_records` would give for these lines. Use `plain` on one that is to be kept."""
    if not block.columns:
        # Most files are spelt just as the format says, and need none of the tolerant reading.
        with suppress(ValueError, OverflowError, RecursionError):
            filled = filterfalse(bytes.isspace, io.BytesIO(block.data))
            first = next(filled)
            decode = _exact_decoder(tuple(msgspec.json.decode(first, type=dict))).decode
            return [decode(first), *map(decode, filled)]

    def at_its_line(problem: Problem) -> None:
        on_problem(Problem(block.file, block.lines_before + problem.line - 1, problem.cause))

    # After a line break, no bad line can be taken for the start of a compressed file.
    source = Input(block.file, lambda: io.BytesIO(b"\n" + block.data), wall_clock.utc())
    objects = objects_on_lines(source, at_its_line)
    rows = ((line, named_values(values, block.columns)) for line, values in objects)
    return [document for _, document in records_of(source, Document, rows, dates, at_its_line)]


def plain(document: Document) -> Document:
    """A document from `documents_in`, without the keys that are no fields."""
    return Document(*astuple(document)[: len(_FIELDS)])


@lru_cache(maxsize=64)
def _exact_decoder(keys: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    """Takes the fields, and those of the keys that cannot stand for one. Refuses any other key."""
    idle = (key for key in keys if field_names((key,))[0] not in _FIELDS)
    others = {f"other_{index}": key for index, key in enumerate(idle)}
    line = msgspec.defstruct(
        "Line",
        [(name, Any, None) for name in others],
        bases=(Document,),
        rename=others,
        forbid_unknown_fields=True,
    )
    return msgspec.json.Decoder(line)


def _is_plain_file(source: Input) -> bool:
    head = source.head()
    with source.opener() as stream:
        return (
            isinstance(getattr(stream, "raw", None), io.FileIO) and stream.read(len(head)) == head
        )


def _whole_lines(stream: io.BufferedReader, step: int) -> Iterator[bytes | None]:
    """Runs of whole lines. One that is too long is None, and then blank."""
    held: list[bytes] = []
    size = unfinished = 0
    try:
        while more := stream.read1(min(step, lines.LONGEST_LINE - unfinished)):
            end = _last_line_end(more)
            unfinished = len(more) - end if end else unfinished + len(more)
            size += len(more)
            if end and size >= BLOCK_SIZE:
                yield b"".join([*held, memoryview(more)[:end]])
                held, size = [more[end:]], unfinished
            else:
                held.append(more)
            if unfinished >= lines.LONGEST_LINE:
                yield b"".join(held)[:-unfinished]
                held, size, unfinished = [b"\n"], 1, 0
                yield None
                while (rest := stream.readline(HEAD)) and not rest.endswith(b"\n"):
                    pass
    except DamageError:
        data = b"".join(held)
        if end := _last_line_end(data):
            yield data[:end]
        raise
    if size:
        yield b"".join(held)


def _line_breaks(data: bytes) -> int:
    # Imported late: it takes a while to load. It counts three times as fast as `bytes.count`.
    import numpy as np

    feeds = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    return feeds + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def _last_line_end(data: bytes) -> int:
    # A carriage return at the very end may be the first half of a line break.
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
