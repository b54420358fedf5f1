"""StreamCorpus chunks, the documents of TREC KBA: one Thrift item after another."""

import html
import io
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import IO, Any

from citeworthy.formats.fields import checked
from citeworthy.formats.readers.markup import plain
from citeworthy.model.errors import InputError, needing_extra
from citeworthy.model.records import Document

LARGEST_ITEM = 500_000_000
_LONGEST_TEXT = 2_000_000
_SCHEMA = """
    struct Content { 1: binary raw, 4: binary clean_html, 5: binary clean_visible }
    struct Time { 1: double epoch_ticks }
    struct Item {
        1: i32 version, 3: binary abs_url, 6: binary source, 7: Content body, 9: binary stream_id,
        10: Time stream_time, 11: map<string, Content> other_content
    }
"""
# An item opens with its version, a small number, and then a string.
_CHUNK = re.compile(rb"\x08\x00\x01\x00\x00\x00[\x00-\x09]\x0b\x00")


class DamagedChunkError(InputError):
    """A chunk cannot be read from some item on."""


def is_chunk(head: bytes) -> bool:
    """Whether a file is a StreamCorpus chunk."""
    return _CHUNK.match(head) is not None


def read_chunk(stream: IO[bytes]) -> Iterator[Document]:
    """The documents of a decompressed chunk, each once. Raises DamagedChunkError at a break."""
    seen: set[str] = set()
    for document in _documents(stream):
        # The corpus has the same item several times in one chunk, with small differences.
        if document.id not in seen:
            seen.add(document.id)
            yield document


class _Source:
    """A stream for Thrift to read. At its end comes one empty item, so a cut can be told apart."""

    def __init__(self, stream: IO[bytes]) -> None:
        # Unlike read, read1 does not lose the good bytes that come before a break.
        self._read = getattr(stream, "read1", stream.read)
        self.ended = False
        self.item_bytes = 0

    def read(self, size: int) -> bytes:
        data: bytes = self._read(min(size, 1 << 20))
        self.item_bytes += len(data)
        if self.item_bytes > LARGEST_ITEM:
            raise ValueError(f"an item has over {LARGEST_ITEM:,} bytes")
        if self.ended:
            raise EOFError("it ends within an item")
        self.ended = not data
        return data or b"\0"


@cache
def _item_type() -> Any:
    with needing_extra("kba", "reading a StreamCorpus chunk"):
        import thriftpy2
    return thriftpy2.load_fp(io.StringIO(_SCHEMA), "streamcorpus_thrift").Item


def _documents(stream: IO[bytes]) -> Iterator[Document]:
    item_type = _item_type()
    source = _Source(stream)
    # Thrift's reader for bytes in memory does not notice their end, so it is given a stream.
    transport = import_module("thriftpy2.transport").TBufferedTransport(source, 1 << 16)
    protocol = import_module("thriftpy2.protocol").TBinaryProtocol(transport)
    count = 0
    while True:
        item, source.item_bytes = item_type(), 0
        try:
            protocol.read_struct(item)
            if item == item_type() and source.ended:
                return
            if item.stream_id is None or item.stream_time is None:
                raise ValueError("an item has no id or time")
            document = _document(item)
        except Exception as error:  # Thrift and each compression library have their own classes.
            cause = f"the chunk is cut off or damaged after {count:,} items ({error})"
            raise DamagedChunkError(cause) from None
        count += 1
        yield document


def _document(item: Any) -> Document:
    title = (item.other_content or {}).get("title")
    fields = {
        "id": _decoded(item.stream_id),
        "time": f"{item.stream_time.epoch_ticks or 0:.0f}",
        "text": _visible(item.body),
        "title": " ".join(_visible(title).split()),
        "url": _decoded(item.abs_url),
        "source": _decoded(item.source),
    }
    return checked(Document, fields)


def _visible(content: Any) -> str:
    if content is None:
        return ""
    if content.clean_visible:
        # Each tag was overwritten with spaces, so that offsets would stay as they were.
        lines = (" ".join(line.split()) for line in _decoded(content.clean_visible).split("\n"))
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
        return html.unescape(text)[:_LONGEST_TEXT]
    return plain(_decoded(content.clean_html or content.raw)).text[:_LONGEST_TEXT]


def _decoded(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")
