"""A workspace as JSON Lines: a heading, the rows of `store/rows.py`, and their count."""

import sqlite3
from collections.abc import Iterator
from math import inf
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct

from citeworthy.formats.streams import DamageError, Input
from citeworthy.model.clock import Clock
from citeworthy.model.errors import InputError
from citeworthy.model.profiles import Services
from citeworthy.model.records import Settings
from citeworthy.pipeline import retention, versions
from citeworthy.store import Store
from citeworthy.store.derived import UNGRADED
from citeworthy.store.fetched import Fetched
from citeworthy.store.position import Position
from citeworthy.store.rows import Row, Rows
from citeworthy.text.secrets import text_without

_FORMAT = 2
_LONGEST_LINE = 200_000_000


class _Mark(Struct):
    citeworthy_dump: int


class _Heading(_Mark):
    settings: Settings
    services: Services
    keep_days: Annotated[float, Meta(gt=0)] | None
    clock: Clock
    prune_imports: bool = False


class _End(Struct, tag_field="table", tag="end"):
    rows: int


_decode = msgspec.json.Decoder(Row | _End).decode


def write_dump(store: Store, file: IO[bytes]) -> None:
    """Write the workspace as it is at one moment."""
    encode, state, count = msgspec.json.encode, store.state, 0
    with store.database.reading():
        services, days = state.get("services", Services) or Services(), retention.keep_days(store)
        heading = _Heading(
            _FORMAT,
            state.settings(),
            services,
            days,
            state.position().clock,
            retention.prunes_imports(store),
        )
        file.write(encode(heading) + b"\n")
        rows = Rows(store)
        # Earlier releases kept a feed's key where its entries repeated it.
        secrets = {each for some in rows.private_sources().values() for each in some}
        secrets |= rows.keys_of_pages()
        for row in rows.all():
            line = encode(row)
            file.write((text_without(line.decode(), secrets).encode() if secrets else line) + b"\n")
            count += 1
    file.write(encode(_End(count)) + b"\n")


def read_dump(store: Store, source: Input) -> None:
    """Fill an empty store within the caller's transaction. Its models are yet to be built."""
    rows, lines, place = Rows(store), _lines(source), 1
    try:
        _adopt(store, heading := _heading(source, next(lines, (1, b""))[1]))
        for count, (place, line) in enumerate(lines):  # noqa: B007
            row = _decode(line)
            if not isinstance(row, _End):
                rows.add(row)
            elif row.rows == count and next(lines, None) is None:
                if heading.citeworthy_dump == 1:
                    Fetched(store.database.connection).add_credited()
                return
            else:
                raise InputError(f"{source.name} has lost or gained lines; nothing was restored")
    except (ValueError, msgspec.DecodeError, sqlite3.IntegrityError, DamageError) as error:
        raise InputError(f"{source.name}, line {place}: {error}; nothing was restored") from None
    raise InputError(f"{source.name} is cut off after line {place}; nothing was restored")


def _lines(source: Input) -> Iterator[tuple[int, bytes]]:
    with source.open() as stream:
        lines = enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 1)
        yield from ((place, line) for place, line in lines if line.strip())


def _heading(source: Input, line: bytes) -> _Heading:
    try:
        text = line.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Mark).citeworthy_dump
    except (ValueError, msgspec.DecodeError):
        raise InputError(
            f"{source.name} is neither a dump nor a backup; other files are for citeworthy import"
        ) from None
    if version > _FORMAT:
        raise InputError(f"{source.name} is from a newer version of Citeworthy; upgrade to read it")
    return msgspec.json.decode(text, type=_Heading)


def _adopt(store: Store, heading: _Heading) -> None:
    store.state.put("settings", heading.settings)
    store.state.put("services", heading.services)
    store.state.put(retention.KEEP_DAYS, heading.keep_days or inf)
    store.state.put(retention.PRUNE_IMPORTS, heading.prune_imports)
    store.state.put("position", Position(heading.clock))
    store.state.put(UNGRADED, True)
    versions.mark_outdated(store)
