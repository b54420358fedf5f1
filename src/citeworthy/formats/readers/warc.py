"""Web archives: the pages in a WARC file, and the texts in a WET file."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from warcio.archiveiterator import WARCIterator

from citeworthy.formats.readers.pages import LARGEST_PAGE, NoArticleError, parse_page
from citeworthy.formats.readers.validation import reads, time_or_none, validate
from citeworthy.formats.reading import Reading
from citeworthy.formats.streams import HEAD, DamageError, Input
from citeworthy.model.errors import InputError
from citeworthy.model.records import Document
from citeworthy.text.urls import canonical_url, site_of

LONGEST_HEADERS = 1_000_000

_PAGE_TYPES = ("text/html", "application/xhtml")
_UNPACKABLE = ("", "identity", "gzip", "x-gzip", "deflate")


def read_warc(source: Input, reading: Reading) -> Iterator[tuple[int, Document]]:
    """One record is held at a time. Requests, pictures and error pages are passed over."""
    source.last_pass()
    with source.open() as stream:
        for number, record, content in _records(_Rationed(stream), source, reading):
            address = record.rec_headers.get_header("WARC-Target-URI", "")
            seen = time_or_none(record.rec_headers.get_header("WARC-Date")) or source.saved
            try:
                yield 0, _document(record, content, address, seen)
            except NoArticleError:
                reading.left_out["pages with no article"] += 1
            except InputError as error:
                reading.problem(source, 0, f"record {number:,} ({address[:200]}): {error}")


def _records(
    stream: "_Rationed", source: Input, reading: Reading
) -> Iterator[tuple[int, Any, bytes]]:
    number = 1
    try:
        for record in WARCIterator(stream):
            stream.allowance = float("inf")
            content = record.content_stream().read(LARGEST_PAGE + 1) if _has_text(record) else None
            while record.raw_stream.read(HEAD):
                pass
            # warcio hands on a short record as if it were whole.
            if record.length is None or record.raw_stream.limit:
                raise DamageError("the file is cut off")
            if content is not None:
                yield number, record, content
            number += 1
            stream.allowance = LONGEST_HEADERS
    except DamageError as error:
        reading.problem(source, 0, f"record {number:,}: {error}")
    except Exception:  # warcio lets through whatever a broken header causes.
        reading.problem(source, 0, f"record {number:,}: the file is cut off or damaged")


def _has_text(record: Any) -> bool:
    if record.rec_type == "conversion":
        return _content_type(record).startswith("text/plain")
    is_page = record.rec_type == "resource" or (
        record.rec_type == "response"
        and record.http_headers is not None
        and record.http_headers.get_statuscode() == "200"
    )
    return is_page and _content_type(record).startswith(_PAGE_TYPES)


def _content_type(record: Any) -> str:
    headers = record.http_headers or record.rec_headers
    return str(headers.get_header("Content-Type", "text/html")).lower()


@reads("the record")
def _document(record: Any, content: bytes, address: str, seen: datetime) -> Document:
    if record.rec_type != "conversion":
        packing = (
            record.http_headers.get_header("Content-Encoding", "") if record.http_headers else ""
        )
        if packing.lower() not in _UNPACKABLE and b"<" not in content[:10]:
            raise InputError(f"the page is compressed with {packing[:20]!r}, which cannot be read")
        return parse_page(content, address, content_type=_content_type(record), seen=seen)
    # Common Crawl puts the page's title on the first line.
    title, _, text = content.decode(errors="replace").strip().partition("\n")
    return validate(
        Document(
            id=canonical_url(address) or record.rec_headers.get_header("WARC-Record-ID"),
            time=seen,
            undated=True,
            title=title if text else "",
            text=text or title,
            url=address,
            source=site_of(address),
        )
    )


class _Rationed:
    """Keeps warcio from reading an endless header into memory."""

    def __init__(self, stream: Any) -> None:
        self.allowance: float = LONGEST_HEADERS
        self._stream = stream

    def read(self, size: int = HEAD) -> bytes:
        data: bytes = self._stream.read1(size)
        self.allowance -= len(data)
        if self.allowance < 0:
            raise DamageError(f"its headers have over {LONGEST_HEADERS:,} bytes")
        return data
