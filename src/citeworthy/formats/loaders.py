"""From a recognised input to its format's parser, which is imported only when it is needed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from citeworthy.formats.lines import read_lines
from citeworthy.formats.readers import kba
from citeworthy.formats.reading import File, Numbered, Reading, UnrecognisedError
from citeworthy.formats.streams import LARGEST_WHOLE, Input
from citeworthy.model.errors import InputError


def warc(source: Input, reading: Reading) -> File:
    """A WARC or WET file."""
    from citeworthy.formats.readers.warc import read_warc

    return File(source, ("documents",), partial(read_warc, source, reading))


def mail(source: Input, reading: Reading) -> File:
    """An mbox file, or one message."""
    from citeworthy.formats.readers.mail import read_mail

    return File(source, ("documents",), partial(read_mail, source, reading))


def feed(source: Input, reading: Reading) -> File:
    """A feed of any dialect."""
    from citeworthy.formats.readers.feeds import LARGEST_FEED, parse_feed

    def documents() -> list[Any]:
        parsed = parse_feed(source.whole(LARGEST_FEED, reading.on_problem), seen=source.saved)
        reading.warnings += [f"{source.name}: {w}" for w in parsed.warnings if w != parsed.damage]
        if parsed.damage:
            reading.problem(source, 0, parsed.damage)
        return [item.document for item in parsed.items if not item.needs_page]

    return _in_one_piece(source, "documents", documents, reading)


def page(source: Input, reading: Reading) -> File:
    """A saved web page. In a folder, one with no article is only counted."""
    from citeworthy.formats.readers.pages import LARGEST_PAGE, NoArticleError, parse_page

    def documents() -> list[Any]:
        try:
            return [parse_page(source.whole(LARGEST_PAGE, reading.on_problem), seen=source.saved)]
        except NoArticleError:
            if not source.found:
                raise
        reading.left_out["pages with no article"] += 1
        return []

    return _in_one_piece(source, "documents", documents, reading)


def techmeme(source: Input, head: bytes, reading: Reading, *, is_feed: bool) -> File | None:
    """One of Techmeme's pages or its feed, if that is what this is."""
    from citeworthy.formats.readers.techmeme import LARGEST_EDITION, is_techmeme, read_techmeme

    if not is_techmeme(head):
        return None
    edition = read_techmeme(source.whole(LARGEST_EDITION, reading.on_problem), source.name)

    def read() -> Numbered:
        yield from ((0, record) for record in (*edition.targets, *edition.judgments))
        # A workspace takes the feed's entries as stories; elsewhere it is a feed like any other.
        yield from feed(source, reading).read() if is_feed else ((0, d) for d in edition.documents)

    return File(source, ("documents", "targets", "judgments"), read, edition=edition)


def chunk(source: Input, head: bytes, reading: Reading) -> File | None:
    """A StreamCorpus chunk, if that is what this is."""
    from citeworthy.formats.readers.streamcorpus import DamagedChunkError, is_chunk, read_chunk

    def read() -> Numbered:
        source.last_pass()
        with source.open() as stream:
            try:
                yield from ((0, document) for document in read_chunk(stream))
            except DamagedChunkError as error:
                reading.problem(source, 0, error)

    return File(source, ("documents",), read) if is_chunk(head) else None


def kba_topics(source: Input, reading: Reading) -> File:
    """The entities of a year of TREC KBA."""

    def targets() -> list[Any]:
        return [
            topic.target
            for topic in kba.read_topics(source.whole(LARGEST_WHOLE, reading.on_problem))
        ]

    return _in_one_piece(source, "targets", targets, reading)


def kba_judgments(source: Input, reading: Reading) -> File:
    """The assessors' verdicts. Only the whole file tells them from a run."""
    lines = read_lines(source, reading.on_problem)
    try:
        rows = kba.read_judged(lines, partial(reading.problem, source)).verdicts()
    except kba.IsARunError as error:
        raise UnrecognisedError(f"{source.name}: {error}") from None
    return File(source, ("judgments",), lambda: ((row.line, kba.judgment_of(row)) for row in rows))


def _in_one_piece(
    source: Input, holds: str, parse: Callable[[], list[Any]], reading: Reading
) -> File:
    def read() -> Numbered:
        source.last_pass()
        try:
            records = parse()
        except InputError as error:
            reading.problem(source, 0, error)
        else:
            yield from ((0, record) for record in records)

    return File(source, (holds,), read)
