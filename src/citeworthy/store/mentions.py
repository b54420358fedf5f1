"""A pair's mentions as the column `assessments.mentions` holds them: MessagePack, or empty."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from citeworthy.model.records import Mention


class _Run(Struct, array_like=True, gc=False):
    """Mentions in a row of one name in one part. `spans` has each one's start and length."""

    name: str
    guess: str
    in_title: bool
    spans: list[int]


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[_Run]).decode


def encode_mentions(mentions: Sequence[Mention]) -> bytes:
    """The column's value."""
    runs: list[_Run] = []
    last = None
    for each in mentions:
        if (kind := (each.name, each.guess, each.in_title)) != last:
            runs.append(_Run(*kind, []))
            last = kind
        runs[-1].spans += (each.start, each.end - each.start)
    return _encode(runs) if runs else b""


def decode_mentions(stored: bytes | None) -> list[Mention]:
    """The mentions in a value of the column, if there is one."""
    return [
        Mention(run.name, run.in_title, start, start + length, bool(run.guess), run.guess)
        for run in (_decode(stored) if stored else ())
        for start, length in zip(run.spans[::2], run.spans[1::2], strict=True)
    ]
