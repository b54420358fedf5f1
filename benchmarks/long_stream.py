"""Streams of any length for the speed benchmarks: `reuters` repeated, at its own daily rate."""

import math
from collections.abc import Iterator
from datetime import timedelta
from itertools import count, islice
from pathlib import Path

import msgspec
from msgspec.structs import replace
from xopen import xopen

from citeworthy import Dataset, Document

DOCUMENTS = 310_000
TARGETS = Path("speed/targets-10k.jsonl")


def long_stream(data: Path, documents: int = DOCUMENTS) -> Iterator[Document]:
    """Documents in time order. Each round has new ids, and begins after the one before ends."""
    originals = list(Dataset(data / "reuters").records(Document))
    days = math.ceil((originals[-1].time - originals[0].time) / timedelta(days=1))
    repeated = (
        replace(each, id=f"{turn}-{each.id}", time=each.time + timedelta(days=turn * days))
        for turn in count()
        for each in originals
    )
    return islice(repeated, documents)


def write_stream(data: Path, path: Path, documents: int = DOCUMENTS) -> Path:
    """Write such a stream as JSON Lines, compressed if the name ends in .gz, .xz or .zst."""
    with xopen(path, "wb", threads=0) as file:
        file.writelines(msgspec.json.encode(each) + b"\n" for each in long_stream(data, documents))
    return path
